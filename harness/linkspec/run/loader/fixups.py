"""Comparing each word that the real loader relocates with the model's prediction for it.

The model cannot predict which function an IFUNC chooses. It names the resolver, and the slot must
hold what that resolver was seen to return.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial
from typing import Any

import unicorn

from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.module import Module
from linkmodel.load.relocate import Action, Fixup, Relocator
from linkspec.run.cpu import BadAddress, on_return
from linkspec.run.machine import Machine


class FixupCheck:
    def __init__(self, machine: Machine, relocator: Relocator) -> None:
        self._machine, self.relocator = machine, relocator
        self._pack, self._modulus = relocator.arch.elf.addr.pack, 1 << 8 * relocator.arch.word_size
        # Where two relocations patch one place, the later one counts.
        self.fixups = {f.place: f for m in relocator.order() for f in relocator.at_start(m)}
        self.deferred: dict[int, Fixup | Refused | Unmodelled] = {}
        """The predicted result of the first call through each lazy slot."""
        for place, fixup in self.fixups.items():
            if fixup.action is Action.LAZY:
                try:
                    self.deferred[place] = relocator.fixup(fixup.module, fixup.relocation)
                except (Refused, Unmodelled) as error:
                    self.deferred[place] = error
        self.bindings: list[tuple[int, int]] = []
        """The place and the value of each lazy binding so far."""
        self._answers: defaultdict[int, set[int]] = defaultdict(set)
        every = (*self.fixups.values(), *self.deferred.values())
        resolvers = {f.source for f in every if isinstance(f, Fixup) and f.action is Action.IFUNC}
        for resolver in resolvers:
            machine.trap(resolver, partial(self._asked, resolver))

    def _asked(self, resolver: int) -> None:
        machine, answers = self._machine, self._answers[resolver]
        with suppress(BadAddress):
            on_return(machine, lambda: answers.add(machine.get(machine.cpu.result)))

    def differences(self, held: Set[tuple[int, int]]) -> Iterator[str]:
        """`held` has each address and value that was ever stored. A variable may have changed
        since it was relocated, as the loader's own do, but a GOT slot may not."""
        for place, fixup in self.fixups.items():
            if fixup.action is Action.TLS_DESCRIPTOR:
                function, place = self._machine.word(place), place + fixup.size
                if not self._is_loaders(function):
                    yield f"{self._named(fixup)} does not lead to a function of ld.so's"
            found = self._machine.memory.read(place, fixup.size)
            allowed = self._contents(fixup)
            if found in allowed or self._copies_loaders_variable(fixup, held):
                continue
            was_right = any((place, int.from_bytes(data, "little")) in held for data in allowed)
            # An IFUNC's resolver has already called through this slot.
            if was_right and fixup.action is Action.LAZY:
                self.bindings.append((place, self._machine.word(place)))
            elif fixup.is_slot or not was_right:
                yield self._difference(fixup, found)

    def _copies_loaders_variable(self, fixup: Fixup, held: Set[tuple[int, int]]) -> bool:
        """Whether it copies a variable such as `_r_debug`, which ld.so goes on changing
        afterwards."""
        if fixup.action is not Action.COPY or not self._is_loaders(fixup.source):
            return False
        return any(0 <= address - fixup.source < fixup.size for address, _ in held)

    def watch_bindings(self) -> None:
        for module in self.relocator.scope.modules:
            if places := [place for place in self.deferred if self.fixups[place].module is module]:
                hook = unicorn.UC_HOOK_MEM_WRITE
                self._machine.watch(hook, self._written, None, min(places), max(places))

    def _written(self, _uc: Any, _access: int, place: int, _size: int, value: int, _: Any) -> None:
        """Only a write by ld.so is a lazy binding. A program may also rewrite a slot itself."""
        if place in self.deferred and self._is_loaders(self._machine.pc):
            self.bindings.append((place, value % self._modulus))

    def wrong_bindings(self) -> Iterator[str]:
        for place, value in self.bindings:
            match self.deferred[place]:
                case Fixup() as fixup if self._pack(value) not in self._contents(fixup):
                    yield self._difference(fixup, self._pack(value))
                case Refused() as refusal:
                    yield f"ld.so binds {self._named(self.fixups[place])}; the model says {refusal}"

    def unknown_bindings(self) -> Iterator[str]:
        for place in dict(self.bindings):
            if isinstance(reason := self.deferred[place], Unmodelled):
                yield f"the binding of {self._named(self.fixups[place])} was not compared: {reason}"

    def _contents(self, fixup: Fixup) -> list[bytes]:
        if fixup.action is Action.IFUNC:
            return [fixup.encode(answer) for answer in self._answers[fixup.source]]
        if fixup.action is Action.COPY:
            return [self._machine.memory.read(fixup.source, fixup.size)]
        return [fixup.encode()]

    def _is_loaders(self, address: int) -> bool:
        return self._module_at(address) is self.relocator.scope.interpreter

    def _module_at(self, address: int) -> Module | None:
        bases = self.relocator.bases
        return next((m for m, base in bases.items() if m.image.load_at(address - base)), None)

    def _place(self, address: int) -> str:
        module = self._module_at(address)
        return f"{module}+{address - self.relocator.bases[module]:#x}" if module else hex(address)

    def _named(self, fixup: Fixup) -> str:
        kind = self.relocator.arch.relocation_name(fixup.relocation.type)
        return f"{self._place(fixup.place)} ({f'{kind} {fixup.name}'.strip()})"

    def _difference(self, fixup: Fixup, found: bytes) -> str:
        if fixup.action is Action.COPY:
            return f"ld.so does not copy {self._place(fixup.source)} to {self._named(fixup)}"
        predicted = self._place(fixup.value % self._modulus)
        if fixup.action is Action.IFUNC:
            predicted = f"what the resolver at {self._place(fixup.source)} returns"
        real = self._place(int.from_bytes(found, "little"))
        return f"in {self._named(fixup)} ld.so puts {real}, the model {predicted}"
