"""Runs an ELF spec's program, and checks all that its `run` key states."""

from collections.abc import Mapping
from dataclasses import replace

from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.results import Code, Observations
from linkspec.run.behaviour_facts import RunResult, check_behaviour
from linkspec.run.cpus import cpu_for
from linkspec.run.cross_check import Runs, run_both_ways
from linkspec.run.emulator.kernel_exec import read_program
from linkspec.run.got.facts import GotCheck
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch
from linkspec.run.loader.compare import check_against_model
from linkspec.run.loader.observer import LoaderObserver
from linkspec.run.loader.start import under_either_loader
from linkspec.run.moments import moment_of
from linkspec.run.slot_facts import replacement_in
from linkspec.run.subject import CannotReplace, Subject, addresses_of, launching, loaded_files
from linkspec.run.swaps import swaps_for
from linkspec.run.trace import Trace
from linkspec.spec.format import Run


def watch_for(run: Run, subject: Subject) -> Watch:
    """What the tracer must record for the spec's `got` and `rebind` to be checked."""
    stated = (replacement_in(wanted) for moment in run.got for wanted in moment.slots.values())
    replacements = (*filter(None, stated), *(rebind.to for rebind in run.rebind))
    names = {name for moment in run.got for name in (moment.function, *moment.slots)}
    names |= {name for rebind in run.rebind for name in (rebind.function, rebind.keep) if name}
    files = loaded_files(run, subject.plans)
    others = tuple(moment.of for moment in run.got if moment.of and moment.of not in files)
    addresses = addresses_of(names | set(replacements), run, subject)
    return Watch(tuple(map(moment_of, run.got)), others, addresses, replacements=replacements)


def check_run(run: Run, subject: Subject) -> RunResult:
    try:
        with launching(run, subject) as launch:
            image = read_program(launch)
            if isinstance(image, Image) and run.board:
                from linkspec.run.board.run import check_firmware

                return check_firmware(run, subject, image)
            if isinstance(image, Image):
                return _check_program(run, subject, launch, image)
            trace = Trace.not_run(image)
            seen = check_behaviour(run, subject.program, trace, launch.folder)
            return RunResult(seen, trace)
    except CannotReplace as error:
        return RunResult.not_run(str(error), "run.replace")


def _plans(run: Run, subject: Subject) -> Mapping[str, Plan]:
    files = loaded_files(run, subject.plans).items()
    return {module: subject.plans[file] for module, file in files if file in subject.plans}


def _check_program(run: Run, subject: Subject, launch: Launch, image: Image) -> RunResult:
    cpu, plans = cpu_for(image), _plans(run, subject)
    swaps = tuple(swaps_for(run, launch, plans, cpu.system_root)) if run.rebind else ()
    watch = replace(watch_for(run, subject), swaps=swaps)
    lacks_loader = cpu.lacks_loader_of(image)
    is_compared = image.interpreter is not None and subject.against_model and not lacks_loader
    observer = LoaderObserver() if is_compared else None
    start = observer.start if observer else under_either_loader
    confirm_tables = bool(run.got or run.binds)
    ran = run_both_ways(launch, watch, subject, confirm_tables=confirm_tables, start=start)
    seen, behaviour = ran.observations, _behaviour(run, launch, ran)
    if lacks_loader:
        seen.note(Code.UNCONFIRMED_RUN, "run: the model's loader stood in for ld.so")
    if ran.behaviour.ending.kind in ("refused", "stopped"):
        seen.add(behaviour)
        return RunResult(seen, ran.fullest)
    slots = GotCheck(run, subject.program, ran.tables, cpu.arch, plans, watch)
    if slots.check_rebinding():
        seen.add(behaviour)
        seen.add(slots.check())
        if run.pages:
            from linkspec.run.pages.facts import check_pages

            seen.add(check_pages(run, launch, subject, watch))
    else:
        seen.add(slots.seen.leave_fact("run", "its slots were not rebound as stated"))
    if observer and ran.emulated:
        seen.add(check_against_model(launch, watch, observer, ran.emulated, subject.limits))
    return RunResult(seen, ran.fullest)


def _behaviour(run: Run, launch: Launch, ran: Runs) -> Observations:
    """Where qemu and the emulator differ, the linker is blamed only if both runs are wrong."""
    seen = check_behaviour(run, launch.program, ran.behaviour, launch.folder)
    qemu = ran.differing_qemu
    if qemu and not check_behaviour(run, launch.program, qemu, launch.folder).findings:
        seen.findings.clear()
    return seen
