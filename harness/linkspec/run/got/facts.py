"""A spec's `got` and `binds`, against the trace."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from linkmodel.arch.table import Arch
from linkmodel.link.plan import Plan
from linkspec.results import Finding, Observations
from linkspec.run.got.slot_freedom import (
    are_words_slots,
    could_hold,
    may_be_eager,
    may_lack_slot,
    targets_named,
)
from linkspec.run.got.tracer import Watch
from linkspec.run.trace import Got, Moment, Slot, Trace
from linkspec.spec.format import Run
from linkspec.spec.page_facts import StatedMoment
from linkspec.spec.run_facts import GotMoment


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def moment_of(stated: StatedMoment) -> Moment:
    return Moment(stated.event, stated.function, stated.nth)


def replacement_in(wanted: str) -> str | None:
    """The function in a slot that is stated as `NAME in FILE`."""
    name, separator, _ = wanted.partition(" in ")
    return name if separator else None


def loaded_as(file: str, run: Run, modules: Collection[str]) -> str:
    """A spec may say `./libx.so`, or name a module by the file that stands in for it."""
    file = os.path.normpath(file)
    replaced = (library for library, stand_in in run.replace.items() if stand_in == file)
    return next((name for name in (file, *replaced) if name in modules), file)


@dataclass
class GotCheck:
    run: Run
    program: str
    arch: Arch
    plans: Mapping[str, Plan]
    """By the name under which each file is loaded."""
    watch: Watch
    trace: Trace
    seen: Observations = field(default_factory=Observations)

    def check(self) -> Observations:
        for number, stated in enumerate(self.run.got):
            self._moment(stated, f"run.got.{number}")
        for name, count in self.run.binds.items():
            self._binds(name, count, f"run.binds.{name}")
        return self.seen

    def unless(self, excuse: str | None, finding: Finding) -> None:
        if excuse:
            self.seen.leave_fact(finding.fact or "run", f"{finding.message}: {excuse}")
        else:
            self.seen.findings.append(finding)

    def has_come(self, stated: StatedMoment, fact: str) -> bool:
        """If not, that has been reported."""
        moment = moment_of(stated)
        if moment not in self.trace.moments:
            count = self.trace.passed.get(moment[:2])
            detail = f"`{stated.at}` came {times(count or 0)}"
            if count is None:
                detail = f"no module has a function {moment.function}"
            message = f"the moment `{moment}` was not seen"
            excuse = self.trace.untraced or self.unlocated(moment.function, count is not None)
            self.unless(excuse, Finding("load.behaviour", message, (detail,), f"{fact}.at"))
        return moment in self.trace.moments

    def _moment(self, stated: GotMoment, fact: str) -> None:
        if not self.has_come(stated, fact):
            return
        moment = moment_of(stated)
        module = loaded_as(stated.of or self.program, self.run, self.trace.modules)
        if (got := self.trace.moments[moment].get(module)) is None:
            message = f"{module} is not loaded at `{moment}`"
            self.unless(None, Finding("load.libraries-at-start", message, (), f"{fact}.of"))
            return
        where = f"at `{moment}`, {module}"
        for name, wanted in stated.slots.items():
            self._slot(got, module, name, os.path.normpath(wanted), where, f"{fact}.slots.{name}")
        self._reserved(got, module, stated.reserved, where, f"{fact}.reserved")

    def unlocated(self, function: str, is_found: bool) -> str | None:
        for module in self.trace.end or {}:
            plan = self.plans.get(module)
            if (module, function) in self.watch.addresses or module in self.watch.modules:
                continue
            if plan is None and not is_found:
                return f"the model has no plan for {module}"
            for target in targets_named(plan, function) if plan else ():
                is_live = plan and target.definition.section in plan.live
                if is_live and not (is_found and target.exported):
                    return f"the audit could not tell where {module} has {function}"
        return None

    def _slot(self, got: Got, module: str, name: str, wanted: str, where: str, fact: str) -> None:
        slots, plan = got.named(name), self.plans.get(module)
        if slots and slots[0].kind == "word":
            are_slots = are_words_slots(plan, name)
            if are_slots is None and len({slot.holds for slot in slots}) > 1:
                doubt = f"its slot for {name} cannot be told from a pointer variable"
                self.seen.leave_fact(fact, f"{where}: {doubt}")
                return
            slots = () if are_slots is False else slots[:1]
        if not slots:
            is_unknown = plan and not targets_named(plan, name)
            why = (f"its link never mentions {name}",) if is_unknown else ()
            finding = Finding("got.slot", f"{where} has no slot for {name}", why, fact)
            own = (module, self.run.replace.get(module, module))
            loaded = (*self.trace.modules, *self.run.replace.values())
            is_possible = plan is None or could_hold(plan, name, wanted, own, loaded)
            self.unless(may_lack_slot(plan, name) if is_possible else None, finding)
        for slot in slots:
            holds = slot.holds
            files = (holds.file, self.run.replace.get(holds.file))
            ways = [f"{holds.name} in {file}" for file in files] + [*files] * (
                holds.name == slot.name
            )
            if wanted in (ways if holds.kind == "definition" else {holds.kind} - {"other"}):
                continue
            replacement = replacement_in(wanted)
            should = wanted if replacement or wanted in ("lazy", "zero") else f"{name} in {wanted}"
            details = (f"holds   {holds}", f"should  {should}")
            rule, excuse = "got.slot", None
            if wanted == "lazy" and holds.kind != "other":
                rule, excuse = "plt.lazy", self._may_be_eager(module, got, name, slot)
            elif holds.kind == "lazy":
                rule = "plt.bind-now" if self._asks_for_now(module) else "plt.lazy"
            message = f"{where}'s slot for {name} is {'not lazy' if excuse else 'wrong'}"
            if replacement and holds.kind == "other":
                excuse = self.unlocated(replacement, is_found=False)
            self.unless(excuse, Finding(rule, message, details, fact))

    def _asks_for_now(self, module: str) -> bool:
        plan = self.plans.get(module)
        return bool(self.run.env.get("LD_BIND_NOW") or (plan and plan.command.bind_now))

    def _may_be_eager(self, module: str, got: Got, name: str, slot: Slot) -> str | None:
        if self._asks_for_now(module):
            return None
        return may_be_eager(self.plans.get(module), name, slot, got.binds_now)

    def _reserved(
        self, got: Got, module: str, wanted: tuple[str, ...], where: str, fact: str
    ) -> None:
        if got.reserved[: len(wanted)] == wanted:
            return
        holds = ", ".join(got.reserved) or "nothing, as it has no DT_PLTGOT"
        details = (f"hold    {holds}", f"should  {', '.join(wanted)}")
        plan, excuse = self.plans.get(module), None
        # A loader fills in the words for its resolver only where there is something to resolve.
        is_static = plan is not None and not plan.is_dynamic
        words = self.arch.reserved_words
        wrong = {n for n, word in enumerate(wanted) if got.reserved[n : n + 1] != (word,)}
        free = set(range(words.total)) - {words.link_map, words.resolver, words.dynamic}
        if got.reserved and wrong <= free and {wanted[n] for n in wrong} <= {"zero", "dynamic"}:
            excuse = "on this CPU the linker may leave zero or the dynamic section's address there"
        elif not is_static and (not got.reserved or wrong <= {words.link_map, words.resolver}):
            if not any(slot.kind == "plt" for slot in got.slots):
                excuse = "the linker made no lazy slot, so nothing needs them"
            elif got.binds_now and plan and plan.command.bind_now is None:
                excuse = "the linker binds at load time, as it may without -z lazy"
        message = f"{where}'s reserved words are not as stated"
        self.unless(excuse, Finding("got.reserved", message, details, fact))

    def _binds(self, name: str, wanted: int, fact: str) -> None:
        count, tables = self.trace.binds(name), self.trace.end or {}
        message = f"the resolver is visited {times(count)} for {name}"
        is_eager = any(map(self._asks_for_now, tables))
        rule = "plt.bind-now" if is_eager and count > wanted else "plt.lazy"
        finding = Finding(rule, message, (f"should be visited {times(wanted)}",), fact)
        if self.trace.untraced:
            self.seen.leave_fact(fact, self.trace.untraced)
        elif count < wanted:
            excuses = (
                self._may_be_eager(module, got, name, slot)
                for module, got in tables.items()
                for slot in got.named(name)
            )
            self.unless(next(filter(None, excuses), None), finding)
        elif count > wanted:
            self.unless(None, finding)
        elif not count and not self._is_mentioned(name):
            message = f"no link of the program mentions {name}"
            excuse = None if set(tables) <= set(self.plans) else "the model has no plan for one"
            self.unless(excuse, Finding("plt.lazy", message, (), fact))

    def _is_mentioned(self, name: str) -> bool:
        plans = (plan for module, plan in self.plans.items() if module in self.trace.modules)
        has_slot = any(got.named(name) for got in (self.trace.end or {}).values())
        return has_slot or any(targets_named(plan, name) for plan in plans)
