"""Evaluates a few instructions symbolically, on values that are only partly known.

Each linker rewrites instructions and writes PLT entries in its own way. The audit evaluates that
code rather than matching it against known patterns, so it is fair to a new linker too.
"""

from collections.abc import Callable
from typing import NamedTuple

from linkmodel.arch import operations as op
from linkmodel.arch.operations import Expression, Instruction, Operation
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import WORD_MASK, Unknown, Unreadable, Value

_UNKNOWN_FORM = "an instruction that the audit cannot evaluate"


class Consumed(NamedTuple):
    """A value that an instruction jumped to or used, without leaving it in a register."""

    operation: op.Jump | op.Use
    value: Value


def initial(register: int) -> Value:
    return Value.of(Unknown.REGISTER, register)


class Evaluator:
    """The state of the CPU. A loaded word stays symbolic, so the caller can see its slot."""

    def __init__(self, memory: LoadedImage, address: int, got: int | None = None) -> None:
        """`got` is what the CPU's GOT register holds at the start, if it has one."""
        self.memory, self.cpu = memory, memory.cpu
        self.address = self.start = address
        """The next instruction's address, with any Thumb bit, and the last one's without."""
        self.literals: list[int] = []
        """The addresses of the literal-pool words that have been read."""
        self.detours: list[tuple[int, int]] = []
        """The address ranges of the retpolines that have been passed through."""
        self.registers: dict[int, Value] = {}
        if got is not None and self.cpu.linkage.got_register is not None:
            self.registers[self.cpu.linkage.got_register] = Value(got, memory.here)
        self.written: set[int] = set()
        self.truncated: set[int] = set()
        """Registers that hold only the low half of what `registers` says."""
        self.stack: list[Value] = []
        self.consumed: list[Consumed] = []
        self.filled_in: Callable[[Value], Value] = lambda value: value
        """Substitutes the registers' initial values, where a load or a mask needs a known value."""

    def fetch(self) -> Instruction | None:
        instruction = self.memory.instruction(self.address)
        self.start = self.memory.plain(self.address)
        self.address += instruction.size if instruction else 0
        return instruction

    def execute(self, operations: tuple[Operation, ...] | None) -> None:
        """Apply an instruction's operations. Jumps are recorded in `consumed`, and not taken."""
        if operations is None:
            raise Unreadable(_UNKNOWN_FORM)
        for operation in operations:
            match operation:
                case op.Set(register, expression, is_narrow):
                    value = self.value(expression)
                    is_high = isinstance(expression, op.Here) and value.number >> 32
                    if is_narrow and not (value.terms or is_high or self.memory.word_size == 4):
                        value = Value(value.number & 0xFFFFFFFF)
                    elif is_narrow:
                        self.truncated.add(register)
                    self._write(register, value)
                case op.Push(expression):
                    self.stack.append(self.value(expression))
                case op.Overwrite(depth, expression) if depth < len(self.stack):
                    self.stack[~depth] = self.value(expression)
                case op.Exchange(register) if self.stack:
                    top, self.stack[-1] = self.stack[-1], self.register(register)
                    self._write(register, top)
                case op.Jump(target, link):
                    self.consumed.append(Consumed(operation, self.value(target)))
                    if link is not None:
                        self._write(link, Value(self.address, self.memory.here))
                case op.Use(_, expression, register):
                    self.consumed.append(Consumed(operation, self.value(expression)))
                    if register is not None:
                        self.written.add(register)
                case _:
                    raise Unreadable(_UNKNOWN_FORM)

    def _write(self, register: int, value: Value) -> None:
        self.registers[register] = value
        self.written.add(register)

    def register(self, number: int) -> Value:
        return self.registers.get(number) or initial(number)

    def _known(self, expression: Expression) -> Value:
        return self.filled_in(self.value(expression))

    def value(self, expression: Expression) -> Value:
        memory = self.memory
        match expression:
            case int():
                return Value(expression & memory.mask)
            case op.Sum(left, right, sign):
                return memory.wrapped(self.value(left).plus(self.value(right), sign))
            case op.Register(number):
                return self.register(number)
            case op.Here(distance, align):
                return Value((self.start & -align) + distance & memory.mask, memory.here)
            case op.Literal(here) if (word := self.value(here).number) not in memory.patches:
                if (held := memory.number(word)) is not None:
                    self.literals.append(word)
                    return Value(held)
            case op.InState(inner, state) if (whole := self.value(inner)).terms <= memory.here:
                return Value(whole.number & ~1 | state, whole.terms)
            case op.Popped() if self.stack:
                return self.stack.pop()
            case op.ThreadPointer(offset) if self.value(offset) == Value(0):
                return memory.thread_pointer
            case op.Load(inner) | op.Literal(inner) if (
                address := self._known(inner)
            ).terms == memory.here:
                return Value.of(Unknown.WORD, address.number)
            case op.SomeBits(inner, mask, shift) if not (whole := self._known(inner)).terms:
                bits = whole.number & mask & WORD_MASK
                return Value(bits >> shift if shift >= 0 else bits << -shift & memory.mask)
        raise Unreadable(_UNKNOWN_FORM)
