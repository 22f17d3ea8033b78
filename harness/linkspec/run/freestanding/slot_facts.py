"""A spec's `got`, `binds` and `rebind`, against the trace of a model loader."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from linkspec.results import Finding, Observations
from linkspec.run.got.facts import moment_of, times
from linkspec.run.trace import Got, Slot, Trace
from linkspec.spec.page_facts import StatedMoment
from linkspec.spec.run_facts import Run

Doubted = tuple[Finding, str | None]
"""A finding, and why it may not be one."""


@dataclass(frozen=True)
class SlotCheck:
    run: Run
    program: str
    trace: Trace
    rebound: Mapping[int, str | None]
    slot_rule: str
    lazy_rule: str
    unlocated: Callable[[str], str | None]
    """Why a name that a module defines could not be found in it, if that is so."""
    freedom: Callable[[str, str], str | None] = lambda module, name: None
    """Why a right linker might give a module no slot for a name, or none that is lazy."""

    def check(self, behaviour: Observations) -> Observations:
        """If a rebinding did not go as stated, all else that is stated is about another run."""
        if self.trace.ending.kind in ("stopped", "refused"):
            return behaviour
        rebinds = list(self._rebinds())
        seen = Observations() if rebinds else behaviour
        for finding, excuse in rebinds or (*self._moments(), *self._binds()):
            if excuse:
                seen.leave_fact(finding.fact or "run", f"{finding.message}: {excuse}")
            else:
                seen.findings.append(finding)
        return seen

    def _missed(self, stated: StatedMoment, fact: str) -> Doubted:
        moment = moment_of(stated)
        count = self.trace.passed.get(moment[:2])
        detail = f"`{stated.at}` came {times(count or 0)}"
        if count is None:
            detail = f"no module has a function {moment.function}"
        finding = Finding("load.behaviour", f"the moment `{moment}` was not seen", (detail,), fact)
        return finding, self.trace.untraced or self.unlocated(moment.function)

    def _moments(self) -> Iterator[Doubted]:
        for number, stated in enumerate(self.run.got):
            fact, moment = f"run.got.{number}", moment_of(stated)
            module = os.path.normpath(stated.of or self.program)
            if (snapshot := self.trace.moments.get(moment)) is None:
                yield self._missed(stated, f"{fact}.at")
            elif module not in snapshot:
                message = f"{module} is not loaded at `{moment}`"
                yield Finding("load.libraries-at-start", message, (), f"{fact}.of"), None
            else:
                for name, wanted in stated.slots.items():
                    where = f"at `{moment}`, {module}", f"{fact}.slots.{name}"
                    yield from self._slot(snapshot[module], module, name, wanted, *where)

    def _slot(
        self, got: Got, module: str, name: str, wanted: str, where: str, fact: str
    ) -> Iterator[Doubted]:
        if not (slots := got.named(name)):
            finding = Finding(self.slot_rule, f"{where} has no slot for {name}", (), fact)
            yield finding, self.freedom(module, name)
        for slot in (slot for slot in slots if wanted not in self._spellings(slot)):
            is_whole = wanted in ("lazy", "zero") or " in " in wanted
            details = (f"holds   {slot.holds}", f"should  {f'{name} in ' * (not is_whole)}{wanted}")
            rule = self.lazy_rule if "lazy" in (wanted, slot.holds.kind) else self.slot_rule
            finding = Finding(rule, f"{where}'s slot for {name} is wrong", details, fact)
            is_eager = wanted == "lazy" and slot.holds.kind != "other"
            excuse = self.freedom(module, name) if is_eager else None
            if slot.holds.kind == "other":
                excuse = self.unlocated(wanted.partition(" in ")[0])
            yield finding, excuse

    def _spellings(self, slot: Slot) -> set[str]:
        """A file alone means its definition of the slot's own name."""
        holds = slot.holds
        if holds.kind != "definition":
            return set() if holds.kind == "other" else {holds.kind}
        files = {holds.file, self.run.replace.get(holds.file, holds.file)}
        return {f"{holds.name} in {f}" for f in files} | (
            files if holds.name == slot.name else set()
        )

    def _binds(self) -> Iterator[Doubted]:
        for name, wanted in self.run.binds.items():
            count, fact = self.trace.binds(name), f"run.binds.{name}"
            holders = [module for module, got in (self.trace.end or {}).items() if got.named(name)]
            if count != wanted:
                message = f"the resolver is visited {times(count)} for {name}"
                details = (f"should be visited {times(wanted)}",)
                excuses = (
                    self.freedom(m, name) for m in holders or [self.program] if count < wanted
                )
                excuse = self.trace.untraced or next(filter(None, excuses), None)
                yield Finding(self.lazy_rule, message, details, fact), excuse
            elif not holders:
                finding = Finding(self.lazy_rule, f"no module has a slot for {name}", (), fact)
                yield finding, self.trace.untraced or self.freedom(self.program, name)

    def _rebinds(self) -> Iterator[Doubted]:
        for number, stated in enumerate(self.run.rebind):
            fact = f"run.rebind.{number}"
            if number not in self.rebound:
                yield self._missed(stated, fact)
            elif complaint := self.rebound[number]:
                message = f"at `{moment_of(stated)}`, {complaint}"
                excuses = map(self.unlocated, filter(None, (stated.to, stated.keep)))
                yield Finding("load.rebind", message, (), fact), next(filter(None, excuses), None)
