"""Everything under a spec's `run` key."""

from typing import NamedTuple

from linkspec.findings import Observations
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.got_facts import GotCheck, moment_of
from linkspec.run.launch import Launch
from linkspec.run.model_loader import check_against_model
from linkspec.run.pages import check_pages
from linkspec.run.subject import CannotReplace, Subject, addresses_of, launching, loaded_files
from linkspec.run.trace import Ending, Trace
from linkspec.run.tracer import Watch
from linkspec.run.validate import read_program
from linkspec.run.witnesses import run_both_ways
from linkspec.spec.format import Run

__all__ = ["RunResult", "Subject", "check_run", "watch_for"]


class RunResult(NamedTuple):
    observations: Observations
    trace: Trace


def watch_for(run: Run, subject: Subject) -> Watch:
    names = {name for stated in run.got for name in (stated.function, *stated.slots)}
    files = loaded_files(run, subject)
    others = tuple(stated.of for stated in run.got if stated.of and stated.of not in files)
    return Watch(tuple(map(moment_of, run.got)), others, addresses_of(names, run, subject))


def _has_interpreter(launch: Launch) -> bool:
    image = read_program(launch)
    return not isinstance(image, Ending) and image.interpreter is not None


def check_run(run: Run, subject: Subject) -> RunResult:
    watch = watch_for(run, subject)
    files = loaded_files(run, subject)
    plans = {module: subject.plans[file] for module, file in files.items() if file in subject.plans}
    try:
        with launching(run, subject) as launch:
            behaviour, tables, trace, seen, _, _ = run_both_ways(
                launch,
                watch,
                subject.limits,
                native=subject.native,
                confirm_tables=bool(run.got or run.binds),
            )
            seen.add(check_behaviour(run, subject.program, behaviour, launch.folder))
            if behaviour.ending.kind not in ("refused", "stopped"):
                seen.add(GotCheck(run, subject.program, plans, watch, tables).check())
                if run.pages:
                    seen.add(check_pages(run, launch, subject))
                if _has_interpreter(launch):
                    seen.add(check_against_model(launch, watch, trace, subject.limits))
            return RunResult(seen, trace)
    except CannotReplace as error:
        unchecked = Observations(unchecked_facts=[f"run.replace: {error}"])
        return RunResult(unchecked, Trace(Ending("abstained", str(error)), untraced=str(error)))
