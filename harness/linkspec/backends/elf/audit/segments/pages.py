"""Checks the effects of mapping and protecting memory in whole pages.

A segment replaces all of a page that it shares with an earlier one. The loader rounds both ends of
PT_GNU_RELRO down to a page, so it may protect less than the header says, or more.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.abi import ARRAY_TYPES, DT, PF, PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment, align_down, align_up
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.segments.dynamic import check_writable
from linkspec.backends.elf.audit.segments.program_headers import describe, page_size, page_sizes
from linkspec.backends.elf.audit.segments.tags import writes_reserved_words
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tally import Fault, Faults

_RELRO = "structure.relro"
_TLS = SHF.TLS.value
_MAY_BE_PROTECTED = (
    *(".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors", ".jcr", ".got", ".toc"),
    *(".eh_frame", ".gcc_except_table", ".gnu_extab", ".exception_ranges", ".openbsd.randomdata"),
)


class _Span(NamedTuple):
    what: str | Section
    start: int
    size: int

    def meets(self, start: int, end: int) -> bool:
        return max(self.start, start) < min(self.start + self.size, end)


def check_shared_pages(linked: Linked) -> Faults:
    """Check that a segment does not change the bytes or permissions of the end of the previous
    one."""
    plan, image, layout = linked.plan, linked.image, linked.layout
    for size, (low, high) in product(page_sizes(plan, image), pairwise(image.loads)):
        page = align_down(high.vaddr, size)
        start = max(page, low.vaddr)
        if not start < low.end <= high.vaddr:
            continue
        where = f"{describe(high)} is mapped over the end of {describe(low)}"
        if size != page_size(plan):
            where += f" if pages have {size:#x} bytes"
        if image.read(start, low.end - start) != _mapped_before(image, high, start, low.end):
            yield Fault("layout.contents", "page", f"{where}, and changes its bytes")
        needs = [(span, needed_flags(s)) for s, span in _placed(layout, [(start, low.end)])]
        needs += [(span, PF.W) for span in _common_variables(layout) if span.meets(start, low.end)]
        for span, flags in needs:
            if lost := flags & low.flags & ~high.flags:
                ability = "executed" if lost & PF.X else "written"
                message = f"{span.what} cannot be {ability}: {where}"
                yield Fault("layout.permissions", "page", message)


def _mapped_before(image: Image, load: Segment, start: int, end: int) -> bytes:
    """Return the bytes that mapping a segment puts in its first page, before its p_vaddr."""
    offset = load.offset - (load.vaddr - start)
    size = end - start
    return image.data[offset : offset + size].ljust(size, b"\0") if load.filesz else bytes(size)


def needed_flags(section: Section) -> int:
    """Return the write and execute permissions that a section needs of its segment."""
    writes = PF.W if section.flags & SHF.WRITE else 0
    return writes | (PF.X if section.flags & SHF.EXECINSTR else 0)


def check_reserved_words(linked: Linked) -> Faults:
    """Check that the two words which the loader stores at DT_PLTGOT overwrite nothing in use.

    It stores them even if no slot is lazy."""
    plan, image, start = linked.plan, linked.image, linked.image.tags.get(DT.PLTGOT)
    if start is None or not writes_reserved_words(plan, image):
        return
    is_lazy = (image.plt_relocations.table["type"] == plan.arch.dynamic.jump_slot).any()
    if is_lazy and not image.binds_now:
        return  # The words are then checked with the PLT that reads them.
    words, size = plan.arch.reserved_words, plan.arch.slot_size
    low = start + min(words.link_map, words.resolver) * size
    high = start + (max(words.link_map, words.resolver) + 1) * size
    if faults := list(check_writable(image, "the start of the GOT", low, high - low)):
        yield from faults
        return
    table = image.relocations.table
    stored = table["offset"][table["type"] == plan.arch.dynamic.irelative].tolist()
    if image.relocation_format.has_addends and set(range(low, high, size)) <= set(stored):
        return  # The loader relocates afterwards, and so writes over both.
    if span := _first_in_use(linked, low, high):
        message = f"the loader writes to the start of the GOT, where {span.what} lies"
        yield Fault("got.reserved", "taken", message)


def check_tls_zeros(linked: Linked) -> Faults:
    """Check that `.tbss` starts as zeros, even if PT_TLS's p_filesz reaches into it.

    Each thread copies p_filesz bytes from memory. Other sections share the addresses of `.tbss`,
    and they may have been written to by then, so zeros in the file are not enough."""
    tls, layout = linked.image.segment(PT.TLS), linked.layout
    if tls is None or not tls.filesz:
        return
    numbers, starts, ends = layout.extents
    sections, end = layout.inputs.sections, tls.vaddr + tls.filesz
    is_zeros = (sections.type[numbers] == SHT.NOBITS.value) & (sections.flags[numbers] & _TLS != 0)
    for at in (is_zeros & (starts < np.uint64(min(end, 2**64 - 1)))).nonzero()[0].tolist():
        if span := _first_in_use(linked, int(starts[at]), min(int(ends[at]), end)):
            section = layout.inputs.all_sections[numbers[at]]
            message = f"{section} is copied from {span.what}, and may not start as zeros"
            yield Fault("structure.tls", "zero", message, (f"PT_TLS has p_filesz {tls.filesz:#x}",))
            return


def _first_in_use(linked: Linked, start: int, end: int) -> _Span | None:
    """Return something at these addresses that the program or the loader uses, if there is any."""
    image, layout, size = linked.image, linked.layout, linked.plan.arch.word_size
    if start >= end:
        return None
    spans = [span for _, span in _placed(layout, [(start, end)])]
    spans += _common_variables(layout)
    slots = (at for at in layout.slots if start - size < at < end)
    spans += (_Span(f"the GOT slot of {layout.slots[at]}", at, size) for at in slots)
    places = np.append(image.all_relocations["offset"].astype(np.int64), image.relr_places)
    last = places[places.view(np.uint64) < np.uint64(min(end, 2**64 - 1))].max(initial=-size)
    spans.append(_Span("a relocated word", int(last), size))
    if dynamic := image.segment(PT.DYNAMIC):
        spans.append(_Span("the dynamic section", dynamic.vaddr, len(image.dynamic) * 2 * size))
    return next((span for span in spans if span.meets(start, end)), None)


def check_relro(linked: Linked) -> Faults:
    """Check that RELRO protects all that only relocation writes to, and nothing written later."""
    for page in page_sizes(linked.plan, linked.image):
        yield from _check_relro(linked, page)


def _check_relro(linked: Linked, page: int) -> Faults:
    plan, image, layout = linked.plan, linked.image, linked.layout
    is_large = page != page_size(plan)
    relro = next((s for s in reversed(image.segments) if s.type == PT.GNU_RELRO), None)
    start, end = (align_down(relro.vaddr, page), align_down(relro.end, page)) if relro else (0, 0)
    effect = f"the loader protects {start:#x}..{end:#x}" if start < end else "nothing is protected"
    if is_large:
        effect += f" if pages have {page:#x} bytes"
    details = (f"PT_GNU_RELRO is {relro.vaddr:#x}..{relro.end:#x}, so {effect}",) if relro else ()
    if (hole := _first_unmapped(image, start, end, page)) is not None:
        yield Fault(_RELRO, "hole", f"RELRO covers {hole:#x}, which is not mapped", details)
    for span in _used_later(linked, start, end):
        if not span.meets(start, end):
            continue
        message = f"{span.what} at {span.start:#x} is made read-only by RELRO"
        is_idle = span.start >= end - _idle_overreach(plan, image)
        yield Fault(_RELRO, "too-much", message, details).exempt("relro-over-idle-data", is_idle)
    if is_large or not (relro or plan.command.relro):
        return  # RELRO need only end on a boundary of the common page size.
    slots = list(_constant_slots(linked))
    is_claimed = relro and any(slot.meets(relro.vaddr, relro.end) for slot in slots)
    is_asked = plan.command.relro and plan.command.bind_now
    is_with_data = plan.arch.global_pointer or cpu_of(plan.arch).has_one_got
    if slots and is_with_data and not (is_claimed or is_asked):
        message = "the GOT is kept with the data, outside RELRO, so its slots stay writable"
        yield Fault(_RELRO, "got", message).exempt("got-outside-relro")
        slots = []
    for span in (*_constant(image, layout), *slots):
        load = image.load_at(span.start)
        is_covered = start <= span.start and span.start + span.size <= end
        if span.size and load and load.flags & PF.W and not is_covered:
            message = f"{span.what} at {span.start:#x} stays writable after relocation"
            yield Fault(_RELRO, "too-little", message, details or ("there is no PT_GNU_RELRO",))


def _idle_overreach(plan: Plan, image: Image) -> int:
    """Return how many bytes of writable data RELRO may cover under an exemption.

    That is the size of the GOT's reserved words, and only if no loader or libc applies RELRO."""
    is_applied = image.dynamic or "__libc_start_main" in plan.symbols
    return 0 if is_applied else plan.arch.reserved_words.total * plan.arch.slot_size


