"""The keys of a spec with `format: macho`. Symbols are named as in the file, with the
underscore."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

from typing import Annotated, Literal

from linkmodel.macho.abi import CPUS, LC, MH, MH_FLAG, RELOCATION_NAMES, S
from linkspec.spec.file_facts import CommonFacts, RelocationFacts, SegmentFacts, Statements
from linkspec.spec.foreign import ForeignRun, ForeignSection, ForeignSpec, ForeignSymbol
from linkspec.spec.values import NOT_EMPTY, Flag, Name, Statement, keyword, or_just_one

FILE_TYPES = {kind.name.lower(): kind for kind in MH}
HEADER_FLAGS = {flag.name.lower(): flag for flag in MH_FLAG}
SECTION_TYPES = {kind.name.lower(): kind for kind in S}
COMMANDS = {command.name.lower(): command for command in LC}
FIXUPS = ("rebase", "bind", "lazy-bind", "weak-bind")
_RELOCATIONS = (*FIXUPS, *(name for names in RELOCATION_NAMES.values() for name in names))

Cpu = Annotated[str, *keyword("Mach-O CPU", CPUS)]
FileType = Annotated[str, *keyword("file type", FILE_TYPES)]
HeaderFlag = Annotated[str, *keyword("header flag", HEADER_FLAGS)]
SectionType = Annotated[str, *keyword("section type", SECTION_TYPES)]
Command = Annotated[str, *keyword("load command", COMMANDS)]
RelocationType = Annotated[str, *keyword("relocation type", _RELOCATIONS)]


class MachOHeader(Statement):
    type: FileType | None = None
    machine: Cpu | None = None
    entry: Name | None = None
    """The symbol at which the program starts, or `none`."""
    flags: Annotated[dict[HeaderFlag, Flag], NOT_EMPTY] = {}
    """Maps each header flag to true or false."""


class MachOSection(ForeignSection):
    LACKS = ("flags",)
    STATES_ONE_OF = ("size", "type", "align", "contains", "indirect")

    type: SectionType | None = None
    indirect: tuple[Name, ...] | None = None
    """The exact names of the section's entries in the indirect symbol table, in any order."""


class MachOSymbol(ForeignSymbol):
    LACKS = ("type",)
    STATES_ONE_OF = ("bind", "visibility", "size", "section", "value", "library")

    bind: Literal["local", "global", "weak"] | None = None
    visibility: Literal["default", "hidden"] | None = None
    """`hidden` means a private external."""
    library: Name | None = None
    """The install name of the library that an import's ordinal refers to, or `flat`."""


class MachORelocation(RelocationFacts):
    type: RelocationType | None = None


class MachOSegment(SegmentFacts):
    LACKS = ("type",)
    STATES_ONE_OF = ("name", "holds", "flags", "without")

    name: Name | None = None


class MachOFacts(CommonFacts):
    LACKS = ("dynamic",)
    STATES_ONE_OF = (
        *("sections", "symbols", "relocations", "resolves", "members", "needed", "exports"),
        *("error", "header", "segments", "commands", "contains", "lacks"),
    )

    header: MachOHeader | None = None
    commands: Annotated[dict[Command, Name], NOT_EMPTY] = {}
    """Maps a load command to `present`, `absent` or its string value."""
    segments: Annotated[tuple[MachOSegment, ...], NOT_EMPTY] = ()
    sections: Statements[MachOSection] = {}
    """Facts by section, which is named as `__text` or as `__TEXT,__text`."""
    symbols: Statements[MachOSymbol] = {}
    relocations: Annotated[tuple[MachORelocation, ...], NOT_EMPTY] = ()
    """Relocations that must exist. In a linked file, these are rebases and binds."""
    needed: tuple[Name, ...] | None = None
    """The exact install names of the libraries that the file loads, in order, without libSystem."""
    exports: Annotated[dict[Name, Flag], NOT_EMPTY] = {}


class MachOSpec(ForeignSpec[MachOFacts]):
    LACKS = (*ForeignSpec.LACKS, "runtime")
    OBJECT_FACTS = ("header", "commands", "segments")

    arch: Annotated[tuple[Cpu, ...], NOT_EMPTY, or_just_one(Cpu)] = tuple(CPUS)
    run: ForeignRun | None = None


RECORD = MachOSpec
