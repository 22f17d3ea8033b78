"""Where an instruction keeps a number.

Instructions of a fixed size have no room for a whole address. They hold some of its bits, often
scattered among the opcode's, and a pair of them builds the address between them.
"""

from typing import NamedTuple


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

    @property
    def mask(self) -> int:
        return self.positive_bit | sum(((1 << run.width) - 1) << run.at for run in self.runs)

    @property
    def rounding(self) -> int:
        return max(run.rounding for run in self.runs)

    def insert(self, value: int, instruction: int) -> int:
        instruction &= ~self.mask
        if self.positive_bit and value < 0:
            value = ~value
        else:
            instruction |= self.positive_bit
        for low, width, at, rounding, _ in self.runs:
            instruction |= ((value + rounding) >> low) % (1 << width) << at
        return instruction

    def extract(self, instruction: int) -> int:
        """What the instruction contributes: the parts of a value add up to it."""
        value = 0
        for low, width, at, _, is_signed in self.runs:
            bits = (instruction >> at) % (1 << width)
            value += (signed(bits, width) if is_signed else bits) << low
        if self.positive_bit and not instruction & self.positive_bit:
            return -value - (1 << self.runs[0].low)
        return value


def signed(value: int, width: int) -> int:
    half = 1 << (width - 1)
    return (value + half) % (2 * half) - half
