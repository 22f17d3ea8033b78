"""The ELF part of checking `got`, `binds` and `rebind`: which rule applies, and what a linker may
do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import STT
from linkmodel.link.plan import Plan
from linkspec.results import Finding
from linkspec.run.got import slot_freedom as freedom
from linkspec.run.got.slot_freedom import are_words_slots, targets_named
from linkspec.run.got.tracer import Watch
from linkspec.run.slot_facts import SlotCheck, StatedSlot
from linkspec.run.trace import Meaning, Rebound, Slot, SlotTable
from linkspec.spec.run_facts import GotMoment, Rebind


@dataclass
class GotCheck(SlotCheck):
    arch: Arch
    plans: Mapping[str, Plan]
    """By the name under which each file is loaded."""
    watch: Watch

    def _why_unlocated(self, name: str, is_found: bool = False) -> str | None:
        for module in self.trace.end or {}:
            if (module, name) in self.watch.addresses or module in self.watch.modules:
                continue
            if plan := self.plans.get(module):
                for target in targets_named(plan, name):
                    is_seen = is_found and target.exported
                    if target.definition.section in plan.live and not is_seen:
                        return f"the audit could not tell where {module} has {name}"
            elif not is_found:
                return f"the model has no plan for {module}"
        return None

    def _why_eager(self, module: str, got: SlotTable, name: str, slot: Slot) -> str | None:
        if self._asks_for_now(module):
            return None
        return freedom.may_be_eager(self.plans.get(module), name, slot, got.binds_now)

    def _asks_for_now(self, module: str) -> bool:
        plan = self.plans.get(module)
        return bool(self.run.env.get("LD_BIND_NOW") or (plan and plan.command.bind_now))

    def _why_not_rebound(self, stated: Rebind, module: str, outcome: Rebound) -> str | None:
        plan = self.plans.get(module)
        match outcome:
            case "done" | "refused" if freedom.is_read_only(plan, stated.slot) is None:
                return "the command line leaves that to the linker"
            case "no slot":
                return freedom.may_lack_slot(plan, stated.slot)
            case "no replacement":
                targets = (t for p in self.plans.values() for t in targets_named(p, stated.to))
                if any(target.definition.type == STT.GNU_IFUNC for target in targets):
                    return "it is an IFUNC, and only its resolver knows the function"
                return self._why_unlocated(stated.to)
            case "no variable":
                return self._why_unlocated(stated.keep or "")
            case "no original":
                return "the slot is still lazy, and the model cannot tell what it would be bound to"
        return None

    def _check_rebound(self, stated: Rebind, module: str, outcome: Rebound, fact: str) -> None:
        plan = self.plans.get(module)
        has_no_glob_dat = plan and plan.arch.dynamic.glob_dat == plan.arch.dynamic.word
        if has_no_glob_dat and are_words_slots(plan, stated.slot) is None:
            why = f"{module}'s slot for {stated.slot} cannot be told from a pointer variable"
            self.seen.leave_fact(fact, why)
        else:
            super()._check_rebound(stated, module, outcome, fact)

    def _check_table(
        self, stated: GotMoment, got: SlotTable, module: str, where: str, fact: str
    ) -> None:
        super()._check_table(stated, got, module, where, fact)
        self._check_reserved(got, module, stated.reserved, where, f"{fact}.reserved")

    def _check_slots(self, stated: StatedSlot, got: SlotTable, slots: Sequence[Slot]) -> None:
        if slots and slots[0].kind == "word":
            are_slots = are_words_slots(self.plans.get(stated.module), stated.name)
            if are_slots is None and len({slot.holds for slot in slots}) > 1:
                why = f"its slot for {stated.name} cannot be told from a pointer variable"
                self.seen.leave_fact(stated.fact, f"{stated.where}: {why}")
                return
            slots = () if are_slots is False else slots[:1]
        super()._check_slots(stated, got, slots)

    def _slot_rule(self, stated: StatedSlot, holds: Meaning) -> str:
        if holds.kind == "lazy":
            return "plt.bind-now" if self._asks_for_now(stated.module) else "plt.lazy"
        return "plt.lazy" if stated.wanted == "lazy" and holds.kind != "other" else "got.slot"

    def _report_no_slot(self, stated: StatedSlot) -> None:
        module, name, wanted, where, fact = stated
        plan = self.plans.get(module)
        is_unknown = plan and not targets_named(plan, name)
        details = (f"its link never mentions {name}",) if is_unknown else ()
        finding = Finding("got.slot", f"{where} has no slot for {name}", details, fact)
        own = (module, self.run.replace.get(module, module))
        loaded = (*self.trace.modules, *self.run.replace.values())
        is_possible = plan is None or freedom.could_hold(plan, name, wanted, own, loaded)
        self._report(finding, freedom.may_lack_slot(plan, name) if is_possible else None)

    def _check_reserved(
        self, got: SlotTable, module: str, wanted: tuple[str, ...], where: str, fact: str
    ) -> None:
        if got.reserved[: len(wanted)] == wanted:
            return
        holds = ", ".join(got.reserved) or "nothing, as it has no DT_PLTGOT"
        details = (f"hold    {holds}", f"should  {', '.join(wanted)}")
        plan, why = self.plans.get(module), None
        # A loader fills in the words for its resolver only where there is something to resolve.
        is_static = plan is not None and not plan.is_dynamic
        words = self.arch.reserved_words
        wrong = {n for n, word in enumerate(wanted) if got.reserved[n : n + 1] != (word,)}
        free = set(range(words.total)) - {words.link_map, words.resolver, words.dynamic}
        if got.reserved and wrong <= free and {wanted[n] for n in wrong} <= {"zero", "dynamic"}:
            why = "on this CPU the linker may leave zero or the dynamic section's address there"
        elif not is_static and (not got.reserved or wrong <= {words.link_map, words.resolver}):
            if not any(slot.kind == "plt" for slot in got.slots):
                why = "the linker made no lazy slot, so nothing needs them"
            elif got.binds_now and plan and plan.command.bind_now is None:
                why = "the linker binds at load time, as it may without -z lazy"
        message = f"{where}'s reserved words are not as stated"
        self._report(Finding("got.reserved", message, details, fact), why)

    def _check_binds(self, name: str, wanted: int, fact: str) -> None:
        count, tables = self.trace.binds(name), self.trace.end or {}
        if count < wanted:
            reasons = (
                self._why_eager(module, got, name, slot)
                for module, got in tables.items()
                for slot in got.named(name)
            )
            why = next(filter(None, reasons), None)
            self._report(self._wrong_count("plt.lazy", name, wanted, fact), why)
        elif count > wanted:
            rule = "plt.bind-now" if any(map(self._asks_for_now, tables)) else "plt.lazy"
            self._report(self._wrong_count(rule, name, wanted, fact))
        elif not count and not self._is_mentioned(name):
            message = f"no link of the program mentions {name}"
            why = (
                None
                if set(tables) <= set(self.plans)
                else "the model has no plan for one of the modules"
            )
            self._report(Finding("plt.lazy", message, (), fact), why)

    def _is_mentioned(self, name: str) -> bool:
        plans = (plan for module, plan in self.plans.items() if module in self.trace.modules)
        has_slot = any(got.named(name) for got in (self.trace.end or {}).values())
        return has_slot or any(targets_named(plan, name) for plan in plans)
