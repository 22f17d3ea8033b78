"""A symbol table as a sequence of `Symbol` tuples.

A link seldom needs its local symbols one at a time, and a RISC-V assembler emits a label for nearly
every line. So if there are many local symbols, they are unpacked on demand.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import overload

from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.elf.records import as_records, decode_name, names_at
from linkmodel.formats.elf.tables import Numbers, Table, symbol_fields

_MOST_UNPACKED_AT_ONCE = 32


def symbols_of(table: Table, sections: Numbers, strings: bytes) -> Sequence[Symbol]:
    if len(table) > _MOST_UNPACKED_AT_ONCE:
        first_global = int((table["info"] >> 4 != 0).argmax())  # STB_LOCAL is zero.
        if first_global > _MOST_UNPACKED_AT_ONCE:
            return LazySymbols(table, sections, strings, first_global)
    return _unpacked(table, sections, strings)


def _unpacked(table: Table, sections: Numbers, strings: bytes) -> tuple[Symbol, ...]:
    names = names_at(strings, table["name"].tolist())
    rows = zip(names, *symbol_fields(table), sections.tolist(), strict=True)
    return tuple(as_records(Symbol, rows))


class LazySymbols(Sequence[Symbol]):
    def __init__(self, table: Table, sections: Numbers, strings: bytes, first_global: int) -> None:
        self._table, self._sections, self._strings = table, sections, strings
        self._first_global = first_global
        self.rest = _unpacked(table[first_global:], sections[first_global:], strings)
        """The symbols from the first global one on."""

    @cached_property
    def _locals(self) -> tuple[Symbol, ...]:
        stop = self._first_global
        return _unpacked(self._table[:stop], self._sections[:stop], self._strings)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Symbol]:
        return chain(self._locals, self.rest)

    def __reversed__(self) -> Iterator[Symbol]:
        return chain(reversed(self.rest), reversed(self._locals))

    @overload
    def __getitem__(self, index: int) -> Symbol: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Symbol, ...]: ...
    def __getitem__(self, index: int | slice) -> Symbol | tuple[Symbol, ...]:
        if isinstance(index, slice) or index < 0:
            return tuple(self)[index]
        if index >= self._first_global:
            return self.rest[index - self._first_global]
        if "_locals" in vars(self):
            return self._locals[index]
        at, kind, other, shndx, value, size = self._table.item(index)
        end = self._strings.find(0, at)
        name = decode_name(self._strings[at : end if end >= 0 else None])
        section = self._sections.item(index)
        return Symbol(name, value, size, 0, kind, other & 3, shndx, other & ~3, section)
