"""Works out what a few x86-64 instructions do, on values that are only partly known.

Linkers rewrite instructions and write stubs each in their own way. Evaluating what they wrote,
in place of matching it against a list, is fair to a linker that nobody has seen yet.
"""

from typing import NamedTuple

from linkspec.audit.memory import Memory
from linkspec.audit.values import WORD_MASK, Unknown, Unreadable, Value, once
from linkspec.audit.x86_64_decode import (
    LONGEST_INSTRUCTION,
    Instruction,
    Location,
    Operand,
    Register,
    decode,
)

NO_EFFECT = ("nop", "endbr64")
_ARITHMETIC = ("adc", "and", "cmp", "or", "sbb", "test", "xor")
_UNKNOWN_FORM = "an instruction that the audit cannot evaluate"


class Use(NamedTuple):
    """A value that an instruction consumed, and left in no register."""

    mnemonic: str
    register: Register | None
    value: Value


def initial(register: int) -> Value:
    return Value(0, once(Unknown.REGISTER, register))


class Machine:
    """A word that is read stays an unknown, so that the caller can see which slot it was."""

    def __init__(self, memory: Memory, address: int) -> None:
        self.memory = memory
        self.address = address
        self.registers: dict[int, Value] = {}
        self.truncated: set[int] = set()
        """Registers that hold only the low half of what `registers` says."""
        self.stack: list[Value] = []
        self.uses: list[Use] = []

    def fetch(self) -> Instruction | None:
        instruction = decode(self.memory.read(self.address, LONGEST_INSTRUCTION))
        self.address += instruction.size if instruction else 0
        return instruction

    def execute(self, instruction: Instruction) -> None:
        """Branches are noted in `uses`, and not taken."""
        match instruction.mnemonic, instruction.operands:
            case mnemonic, _ if mnemonic in NO_EFFECT:
                pass
            case "call" | "jmp" as mnemonic, [int(distance)]:
                start = Value(self.address - instruction.size, self.memory.here)
                self.uses.append(Use(mnemonic, None, start.shifted(distance)))
            case "call" | "jmp" as mnemonic, [source]:
                self.uses.append(Use(mnemonic, None, self._read(source)))
            case "push", [source]:
                self.stack.append(self._read(source))
            case "mov" | "movabs", [Register() as register, source]:
                self._write(register, self._read(source))
            case "lea", [Register() as register, Location() as location]:
                self._write(register, self._offset(location))
            case "xor" | "sub", [Register() as register, source] if source == register:
                self._write(register, Value(0))
            case "add", [Register() as register, source]:
                self._write(register, self._read(register).plus(self._read(source)))
            case "sub", [Register() as register, source]:
                self._write(register, self._read(register).minus(self._read(source)))
            case "test", [Location() as source, Register() as register]:
                self.uses.append(Use("test", register, self._read(source)))
            case mnemonic, [Register() as register, source] if mnemonic in _ARITHMETIC:
                self.uses.append(Use(mnemonic, register, self._read(source)))
            case _:
                raise Unreadable(_UNKNOWN_FORM)

    def _write(self, register: Register, value: Value) -> None:
        if register.size == 4 and not value.terms:
            value = Value(value.number & 0xFFFFFFFF)
        elif register.size == 4:
            self.truncated.add(register.number)
        self.registers[register.number] = value

    def _read(self, operand: Operand) -> Value:
        match operand:
            case int():
                return Value(operand & WORD_MASK)
            case Register():
                return self._register(operand.number)
            case Location(in_thread_segment=True) if self._offset(operand) == Value(0):
                return self.memory.thread_pointer
            case Location(in_thread_segment=False):
                address = self._offset(operand)
                if address.terms == self.memory.here:
                    return Value(0, once(Unknown.WORD, address.number))
        raise Unreadable(_UNKNOWN_FORM)

    def _register(self, number: int) -> Value:
        return self.registers.get(number, initial(number))

    def _offset(self, location: Location) -> Value:
        if location.is_pc_relative:
            return Value(self.address, self.memory.here).shifted(location.displacement)
        base = Value(0) if location.base is None else self._register(location.base)
        return base.shifted(location.displacement)