def _first_unmapped(image: Image, start: int, end: int, page: int) -> int | None:
    for load in sorted(image.loads, key=lambda load: load.vaddr):
        if align_down(load.vaddr, page) <= start:
            start = max(start, align_up(load.end, page))
    return start if start < end else None


def _placed(layout: Layout, ranges: list[tuple[int, int]]) -> Iterator[tuple[Section, _Span]]:
    """Yield the placed sections that overlap one of these address ranges.

    Thread-local sections are left out. A thread uses its own copy of them, so the permissions of
    the template do not matter."""
    numbers, starts, ends = layout.extents
    is_met = np.zeros(len(numbers), bool)
    for start, end in ranges:
        is_met |= (starts <= np.uint64(min(end, 2**64) - 1)) & (ends > np.uint64(start))
    found = zip(
        layout.inputs.listed(numbers[is_met]),
        starts[is_met].tolist(),
        ends[is_met].tolist(),
        strict=True,
    )
    for section, start, end in found:
        if start < end and not section.flags & _TLS:
            yield section, _Span(section, start, end - start)


def _common_variables(layout: Layout) -> Iterator[_Span]:
    for target, address in layout.symbols.items():
        if target.definition.kind is Kind.COMMON and not target.definition.is_thread_local:
            yield _Span(target.name, address, target.definition.size)


