"""Matching the bytes of an input in an output, while ignoring the bits that a linker may change.

The mask works on bits, since a relocation may patch an instruction's immediate and must leave its
opcode and registers alone.
"""

import re
from functools import cache

Span = tuple[int, int]
"""A start and an end."""

Needle = tuple[int, bytes]
"""A run of fixed bytes, and its offset."""

_RUN = re.compile(rb"\xff+")
_WHOLE = bytes(255) + b"\xff"


class Pattern:
    __slots__ = ("_bits", "_mask_bits", "data", "mask", "weight")

    def __init__(self, data: bytes, mask: bytes | None = None, is_ragged: bool = False) -> None:
        """`mask` has the fixed bits, by default all. `is_ragged` says that some bytes are partly
        fixed."""
        size = len(data)
        self.mask = b"\xff" * size if mask is None else mask
        self._mask_bits = int.from_bytes(self.mask, "little")
        self._bits = int.from_bytes(data, "little") & self._mask_bits
        self.data = fixed = data if mask is None else self._bits.to_bytes(size, "little")
        if is_ragged:
            whole = int.from_bytes(self.mask.translate(_WHOLE), "little")
            fixed = (self._bits & whole).to_bytes(size, "little")
        self.weight = size - fixed.count(0)
        """How distinctive it is: the number of bytes that are wholly fixed and not zero."""

    def matches(self, stored: bytes) -> bool:
        """The shorter side is taken to be padded with zeros."""
        if not self.data:
            return stored.count(0) == len(stored)
        return int.from_bytes(stored, "little") & self._mask_bits == self._bits

    def matches_part(self, offset: int, stored: bytes) -> bool:
        part = slice(offset, offset + len(stored))
        difference = int.from_bytes(stored, "little") ^ int.from_bytes(self.data[part], "little")
        return not difference & int.from_bytes(self.mask[part], "little")

    def differences(self, stored: bytes) -> bytes:
        """One byte for each of the pattern's, which is zero where `stored` matches."""
        if not self.data:
            return stored
        bits = int.from_bytes(stored, "little") & self._mask_bits ^ self._bits
        return bits.to_bytes(len(self.data), "little")

    def needles(self) -> list[Needle]:
        """Short runs of fixed bytes to search for, the most distinctive first. None if `weight` is
        0."""
        runs = (
            (start, self.data[start : min(start + 64, run.end())].rstrip(b"\0"))
            for run in _RUN.finditer(self.mask)
            for start in range(run.start(), run.end(), 64)
        )
        return sorted((run for run in runs if run[1]), key=lambda run: -len(set(run[1])))

    def anchor(self) -> Needle:
        """Its longest run of fixed bytes, by which it is searched for. Zeros at the ends of a run
        do not count towards its length."""
        runs = ((run.start(), self.data[slice(*run.span())]) for run in _RUN.finditer(self.mask))
        return max(runs, key=lambda run: len(run[1].strip(b"\0")), default=(0, b""))

    def expression(self, size: int) -> re.Pattern[bytes]:
        """A regular expression for the first `size` bytes, for a pattern with no distinctive
        needle."""
        return re.compile(b"(?=%s)" % b"".join(map(_byte_class, self.data[:size], self.mask)))


@cache
def _byte_class(bits: int, mask: int) -> bytes:
    return b"[%s]" % b"".join(rb"\x%02x" % byte for byte in range(256) if byte & mask == bits)


ZEROS = Pattern(b"")
