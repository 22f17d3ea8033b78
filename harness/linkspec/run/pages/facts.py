"""Checks a spec's `pages` against the states that the kernel reports and those that the model
predicts.

The kernel's states are used where they can be read. If the model differs from them on any page of
the build's own modules, that is reported as a disagreement, and is not blamed on the linker.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.formats.elf.records import align_down
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkmodel.load.map import PAGE
from linkmodel.load.pages import PageState
from linkspec.results import Code, Finding, Observations
from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.slot_freedom import are_words_slots, targets_named
from linkspec.run.got.slots import file_slots
from linkspec.run.got.tracer import NOTHING_MORE, Watch
from linkspec.run.launch import Launch
from linkspec.run.modules import MappedModule
from linkspec.run.moments import moment_of
from linkspec.run.pages.emulated import History, Recorder, Tables
from linkspec.run.pages.native import NoPageStates, kernel_tables
from linkspec.run.subject import Subject, addresses_of, loaded_files
from linkspec.run.trace import Moment, Trace
from linkspec.spec.format import Run
from linkspec.spec.run_facts import PageMoment, split_place

OF_FILE = (PageState.SHARED, PageState.COPIED)


class Claim(NamedTuple):
    """The state that a spec requires of one page."""

    fact: str
    what: str
    page: int
    """A link-time address, as are those in `extent`."""
    extent: range | None
    """The addresses of the symbol that the page was named by."""
    wanted: PageState


def check_pages(
    run: Run, launch: Launch, subject: Subject, also: Watch = NOTHING_MORE
) -> Observations:
    """`also` has the slots that must be rebound during this run too."""
    moments = [moment_of(stated) for stated in run.pages]
    names = {split_place(place)[0] for stated in run.pages for place in stated.holding}
    addresses = addresses_of(names | {moment.function for moment in moments}, run, subject)
    addresses = {**also.addresses, **addresses}
    watch = Watch(moments, addresses=addresses, tables=False, swaps=also.swaps)
    recorder = Recorder()
    trace = emulate(launch, watch, subject.limits, recorder.start)
    check = _PageCheck(run, launch, subject, watch)
    for number, (stated, moment) in enumerate(zip(run.pages, moments, strict=True)):
        fact = f"run.pages.{number}"
        try:
            if moment in recorder.moments:
                check.moment(stated, moment, recorder.moments[moment], fact)
            elif trace.untraced and (stated.of or subject.program) in recorder.now().modules:
                check.kernel_alone(stated, moment, recorder.now(), fact, trace.untraced)
            else:
                check.missed(moment, trace, f"{fact}.at")
        except FormatError as damage:  # The audit reports it.
            check.seen.leave_fact(fact, str(damage))
    return check.seen


@dataclass
class _PageCheck:
    run: Run
    launch: Launch
    subject: Subject
    watch: Watch
    seen: Observations = field(default_factory=Observations)

    def missed(self, moment: Moment, trace: Trace, fact: str) -> None:
        if trace.untraced or moment[:2] not in trace.passed:
            reason = trace.untraced or f"no function {moment.function} was found"
            self.seen.leave_fact(fact, f"`{moment}` was not seen: {reason}")
        else:
            message = f"the moment `{moment}` was not seen"
            self.seen.findings.append(Finding("load.behaviour", message, (), fact))

    def moment(self, stated: PageMoment, moment: Moment, history: History, fact: str) -> None:
        name = stated.of or self.subject.program
        if name not in history.modules:
            message = f"{name} is not loaded at `{moment}`"
            self.seen.findings.append(Finding("load.libraries-at-start", message, (), f"{fact}.of"))
            return
        claims = list(self._claims(stated, history.modules[name], fact))
        real = self._ask_kernel(moment, name, claims)
        for other, table in real.items():
            if other in history.modules and history.modules[other].own:
                self._compare(history.table(other), table, f"at `{moment}`, in {other},")
        table = real[name] if name in real else history.table(name)
        for claim in claims:
            state = table.get(claim.page)
            message = f"at `{moment}`, the page of {name} that holds {claim.what} is {state}"
            if state is None:
                reason = f"{name} has no page table that covers {claim.what}"
                self.seen.leave_fact(claim.fact, reason)
            elif state is not claim.wanted and _depends_on_layout(claim, state, history, name):
                reason = f"{message}, but only because of what else the page holds"
                self.seen.leave_fact(claim.fact, reason)
            elif state is not claim.wanted:
                rule = "pages.shared" if claim.wanted in OF_FILE else "pages.on-demand"
                details = (f"should be {claim.wanted}",)
                self.seen.findings.append(Finding(rule, message, details, claim.fact))

    def kernel_alone(
        self, stated: PageMoment, moment: Moment, earlier: History, fact: str, why: str
    ) -> None:
        """For a moment that the emulator did not reach. The kernel's states can confirm a fact. If
        they do not, it is left unchecked, since only the emulator could show that the linker is to
        blame."""
        name = stated.of or self.subject.program
        claims = list(self._claims(stated, earlier.modules[name], fact))
        table = self._ask_kernel(moment, name, claims).get(name, {})
        self.seen.note(Code.NOTE, f"pages: at `{moment}` the model was not compared: {why}")
        for claim in claims:
            if (state := table.get(claim.page)) is not claim.wanted:
                found = f"the page of {claim.what} is {state or 'not known'}"
                reason = f"{found}, and the emulator cannot tell why: {why}"
                self.seen.leave_fact(claim.fact, reason)

    def _claims(self, stated: PageMoment, module: MappedModule, fact: str) -> Iterator[Claim]:
        for place, word in stated.holding.items():
            name, offset = split_place(place)
            key = f"{fact}.holding.{place}"
            extent = self._extent(module, name)
            if extent is None:
                self.seen.leave_fact(key, f"where {module.name} keeps {name} is not known")
            elif extent and offset >= len(extent):
                self.seen.leave_fact(key, f"{name} has only {len(extent)} bytes")
            else:
                page = align_down(extent.start + offset, PAGE)
                yield Claim(key, place, page, extent or None, PageState(word))
        if stated.got:
            slots = (
                slot.offset
                for slot in file_slots(module.image).values()
                if slot.kind != "word" or are_words_slots(self._plan(module), slot.name)
            )
            pages = sorted({align_down(offset, PAGE) for offset in slots})
            if not pages:
                reason = f"{module.name} has no slot that the loader fills"
                self.seen.leave_fact(f"{fact}.got", reason)
            for page in pages:
                yield Claim(f"{fact}.got", "its GOT", page, None, PageState(stated.got))

    def _plan(self, module: MappedModule) -> Plan | None:
        plans = self.subject.plans
        return plans.get(loaded_files(self.run, plans).get(module.name, ""))

    def _extent(self, module: MappedModule, name: str) -> range | None:
        """A symbol's link-time addresses. The range is empty if its size is unknown. None if its
        address is, or if it is thread-local."""
        plan = self._plan(module)
        definitions = [target.definition for target in targets_named(plan, name)] if plan else []
        exports = [symbol for symbol in module.definitions(name) if symbol.is_defined]
        if any(definition.is_thread_local for definition in definitions):
            return None
        start = self.watch.addresses.get((module.name, name), exports[0].value if exports else None)
        sizes = [definition.size for definition in definitions] or [s.size for s in exports]
        return None if start is None else range(start, start + max(sizes, default=0))

    def _ask_kernel(self, moment: Moment, name: str, claims: list[Claim]) -> Tables:
        if not self.subject.native:
            return {}
        stated = {name: {claim.page for claim in claims}}
        try:
            return kernel_tables(self.launch, self.watch, moment, self.subject.limits, stated)
        except NoPageStates as error:
            message = f"pages: at `{moment}` the kernel gave no page states: {error}"
            self.seen.note(Code.NOTE, message)
            return {}

    def _compare(
        self, ours: Mapping[int, PageState], real: Mapping[int, PageState], where: str
    ) -> None:
        page = next((page for page in ours if ours[page] is not real.get(page)), None)
        if page is not None:
            self.seen.note(
                Code.DISAGREEMENT,
                f"pages: {where} the page at {page:#x} is {real.get(page, 'not mapped')} "
                f"to the kernel, and {ours[page]} to the model",
            )


def _depends_on_layout(claim: Claim, state: PageState, history: History, name: str) -> bool:
    """Whether the page has its state only because of what shares it with the symbol, or because
    .bss starts in it. The linker is free to choose both."""
    if claim.extent is None:
        return False
    alone = history.table(name, only=claim.extent).get(claim.page)
    is_cleared = history.table(name, only=range(0)).get(claim.page) is PageState.COPIED
    return alone is claim.wanted or (is_cleared and state is PageState.COPIED)
