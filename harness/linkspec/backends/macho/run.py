"""Everything under a Mach-O spec's `run` key."""

from linkmodel.arch import ARCHES
from linkmodel.macho.abi import MH
from linkmodel.macho.plan import Plan
from linkspec.backends.backend import Examination
from linkspec.backends.macho.audit import Audit
from linkspec.backends.macho.pointers import LAZY_RULE
from linkspec.backends.macho.session import Session
from linkspec.results import Observations
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.cpus import CPUS
from linkspec.run.freestanding.slot_facts import SlotCheck
from linkspec.run.machine import Machine
from linkspec.run.trace import Ending, Trace


def check_run(found: Examination[Plan, Audit]) -> tuple[Observations, Trace]:
    run, program, plans = found.spec.run, found.build.steps[-1].output, found.plans
    assert run
    if why := _unrunnable(found, program):
        trace = Trace(Ending("abstained", why), untraced=why)
        return Observations().leave_fact("run", why), trace
    with Machine(CPUS[ARCHES[found.build.cpu].machine]) as machine:
        session = Session(machine, found.build.folder, program, found.audits, run)
        trace = session.trace()

    def unlocated(name: str) -> str | None:
        for file, audit in found.audits.items():
            is_kept = any(s.name == name for atom in plans[file].live for s in atom.symbols)
            if is_kept and not (audit.layout and audit.layout.locate(name)):
                return f"the audit could not tell where {file} has {name}"
        return None

    def freedom(module: str, name: str) -> str | None:
        plan = plans.get(run.replace.get(module, module))
        image = next((image for m, image in session.images.items() if m.name == module), None)
        if not (plan and image and name in plan.imported_names and image.is_chained):
            return None
        if plan.command.has("-fixup_chains", "-no_fixup_chains"):
            return None
        return "the linker chose chained fixups, which have no lazy pointers"

    rebound, rules = session.tracer.rebound, ("macho.bind", LAZY_RULE)
    slots = SlotCheck(run, program, trace, rebound, *rules, unlocated, freedom)
    return slots.check(check_behaviour(run, program, trace, found.build.folder)), trace


def _unrunnable(found: Examination[Plan, Audit], program: str) -> str | None:
    if unplanned := [name for name in found.links if name not in found.audits]:
        return f"{unplanned[0]} is beyond the model, and so may be beyond its dyld"
    return None if found.plans[program].command.type is MH.EXECUTE else f"{program} is no program"
