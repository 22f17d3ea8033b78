"""The bits of an instruction that hold a relocated value.

An instruction of four bytes has no room for a whole address. It holds some of the address's bits,
often scattered among those of the opcode, and two or more instructions build the address between
them. On RISC-V, `lui` holds the upper twenty bits and `addi` adds the lower twelve. `addi` takes
its twelve bits as signed, so for 0x12345fff they are -1, and `lui` must hold 0x12346. That is what
`Bits.rounding` is for.

A `Number` is a Python int, or an array of signed 64-bit numbers with one for each of many sites.
The same formulas serve both and agree modulo 2**64, so no formula may branch on a value.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from linkmodel.formats.elf.tables import Numbers

Number = TypeVar("Number", int, "Numbers")


class Bits(NamedTuple):
    """`width` bits of a value, from bit `low` upwards, that lie together in an instruction."""

    low: int
    width: int
    at: int
    """Where the run starts in the instruction, read as a little-endian number."""
    rounding: int = 0
    """It is added to the value first, if the instruction with the lower bits sign-extends them."""
    is_signed: bool = False
    """The CPU takes the top bit of this run for a sign."""


class Coding(NamedTuple):
    """The conversion for a field that holds a value in another form, such as sign and magnitude."""

    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]
    """It must never decode a wrong field to the right value, as the audit relies on it."""
    fits: Callable[[Any], Any] | None = None
    """Gives non-zero for a value that the field can hold. None if the width alone decides that."""


class Immediate(NamedTuple):
    runs: tuple[Bits, ...]
    width: int
    """The number of bits in which the whole value must fit, if its relocation checks that."""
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
        """The part of the value that the instruction holds. The parts add up to the value."""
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
    """The lowest `width` bits. An array is returned as it is if that is all of its 64 bits."""
    if width >= 64 and not isinstance(value, int):
        return value
    return value & ((1 << width) - 1)


def signed(value: Number, width: int) -> Number:
    """The lowest `width` bits, read as a number in two's complement."""
    if width >= 64 and not isinstance(value, int):
        return value
    half = 1 << (width - 1)
    return ((value + half) & (2 * half - 1)) - half
