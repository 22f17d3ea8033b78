"""Collects the data for a report's pictures of a case: its memory maps and its GOT over time.

This must be done while the case's files still exist. Only the spec's own symbols are shown.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkmodel.load.map import PAGE
from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.elf.got import OwnSlots, own_slots
from linkspec.explain.elf.resolution import own_targets
from linkspec.explain.elf.running import final_pages
from linkspec.report.pictures import GotHistory, MemoryMap, Pictures, SlotHistory, Span
from linkspec.run.trace import Trace

_MOST_ROWS = 32


def sketch(found: ElfExamination) -> Pictures | None:
    run, trace, pages = found.spec.run, found.trace, []
    if run and run.pages and trace and not found.seen.findings:
        pages = final_pages(found, run)  # They cost another run, so only such a spec gets them.
    maps = []
    for name in found.audits:
        with suppress(FormatError):
            image = read_image(name, found.links[name].output or b"")
            segments = [Span(s.vaddr, s.memsz, s.permissions) for s in image.loads[:_MOST_ROWS]]
            states = [Span(p.start, p.pages * PAGE, p.state) for p in pages if p.module == name]
            contents = sorted(_contents(found, image))
            maps.append(MemoryMap(name, (*segments,), (*contents,), (*states[:_MOST_ROWS],)))
    got = _got_history(trace, own_slots(found, run)) if run and trace else None
    return Pictures(tuple(maps), got) if maps or got else None


def _contents(found: ElfExamination, image: Image) -> Iterator[Span]:
    layout, own_files = found.audits[image.name].layout, found.build.own_files
    sections = [
        Span(address, section.size, str(section))
        for section, address in layout.placed_sections()
        if section.size and section.file.partition("(")[0] in own_files
    ]
    plan = found.plans[image.name]
    targets = own_targets(plan, own_files)
    names = {target.name for target in targets}
    slots = [
        Span(address, plan.arch.word_size, f"GOT slot for {name}")
        for address, name in {**layout.slots, **layout.plt_slots}.items()
        if name in names
    ]
    variables = [
        Span(layout.symbols[target], target.definition.size, target.name)
        for target in targets
        if target in layout.symbols and target.definition.size
    ]
    yield from sorted(sections + variables + slots)[:_MOST_ROWS]
    if relro := image.segment(PT.GNU_RELRO):
        yield Span(relro.vaddr, relro.memsz, "RELRO")
    for load in image.loads[:_MOST_ROWS]:
        if load.memsz > load.filesz:
            yield Span(load.vaddr + load.filesz, load.memsz - load.filesz, "zero-filled")


def _got_history(trace: Trace, own: Mapping[str, OwnSlots]) -> GotHistory | None:
    moments = {str(moment): snapshot for moment, snapshot in trace.moments.items()}
    times = {t: s for t, s in ({"start": trace.start} | moments | {"end": trace.end}).items() if s}
    held: dict[tuple[str, int, str, str], dict[str, str]] = {}
    for time, snapshot in times.items():
        for module in (module for module in snapshot if module in own):
            for slot in snapshot[module].slots:
                if name := own[module].name(slot):
                    key = module, slot.offset, name, own[module].relocations[slot.kind]
                    held.setdefault(key, {})[time] = str(slot.holds)
    slots = [
        SlotHistory(module, name, relocation, tuple(holds.get(time, "") for time in times))
        for (module, _, name, relocation), holds in held.items()
    ]
    bindings = [
        f"{name} for {module}"
        for module, slot, _ in trace.visits
        if module in own and (name := own[module].name(slot))
    ]
    if not slots:
        return None
    return GotHistory((*times,), (*sorted(slots)[:_MOST_ROWS],), (*bindings[:_MOST_ROWS],))
