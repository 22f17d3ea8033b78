"""One run of a Mach-O or PE program under its model loader, checked against the spec's `run`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from linkspec.results import Finding
from linkspec.run.behaviour_facts import RunResult, check_behaviour
from linkspec.run.freestanding.process import BareProcess
from linkspec.run.machine import Machine
from linkspec.run.memory import EXECUTE
from linkspec.run.moments import MomentTracer, moment_of
from linkspec.run.slot_facts import SlotCheck, StatedSlot
from linkspec.run.trace import LAZY, Meaning, Rebound, Slot, SlotTable
from linkspec.spec.run_facts import Rebind, Run

Audit = TypeVar("Audit")


class ModelRun(MomentTracer, Generic[Audit]):
    """A subclass adds its format's loader. In a snapshot, a slot's `offset` is its address in the
    file."""

    RULES: ClassVar[tuple[str, str]]
    """The rule that a wrong slot breaks, and the one for lazy binding."""

    def __init__(
        self, machine: Machine, folder: Path, audits: Mapping[str, Audit], run: Run
    ) -> None:
        """`audits` has every linked file, and the program last."""
        super().__init__(machine, [*map(moment_of, run.got)], [*map(moment_of, run.rebind)])
        self._machine, self._memory, self._process = machine, machine.memory, BareProcess(machine)
        self._folder, self._audits, self._run, self._name = folder, audits, run, list(audits)[-1]

    @abstractmethod
    def _load_and_call(self) -> int:
        """Return the program's exit status, or raise Ended."""

    @abstractmethod
    def _address_of(self, name: str) -> int | None:
        """The address of a function or a variable. The program's own definition is preferred."""

    @abstractmethod
    def _resolve(self, module: str, slot: Slot) -> int | None:
        """The address that a lazy slot would be bound to."""

    @abstractmethod
    def _why_unlocated(self, name: str) -> str | None:
        """If a module defines the symbol but the audit could not find it: a phrase that says so."""

    def _why_no_lazy_slot(self, module: str, name: str) -> str | None:
        """Why a correct linker may give a module no slot for a name, or none that is lazy."""
        return None

    def check(self, remarks: Sequence[str] = ()) -> RunResult:
        """`remarks` are added to each finding about the program's ending or output."""
        trace = self.finish(self._process.run(self._load_and_call))
        seen = check_behaviour(self._run, self._name, trace, self._folder)
        seen.findings[:] = (replace(f, details=(*f.details, *remarks)) for f in seen.findings)
        if trace.ending.kind not in ("stopped", "refused"):
            reasons = self._why_unlocated, self._why_no_lazy_slot
            slots = _ImportCheck(self._run, self._name, trace, *self.RULES, *reasons)
            if not slots.check_rebinding():
                return RunResult(slots.seen, trace)
            seen.add(slots.check())
        return RunResult(seen, trace)

    def _audit_of(self, module: str) -> Audit | None:
        return self._audits.get(self._run.replace.get(module, module))

    def _watch(self, locate: Callable[[str], int | None]) -> None:
        """Call this before a module's code runs. `locate` gives its own functions' addresses."""
        for function in self._functions:
            if (address := locate(function)) is not None:
                self._found(function)
                self._machine.trap(address, partial(self._entered, function))

    def _slot_value(self, module: str, offset: int) -> int:
        """Slots are read and written whatever the permissions of their pages, as a debugger
        would."""
        address = self._process.modules[module][1] + offset
        return int.from_bytes(self._memory.read(address, 8, needs=0), "little")

    def _rebind(self, number: int) -> Rebound:
        stated = self._run.rebind[number]
        module = stated.of or self._name
        if (table := self._snapshot().get(module)) is None:
            return "no module"
        if not (slots := [slot for slot in table.slots if slot.name == stated.slot]):
            return "no slot"
        replacement = self._address_of(stated.to)
        if not (replacement and (page := self._memory.at(replacement)) and page.access & EXECUTE):
            return "no replacement"
        if stated.keep:
            variable, slot = self._address_of(stated.keep), slots[0]
            if variable is None or not self._machine.is_writable(variable):
                return "no variable"
            held = self._slot_value(module, slot.offset)
            if (original := self._resolve(module, slot) if slot.holds == LAZY else held) is None:
                return "no original"
            self._machine.set_word(variable, original)
        for slot in slots:
            address = self._process.modules[module][1] + slot.offset
            self._memory.write(address, replacement.to_bytes(8, "little"), needs=0)
        return "done"


@dataclass
class _ImportCheck(SlotCheck):
    """What Mach-O and PE have in common in `got`, `binds` and `rebind`."""

    slot_rule: str
    lazy_rule: str
    why_unlocated: Callable[[str], str | None]
    why_no_lazy_slot: Callable[[str, str], str | None]

    def _why_unlocated(self, name: str, is_found: bool = False) -> str | None:
        return self.why_unlocated(name)

    def _why_eager(self, module: str, got: SlotTable, name: str, slot: Slot) -> str | None:
        return self.why_no_lazy_slot(module, name)

    def _why_not_rebound(self, stated: Rebind, module: str, outcome: Rebound) -> str | None:
        if outcome == "no original" and self.trace.untraced:
            return self.trace.untraced
        why = self.why_unlocated(stated.to)
        return self.why_unlocated(stated.keep) if stated.keep and not why else why

    def _slot_rule(self, stated: StatedSlot, holds: Meaning) -> str:
        return self.lazy_rule if "lazy" in (stated.wanted, holds.kind) else self.slot_rule

    def _report_no_slot(self, stated: StatedSlot) -> None:
        module, name, _, where, fact = stated
        finding = Finding(self.slot_rule, f"{where} has no slot for {name}", (), fact)
        self._report(finding, self.why_no_lazy_slot(module, name))

    def _check_binds(self, name: str, wanted: int, fact: str) -> None:
        count = self.trace.binds(name)
        holders = [module for module, got in (self.trace.end or {}).items() if got.named(name)]
        reasons = (self.why_no_lazy_slot(module, name) for module in holders or [self.program])
        why = next(filter(None, reasons), None) if count <= wanted else None
        if count != wanted:
            self._report(self._wrong_count(self.lazy_rule, name, wanted, fact), why)
        elif not holders:
            self._report(Finding(self.lazy_rule, f"no module has a slot for {name}", (), fact), why)
