"""Checks a spec's `got`, `binds` and `rebind` against the trace of a program, in any format."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linkspec.results import Finding, Observations
from linkspec.run.moments import moment_of
from linkspec.run.trace import Meaning, Rebound, Slot, SlotTable, Trace
from linkspec.spec.run_facts import GotMoment, Rebind, Run, StatedMoment


def replacement_in(wanted: str) -> str | None:
    """The function in a slot that is stated as `NAME in FILE`."""
    name, separator, _ = wanted.partition(" in ")
    return name if separator else None


def loaded_as(file: str, run: Run, modules: Collection[str]) -> str:
    """The name under which a file was loaded. A spec may write `./libx.so`, or name the file that
    `replace` puts in a library's place."""
    file = os.path.normpath(file)
    replaced = (library for library, stand_in in run.replace.items() if stand_in == file)
    return next((name for name in (file, *replaced) if name in modules), file)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class StatedSlot(NamedTuple):
    module: str
    name: str
    wanted: str
    where: str
    """The start of a finding's message, which names the moment and the module."""
    fact: str


@dataclass
class SlotCheck(ABC):
    """A subclass adds its format's rules, and the reasons for which a sound linker may differ."""

    run: Run
    program: str
    trace: Trace
    seen: Observations = field(default_factory=Observations, init=False)

    @abstractmethod
    def _why_unlocated(self, name: str, is_found: bool = False) -> str | None:
        """Why the tracer may have missed a definition of the symbol. `is_found`: it did see
        another."""

    @abstractmethod
    def _why_eager(self, module: str, got: SlotTable, name: str, slot: Slot) -> str | None:
        """Why the linker was free to have the slot bound at load time."""

    @abstractmethod
    def _why_not_rebound(self, stated: Rebind, module: str, outcome: Rebound) -> str | None:
        """Why a rebinding with this outcome need not be the linker's fault."""

    @abstractmethod
    def _slot_rule(self, stated: StatedSlot, holds: Meaning) -> str: ...

    @abstractmethod
    def _report_no_slot(self, stated: StatedSlot) -> None: ...

    @abstractmethod
    def _check_binds(self, name: str, wanted: int, fact: str) -> None: ...

    def check_rebinding(self) -> bool:
        """Whether the slots were rebound as stated. If not, the other facts do not apply."""
        for number, stated in enumerate(self.run.rebind):
            if self._has_come(stated, fact := f"run.rebind.{number}"):
                module = loaded_as(stated.of or self.program, self.run, self.run.replace)
                # There is no outcome if the run ended while the original was looked up.
                outcome = self.trace.rebound.get(number, "no original")
                self._check_rebound(stated, module, outcome, fact)
        return not self.seen.findings and not self.seen.unchecked_facts

    def check(self) -> Observations:
        for number, stated in enumerate(self.run.got):
            if not self._has_come(stated, fact := f"run.got.{number}"):
                continue
            moment = moment_of(stated)
            module = loaded_as(stated.of or self.program, self.run, self.trace.modules)
            if (got := self.trace.moments[moment].get(module)) is None:
                message = f"{module} is not loaded at `{moment}`"
                self._report(Finding("load.libraries-at-start", message, (), f"{fact}.of"))
            else:
                self._check_table(stated, got, module, f"at `{moment}`, {module}", fact)
        for name, count in self.run.binds.items():
            if self.trace.untraced:
                self.seen.leave_fact(f"run.binds.{name}", self.trace.untraced)
            else:
                self._check_binds(name, count, f"run.binds.{name}")
        return self.seen

    def _report(self, finding: Finding, unless: str | None = None) -> None:
        """`unless` is a reason not to blame the linker. It leaves the fact unchecked."""
        if unless:
            self.seen.leave_fact(finding.fact or "run", f"{finding.message}: {unless}")
        else:
            self.seen.findings.append(finding)

    def _has_come(self, stated: StatedMoment, fact: str) -> bool:
        """Whether the run reached the moment. If it did not, that is reported."""
        if (moment := moment_of(stated)) in self.trace.moments:
            return True
        count = self.trace.passed.get(moment[:2])
        detail = f"`{stated.at}` came {_times(count or 0)}"
        if count is None:
            detail = f"no module has a function {moment.function}"
        message = f"the moment `{moment}` was not seen"
        why = self.trace.untraced or self._why_unlocated(moment.function, count is not None)
        self._report(Finding("load.behaviour", message, (detail,), f"{fact}.at"), why)
        return False

    def _check_rebound(self, stated: Rebind, module: str, outcome: Rebound, fact: str) -> None:
        if outcome == ("refused" if stated.refused else "done"):
            return
        slot = f"{module}'s slot for {stated.slot}"
        what = {
            "done": f"{slot} is writable",
            "refused": f"{slot} is read-only",
            "no module": f"{module} is not loaded",
            "no slot": f"{module} has no slot for {stated.slot}",
            "no replacement": f"no module has a function {stated.to}",
            "no variable": f"no module has a writable pointer variable {stated.keep}",
            "no original": f"the original of {slot} is not known",
        }[outcome]
        finding = Finding("load.rebind", f"at `{moment_of(stated)}`, {what}", (), fact)
        self._report(finding, self._why_not_rebound(stated, module, outcome))

    def _check_table(
        self, stated: GotMoment, got: SlotTable, module: str, where: str, fact: str
    ) -> None:
        for name, wanted in stated.slots.items():
            slot = StatedSlot(module, name, os.path.normpath(wanted), where, f"{fact}.slots.{name}")
            self._check_slots(slot, got, got.named(name))

    def _check_slots(self, stated: StatedSlot, got: SlotTable, slots: Sequence[Slot]) -> None:
        module, name, wanted, where, fact = stated
        if not slots:
            self._report_no_slot(stated)
        for slot in slots:
            if wanted in self._spellings(slot):
                continue
            holds, replacement, why = slot.holds, replacement_in(wanted), None
            should = wanted if replacement or wanted in ("lazy", "zero") else f"{name} in {wanted}"
            details = (f"holds   {holds}", f"should  {should}")
            if wanted == "lazy" and holds.kind != "other":
                why = self._why_eager(module, got, name, slot)
            message = f"{where}'s slot for {name} is {'not lazy' if why else 'wrong'}"
            if replacement and holds.kind == "other":
                why = self._why_unlocated(replacement)
            self._report(Finding(self._slot_rule(stated, holds), message, details, fact), why)

    def _spellings(self, slot: Slot) -> set[str]:
        """The ways in which a spec may state what the slot holds. A file's name alone means that
        file's definition of the slot's symbol."""
        holds = slot.holds
        if holds.kind != "definition":
            return set() if holds.kind == "other" else {holds.kind}
        files = {holds.file, self.run.replace.get(holds.file, holds.file)}
        in_full = {f"{holds.name} in {file}" for file in files}
        return in_full | files if holds.name == slot.name else in_full

    def _wrong_count(self, rule: str, name: str, wanted: int, fact: str) -> Finding:
        message = f"the resolver is visited {_times(self.trace.binds(name))} for {name}"
        return Finding(rule, message, (f"should be visited {_times(wanted)}",), fact)
