"""Watching the slots of a running program at the moments that a spec names, and rebinding them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from linkspec.run.freestanding.process import Process
from linkspec.run.got.facts import moment_of
from linkspec.run.memory import EXECUTE, WRITE
from linkspec.run.trace import Moment, Slot, Snapshot, Trace
from linkspec.spec.run_facts import Rebind, Run


class Loader(Protocol):
    """What a format's loader knows of the modules that it has mapped so far."""

    def snapshot(self) -> Snapshot:
        """A slot's `offset` is its address in the file."""

    def address_of(self, name: str) -> int | None:
        """Of a function or a variable: the program's, or else another module's."""

    def original(self, module: str, slot: Slot) -> int | None:
        """What the slot holds or, if it is still lazy, what it would be bound to."""


class SlotTracer:
    """With `unprotects`, a rebinding makes the slot's page writable first, as a hook would."""

    def __init__(
        self, process: Process, loader: Loader, run: Run, program: str, unprotects: bool = False
    ) -> None:
        self._process, self._machine, self._loader = process, process.machine, loader
        self._run, self._program, self._unprotects = run, program, unprotects
        self._asked = [moment_of(stated) for stated in (*run.got, *run.rebind)]
        self._start: Snapshot | None = None
        self._moments: dict[Moment, Snapshot] = {}
        self._passed: Counter[tuple[str, str]] = Counter()
        self.rebound: dict[int, str | None] = {}
        """For each rebinding whose moment came: what went otherwise than stated, if anything."""

    def watch(self, locate: Callable[[str], int | None]) -> None:
        """Hear of a module before its code runs. `locate` gives its own functions' addresses."""
        for name in dict.fromkeys(moment.function for moment in self._asked):
            if (address := locate(name)) is not None:
                self._passed.update({("enter", name): 0, ("leave", name): 0})
                self._machine.trap(address, partial(self._entered, name))

    def started(self) -> None:
        """The loader hands over to the program."""
        self._start = self._loader.snapshot()

    def finish(self, trace: Trace) -> Trace:
        end = None if trace.untraced else self._loader.snapshot()
        passed = dict(self._passed)
        return replace(trace, start=self._start, end=end, moments=self._moments, passed=passed)

    def _entered(self, name: str) -> None:
        machine = self._machine
        self._pass("enter", name)
        last = max((m.nth for m in self._asked if m[:2] == ("leave", name)), default=0)
        if last <= self._passed["leave", name]:
            return
        address, sp = machine.cpu.return_point(machine)

        def returned() -> None:
            if machine.sp == sp:  # It tells a recursion's frames apart.
                machine.untrap(address, returned)
                self._pass("leave", name)

        machine.trap(address, returned)

    def _pass(self, edge: str, name: str) -> None:
        self._passed[edge, name] += 1
        moment = next((m for m in self._asked if m == (edge, name, self._passed[edge, name])), None)
        if moment:
            self._moments[moment] = self._loader.snapshot()
            for number, stated in enumerate(self._run.rebind):
                if moment_of(stated) == moment:
                    self.rebound[number] = self._rebind(stated)

    def _rebind(self, stated: Rebind) -> str | None:
        module, memory = stated.of or self._program, self._process.memory
        table = self._loader.snapshot().get(module)
        slots = [slot for slot in table.slots if slot.name == stated.slot] if table else []
        if not slots:
            return f"{module} has no slot for {stated.slot}" if table else f"{module} is not loaded"
        replacement = self._loader.address_of(stated.to)
        keep = self._loader.address_of(stated.keep) if stated.keep else 0
        if replacement is None or keep is None:
            return f"no module is known to have {stated.to if replacement is None else stated.keep}"
        if not ((page := memory.at(replacement)) and page.access & EXECUTE):
            return f"{stated.to} is not a function"
        if keep and not self._machine.is_writable(keep):
            return f"{stated.keep} is not a writable variable"
        places = [self._process.modules[module][1] + slot.offset for slot in slots]
        pages = map(memory.at, places)
        is_refused = not self._unprotects and not all(p and p.access & WRITE for p in pages)
        if is_refused != stated.refused:
            return f"the slot for {stated.slot} is {'read-only' if is_refused else 'writable'}"
        if is_refused:
            return None
        if keep:
            if (original := self._loader.original(module, slots[0])) is None:
                return f"there is no original {stated.slot} to keep"
            self._machine.set_word(keep, original)
        for place in places:
            size = self._machine.cpu.arch.word_size
            memory.write(place, replacement.to_bytes(size, "little"), needs=0)
        return None
