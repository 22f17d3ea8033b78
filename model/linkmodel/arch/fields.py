"""Read and write the fields of many relocations of one type at once.

A buffer is anything with bytes in it, such as `bytes`, a `bytearray` or an array of `uint8`. The
offsets need no alignment, but each field must lie in the buffer, or IndexError is raised. Where a
file supplies the offsets, ask `lie_within` first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import RelocationType
from linkmodel.formats.elf.tables import Flags, Numbers

Buffer = bytes | bytearray | memoryview | NDArray[np.uint8]

_WORDS = {size: np.dtype(f"<u{size}") for size in (1, 2, 4, 8)}
_LONGEST_WORD = 8
"""Only a ULEB128 number is ever longer, and seldom. Those are handled one at a time."""


def lie_within(buffer: Buffer, offsets: Numbers, size: int) -> Flags:
    return (offsets >= 0) & (offsets <= len(buffer) - size)


def read_words(buffer: Buffer, offsets: Numbers, size: int) -> Numbers:
    """The little-endian number at each offset. It is unsigned, unless it has all eight bytes."""
    if size in _WORDS:
        return _at_every_byte(buffer, offsets, _WORDS[size])[offsets].astype(np.int64)
    words = np.zeros(len(offsets), np.int64)
    for byte in range(size):
        words |= read_words(buffer, offsets + byte, 1) << 8 * byte
    return words


def write_words(buffer: Buffer, offsets: Numbers, size: int, words: Numbers) -> None:
    """Store the lowest `size` bytes of each word."""
    if size in _WORDS:
        _at_every_byte(buffer, offsets, _WORDS[size])[offsets] = words.astype(_WORDS[size])
        return
    for byte in range(size):
        write_words(buffer, offsets + byte, 1, words >> 8 * byte)


def read_values(row: RelocationType, buffer: Buffer, offsets: Numbers) -> Numbers:
    """`row.decode` for the field at each offset."""
    if row.size > _LONGEST_WORD:
        fields = _long_fields(buffer, offsets, row.size)
        return np.array([signed(row.decode(bytes(field)), 64) for field in fields], np.int64)
    return row.extract(read_words(buffer, offsets, row.size))


def write_values(row: RelocationType, buffer: Buffer, offsets: Numbers, values: Numbers) -> None:
    """`row.encode` for the field at each offset, which is replaced.

    Several terms of a sum may have the same offset, and all of them count.
    """
    if row.size > _LONGEST_WORD:
        fields = _long_fields(buffer, offsets, row.size)
        for field, value in zip(fields, values.tolist(), strict=True):
            field[:] = row.encode(value, bytes(field))
        return
    if row.is_sum:
        offsets, values = _totals(offsets, values)
    needs_old = row.is_sum or row.immediate
    words = row.insert(values, read_words(buffer, offsets, row.size)) if needs_old else values
    write_words(buffer, offsets, row.size, words)


def _at_every_byte(buffer: Buffer, offsets: Numbers, kind: np.dtype[Any]) -> NDArray[Any]:
    """A view in which item n is the word that starts at byte n, so that the items overlap."""
    if len(offsets) and offsets.min() < 0:  # NumPy would count from the end.
        raise IndexError("a field starts before its buffer")
    count = max(len(buffer) - kind.itemsize + 1, 0)
    return np.ndarray((count,), kind, buffer, strides=(1,)) if count else np.zeros(0, kind)


def _long_fields(buffer: Buffer, offsets: Numbers, size: int) -> list[memoryview]:
    if not lie_within(buffer, offsets, size).all():
        raise IndexError("a field lies outside its buffer")
    view = np.frombuffer(buffer, np.uint8).data
    return [view[offset : offset + size] for offset in offsets.tolist()]


def _totals(offsets: Numbers, terms: Numbers) -> tuple[Numbers, Numbers]:
    """Each offset once, with the sum of its terms."""
    distinct, position = np.unique(offsets, return_inverse=True)
    totals = np.zeros(len(distinct), np.int64)
    np.add.at(totals, position, terms)
    return distinct, totals
