"""Symbols. An `nlist` has no size or symbol type, and keeps its library ordinal in `n_desc`."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError
from linkmodel.macho.abi import N_DESC, N_TYPE, N, Ordinal

NLIST = Struct("<IBBHQ")
_SPECIAL_ORDINALS = {0xFE: Ordinal.FLAT_LOOKUP, 0xFF: Ordinal.MAIN_EXECUTABLE}


class Symbol(NamedTuple):
    name: str
    type: int
    section: int
    """The section's number. They count from 1, across all segments."""
    description: int
    value: int
    """An address, even in an object. For a COMMON symbol, its size."""

    @property
    def kind(self) -> int:
        return N.STAB if self.type & N.STAB else self.type & N_TYPE

    @property
    def is_external(self) -> bool:
        return self.kind != N.STAB and bool(self.type & N.EXT)

    @property
    def is_hidden(self) -> bool:
        return bool(self.type & N.PEXT)

    @property
    def is_common(self) -> bool:
        return self.kind == N.UNDF and self.value != 0

    @property
    def is_undefined(self) -> bool:
        return self.kind == N.UNDF and self.value == 0

    @property
    def is_weak(self) -> bool:
        return bool(self.description & (N_DESC.WEAK_REF if self.is_undefined else N_DESC.WEAK_DEF))

    @property
    def may_be_hidden(self) -> bool:
        """A weak definition whose address is never compared, so a linker need not export it."""
        return self.kind == N.SECT and self.is_weak and bool(self.description & N_DESC.WEAK_REF)

    @property
    def ordinal(self) -> int:
        return _SPECIAL_ORDINALS.get(self.description >> 8, self.description >> 8)

    @property
    def common_align(self) -> int:
        power = self.description >> 8 & 0xF or min((self.value - 1).bit_length(), 15)
        return 1 << power


def read_symbols(file: str, table: bytes, names: bytes, sections: int) -> Iterator[Symbol]:
    for start, *fields in NLIST.iter_unpack(table):
        if (end := names.find(b"\0", start)) < 0:
            raise FormatError(f"{file}: a symbol's name lies outside the string table")
        symbol = Symbol(decode_name(names[start:end]), *fields)
        if symbol.kind not in (N.UNDF, N.ABS, N.INDR, N.SECT, N.STAB):
            raise FormatError(f"{file}: symbol {symbol.name} has the type {symbol.type:#x}")
        if symbol.kind == N.SECT and not 1 <= symbol.section <= sections:
            raise FormatError(f"{file}: symbol {symbol.name} is in a section that does not exist")
        yield symbol
