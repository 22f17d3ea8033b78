"""Checks that every live function keeps its FDE, and that an unwinder can find it."""

from collections import Counter

import numpy as np

from linkmodel.arch.table import Effect
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, is_eh_frame
from linkmodel.formats.elf.tables import is_among, wrapped
from linkspec.backends.elf.audit.inputs.inventory import Unwinding
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.sites.relocations import GUESSED, is_folded
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "unwind.frames"
_TERMINATOR = bytes(4)
_ABORTS = {"abort", "__assert_fail", "__stack_chk_fail", "__chk_fail", "_ZSt9terminatev"}


def check_frames(recovery: Recovery, unchecked: Counter[str]) -> Faults:
    solver, frames = recovery.solver, recovery.frames
    cies_seen = set()
    for unwinding in recovery.inventory.unwindings:
        fde, cie = unwinding
        code, function = unwinding.function.goal, frames.function_address(unwinding)
        if not frames.is_readable(unwinding):
            unchecked["an unwind record with absolute pointers"] += len(fde.references)
        elif code is None or function is None:
            unchecked["the function of an unwind record was not found"] += len(fde.references)
        elif fde in solver.places:
            address = frames.cie_of(solver.places[fde])
            if (cie, address) not in cies_seen and code not in solver.guessed:
                cies_seen.add((cie, address))
                is_own = solver.places.get(cie) == address
                if not (is_own or (frames.fits(cie, address) and solver.holds_at(cie, address))):
                    rule = "icf.folds-equals" if is_folded(solver, code) else _RULE
                    message = f"the FDE of {code} does not point at a CIE like {cie}"
                    yield Fault(rule, "cie", message, tuple(map(str, cie.references)))
        elif code in solver.guessed:
            unchecked[GUESSED] += len(fde.references)
        elif is_folded(solver, code) and _only_aborts(recovery, unwinding):
            fault = Fault("icf.folds-equals", "changed", f"{code} has lost its own FDE")
            yield fault.exempt("folded-code-only-aborts")
        elif _covers_code(unwinding):  # An FDE for no code may be dropped.
            yield _lost(recovery, unwinding, function)
    yield from _check_registration(recovery)


def _covers_code(unwinding: Unwinding) -> bool:
    """Whether the FDE's range is not empty. In relaxable code, its size is a label difference."""
    function = unwinding.function.goal
    labels = {site.distance for site in unwinding.fde.references if site.goal is function}
    return len(labels) > 1 or any(unwinding.fde.pattern.data[PC_BEGIN_OFFSET:])


def _only_aborts(recovery: Recovery, unwinding: Unwinding) -> bool:
    """Whether the function calls only `abort` and the like.

    No exception passes through it, so a wrong FDE could at worst mislead a debugger."""
    code = unwinding.function.goal
    sites = recovery.inventory.all_references(code) if code else []
    called = {site.target.name for site in sites if site.is_call}
    pointers = [site for site in unwinding.fde.references if site.type.effect is Effect.SET]
    return bool(called) and called <= _ABORTS and len(pointers) <= 1


def _lost(recovery: Recovery, unwinding: Unwinding, function: int) -> Fault:
    solver, site = recovery.solver, unwinding.function
    where = f"{describe.place(solver, function)} at {function:#x}"
    details = (describe.site(solver, site),)
    if not recovery.frames.describing(unwinding, function):
        return Fault(_RULE, "missing", f"no FDE describes {where}", details)
    is_fold = site.goal and is_folded(solver, site.goal)
    message = f"the FDE for {where} is not that of {site.goal}"
    return Fault("icf.folds-equals" if is_fold else _RULE, "changed", message, details)


def _check_registration(recovery: Recovery) -> Faults:
    """Check the records that a static program registers with `__register_frame_info`.

    They run from the start of one object's `.eh_frame` to the terminator."""
    solver, plan = recovery.solver, recovery.plan
    registrar = plan.symbols.get("__register_frame_info")
    if registrar and registrar.is_constant:  # The start file's weak reference is left at zero.
        return
    for section, start in list(recovery.inventory.frame_starts.items()):
        if not solver.is_certain(start) or section not in plan.live:
            continue
        has_end = any(is_eh_frame(s) and s.data == _TERMINATOR for s in plan.live)
        if has_end and not recovery.frames.is_terminated(solver.places[start]):
            message = f"reading on from the start of {section} comes to no terminator"
            yield Fault(_RULE, "end", message, describe.placed_by(solver, start))
        reachable = wrapped(solver.memory.unwind_records(solver.places[start]))
        fdes = recovery.certain_fdes
        files = plan.inputs.sections.file
        is_later = files[fdes.section] >= files[plan.inputs.number_of[section]]
        for lost in np.flatnonzero(is_later & ~is_among(fdes.address, reachable))[:1].tolist():
            fde = f"{plan.inputs.all_sections[fdes.section[lost]]}{int(fdes.offset[lost]):+#x}"
            message = f"reading on from the start of {section} does not come to {fde}"
            fault = Fault(_RULE, "unregistered", message, describe.placed_by(solver, start))
            yield fault.exempt("unwind-records-sorted", plan.command.sort_section == "alignment")
