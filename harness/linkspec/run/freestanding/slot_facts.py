"""What Mach-O and PE have in common in `got`, `binds` and `rebind`."""

from collections.abc import Callable
from dataclasses import dataclass

from linkspec.results import Finding
from linkspec.run.slot_facts import SlotCheck, StatedSlot
from linkspec.run.trace import Meaning, Rebound, Slot, SlotTable
from linkspec.spec.run_facts import Rebind


@dataclass
class ImportCheck(SlotCheck):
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
