"""Pieces, the runs of bytes that a linker moves as a whole, and where they fit in an image."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from linkspec.recover.pattern import Pattern


class Piece(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def align(self) -> int: ...

    @property
    def data(self) -> bytes:
        """Empty if it is all zeros and the object does not store it."""

    @property
    def mask(self) -> bytes:
        """For each byte of `data`, the bits that a linker may not change."""


class Region(NamedTuple):
    """Mapped memory. Beyond `data` it is zero."""

    address: int
    size: int
    data: bytes


def is_blank(piece: Piece) -> bool:
    """Whether all its fixed bits are zero, so that it cannot be found by its bytes."""
    return not int.from_bytes(piece.data) & int.from_bytes(piece.mask)


def first_difference(piece: Piece, address: int, regions: Sequence[Region]) -> int | None:
    """The offset of the first byte that differs if the piece is at this address, or None if none
    does. If it would not be wholly mapped there, the result is its size."""
    for region in regions:
        start = address - region.address
        if 0 <= start <= region.size - piece.size:
            stored = region.data[start : start + piece.size]
            wrong = Pattern(piece.data, piece.mask).differences(stored)
            return len(wrong) - len(rest) if (rest := wrong.lstrip(b"\0")) else None
    return piece.size


def fits(piece: Piece, address: int, regions: Sequence[Region]) -> bool:
    return address % piece.align == 0 and first_difference(piece, address, regions) is None


def occurrences(piece: Piece, regions: Sequence[Region]) -> Iterator[int]:
    """Each address at which it fits, among the bytes that the file stores."""
    start, anchor = Pattern(piece.data, piece.mask).anchor()
    pattern = re.compile(b"(?=" + re.escape(anchor) + b")")
    for region in regions:
        for found in pattern.finditer(region.data):
            if fits(piece, address := region.address + found.start() - start, [region]):
                yield address
