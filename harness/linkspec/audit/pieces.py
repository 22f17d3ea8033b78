"""The units whose places are recovered, and the references between them.

A piece is what a linker moves as one: a section, a COMMON variable, a merged string, an unwind
record. Its pattern is its bytes with holes wherever a linker may write.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from linkmodel.arch.table import RelocationType
from linkmodel.formats.abi import SHF, STT
from linkmodel.formats.elf import Section
from linkmodel.formats.records import Relocation
from linkmodel.link.symbols import Target

Span = tuple[int, int]
"""A start and an end."""

_IFUNC = int(STT.GNU_IFUNC)  # Looking up a member of an enum is slow, and this is asked often.
_RUN = re.compile(rb"\xff+")


class Pattern:
    __slots__ = ("_bits", "_mask_bits", "data", "mask", "weight")

    def __init__(self, data: bytes, holes: Iterable[Span] = ()) -> None:
        mask = bytearray(b"\xff") * len(data)
        for start, end in holes:
            mask[start:end] = bytes(end - start)
        self.mask = bytes(mask[: len(data)])
        self._mask_bits = int.from_bytes(self.mask, "little")
        self._bits = int.from_bytes(data, "little") & self._mask_bits
        self.data = self._bits.to_bytes(len(data), "little")
        self.weight = len(data) - self.data.count(0)
        """How much a match says: the number of bytes that are fixed and not zero."""

    def matches(self, stored: bytes) -> bool:
        """Both sides are taken to go on in zeros."""
        if not self.data:
            return stored.count(0) == len(stored)
        return int.from_bytes(stored, "little") & self._mask_bits == self._bits

    def matches_part(self, offset: int, stored: bytes) -> bool:
        part = slice(offset, offset + len(stored))
        difference = int.from_bytes(stored, "little") ^ int.from_bytes(self.data[part], "little")
        return not difference & int.from_bytes(self.mask[part], "little")

    def differences(self, stored: bytes) -> bytes:
        """Zero where a byte matches."""
        if not self.data:
            return stored
        bits = int.from_bytes(stored, "little") & self._mask_bits ^ self._bits
        return bits.to_bytes(len(self.data), "little")

    def needles(self) -> list[tuple[int, bytes]]:
        """Short runs of fixed bytes with their offsets, the most telling first."""
        runs = (
            (start, self.data[start : min(start + 64, run.end())].rstrip(b"\0"))
            for run in _RUN.finditer(self.mask)
            for start in range(run.start(), run.end(), 64)
        )
        return sorted((run for run in runs if run[1]), key=lambda run: -len(set(run[1])))


ZEROS = Pattern(b"")


class Role(Enum):
    SECTION = "section"
    COMMON = "COMMON variable"
    ENTRY = "merged string or constant"
    FRAME = "unwind record"
    COPY = "copied variable"
    NAME = "linker-made name"
    TABLE = "linker-made table"


@dataclass(eq=False, slots=True)
class Piece:
    role: Role
    name: str
    """For a piece of a section, the section's."""
    size: int = 0
    align: int = 1
    flags: int = 0
    pattern: Pattern = field(default=ZEROS, repr=False)
    section: Section | None = field(default=None, repr=False)
    offset: int = 0
    """In `section`."""
    references: list["Reference"] = field(default_factory=list, repr=False)
    is_thread_local: bool = field(init=False)
    is_shareable: bool = field(init=False)
    """It may lie on any equal bytes that are constant."""

    def __post_init__(self) -> None:
        self.is_thread_local = bool(self.flags & SHF.TLS)
        self.is_shareable = self.role in (Role.ENTRY, Role.FRAME)

    @property
    def is_blank(self) -> bool:
        """Nothing in it says where it is: only references to it can."""
        return not self.pattern.weight and not self.references

    def __str__(self) -> str:
        return self.at(0) if self.offset else self.name

    def at(self, offset: int) -> str:
        return f"{self.name}{self.offset + offset:+#x}"


class Window(NamedTuple):
    """The instructions round a field that a linker may rewrite, by offset in their section."""

    start: int
    end: int
    opcodes: tuple[Span, ...]
    """If these bytes are as they were, nothing was rewritten."""


@dataclass(eq=False, slots=True)
class Reference:
    piece: Piece
    relocation: Relocation
    type: RelocationType
    target: Target
    offset: int
    """Of the field, in `piece`."""
    window: Window | None
    is_call: bool
    """Control goes to the target, and its address is not kept."""
    goal: Piece | None
    """The piece that holds the target, if this module has one."""
    distance: int
    """From the goal's start to the symbol."""

    @property
    def is_to_ifunc(self) -> bool:
        return self.target.definition.type == _IFUNC

    def __str__(self) -> str:
        return self.piece.at(self.offset)
