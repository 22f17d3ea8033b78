"""Interworking: how relocations work on a CPU with two instruction sets, such as Arm and Thumb.

The CPU is in one *state* or the other, and must change state when it branches to code of the other
set. No instruction starts at an odd address, so bit 0 of an address is free to say which state the
code there needs: 1 for Thumb. An address together with that bit is called a *code address* here.

A function's symbol has the bit in its value, and so has every pointer to the function. The model
treats branches in the same way, and reads a branch's field as the code address at which it arrives.
So a branch that arrives in the wrong state is simply a branch with a wrong value.

A label that is not typed as a function has no state. A branch to it must stay as it was assembled.
"""

from enum import Enum, auto
from typing import NamedTuple

from linkmodel.arch.immediate import Number
from linkmodel.formats.elf.abi import STT

_FUNC, _IFUNC = STT.FUNC.value, STT.GNU_IFUNC.value


class Rounding(Enum):
    """Whether the place is rounded down to a multiple of four before a distance counts from it."""

    NEVER = auto()
    ALWAYS = auto()
    TO_EVEN = auto()  # Only if the target is Arm code, as for Thumb's BLX.


class States(NamedTuple):
    """How one relocation type treats bit 0."""

    own: int = 0
    """The state of the instruction that holds the field."""
    of_function: int | None = None
    """The bit 0 that the type forces on a function's address. None leaves the symbol's own."""
    of_label: int | None = None
    """The same for any other symbol."""
    ahead: int = 0
    """A branch counts from the pc, which reads so many bytes ahead. The addend subtracts them."""
    rounding: Rounding = Rounding.NEVER

    def symbol(self, value: Number, type: Number, addend: Number) -> Number:
        """The value that the formula must use for a symbol with this value and this st_type.

        The ABI has `(S + A) | T`. So an odd addend and a function's bit together add only 1."""
        is_function: Number = (type == _FUNC) * 1 + (type == _IFUNC)
        value = value - (value & addend & is_function)
        for bit, applies in ((self.of_function, is_function), (self.of_label, is_function ^ 1)):
            if bit is not None:
                value = value ^ (value ^ bit) & applies
        return value

    def origin(self, place: Number, value: Number | int) -> Number:
        """The address from which a distance counts. Of `value`, only bit 0 matters."""
        if self.rounding is Rounding.TO_EVEN:
            return place - (place & 2 & (value & 1) - 1)
        return place - place % 4 if self.rounding is Rounding.ALWAYS else place
