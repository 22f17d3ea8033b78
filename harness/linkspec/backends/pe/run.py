"""Everything under a PE spec's `run` key. By default it must hold at both bases."""

from dataclasses import replace

from linkmodel.pe.liveness import RUN_AT_START
from linkmodel.pe.loader import wants_to_move
from linkmodel.pe.plan import Plan
from linkspec.backends.backend import Examination
from linkspec.backends.pe.cpu import WINDOWS_CPU
from linkspec.backends.pe.result import Audit
from linkspec.backends.pe.session import Session
from linkspec.results import Observations
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.freestanding.slot_facts import SlotCheck
from linkspec.run.machine import Machine
from linkspec.run.trace import Ending, Trace
from linkspec.spec.pe import PeRun


def check_run(found: Examination[Plan, Audit]) -> tuple[Observations, Trace]:
    run = found.spec.run
    assert isinstance(run, PeRun)
    if unplanned := [name for name in found.links if name not in found.audits]:
        why = f"{unplanned[0]} is beyond the model, and so may be beyond its loader"
        trace = Trace(Ending("abstained", why), untraced=why)
        return Observations().leave_fact("run", why), trace
    seen, trace = _run_once(found, run, moves=run.base == "moved")
    images = filter(None, (audit.image for audit in found.audits.values()))
    if run.base == "moved" and not any(map(wants_to_move, images)):
        seen.leave_fact("run.base", "no image of this run lets itself be moved")
    if run.base is None and not seen.findings and not seen.unchecked_facts:
        seen, moved = _run_once(found, run, moves=True)
        seen.findings[:] = (
            replace(f, message=f"at a moved base, {f.message}") for f in seen.findings
        )
        trace = moved if seen.findings else trace
    return seen, trace


def _run_once(
    found: Examination[Plan, Audit], run: PeRun, moves: bool
) -> tuple[Observations, Trace]:
    program, folder = list(found.audits)[-1], found.build.folder
    with Machine(WINDOWS_CPU) as machine:
        session = Session(machine, folder, found.audits, run, moves)
        trace = session.trace()

    def unlocated(name: str) -> str | None:
        for file, audit in found.audits.items():
            own = ((f, s) for f in audit.plan.objects for s in f.symbols.values() if s.name == name)
            is_live = any(f.section_of(s) in audit.plan.live for f, s in own)
            if is_live and audit.address_of(name) is None:
                return f"the audit could not tell where {file} has {name}"
        return None

    seen = check_behaviour(run, program, trace, folder)
    sections = (section for audit in found.audits.values() for section in audit.plan.kept)
    remarks = [reason.message for audit in found.audits.values() for reason in audit.reasons]
    if table := next((section for section in sections if section.group in RUN_AT_START), None):
        remarks.append(f"the start-up code runs no constructors, such as those in {table}")
    seen.findings[:] = (replace(f, details=(*f.details, *remarks)) for f in seen.findings)
    rebound, rules = session.tracer.rebound, ("pe.import", "pe.delay-load")
    return SlotCheck(run, program, trace, rebound, *rules, unlocated).check(seen), trace
