"""ELF's tables as NumPy records, so that one field of every entry is one array.

A large link has too many relocations and symbols to make an object of each. The fields have the
names of the named tuples in `records`, in either class of file.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, SupportsInt, overload

import numpy as np
from numpy.typing import NDArray

from linkmodel.formats.elf.elf_class import ABI_TYPE_BITS, ELF32, ELF64, ElfClass, RelocationFormat
from linkmodel.formats.elf.records import Relocation, SectionHeader, as_records

Table = NDArray[np.void]
Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

NONE = -1
"""Stands for no position in an array of positions, such as section numbers."""


def _record(names: Iterable[str], types: str) -> np.dtype[Any]:
    return np.dtype([(name, f"<{kind}") for name, kind in zip(names, types.split(), strict=True)])


SECTION = _record(SectionHeader._fields, "u4 u4 u8 u8 u8 u8 u4 u4 u8 u8")
SYMBOL = _record(("name", "info", "other", "shndx", "value", "size"), "u4 u1 u1 u2 u8 u8")
RELOCATION = _record(Relocation._fields, "u8 u4 u4 i8")
"""These are ELF64's layouts, with r_info taken as its two halves."""

_SECTION32 = _record(SectionHeader._fields, "u4 " * 10)
_SYMBOL32 = _record(("name", "value", "size", "info", "other", "shndx"), "u4 u4 u4 u1 u1 u2")
_STORED_RELOCATIONS = {
    ELF32.rel: _record(("offset", "info"), "u4 u4"),
    ELF32.rela: _record(("offset", "info", "addend"), "u4 u4 i4"),
    ELF64.rel: _record(("offset", "info"), "u8 u8"),
}

# The fields of st_info and st_other, for each value of the byte.
_BIND, _TYPE = bytes(n >> 4 for n in range(256)), bytes(range(16)) * 16
_VISIBILITY, _CPU_FLAGS = bytes(range(4)) * 64, bytes(n & ~3 for n in range(256))


def section_table(elf: ElfClass, data: bytes | memoryview) -> Table:
    if elf is ELF64:
        return np.frombuffer(data, SECTION)
    return np.frombuffer(data, _SECTION32).astype(SECTION)


def symbol_table(elf: ElfClass, data: bytes | memoryview) -> Table:
    if elf is ELF64:
        return np.frombuffer(data, SYMBOL)
    return np.frombuffer(data, _SYMBOL32)[list(SYMBOL.names or ())].astype(SYMBOL)


def symbol_fields(table: Table) -> tuple[Iterable[int], ...]:
    """The value, size, binding, type, visibility, st_shndx and the rest of st_other, by column."""
    info, other = table["info"].tobytes(), table["other"].tobytes()
    kinds = info.translate(_BIND), info.translate(_TYPE), other.translate(_VISIBILITY)
    value, size, shndx = (table[field].tolist() for field in ("value", "size", "shndx"))
    return value, size, *kinds, shndx, other.translate(_CPU_FLAGS)


def relocation_table(form: RelocationFormat, data: bytes | memoryview) -> Table:
    """Reads a REL or RELA table. A REL entry gets the addend zero."""
    if form is ELF64.rela:
        return np.frombuffer(data, RELOCATION)
    stored = np.frombuffer(data, _STORED_RELOCATIONS[form])
    table = np.zeros(len(stored), RELOCATION)
    table["offset"] = stored["offset"]
    table["symbol"], table["type"] = np.divmod(stored["info"], 1 << form.type_bits)
    if form.has_addends:
        table["addend"] = stored["addend"]
    return table


def symbol_bytes(elf: ElfClass, table: Table) -> bytes:
    """The inverse of `symbol_table`."""
    if elf is ELF64:
        return table.tobytes()
    return table[list(_SYMBOL32.names or ())].astype(_SYMBOL32).tobytes()


