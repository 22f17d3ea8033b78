"""Running a program in the emulator and natively, and choosing the run that each fact is judged by.

A spec is judged by the run on the real CPU, if there is one. A fault of the emulator then shows as
a disagreement between the two runs, and never as a finding against the linker. qemu-user may be
wrong too, so where it differs from the emulator, the linker is blamed only if both runs fail.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from linkspec.results import Code, Observations
from linkspec.run.emulator.emulate import LinuxProcess, emulate
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch
from linkspec.run.native.process import run_natively
from linkspec.run.subject import Subject
from linkspec.run.trace import Ending, Snapshot, Trace

KILLED_IN_EXEC = Ending("signal", "SIGSEGV")
"""How a process ends if `execve` fails after it has unmapped the calling program."""
SHIFT = 0x123_5000
"""For a second emulated run, all that the kernel places is moved by this much, as ASLR would."""


class Runs(NamedTuple):
    behaviour: Trace
    """The run by which the ending and the output are judged."""
    tables: Trace
    """The run by which the GOT and the lazy bindings are judged."""
    fullest: Trace
    """The run with the most detail: the emulator's, unless that stopped before the program's
    end."""
    observations: Observations
    emulated: Trace | None = None
    differing_qemu: Trace | None = None
    """The run under qemu, if it differs from `behaviour`."""


def run_both_ways(
    launch: Launch,
    watch: Watch,
    subject: Subject,
    *,
    confirm_tables: bool,
    start: Callable[[LinuxProcess], None],
) -> Runs:
    seen, limits = Observations(), subject.limits
    traced = watch if confirm_tables or watch.swaps else None
    real = run_natively(launch, traced, limits) if subject.native else None
    if real and not real.abstained and real.untraced and len(real.rebound) < len(watch.swaps):
        real = Trace(Ending("abstained", f"its slots cannot be rebound: {real.untraced}"))
    if real and real.ending.kind == "stopped" and not real.stand_in:
        return Runs(real, real, real, seen)  # The emulator would only double the wait.
    emulated = emulate(launch, watch, limits, start)
    if real and real.abstained:
        seen.note(Code.UNCONFIRMED_RUN, f"run: not run natively: {real.ending}")
    if real is None or real.abstained or _is_refusal_final(emulated, real):
        return Runs(emulated, emulated, emulated, seen, emulated)

    if emulated.abstained or emulated.ending.kind == "stopped":
        other = f"run under {real.stand_in}" if real.stand_in else "native run"
        message = f"run: only the {other} counts, as in the emulator {_why(emulated)}"
        seen.note(Code.UNCONFIRMED_RUN, message)
        tables = max((real, emulated), key=lambda t: (not t.untraced, len(t.moments)))
        return Runs(real, emulated if real.stand_in else tables, real, seen, emulated)

    there = f"under {real.stand_in}" if real.stand_in else "on the CPU"
    differing = dict(differences(emulated, real, ("in the emulator", there)))
    if differing:
        if real.stand_in:  # qemu uses the same addresses each time, so the emulator varies them.
            twins, how = (emulated, emulate(launch, watch, limits, shift=SHIFT)), "address"
        else:
            twins = (real, run_natively(launch, traced, limits))
            how = "native run"
        for aspect, _ in differences(*twins):
            if differing.pop(aspect, None):
                message = f"run: its {aspect} differs from one {how} to the next"
                seen.note(Code.UNCONFIRMED_RUN, message)
    for aspect, text in differing.items():
        seen.note(Code.DISAGREEMENT, f"run: the {aspect} is {text}", aspect)
    if traced and real.untraced:
        message = f"run: the GOT was not confirmed natively: {real.untraced}"
        seen.note(Code.UNCONFIRMED_RUN, message)
    agree = (emulated.ending, emulated.stdout) == (real.ending, real.stdout)
    behaviour = emulated if agree or real.stand_in else real
    differing_qemu = real if differing and real.stand_in else None
    tables = emulated if real.untraced else real
    return Runs(behaviour, tables, emulated, seen, emulated, differing_qemu)


def _why(trace: Trace) -> str:
    return str(trace.ending) if trace.abstained else f"it {trace.ending}"


def _is_refusal_final(emulated: Trace, real: Trace) -> bool:
    """Whether the emulator's refusal to start the program stands. It does if the kernel refused
    too, or if the other run was under qemu, which starts some files that Linux would not."""
    refused = real.ending.kind == "refused" or real.ending == KILLED_IN_EXEC
    return emulated.ending.kind == "refused" and (refused or bool(real.stand_in))


def differences(
    one: Trace, other: Trace, names: tuple[str, str] = ("in the emulator", "on the CPU")
) -> Iterator[tuple[str, str]]:
    """Each aspect in which two runs differ, with how. Only the first difference in the GOT is
    given."""
    aspects = [("ending", f"`{one.ending}`", f"`{other.ending}`")]
    aspects += [("output", repr(one.stdout), repr(other.stdout))]
    if not one.untraced and not other.untraced:
        ours, theirs = dict(_table_facts(one)), dict(_table_facts(other))
        rows = ((k, ours.get(k, "missing"), theirs.get(k, "missing")) for k in ours | theirs)
        aspects += [row for row in rows if row[1] != row[2]][:1]
    for aspect, first, second in aspects:
        if first != second:
            yield aspect, f"{first:.200} {names[0]}, and {second:.200} {names[1]}"


def _table_facts(trace: Trace) -> Iterator[tuple[str, str]]:
    times: dict[object, Snapshot | None] = {"the start": trace.start, "the end": trace.end}
    for time, snapshot in (*times.items(), *trace.moments.items()):
        for module, got in (snapshot or {}).items():
            yield f"meaning of {module}'s reserved words at {time}", ", ".join(got.reserved)
            for slot in got.slots:
                where = f"{module}'s slot {slot.offset:#x} ({slot.name})"
                yield f"meaning of {where} at {time}", str(slot.holds)
    yield "outcome of the rebinding", ", ".join(trace.rebound.values())
    # The system's own libraries call different functions on different CPUs.
    watched = (visit for visit in trace.visits if visit.module in (trace.end or {}))
    yield "order of the resolver's visits", ", ".join(visit.slot.name for visit in watched)
