"""Reading the output's code up to its first jump, which is all that a PLT entry is."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from linkmodel.arch.operations import Here, Jump, Load, Operation, Push, Set
from linkmodel.formats.elf.abi import DT, PF
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.decode.evaluator import Evaluator
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Unknown, Unreadable

LONGEST_STUB = 12


class Line(NamedTuple):
    address: int
    code: bytes
    text: str
    refers_to: int | None
    """The word that it reads, the address that it builds, or the place that it jumps to."""
    jumps_directly: bool


class StubReader:
    def __init__(self, plan: Plan, image: Image) -> None:
        self._memory = LoadedImage(plan, image, image.data)
        self.image, self.cpu = image, self._memory.cpu

    def until_jump(self, address: int) -> list[Line]:
        """Empty if there is no jump."""
        machine = Evaluator(self._memory, address, self.image.tags.get(DT.PLTGOT))
        lines: list[Line] = []
        while len(lines) < LONGEST_STUB:
            load = self.image.load_at(machine.address)
            instruction = machine.fetch() if load and load.flags & PF.X else None
            if instruction is None:
                break
            operations = instruction.operations or ()
            jump = next((op for op in operations if isinstance(op, Jump)), None)
            target = next(self._addresses(machine, operations), None)
            with suppress(Unreadable):
                machine.execute(operations)
            code = self._memory.read(machine.start, instruction.size)
            text = self.cpu.disassemble(code, machine.start, None)
            is_direct = bool(jump and isinstance(jump.target, Here))
            lines.append(Line(machine.start, code, text, target, is_direct))
            if jump and jump.target != Here(instruction.size):  # i386 calls to learn where it is.
                return lines
        return []

    def _addresses(self, machine: Evaluator, operations: tuple[Operation, ...]) -> Iterator[int]:
        """The first of a pair of instructions builds only part of one."""
        for operation in operations:
            match operation:
                case Set(value=Here()):
                    continue
                case Set(value=used) | Push(value=used) | Jump(target=used):
                    with suppress(Unreadable):
                        value = machine.value(used)
                        if isinstance(used, Load) and (word := value.key_of(Unknown.WORD)):
                            yield word
                        elif value.terms == self._memory.here:
                            yield value.number
