"""What a spec with `format: macho` can state. Names are those in the file, with the underscore."""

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
    """The symbol at which it starts, or `none`."""
    flags: Annotated[dict[HeaderFlag, Flag], NOT_EMPTY] = {}
    """Each to true or false."""


class MachOSection(ForeignSection):
    LACKS = ("flags",)
    STATES_ONE_OF = ("size", "type", "align", "contains", "indirect")

    type: SectionType | None = None
    indirect: tuple[Name, ...] | None = None
    """Exactly the names that the indirect symbol table gives its entries, in any order."""


class MachOSymbol(ForeignSymbol):
    LACKS = ("type",)
    STATES_ONE_OF = ("bind", "visibility", "size", "section", "value", "library")

    bind: Literal["local", "global", "weak"] | None = None
    visibility: Literal["default", "hidden"] | None = None
    """`hidden` is a private external."""
    library: Name | None = None
    """The install name to which an import's ordinal leads, or `flat`."""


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
    """A load command to `present`, `absent` or its string."""
    segments: Annotated[tuple[MachOSegment, ...], NOT_EMPTY] = ()
    sections: Statements[MachOSection] = {}
    """By `__text`, or by `__TEXT,__text`."""
    symbols: Statements[MachOSymbol] = {}
    relocations: Annotated[tuple[MachORelocation, ...], NOT_EMPTY] = ()
    """Entries that must exist. For a linked file, its rebases and binds."""
    needed: tuple[Name, ...] | None = None
    """Exactly the install names of the libraries that it loads, but libSystem, in order."""
    exports: Annotated[dict[Name, Flag], NOT_EMPTY] = {}


class MachOSpec(ForeignSpec[MachOFacts]):
    LACKS = (*ForeignSpec.LACKS, "runtime")
    OBJECT_FACTS = ("header", "commands", "segments")

    arch: Annotated[tuple[Cpu, ...], NOT_EMPTY, or_just_one(Cpu)] = tuple(CPUS)
    run: ForeignRun | None = None


RECORD = MachOSpec