def relocation_bytes(
    form: RelocationFormat, offset: Numbers, type: Numbers, symbol: Numbers, addend: Numbers
) -> bytes:
    """Packs a relocation table from an array for each field."""
    info = symbol << form.type_bits | type % (1 << min(form.type_bits, ABI_TYPE_BITS))
    fields = (offset, info, addend) if form.has_addends else (offset, info)
    return np.array(fields).T.astype(f"<u{form.record.size // len(fields)}").tobytes()


def joined(tables: Iterable[Table], record: np.dtype[Any]) -> Table:
    """Concatenates tables. `np.concatenate` is slower, as it compares the fields of each."""
    return np.frombuffer(b"".join(table.data for table in tables), record)


def unsigned(number: SupportsInt) -> int:
    """One entry of a signed array, as the unsigned address or size that it stands for."""
    return int(number) % 2**64


def wrapped(values: Iterable[int]) -> Numbers:
    """An array of these integers, each reduced modulo 2**64."""
    return np.array([value % 2**64 for value in values], np.uint64).view(np.int64)


def positions(values: Numbers, pool: Numbers) -> Numbers:
    """For each value, the index of its first occurrence in `pool`, or NONE."""
    if not len(pool):
        return np.full(len(values), NONE)
    order = pool.argsort(kind="stable")
    found = order.take(pool[order].searchsorted(values), mode="clip")
    return np.where(pool[found] == values, found, NONE)


def is_among(values: Numbers, pool: Numbers) -> Flags:
    """The same as `np.isin`, which is many times slower on short arrays."""
    return np.not_equal(positions(values, pool), NONE)


def distinct(values: Numbers) -> Numbers:
    """The same as `np.unique`, whose imports on the first call cost more than a small link."""
    values = np.sort(values)
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))


def numbers_at(data: bytes, offsets: Numbers, size: int, is_signed: bool = False) -> Numbers:
    """The little-endian integers of one size at these offsets, which must all lie in the data."""
    kind = f"<{'i' if is_signed else 'u'}{size}"
    at_every_byte: Numbers = np.ndarray(max(len(data) - size + 1, 0), kind, data, strides=(1,))
    return at_every_byte[offsets].astype(np.int64)


class Relocations(Sequence[Relocation]):
    """The relocations of one table. They are turned into tuples only when one is asked for."""

    __slots__ = ("_count", "_first", "_records", "_whole")

    def __init__(self, whole: Table, first: int = 0, count: int | None = None) -> None:
        """`first` and `count` say which entries are this section's, if not all are."""
        self._whole, self._first, self._count = whole, first, len(whole) if count is None else count
        self._records: tuple[Relocation, ...] | None = None

    @property
    def table(self) -> Table:
        return self._whole[self._first : self._first + self._count]

    @classmethod
    def of(cls, relocations: Iterable[Relocation]) -> "Relocations":
        return cls(np.array(list(map(tuple, relocations)), RELOCATION))

    @property
    def records(self) -> tuple[Relocation, ...]:
        if self._records is None:
            self._records = tuple(as_records(Relocation, self.table.tolist()))
        return self._records

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Relocation]:
        return iter(self.records)

    @overload
    def __getitem__(self, index: int) -> Relocation: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Relocation, ...]: ...
    def __getitem__(self, index: int | slice) -> Relocation | tuple[Relocation, ...]:
        return self.records[index]


NO_RELOCATIONS = Relocations.of(())


class Tables(NamedTuple):
    """The tables of one file."""

    sections: Table = np.zeros(0, SECTION)
    symbols: Table = np.zeros(0, SYMBOL)
    relocations: Table = NO_RELOCATIONS.table
    """In order of the sections that they patch, and for each in the file's order."""
    relocation_counts: Numbers = np.zeros(0, np.int64)
    """By the index of the patched section."""
    symbol_sections: Numbers = np.zeros(0, np.int64)
    """Each symbol's `section_number`, which the field `shndx` is too narrow to hold."""
    symbol_names: bytes | memoryview = b""
    """The string table."""
