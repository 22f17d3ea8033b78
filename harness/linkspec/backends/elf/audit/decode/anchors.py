"""The addresses that code keeps in a register and counts from: the GOT's, and the global pointer.

Each is what the output's own code makes it, whatever a symbol table says.
"""

import re
from collections.abc import Mapping, Sized
from contextlib import suppress
from functools import cached_property

from linkmodel.arch.code import Cpu, GlobalPointer
from linkspec.backends.elf.audit.decode.evaluator import Evaluator
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Broken, Unknown, Unreadable, Value, once
from linkspec.backends.elf.audit.inputs.pieces import Piece

Votes = Mapping[Piece, Mapping[int, Sized]]


class Anchors:
    def __init__(self, memory: LoadedImage, cpu: Cpu) -> None:
        self.memory, self.cpu = memory, cpu
        self.votes: Votes = {}
        self.got_name: Piece | None = None

    def agreed_got(self, least_votes: int) -> int | None:
        """Where most of the placed code takes the GOT to be, if so many sites say so."""
        votes = self.votes.get(self.got_name, {}) if self.got_name else {}
        best = max(votes, key=lambda address: len(votes[address]), default=None)
        return best if best is not None and len(votes[best]) >= least_votes else None

    def filled_in(self, value: Value) -> Value:
        """With the values of the registers that hold one thing throughout."""
        pointer = self.cpu.global_pointer
        for unknown, key, count in value.terms:
            if unknown is not Unknown.REGISTER:
                continue
            if key == self.cpu.thread_register:
                held = self.memory.thread_pointer
            elif pointer and key == pointer.register:
                held = self._global_pointer(pointer)
            else:
                why = "the new code counts from a register that nothing has set for it"
                raise Broken("relocation.relaxation", f"was rewritten, but {why}")
            value = value.plus(held.minus(Value(0, once(unknown, key))), count)
        return value

    def uses_pointer(self, value: Value) -> bool:
        pointer = self.cpu.global_pointer
        return bool(pointer and once(Unknown.REGISTER, pointer.register) <= value.terms)

    def _global_pointer(self, pointer: GlobalPointer) -> Value:
        if not self.memory.is_program:
            why = f"counts from {pointer.name}, which is the program's"
            raise Broken("relocation.relaxation", why)
        if len(self._loaded) != 1:
            why = "which the program does not load with one value"
            raise Unreadable(f"a distance from {pointer.name}, {why}")
        return next(iter(self._loaded))

    @cached_property
    def _loaded(self) -> set[Value]:
        assert self.cpu.global_pointer
        register, _, pattern = self.cpu.global_pointer
        values = set()
        for address, code in self.memory.code():
            for match in re.finditer(pattern, code, re.DOTALL):
                machine = Evaluator(self.memory, self.cpu, address + match.start())
                with suppress(Broken, Unreadable):
                    while machine.address < address + match.end():
                        instruction = machine.fetch()
                        machine.execute(instruction.operations if instruction else None)
                    values.add(self.memory.with_words(machine.register(register)))
        return values
