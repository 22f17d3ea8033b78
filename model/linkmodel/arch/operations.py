"""What an instruction does, in terms that are the same for every CPU.

Linkers write only a few kinds of instruction: those that build an address, load a word, and
jump. Each CPU's decoder says what those do in these terms, so one evaluator serves them all.
"""

from dataclasses import field
from typing import NamedTuple

from linkmodel.formats.frozen import frozen_value

MEMORY = -1
"""Stands for a register where an instruction writes to memory, as a call on x86 does."""


@frozen_value
class Register:
    number: int


@frozen_value
class Here:
    """An address counted from the instruction's start, which is first rounded down to `align`."""

    distance: int
    align: int = 1


@frozen_value
class ThreadPointer:
    offset: "Expression" = 0
    """x86 reads the thread pointer from memory, as `%fs:offset`. That is right only for 0."""


@frozen_value
class Load:
    """The word at an address."""

    address: "Expression"


@frozen_value
class Literal:
    """The word at an address in a literal pool, which lies among the code."""

    address: Here


@frozen_value
class InState:
    """A code address with its Thumb bit replaced."""

    value: "Expression"
    state: int


@frozen_value
class Sum:
    left: "Expression"
    right: "Expression"
    sign: int = 1


@frozen_value
class SomeBits:
    """`(value & mask) >> shift`. A negative shift is to the left."""

    value: "Expression"
    mask: int = -1
    shift: int = 0


@frozen_value
class Popped:
    """The value at the top of the stack, which is removed from it."""


Expression = (
    int | Register | Here | ThreadPointer | Load | Literal | InState | Sum | SomeBits | Popped
)


@frozen_value
class Set:
    register: int
    value: Expression
    is_narrow: bool = False
    """Only the low 32 bits of a 64-bit register are kept."""


@frozen_value
class Push:
    value: Expression


@frozen_value
class Overwrite:
    """Replaces a value on the stack. Depth 0 is the top."""

    depth: int
    value: Expression


@frozen_value
class Exchange:
    """Swaps a register with the value at the top of the stack."""

    register: int


@frozen_value
class Jump:
    target: Expression
    link: int | None = None
    """The register that gets the return address."""


@frozen_value
class Use:
    """Any other operation on one value, such as `cmp`. Two with the same `form` do the same."""

    form: str
    value: Expression
    register: int | None = None
    """The register that it changes."""


@frozen_value
class Clobber:
    """An unknown operation that changes this register. MEMORY stands for anything else."""

    register: int


@frozen_value
class Stop:
    """A trap or a conditional branch, neither of which a PLT entry or a thunk may have."""

    distance: int | None = field(default=None, compare=False)
    """For a conditional branch, the distance from its start to its target."""


Operation = Set | Push | Overwrite | Exchange | Jump | Use | Clobber | Stop


class Instruction(NamedTuple):
    size: int
    name: str
    operations: tuple[Operation, ...] | None
    """What it does, in order. They are empty for a no-op, and None if they are not known."""
    base: int | None = None
    """The register to which it adds its immediate."""

    @property
    def is_unknown(self) -> bool:
        return self.operations is None or any(isinstance(o, Clobber) for o in self.operations)

    @property
    def destination(self) -> int | None:
        """The register that it changes."""
        match self.operations:
            case [Set(register) | Use(register=register) | Jump(link=register)]:
                return register
        return None
