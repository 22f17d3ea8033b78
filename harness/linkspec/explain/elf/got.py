"""Shows how the GOT changes: as the loader left it, at each lazy binding, and at later moments."""

from collections.abc import Mapping

from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.chapters import tell_changes
from linkspec.explain.elf.resolution import own_targets
from linkspec.explain.layout import Lines, paragraph, spelled, table
from linkspec.run.subject import loaded_files
from linkspec.run.trace import LAZY, Meaning, Slot, Snapshot, Trace
from linkspec.spec.run_facts import Run

RESERVED = {
    "dynamic": "the address of the module's dynamic section",
    "link-map": "the address of the module's link map, which is the loader's record of it",
    "resolver": "the resolver's address",
    "other": "something unexpected",
}


class OwnSlots:
    """Picks, in one module, the slots for the names that the spec's own objects use."""

    def __init__(self, plan: Plan, layout: Layout, own_files: frozenset[str]) -> None:
        self._names = {target.name for target in own_targets(plan, own_files)}
        self._by_offset = {**layout.slots, **layout.plt_slots}
        word = plan.arch.relocation_name(plan.arch.dynamic.word)
        fixed = {"plt": "JUMP_SLOT", "got": "GLOB_DAT", "ifunc": "IRELATIVE"}
        self.relocations = fixed | {"word": word}
        """The name of the relocation that fills each kind of slot."""

    def name(self, slot: Slot) -> str | None:
        if slot.kind == "word" and slot.offset not in self._by_offset:
            return None  # A pointer variable.
        name = slot.name or self._by_offset.get(slot.offset)
        return name if name in self._names else None


def own_slots(found: ElfExamination, run: Run) -> dict[str, OwnSlots]:
    """By the name under which each module is loaded."""
    return {
        module: OwnSlots(found.plans[file], found.audits[file].layout, found.build.own_files)
        for module, file in loaded_files(run, found.audits).items()
        if file in found.audits
    }


def _holds(meaning: Meaning, name: str) -> str:
    return str(meaning._replace(name=spelled(meaning.name or name)))


def tell_got(trace: Trace, own: Mapping[str, OwnSlots]) -> Lines:
    def name_of(module: str, slot: Slot) -> str | None:
        return own[module].name(slot) if module in own else None

    def tell(snapshot: Snapshot | None) -> list[str]:
        rows = []
        for module, got in (snapshot or {}).items():
            for slot in got.slots:
                if name := name_of(module, slot):
                    kind, holds = own[module].relocations[slot.kind], _holds(slot.holds, name)
                    rows.append((module, hex(slot.offset), kind, spelled(name), holds))
        return table(("module", "slot", "relocation", "for", "holds"), rows)

    if first := tell(trace.start):
        yield from (*paragraph("The GOT when the loader hands over to the program:"), *first)
    lazy = [
        got.reserved
        for module, got in (trace.start or {}).items()
        if any(slot.holds == LAZY and name_of(module, slot) for slot in got.slots)
    ]
    for reserved in dict.fromkeys(lazy):
        words = (f"GOT[{n}] holds {RESERVED.get(word, word)}" for n, word in enumerate(reserved))
        yield from paragraph(f"The first words of the GOT are reserved: {'; '.join(words)}.")
    visits = [
        (module, hex(slot.offset), spelled(name), _holds(slot.holds, name), _holds(after, name))
        for module, slot, after in trace.visits
        if (name := name_of(module, slot))
    ]
    if lazy or visits:
        yield from paragraph(
            "A lazy slot still leads back into the PLT, and from there to the loader's resolver. "
            "That looks the name up, writes the slot and goes on to the function. Once the slot "
            "is bound, calls go straight there."
        )
    numbered = [(number, *visit) for number, visit in enumerate(visits, 1)]
    yield from table(("visit", "module", "slot", "for", "before", "after"), numbered)
    yield from tell_changes(trace, tell)
    if trace.untraced and len(trace.modules) > 1:
        yield from paragraph(f"The GOT was not followed to the end: {trace.untraced}.")
