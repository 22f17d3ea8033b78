"""What a spec can state about one file: the keys under `expect`."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import re
from typing import Annotated, ClassVar, Literal, Self, TypeVar

import pydantic
from pydantic import AfterValidator, BeforeValidator, Tag, WithJsonSchema, model_validator

from linkmodel.link.errors import ErrorKind
from linkspec.spec import values
from linkspec.spec import vocabulary as words
from linkspec.spec.values import NOT_EMPTY, Count, Flag, Misstated, Name, Record, Statement, keyword


class Hex(Record):
    hex: Annotated[values.Text, AfterValidator(words.check_hex)]
    """Bytes as pairs of hexadecimal digits, such as `e8 00 00 00 00`."""


def _shape(value: object) -> str:
    """Choose the member of a union by the value's shape, so that only its errors are reported."""
    return "<text>" if isinstance(value, str) else "<map>"


_Text = TypeVar("_Text")
_Map = TypeVar("_Map")
TextOrMap = Annotated[
    Annotated[_Text, Tag("<text>")] | Annotated[_Map, Tag("<map>")], pydantic.Discriminator(_shape)
]

_NEEDLE = {"anyOf": [values.SCALAR, {"type": "object", "required": ["hex"], "maxProperties": 1}]}
_NEEDLES = WithJsonSchema({"anyOf": [_NEEDLE, {"type": "array", "items": _NEEDLE}]})
Needle = TextOrMap[Annotated[str, NOT_EMPTY], Hex]
Needles = Annotated[tuple[Needle, ...], NOT_EMPTY, BeforeValidator(values.one_or_more), _NEEDLES]
ArchName = Annotated[str, *keyword("CPU", words.MACHINES)]
SectionType = Annotated[str, *keyword("section type", words.SECTION_TYPES)]
SegmentType = Annotated[str, *keyword("segment type", words.SEGMENT_TYPES)]
SymbolType = Annotated[str, *keyword("symbol type", words.SYMBOL_TYPES)]
DynamicTag = Annotated[str, *keyword("dynamic tag", words.TAGS)]
SegmentFlags = Annotated[str, words.letters_of(words.SEGMENT_FLAGS)]


class SectionFacts(Statement):
    size: Count | None = None
    type: SectionType | None = None
    flags: Annotated[str, words.letters_of(words.SECTION_FLAGS)] | None = None
    """The section's exact flags, as readelf's letters in any order."""
    align: Count | None = None
    contains: Needles = ()


class SymbolFacts(Statement):
    bind: Literal["local", "global", "weak", "unique"] | None = None
    type: SymbolType | None = None
    visibility: Literal["default", "internal", "hidden", "protected"] | None = None
    size: Count | None = None
    section: Name | None = None
    """The name of the symbol's section, or `undefined`, `common` or `absolute`."""
    value: Count | None = None
    """`st_value`: an offset, an address, an absolute value or a COMMON's alignment."""


class RelocationFacts(Record):
    section: Name | None = None
    """The section that the relocation applies to."""
    type: Annotated[str, AfterValidator(words.check_relocation_type)] | None = None
    symbol: Name | None = None
    addend: values.Number | None = None
    absent: Flag = False
    """If true, no relocation may match."""

    @model_validator(mode="after")
    def _narrows(self) -> Self:
        if not self.absent and self.model_fields_set <= {"absent"}:
            raise ValueError("this checks nothing; give any of: section, type, symbol, addend")
        return self


class SegmentFacts(Record):
    type: SegmentType = "load"
    holds: values.Names = ()
    """Sections or symbols that must all lie wholly within this one segment."""
    flags: SegmentFlags | None = None
    """The segment's exact flags, of R, W and X."""
    without: Annotated[SegmentFlags, NOT_EMPTY] | None = None
    """Flags that the segment must not have, of R, W and X."""
    absent: Flag = False
    """If true, no segment may match."""

    STATES_ONE_OF: ClassVar[tuple[str, ...]] = ("type", "holds", "flags", "without")


class HeaderFacts(Statement):
    type: Literal["rel", "exec", "dyn"] | None = None
    machine: ArchName | None = None
    entry: Name | None = None
    """The symbol, or the address, at which the program starts."""


class ErrorFacts(Record):
    kind: ErrorKind
    symbol: Name | None = None


Stated = TypeVar("Stated")
Statements = Annotated[dict[Name, TextOrMap[Literal["absent", "present"], Stated]], NOT_EMPTY]
"""Maps each name to `present`, `absent`, or a record of facts."""
_EXPORT = WithJsonSchema({"type": ["boolean", "string"], "pattern": "^@"})
Export = Annotated[bool | str, BeforeValidator(words.check_export), _EXPORT]


class CommonFacts(Record):
    """What can be stated of a file in any format. Each format adds the facts of its own tables."""

    resolves: Annotated[dict[Name, Name], NOT_EMPTY] = {}
    """Maps a symbol to where its references must lead: `x.o`, `libx.a(member.o)`, `libx.so` or
    `zero`."""
    members: tuple[Name, ...] | None = None
    """The exact members that are extracted from the spec's own archives, in any order."""
    error: ErrorFacts | None = None
    """The link must fail with this error."""
    contains: Needles = ()
    lacks: Needles = ()

    @model_validator(mode="after")
    def _names_members(self) -> Self:
        for index, member in enumerate(self.members or ()):
            if not re.fullmatch(r".+\(.+\)", member):
                raise Misstated("a member is written `libx.a(member.o)`", "members", index)
        return self


class FileFacts(CommonFacts):
    sections: Statements[SectionFacts] = {}
    symbols: Statements[SymbolFacts] = {}
    """Facts by symbol name. In a linked file, .dynsym is searched before .symtab."""
    relocations: Annotated[tuple[RelocationFacts, ...], NOT_EMPTY] = ()
    """Relocations that must exist. In a linked file, these are dynamic relocations."""
    needed: tuple[Name, ...] | None = None
    """The exact DT_NEEDED entries for the spec's own libraries, in order."""
    exports: Annotated[dict[Name, Export], NOT_EMPTY] = {}
    """Maps a symbol to whether it is exported: true, false, or a version such as '@@V2' or
    '@V1'."""
    header: HeaderFacts | None = None
    segments: Annotated[tuple[SegmentFacts, ...], NOT_EMPTY] = ()
    """Program headers that must exist."""
    dynamic: Annotated[dict[DynamicTag, Name], NOT_EMPTY] = {}
    """Maps a dynamic tag to `present`, `absent`, its string value, or the flags that it must
    have."""

    STATES_ONE_OF = (
        *("sections", "symbols", "relocations", "resolves", "members", "needed", "exports"),
        *("error", "header", "segments", "dynamic", "contains", "lacks"),
    )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for tag, value in self.dynamic.items():
            if complaint := words.tag_complaint(tag, value):
                raise Misstated(complaint, "dynamic", tag)
        return self
