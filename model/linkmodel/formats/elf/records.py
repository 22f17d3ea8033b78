"""ELF's fixed-size records. Those whose layout depends on the file's class are in `elf_class`."""

from collections.abc import Iterable
from itertools import repeat
from struct import Struct
from typing import Any, NamedTuple, TypeVar

from linkmodel.formats.elf.abi import PF

VERDEF = Struct("<HHHHIII")
VERDAUX = Struct("<II")
VERNEED = Struct("<HHIII")
VERNAUX = Struct("<IHHII")
HALF = Struct("<H")
WORD = Struct("<I")

ELFDATA2LSB = 1

_Record = TypeVar("_Record", bound=tuple[Any, ...])


class Header(NamedTuple):
    ident: bytes
    type: int
    machine: int
    version: int
    entry: int
    phoff: int
    shoff: int
    flags: int
    ehsize: int
    phentsize: int
    phnum: int
    shentsize: int
    shnum: int
    shstrndx: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    vaddr: int
    paddr: int
    filesz: int
    memsz: int
    align: int

    @property
    def end(self) -> int:
        return self.vaddr + self.memsz

    @property
    def permissions(self) -> str:
        return "".join(flag.name for flag in (PF.R, PF.W, PF.X) if self.flags & flag)


class SectionHeader(NamedTuple):
    name: int
    type: int
    flags: int
    addr: int
    offset: int
    size: int
    link: int
    info: int
    addralign: int
    entsize: int


class Relocation(NamedTuple):
    offset: int
    """Within the patched section in an object; an address in a linked file."""
    type: int
    symbol: int
    """An index into the file's symbol table (the dynamic one, for a dynamic relocation)."""
    addend: int


def as_records(kind: type[_Record], rows: Iterable[tuple[Any, ...]]) -> list[_Record]:
    """Turns complete rows into named tuples without calling the constructor, which is too slow for
    the hundreds of thousands in a large link."""
    return list(map(tuple.__new__, repeat(kind), rows))


def names_at(table: bytes | memoryview, offsets: Iterable[int]) -> list[str]:
    """The names at these offsets of a string table. One that lies outside the table is empty."""
    text = str(table, "latin-1") + "\0"  # One character a byte, so that the offsets hold.
    find = text.find
    names = [text[at : find("\0", at)] for at in offsets]
    return names if text.isascii() else [decode_name(name.encode("latin-1")) for name in names]


def decode_name(raw: bytes) -> str:
    """ELF names are bytes. This decoding preserves those that are not valid UTF-8."""
    return raw.decode(errors="surrogateescape")


def encode_name(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def align_up(value: int, alignment: int) -> int:
    return value + -value % max(alignment, 1)


def align_down(value: int, alignment: int) -> int:
    return value - value % max(alignment, 1)
