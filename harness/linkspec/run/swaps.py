"""Turns an ELF spec's `rebind` into the `Swap` records that the tracer carries out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from linkmodel.formats.elf.abi import SHN, STT
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkmodel.load.bind import Binder, Purpose
from linkmodel.load.errors import Refused, Unmodelled
from linkspec.run.got.rebind import Swap
from linkspec.run.got.slot_freedom import are_words_slots, targets_named
from linkspec.run.launch import Launch
from linkspec.run.loader.start import as_traced, scope_of
from linkspec.run.moments import moment_of
from linkspec.run.slot_facts import loaded_as
from linkspec.run.trace import is_named
from linkspec.spec.format import Run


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
    """The module and link-time address that a lazy slot would be bound to, by the model's
    loader."""
    with suppress(Refused, Unmodelled, FormatError, OSError):
        scope = scope_of(launch, root)
        names = {module: as_traced(module, 0, launch.folder).name for module in scope.modules}
        for module in (module for module in scope.modules if names[module] == asker):
            for symbol in module.image.symbols:
                if is_named(symbol, name):
                    found = Binder(scope).bind(module, symbol, Purpose.DEFINITION)
                    if not found or found.symbol.type == STT.GNU_IFUNC:
                        continue
                    if found.symbol.shndx != SHN.ABS:
                        return names[found.module], found.symbol.value
    return None