def _is_relro(section: Section) -> bool:
    return section.type in ARRAY_TYPES or f"{section.name}.".startswith(".data.rel.ro.")


def _constant(image: Image, layout: Layout) -> Iterator[_Span]:
    """Yield the sections that only relocation writes to, and the dynamic section."""
    writable = [(load.vaddr, load.end) for load in image.loads if load.flags & PF.W]
    yield from (span for section, span in _placed(layout, writable) if _is_relro(section))
    if dynamic := image.segment(PT.DYNAMIC):
        yield _Span("the dynamic section", dynamic.vaddr, dynamic.memsz)


def _constant_slots(linked: Linked) -> Iterator[_Span]:
    """Yield the GOT slots that nothing writes to after start-up."""
    plan, image, layout = linked.plan, linked.image, linked.layout
    types, patches = plan.arch.dynamic, linked.symbolic_relocations
    named = {r.offset for r in patches if r.type not in plan.arch.static_tls_types}
    named |= {r.offset + plan.arch.slot_size for r in patches if r.type == types.tls_descriptor}
    for slot, name in layout.slots.items():
        if image.dynamic and slot not in named:
            yield _Span(f"the GOT slot of {name}", slot, plan.arch.slot_size)
    eager = (types.glob_dat, types.jump_slot) if plan.command.bind_now else (types.glob_dat,)
    for relocation in patches:
        # If one relocation type serves both GOT slots and data, a word is known to be a slot only
        # because code reads it as one.
        is_any_word = relocation.type == types.word and relocation.offset not in layout.slots
        if relocation.type in eager and not is_any_word:
            name = image.symbols[relocation.symbol].name if image.symbols else "?"
            yield _Span(f"the GOT slot of {name}", relocation.offset, plan.arch.slot_size)


def _used_later(linked: Linked, start: int, end: int) -> Iterator[_Span]:
    """Yield what is written or executed after the loader has applied RELRO to these addresses.

    Some of the results may lie outside the addresses, so the caller must test each."""
    plan, image, layout = linked.plan, linked.image, linked.layout
    if start >= end:
        return
    for section, span in _placed(layout, [(start, end)]):
        may_be_protected = ".rel.ro" in section.name or section.name.startswith(_MAY_BE_PROTECTED)
        if needed_flags(section) and not (may_be_protected or _is_relro(section)):
            yield span
    yield from _common_variables(layout)
    for target, address in layout.symbols.items():
        if target in plan.copied and _is_variable(plan, target.definition):
            yield _Span(f"the copy of {target.name}", address, target.definition.size)
    if image.binds_now or not image.symbols:
        return
    for relocation in image.plt_relocations:
        if relocation.type == plan.arch.dynamic.jump_slot:
            name = image.symbols[relocation.symbol].name
            yield _Span(f"the lazy slot of {name}", relocation.offset, plan.arch.slot_size)


def _is_variable(plan: Plan, definition: Definition) -> bool:
    """Whether a library's definition is writable at run time, so that its copy must be too."""
    library, address = plan.library(definition.file).image, definition.value
    load, relro = library.load_at(address), library.segment(PT.GNU_RELRO)
    if not (load and load.flags & PF.W) or (relro and relro.vaddr <= address < relro.end):
        return False
    # A library without RELRO has constants too.
    sections = (s for s in Hints(library).sections if ".rel.ro" in s.name)
    return not any(0 <= address - section.address < section.size for section in sections)
