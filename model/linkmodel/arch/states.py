"""A CPU with two instruction sets, as Arm has in its Arm and Thumb states.

No instruction starts at an odd address, so bit 0 of a *code address* is free to say in which state
the code there runs. A function's symbol has that bit in its value, and so has every pointer to the
function. Here the bit is carried through branches too: a field is read as the code address to which
it sends control. A branch that arrives in the wrong state is then simply one with a wrong value.

A label that is not typed as a function tells no state. A branch to it keeps the one that it had.
"""

from enum import Enum, auto
from typing import NamedTuple

from linkmodel.arch.immediate import Number
from linkmodel.formats.elf.abi import STT

_FUNC, _IFUNC = STT.FUNC.value, STT.GNU_IFUNC.value


class Rounding(Enum):
    """When a distance counts from the start of the word that its instruction is in."""

    NEVER = auto()
    ALWAYS = auto()
    TO_EVEN = auto()  # Code in the even state is aligned to a word.


class States(NamedTuple):
    """What one relocation type has to do with them."""

    own: int = 0
    """That of the instruction which holds the field."""
    of_function: int | None = None
    """The bit 0 that replaces that of a function's symbol, if any does."""
    of_label: int | None = None
    """The same for any other symbol."""
    ahead: int = 0
    """How far past a branch its distance counts from. The addend makes up for that."""
    rounding: Rounding = Rounding.NEVER

    def symbol(self, value: Number, type: Number, addend: Number) -> Number:
        """What the formula must take for the value of a symbol of this type.

        The ABI has `(S + A) | T`, so the bits of a function and of an odd addend count once."""
        is_function: Number = (type == _FUNC) * 1 + (type == _IFUNC)
        value = value - (value & addend & is_function)
        for bit, applies in ((self.of_function, is_function), (self.of_label, is_function ^ 1)):
            if bit is not None:
                value = value ^ (value ^ bit) & applies
        return value

    def origin(self, place: Number, value: Number | int) -> Number:
        """Of `value`, only the state matters."""
        if self.rounding is Rounding.TO_EVEN:
            return place - (place & 2 & (value & 1) - 1)
        return place - place % 4 if self.rounding is Rounding.ALWAYS else place
