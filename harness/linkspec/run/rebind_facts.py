"""A spec's `rebind`: what to swap, and whether the swap went as stated."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from linkmodel.formats.elf.abi import SHN, STT
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkmodel.load.bind import Binder, Purpose
from linkmodel.load.errors import Refused, Unmodelled
from linkspec.results import Finding
from linkspec.run.got.facts import GotCheck, loaded_as, moment_of
from linkspec.run.got.rebind import Swap
from linkspec.run.got.slot_freedom import (
    are_words_slots,
    is_read_only,
    may_lack_slot,
    targets_named,
)
from linkspec.run.launch import Launch
from linkspec.run.loader.start import as_traced, scope_of
from linkspec.run.trace import Rebound
from linkspec.spec.format import Run
from linkspec.spec.run_facts import Rebind

RULE = "load.rebind"


def swaps_for(run: Run, launch: Launch, plans: Mapping[str, Plan], root: Path) -> Iterator[Swap]:
    for stated in run.rebind:
        module = loaded_as(stated.of or launch.program, run, run.replace)
        original = _original(module, stated.slot, launch, root) if stated.keep else None
        in_words = are_words_slots(plans.get(module), stated.slot) is True
        is_narrow = any(
            0 < target.definition.size < plan.arch.word_size
            for plan in plans.values()
            for target in targets_named(plan, stated.keep or "")
        )
        names = stated.slot, stated.to, stated.keep
        yield Swap(moment_of(stated), module, *names, original, in_words, is_narrow)


def _original(asker: str, name: str, launch: Launch, root: Path) -> tuple[str, int] | None:
    """The model's loader looks it up, as `dlsym` would for a program that rebinds itself."""
    with suppress(Refused, Unmodelled, FormatError, OSError):
        scope = scope_of(launch, root)
        names = {module: as_traced(module, 0, launch.folder).name for module in scope.modules}
        for module in (module for module in scope.modules if names[module] == asker):
            for symbol in module.image.symbols:
                if name in (symbol.name, f"{symbol.name}@{symbol.version}"):
                    found = Binder(scope).bind(module, symbol, Purpose.DEFINITION)
                    if (
                        found
                        and found.symbol.type != STT.GNU_IFUNC
                        and found.symbol.shndx != SHN.ABS
                    ):
                        return names[found.module], found.symbol.value
    return None


def check_rebinding(got: GotCheck) -> None:
    for number, (stated, swap) in enumerate(zip(got.run.rebind, got.watch.swaps, strict=True)):
        fact = f"run.rebind.{number}"
        if not got.has_come(stated, fact):
            continue
        outcome, plan = got.trace.rebound.get(number), got.plans.get(swap.module)
        is_mixed = plan and plan.arch.dynamic.glob_dat == plan.arch.dynamic.word
        if is_mixed and are_words_slots(plan, swap.slot) is None:
            why = f"{swap.module}'s slot for {swap.slot} cannot be told from a pointer variable"
            got.seen.leave_fact(fact, why)
        elif outcome != ("refused" if stated.refused else "done"):
            what, excuse = _departure(got, stated, swap.module, outcome)
            got.unless(excuse, Finding(RULE, f"at `{swap.moment}`, {what}", (), fact))


def _departure(
    got: GotCheck, stated: Rebind, module: str, outcome: Rebound | None
) -> tuple[str, str | None]:
    """What happened instead, and why that need not be the linker's fault."""
    plan, slot = got.plans.get(module), f"{module}'s slot for {stated.slot}"
    match outcome:
        case "done" | "refused":
            is_open = is_read_only(plan, stated.slot) is None
            excuse = "the command line leaves that to the linker" if is_open else None
            return f"{slot} is {'writable' if outcome == 'done' else 'read-only'}", excuse
        case "no module":
            return f"{module} is not loaded", None
        case "no slot":
            return f"{module} has no slot for {stated.slot}", may_lack_slot(plan, stated.slot)
        case "no replacement":
            return f"no module has a function {stated.to}", _unplaced(got, stated.to)
        case "no variable":
            excuse = got.unlocated(stated.keep or "", is_found=False)
            return f"no module has a writable pointer variable {stated.keep}", excuse
    return f"the original of {slot} is not known", "only the loader's resolver could tell"


def _unplaced(got: GotCheck, name: str) -> str | None:
    targets = (target for plan in got.plans.values() for target in targets_named(plan, name))
    if any(target.definition.type == STT.GNU_IFUNC for target in targets):
        return "it is an IFUNC, and only its resolver knows the function"
    return got.unlocated(name, is_found=False)
