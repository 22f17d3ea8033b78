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
    """On x86 it is read from the word at this offset from itself, which must be 0."""


@frozen_value
class Load:
    """The word at an address."""

    address: "Expression"


@frozen_value
class Literal:
    """The same, for a word that the code keeps beside itself."""

    address: Here


@frozen_value
class InState:
    """A code address, with its state replaced."""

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
    """What was last pushed, which leaves the stack."""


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
    """Replaces what was pushed. At depth 0 is the last."""

    depth: int
    value: Expression


@frozen_value
class Exchange:
    """A register changes places with what was last pushed."""

    register: int


@frozen_value
class Jump:
    target: Expression
    link: int | None = None
    """The register that gets the return address."""


@frozen_value
class Use:
    """Any other work with one value. Equal forms do the same work."""

    form: str
    value: Expression
    register: int | None = None
    """The one that it changes."""


@frozen_value
class Clobber:
    """All that is known is that it changes this register. MEMORY stands for any other state."""

    register: int


@frozen_value
class Stop:
    """Control goes where no stub would send it: a trap, or a branch on a condition."""

    distance: int | None = field(default=None, compare=False)
    """For a branch on a condition, from its start to its target."""


Operation = Set | Push | Overwrite | Exchange | Jump | Use | Clobber | Stop


class Instruction(NamedTuple):
    size: int
    name: str
    operations: tuple[Operation, ...] | None
    """In order. Empty for a no-op, and None if they are not known."""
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
