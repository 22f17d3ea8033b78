"""Which GOT slots a linker may leave out, or may have bound at load time.

A spec that says `greet: lazy` assumes that there is a lazy slot. If the output has none and a sound
linker may do without one, the fact is left unchecked. In any other case it is a finding.
"""

from collections.abc import Collection

from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import STT
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.run.trace import Slot, is_named

NO_PLAN = "the model has no plan for that link"


def targets_named(plan: Plan, name: str) -> set[ResolvedSymbol]:
    """The symbols of this name that the link's objects mention, including local ones."""
    return {
        target for targets in plan.targets.values() for target in targets if is_named(target, name)
    }


def _uses(plan: Plan, targets: set[ResolvedSymbol]) -> set[Operand]:
    return {row.operand for row in _rows(plan, targets)}


def _rows(plan: Plan, targets: set[ResolvedSymbol]) -> set[RelocationType]:
    return {
        plan.arch.relocations[relocation.type]
        for section, file in plan.live.items()
        if section.is_loaded
        for relocation in section.relocations
        if plan.targets[file][relocation.symbol] in targets
    }


def are_words_slots(plan: Plan | None, name: str) -> bool | None:
    """For a CPU without GLOB_DAT: whether the word-sized dynamic relocations against a symbol fill
    GOT slots (True) or pointer variables (False). None if there may be some of each."""
    if plan is None:
        return None
    rows = _rows(plan, targets_named(plan, name))
    if not any(row.operand is Operand.GOT_SLOT for row in rows):
        return False
    return None if plan.arch.relocations[plan.arch.dynamic.word] in rows else True


def is_read_only(plan: Plan | None, name: str) -> bool | None:
    """Whether the options make the symbol's slots read-only. None if they leave that to the
    linker."""
    if plan is None:
        return None
    command, uses = plan.command, _uses(plan, targets_named(plan, name))
    if command.relro is False or (command.bind_now is False and Operand.GOT_SLOT not in uses):
        return False
    return True if command.relro and (command.bind_now or Operand.GOT_SLOT in uses) else None


def may_lack_slot(plan: Plan | None, name: str) -> str | None:
    """Why a sound linker may make no dynamically relocated slot for the symbol. None if its absence
    is a finding."""
    if plan is None:
        return NO_PLAN
    targets = targets_named(plan, name)
    uses = _uses(plan, targets)
    if any(use.is_thread_local for use in uses):
        return "it is thread-local, so a slot would hold no address"
    if not targets:
        return None
    if not uses & {Operand.CALL, Operand.GOT_SLOT}:
        return "nothing reaches it through the GOT or the PLT"
    settled = plan.copied | (frozenset() if Operand.CALL in uses else plan.canonical)
    if any(target.preemptible and target not in settled for target in targets):
        return None
    return "the linker resolved its address at link time, as it may"


def could_hold(
    plan: Plan, name: str, wanted: str, own: Collection[str], loaded: Collection[str]
) -> bool:
    """Whether a slot for the symbol could hold `wanted`, had the linker made one. `own` has the
    names of this module, and `loaded` those of all modules."""

    def meanings(target: ResolvedSymbol) -> set[str]:
        is_own = target.definition.is_in_output and not (target.preemptible or target.is_constant)
        if not is_own and target not in plan.copied:
            return {"lazy", "zero", *loaded}
        return {*own, "lazy"} if target.definition.type == STT.GNU_IFUNC else set(own)

    return any(wanted in meanings(target) for target in targets_named(plan, name))


def may_be_eager(plan: Plan | None, name: str, slot: Slot, binds_now: bool) -> str | None:
    """Why the linker was free to have this slot bound at load time. None if it was not."""
    if slot.kind == "ifunc" or (slot.kind == "plt" and not binds_now):
        return None
    if plan is None:
        return NO_PLAN
    uses = _uses(plan, targets_named(plan, name))
    if plan.command.bind_now or Operand.CALL not in uses:
        return None
    if slot.kind != "plt" and Operand.GOT_SLOT in uses:
        return "the linker lets one eager slot serve both its calls and its address, as it may"
    if plan.command.bind_now is None:
        return "the linker binds it at load time, as it may without -z lazy"
    return None
