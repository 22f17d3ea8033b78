"""Tables that are streams of LEB128 numbers: CREL, Android's APS2 and `.llvm_addrsig`.

In the first two, a field is stored as its difference from that of the previous entry.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.elf_class import ElfClass, RelocationFormat
from linkmodel.formats.elf.tables import RELOCATION, Table
from linkmodel.formats.errors import FormatError

_NUMBER = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
_TOO_LONG = re.compile(rb"[\x80-\xff]{10}")

_NEW_SYMBOL, _NEW_TYPE, _NEW_ADDEND = 1, 2, 4
_CREL_SHIFT, _CREL_HAS_ADDENDS = 3, 4

_APS2 = b"APS2"
_SAME_INFO, _SAME_STEP, _SAME_ADDEND, _HAS_ADDENDS = 1, 2, 4, 8

_Entry = tuple[int, int, int, int]


class AndroidTable(NamedTuple):
    entries: Table
    size: int
    """The number of bytes that a loader reads. A linker may pad the table beyond them."""


def decode_crel(elf: ElfClass, what: str, data: bytes) -> tuple[Table, bool]:
    """The entries, and whether they have addends."""
    numbers, entries = _numbers(data), []
    offset = kind = symbol = addend = 0
    try:
        header = _unsigned(next(numbers))
        has_addends = bool(header & _CREL_HAS_ADDENDS)
        flag_bits, shift = 3 if has_addends else 2, header & _CREL_SHIFT
        for _ in range(header >> 3):
            step = _unsigned(next(numbers))
            offset += step >> flag_bits << shift
            if step & _NEW_SYMBOL:
                symbol += _signed(next(numbers))
            if step & _NEW_TYPE:
                kind += _signed(next(numbers))
            if step & _NEW_ADDEND and has_addends:
                addend += _signed(next(numbers))
            entries.append((offset, kind, symbol, addend))
    except StopIteration:
        raise FormatError(f"{what} is cut short, or has an overlong number") from None
    return _table(elf, entries), has_addends


def decode_android(
    elf: ElfClass, form: RelocationFormat, what: str, data: bytes, most: int
) -> AndroidTable:
    """Decodes an APS2 table of at most `most` entries.

    The entries of a group may share all their fields and so take no bytes. The size of the data is
    therefore no limit on their number."""
    if not data.startswith(_APS2):
        raise FormatError(f"{what} does not start with APS2")
    numbers, size = _numbers(data[len(_APS2) :]), len(_APS2)

    def take() -> int:
        nonlocal size
        if (number := next(numbers, None)) is None:
            raise FormatError(f"{what} is cut short, or has an overlong number")
        size += len(number)
        return _signed(number)

    entries: list[_Entry] = []
    count, offset, addend = take(), take(), 0
    if not 0 <= count <= most:
        raise FormatError(f"{what} has an impossible number of entries")
    while len(entries) < count:
        members, flags = take(), take()
        if not 0 < members <= count - len(entries):
            raise FormatError(f"{what} has a group of an impossible size")
        if flags & _HAS_ADDENDS and not form.has_addends:
            raise FormatError(f"{what} has addends, which its tag rules out")
        step = take() if flags & _SAME_STEP else None
        info = take() if flags & _SAME_INFO else None
        if not flags & _HAS_ADDENDS:
            addend = 0
        elif flags & _SAME_ADDEND:
            addend += take()
        for _ in range(members):
            offset += take() if step is None else step
            symbol, kind = divmod(elf.wrap(take() if info is None else info), 1 << form.type_bits)
            if flags & _HAS_ADDENDS and not flags & _SAME_ADDEND:
                addend += take()
            entries.append((offset, kind, symbol, addend))
    return AndroidTable(_table(elf, entries), size)


def decode_addrsig(data: bytes) -> list[int]:
    """The indices of the symbols that `.llvm_addrsig` lists."""
    return list(map(_unsigned, _numbers(data)))


def _numbers(data: bytes) -> Iterator[bytes]:
    """The encoded LEB128 numbers, up to the first that is longer than ten bytes."""
    too_long = _TOO_LONG.search(data)
    return iter(_NUMBER.findall(data, 0, too_long.start() if too_long else len(data)))


@lru_cache(maxsize=1 << 12)
def _unsigned(number: bytes) -> int:
    return sum((byte & 0x7F) << 7 * position for position, byte in enumerate(number))


@lru_cache(maxsize=1 << 12)
def _signed(number: bytes) -> int:
    return _unsigned(number) - ((number[-1] & 0x40) << 7 * len(number) - 6)


def _table(elf: ElfClass, entries: list[_Entry]) -> Table:
    """Each sum wraps at the width of its field."""
    span = 1 << 8 * elf.addr.size
    half = span // 2
    rows = [
        (offset % span, kind % 2**32, symbol % 2**32, (addend + half) % span - half)
        for offset, kind, symbol, addend in entries
    ]
    return np.array(rows, RELOCATION)
