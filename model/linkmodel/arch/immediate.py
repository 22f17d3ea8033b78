"""Where an instruction keeps a number.

Instructions of a fixed size have no room for a whole address. They hold some of its bits, often
scattered among the opcode's, and a pair of them builds the address between them.

A `Number` is a Python int, or an array of signed 64-bit numbers with one for each of many sites.
The same formulas serve both, and agree modulo 2**64. So they never branch on a value.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from linkmodel.formats.elf.tables import Numbers

Number = TypeVar("Number", int, "Numbers")


class Bits(NamedTuple):
    """A run of a value's bits."""

    low: int
    width: int
    at: int
    """Where the run starts in the instruction, read as a little-endian number."""
    rounding: int = 0
    """Added first, when the instruction that supplies the lower bits takes them as signed."""
    is_signed: bool = False
    """The CPU takes the top bit of this run for a sign."""


class Coding(NamedTuple):
    """For a field that holds other bits than the value's own, such as a sign and a magnitude."""

    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]
    """No wrong bits may come out as the right value."""
    fits: Callable[[Any], Any] | None = None
    """Not zero for a value that it can hold, if the width does not tell."""


class Immediate(NamedTuple):
    runs: tuple[Bits, ...]
    width: int
    """The bits in which the whole value must fit, if its relocation checks that."""
    align: int = 1
    """What the value must be a multiple of: the instruction has no place for the bits below."""
    is_part: bool = False
    """Another instruction supplies the rest of the value."""
    positive_bit: int = 0
    """An opcode bit that is cleared for a negative value, whose bits are then stored inverted."""
    remainders: int = 1
    """Has bit n set if the value may be n more than a multiple of `align`."""
    coding: Coding | None = None

    @property
    def mask(self) -> int:
        return self.positive_bit | sum(((1 << run.width) - 1) << run.at for run in self.runs)

    @property
    def rounding(self) -> int:
        return max(run.rounding for run in self.runs)

    def insert(self, value: Number, instruction: Number) -> Number:
        if self.coding:
            value = self.coding.encode(value)
        if self.positive_bit:
            sign = signed(value, 64) >> 63  # All ones for a negative value, and otherwise zero.
            value = value ^ sign
            instruction = (instruction | self.positive_bit) ^ (sign & self.positive_bit)
        for low, width, at, rounding, _ in self.runs:
            differences = (instruction >> at) ^ ((value + rounding) >> low)
            instruction = instruction ^ (unsigned(differences, width) << at)
        return instruction

    def extract(self, instruction: Number) -> Number:
        """What the instruction contributes: the parts of a value add up to it."""
        value = instruction & 0
        for low, width, at, _, is_signed in self.runs:
            bits = (signed if is_signed else unsigned)(instruction >> at, width)
            value = value + (bits << low)
        if self.positive_bit:
            sign = ((instruction & self.positive_bit) - 1) >> 63  # All ones if the bit is clear.
            value = value ^ (sign << self.runs[0].low)
        if self.coding:
            value = self.coding.decode(value)
        return value


def unsigned(value: Number, width: int) -> Number:
    """The lowest bits. An array has only 64 of them, and keeps its sign if all are wanted."""
    if width >= 64 and not isinstance(value, int):
        return value
    return value & ((1 << width) - 1)


def signed(value: Number, width: int) -> Number:
    """The lowest bits, of which the top one is the sign."""
    if width >= 64 and not isinstance(value, int):
        return value
    half = 1 << (width - 1)
    return ((value + half) & (2 * half - 1)) - half
