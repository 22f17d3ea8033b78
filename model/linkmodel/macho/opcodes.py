"""Rebases and binds in their older form: a stream of opcodes that steps through the pointers.

A rebase adds the slide to a pointer. A bind stores the address of a symbol. dyld carries out a lazy
bind only when a stub passes it that bind's offset in the table. A weak bind stores the address of
the one definition of a weak symbol that all images are to share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from linkmodel.arch.immediate import signed
from linkmodel.formats.stream import Stream
from linkmodel.macho.abi import WORD, Ordinal
from linkmodel.macho.file import Segment

Kind = Literal["rebase", "bind", "lazy-bind", "weak-bind"]
_POINTER = 1
_WEAK_IMPORT = 0x1


@dataclass(frozen=True, slots=True)
class Fixup:
    kind: Kind
    address: int = 0
    name: str = ""
    ordinal: int = 0
    addend: int = 0
    """For a rebase, the address that the pointer has before the slide."""
    weak_import: bool = False


@dataclass
class _Cursor:
    stream: Stream
    segments: Sequence[Segment]
    type: int = 0
    segment: Segment | None = None
    offset: int = 0

    def move_to(self, number: int) -> None:
        if number >= len(self.segments):
            self.stream.refuse(f"names segment {number}, which does not exist")
        self.segment, self.offset = self.segments[number], self.stream.leb()

    def pointers(self, count: int = 1, skip: int = 0) -> Iterator[tuple[int, int]]:
        """Yields each pointer's address and its value in the file."""
        if self.type != _POINTER:
            self.stream.refuse(f"has an entry of type {self.type}, which is not a pointer's")
        if self.segment is None or count * WORD > len(self.segment.data):
            self.stream.refuse("has entries outside their segment")
        for _ in range(count):
            self.offset %= 1 << 64
            word = self.segment.data[self.offset : self.offset + WORD]
            if len(word) < WORD:
                self.stream.refuse(f"has an entry outside the segment {self.segment.name}")
            yield self.segment.address + self.offset, int.from_bytes(word, "little")
            self.offset += WORD + skip


def read_rebases(stream: Stream, segments: Sequence[Segment]) -> Iterator[Fixup]:
    cursor = _Cursor(stream, segments)

    def rebase(count: int, skip: int = 0) -> Iterator[Fixup]:
        return (Fixup("rebase", at, addend=word) for at, word in cursor.pointers(count, skip))

    while stream.has_more:
        opcode, small = divmod(stream.number(), 16)
        match opcode:
            case 0:  # DONE
                return
            case 1:  # SET_TYPE_IMM
                cursor.type = small
            case 2:  # SET_SEGMENT_AND_OFFSET_ULEB
                cursor.move_to(small)
            case 3 | 4:  # ADD_ADDR_ULEB, ADD_ADDR_IMM_SCALED
                cursor.offset += stream.leb() if opcode == 3 else small * WORD
            case 5 | 6:  # DO_REBASE_IMM_TIMES, DO_REBASE_ULEB_TIMES
                yield from rebase(small if opcode == 5 else stream.leb())
            case 7:  # DO_REBASE_ADD_ADDR_ULEB
                yield from rebase(1, stream.leb())
            case 8:  # DO_REBASE_ULEB_TIMES_SKIPPING_ULEB
                yield from rebase(stream.leb(), stream.leb())
            case _:
                stream.refuse(f"has the unknown opcode {opcode << 4:#x}")


def read_binds(stream: Stream, segments: Sequence[Segment], kind: Kind) -> Iterator[Fixup]:
    """Reads up to the first DONE opcode. In the lazy bind table, each entry ends with one."""
    cursor = _Cursor(stream, segments, _POINTER if kind == "lazy-bind" else 0)
    state = Fixup(kind, ordinal=Ordinal.WEAK_LOOKUP if kind == "weak-bind" else Ordinal.SELF)

    def bind(count: int, skip: int = 0) -> Iterator[Fixup]:
        if not state.name:
            stream.refuse("has an entry with no name")
        return (replace(state, address=at) for at, _ in cursor.pointers(count, skip))

    while stream.has_more:
        opcode, small = divmod(stream.number(), 16)
        match opcode:
            case 0:  # DONE
                return
            case 1 | 2 if kind != "weak-bind":  # SET_DYLIB_ORDINAL_IMM, SET_DYLIB_ORDINAL_ULEB
                state = replace(state, ordinal=small if opcode == 1 else stream.leb())
            case 3 if kind != "weak-bind":  # SET_DYLIB_SPECIAL_IMM
                state = replace(state, ordinal=small and small - 16)
            case 4:  # SET_SYMBOL_TRAILING_FLAGS_IMM
                is_weak = bool(small & _WEAK_IMPORT) and kind != "weak-bind"
                state = replace(state, name=stream.string(), weak_import=is_weak)
            case 5:  # SET_TYPE_IMM
                cursor.type = small
            case 6:  # SET_ADDEND_SLEB
                state = replace(state, addend=signed(stream.leb(signed=True), 64))
            case 7:  # SET_SEGMENT_AND_OFFSET_ULEB
                cursor.move_to(small)
            case 8:  # ADD_ADDR_ULEB
                cursor.offset += stream.leb()
            case 9:  # DO_BIND
                yield from bind(1)
            case 10 | 11:  # DO_BIND_ADD_ADDR_ULEB, DO_BIND_ADD_ADDR_IMM_SCALED
                yield from bind(1, stream.leb() if opcode == 10 else small * WORD)
            case 12:  # DO_BIND_ULEB_TIMES_SKIPPING_ULEB
                yield from bind(stream.leb(), stream.leb())
            case _:
                stream.refuse(f"has the unknown opcode {opcode << 4:#x}")
