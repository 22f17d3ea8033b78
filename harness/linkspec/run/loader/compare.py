"""Testing the model's loader against the real ld.so, on every dynamic program that is run.

While the program runs under ld.so, each thing that ld.so does is compared with the model's
prediction. A program that does not use libc is then run again under the model's loader. Both load
the same files, so a difference is a fault of the model and never of the linker.
"""

from collections.abc import Iterator
from functools import partial

from linkmodel.load.relocate import Fixup
from linkspec.results import Code, Observations, Reason
from linkspec.run.cross_check import differences
from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import LIMITS, Launch, RunLimits
from linkspec.run.loader.fixups import FixupCheck
from linkspec.run.loader.observer import LoaderObserver
from linkspec.run.loader.start import GAVE_UP, under_model_loader
from linkspec.run.trace import LAZY, Trace

MOST_REPORTED = 5


def check_against_model(
    launch: Launch, watch: Watch, observer: LoaderObserver, real: Trace, limits: RunLimits = LIMITS
) -> Observations:
    """`real` is the trace of the emulated run that `observer` started, with the same `watch`."""
    if real.ending.kind == "refused":
        message = f"loader: not compared with the model, as it {real.ending}"
        return Observations().note(Code.NOTE, message)
    wrong, notes = observer.disagreements, list[str]()
    if observer.obstacle:
        notes.append(f"not compared with the model: {observer.obstacle}")
    elif observer.refusal and observer.is_loaded:
        wrong.append(f"ld.so starts the program, and the model says that {observer.refusal}")
    elif not observer.is_loaded:
        if real.ending.is_cut_short or (real.ending.kind == "signal" and not observer.refusal):
            notes.append(f"not compared with the model, as ld.so did not finish: {real.ending}")
        elif not observer.refusal:
            wrong.append(f"ld.so gives up, and the model does not: {_complaint(real, launch)}")
    elif observer.fixup_check and not wrong:
        wrong += observer.order_of_initialisers(reached_entry=real.start is not None)
        if len(real.modules) > len(observer.fixup_check.relocator.bases):
            notes.append("lazy bindings were not compared, as the program loads more libraries")
        else:
            wrong += observer.fixup_check.wrong_bindings()
            wrong += _missed_refusal(observer.fixup_check, real, launch)
            notes += observer.fixup_check.unknown_bindings()
        if real.ending.is_cut_short:
            notes.append(f"compared only as far as the emulator went: {real.ending}")
        elif observer.is_freestanding and not wrong:
            ours = emulate(launch, watch, limits, partial(under_model_loader, bases=observer.bases))
            if ours.ending.is_cut_short:
                notes.append(f"not run under the model's loader: {ours.ending}")
            else:
                names = ("under the model's loader", "under ld.so")
                wrong += (f"the {what} is {how}" for what, how in differences(ours, real, names))
    if len(wrong) > MOST_REPORTED:
        wrong[MOST_REPORTED:] = [f"and {len(wrong) - MOST_REPORTED} more differences"]
    reasons = [Reason(Code.DISAGREEMENT, f"loader: {text}") for text in wrong]
    return Observations([], reasons + [Reason(Code.NOTE, f"loader: {text}") for text in notes])


def _missed_refusal(fixup_check: FixupCheck, real: Trace, launch: Launch) -> Iterator[str]:
    """If ld.so failed to bind a lazy call, the model must have predicted that failure."""
    last = real.visits[-1] if real.visits else None
    if last and last.after == LAZY and real.ending == GAVE_UP and b"lookup error" in real.stderr:
        unbound = (at for at, end in fixup_check.deferred.items() if not isinstance(end, Fixup))
        if last.slot.name not in {fixup_check.fixups[place].name for place in unbound}:
            complaint = _complaint(real, launch)
            yield f"the model binds {last.slot.name}, and ld.so does not: {complaint}"


def _complaint(real: Trace, launch: Launch) -> str:
    text = real.stderr.decode(errors="replace").strip().partition("\n")[0]
    return text.replace(f"{launch.folder}/", "")[:200] or str(real.ending)
