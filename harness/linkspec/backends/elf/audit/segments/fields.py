"""Accounts for each field of the ELF header and of the program headers.

Each field is either checked elsewhere in this package, or free because no loader reads it. A value
that harms no loader, but that nothing in the link explains, is reported as unchecked.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from struct import calcsize

import numpy as np

from linkmodel.formats.elf.abi import EM, PF, PT, SFRAME, SHF, SHN, SHT, STT
from linkmodel.formats.elf.elf_class import ELF32, ElfClass
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Header, Segment, encode_name
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unexplained
from linkspec.backends.elf.audit.segments.header import EI_OSABI
from linkspec.backends.elf.audit.segments.program_headers import describe, is_loaded
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tally import Fault, Faults

_PT_RISCV_ATTRIBUTES = 0x70000003
_ALL_BUT_TYPE = Segment._fields[1:]

# By type, the fields that neither Linux, glibc nor musl reads, and that are not checked either.
_UNREAD: dict[int, tuple[str, ...]] = {
    PT.NULL: _ALL_BUT_TYPE,
    PT.LOAD: ("paddr",),
    PT.DYNAMIC: ("paddr", "align"),
    PT.INTERP: ("flags", "paddr", "memsz", "align"),
    PT.NOTE: ("flags", "paddr"),
    PT.PHDR: ("flags", "paddr", "filesz", "memsz", "align"),
    PT.TLS: ("flags", "paddr"),
    PT.GNU_EH_FRAME: ("flags", "paddr", "align"),
    PT.GNU_STACK: ("offset", "vaddr", "paddr", "filesz", "align"),
    PT.GNU_RELRO: ("flags", "offset", "paddr", "filesz", "align"),
    PT.GNU_PROPERTY: ("flags", "paddr"),
    PT.GNU_SFRAME: ("flags", "paddr", "align"),
    _PT_RISCV_ATTRIBUTES: _ALL_BUT_TYPE,
    PT.OPENBSD_WXNEEDED: _ALL_BUT_TYPE,
    PT.OPENBSD_NOBTCFI: _ALL_BUT_TYPE,
    PT.OPENBSD_MUTABLE: ("flags", "paddr", "align"),
    PT.OPENBSD_RANDOMIZE: ("flags", "paddr", "align"),
}
# The segments that only tell OpenBSD's loader where one section is.
_MARKED_SECTIONS: dict[int, str] = {
    PT.OPENBSD_MUTABLE: ".openbsd.mutable",
    PT.OPENBSD_RANDOMIZE: ".openbsd.randomdata",
}
_ELF32_ORDER = ("type", "offset", "vaddr", "paddr", "filesz", "memsz", "flags", "align")
_DEFINED_FLAGS = PF.R | PF.W | PF.X
# The built-in defaults of GNU ld and gold. A compiler driver always overrides them.
_DEFAULT_INTERPRETERS = (
    "/lib/ld64.so.1",
    "/usr/lib/libc.so.1",
    "/lib/ld.so.1",
    "/lib32/ld.so.1",
    "/lib/ldx32.so.1",
    "/libx32/ldx32.so.1",
)

_Spans = dict[str, tuple[int, int]]


@cache
def _field_spans(elf: ElfClass) -> tuple[_Spans, _Spans]:
    """Return the offset and size of each field of the ELF header, and of a program header."""

    def spans(names: tuple[str, ...], sizes: list[int]) -> _Spans:
        offsets = accumulate(sizes, initial=0)
        return dict(zip(names, zip(offsets, sizes, strict=False), strict=True))

    header = [16, *map(calcsize, elf.ehdr.format.removeprefix("<16s"))]
    segment = list(map(calcsize, elf.phdr.format.removeprefix("<")))
    order = _ELF32_ORDER if elf == ELF32 else Segment._fields
    return spans(Header._fields, header), spans(order, segment)


def account_for_headers(linked: Linked) -> Faults:
    plan, image = linked.plan, linked.image
    header, elf = image.header, image.elf
    of_header, of_segment = _field_spans(elf)
    yield checked(0, elf.ehdr.size, in_file=True)
    yield checked(header.phoff, header.phnum * elf.phdr.size, in_file=True)
    unread = [of_header[name] for name in ("shoff", "shentsize", "shnum", "shstrndx")]
    if plan.command.is_program:
        unread.append((EI_OSABI, len(header.ident) - EI_OSABI))
    if not (plan.arch.abi_flags or plan.arch.output_flags):
        unread.append(of_header["flags"])
    if plan.command.is_program or plan.command.entry:
        yield from _check_entry(linked, of_header["entry"])
    else:
        unread.append(of_header["entry"])

    for number, segment in enumerate(image.segments[: header.phnum]):
        start = header.phoff + number * elf.phdr.size
        # A script's load addresses are checked against it.
        is_scripted = segment.type == PT.LOAD and plan.script.lays_out
        if not is_scripted:
            spans = map(of_segment.__getitem__, _UNREAD.get(_kind(plan, segment), ()))
            unread += ((start + offset, size) for offset, size in spans)
        for name, why in _unexplained_fields(plan, image, segment):
            offset, size = of_segment[name]
            yield from unexplained(why, start + offset, size, in_file=True)
    offsets, sizes = np.array(unread).T
    yield free(Freedom.UNREAD_FIELD, offsets, sizes, in_file=True)
    yield from _account_for_interpreter(plan, image)


def _check_entry(linked: Linked, field: tuple[int, int]) -> Faults:
    """Check an entry point whose symbol is absolute or undefined. One that lies in a section is
    checked with the layout."""
    plan, entry = linked.plan, linked.image.header.entry
    name, target = plan.command.entry, plan.entry
    kind = target.definition.kind if target else Kind.UNDEFINED
    if target and kind is Kind.ABSOLUTE:
        if entry != linked.image.elf.wrap(target.definition.value):
            message = f"the entry point is {entry:#x}, but {target.name} is"
            yield Fault("structure.entry", "absolute", f"{message} {target.definition.value:#x}")
    elif kind in (Kind.UNDEFINED, Kind.SHARED):
        # Without an entry symbol, linkers use zero or the start of the code.
        choices = {0, *linked.layout.extents[1].tolist(), *_as_number(name or "")}
        choices.update(load.vaddr for load in linked.image.loads if load.flags & PF.X)
        if entry not in choices:
            choices.update(
                each.address for each in Hints(linked.image).sections if each.name == ".text"
            )
        if entry not in choices and not (target and entry == linked.layout.address_of(target)):
            why = f"nothing accounts for the entry point {entry:#x}"
            yield from unexplained(why, *field, in_file=True)


def _as_number(number: str) -> Iterator[int]:
    """Yield the value of an argument of `-e`, if it is a number in C's syntax."""
    base = 8 if number.isdigit() and number.startswith("0") else 0
    try:
        yield int(number, base)
    except ValueError:
        return


def _kind(plan: Plan, segment: Segment) -> int:
    """Return the segment's type, treating PT_ARM_EXIDX as PT_GNU_EH_FRAME, which has the same
    job."""
    index = plan.arch.unwind_index
    return PT.GNU_EH_FRAME if index and segment.type == index.segment_type else segment.type


def _unexplained_fields(plan: Plan, image: Image, segment: Segment) -> Iterator[tuple[str, str]]:
    """Yield the name of each field whose value nothing explains, with a message about it."""
    kind = _kind(plan, segment)
    is_foreign = kind == _PT_RISCV_ATTRIBUTES and plan.arch.machine != EM.RISCV
    if kind in (PT.OPENBSD_WXNEEDED, PT.OPENBSD_NOBTCFI):
        is_foreign = not plan.command.requested(f"z:{PT(kind).name.partition('_')[2].lower()}")
    if kind not in _UNREAD or is_foreign:
        yield "type", f"the segment type {kind:#x} is unknown"
    elif kind == PT.LOAD:
        if segment.flags & ~_DEFINED_FLAGS:
            yield "flags", f"{describe(segment)} has the unknown p_flags {segment.flags:#x}"
        has_zeros = segment.memsz > segment.filesz and not segment.flags & PF.W
        if has_zeros and not _may_have_constant_zeros(plan):
            yield "memsz", f"{describe(segment)} ends in zeros, though it is not writable"
    elif kind == PT.TLS and segment.memsz:
        if segment.memsz > (most := _most_tls(plan)) and not plan.script.source.has_sections:
            yield "memsz", f"PT_TLS has {segment.memsz} bytes, and the inputs need at most {most}"
        if segment.vaddr % max(segment.align, 1):
            yield "vaddr", "PT_TLS is not aligned to its p_align, which loaders treat differently"
    elif kind == PT.GNU_STACK:
        if segment.flags & ~PF.X != PF.R | PF.W:
            yield "flags", f"PT_GNU_STACK has p_flags {segment.flags:#x}"
        if segment.memsz and not plan.command.stack_size:
            yield "memsz", "PT_GNU_STACK has a size, without -z stack-size"
    elif kind == PT.INTERP:
        if plan.command.is_program and not is_loaded(image, segment):
            yield "vaddr", "PT_INTERP is not loaded from its offset"
    elif kind == PT.NOTE:
        if segment.align & (segment.align - 1):
            yield "align", f"PT_NOTE has p_align {segment.align:#x}"
    elif kind in (PT.GNU_RELRO, PT.GNU_PROPERTY):
        if sum(other.type == kind for other in image.segments) > 1:
            yield "type", f"there are several PT_{PT(kind).name} segments, and loaders use only one"
    elif kind == PT.GNU_EH_FRAME:
        if segment.memsz != segment.filesz:
            yield "memsz", "the unwinder's table has a p_memsz other than its p_filesz"
    elif name := _MARKED_SECTIONS.get(kind):
        if not _marks_section(plan, image, segment, name):
            yield "type", f"PT_{PT(kind).name} does not cover exactly the section {name}"
    elif kind == PT.GNU_SFRAME and not any(s.name == SFRAME for s in plan.inputs.all_sections):
        yield "type", "there is a PT_GNU_SFRAME, but no input has .sframe"


def _marks_section(plan: Plan, image: Image, segment: Segment, name: str) -> bool:
    """Whether the segment has the bounds of this output section, and that has its inputs' size."""
    inputs = [section for section in plan.live if f"{section.name}.".startswith(f"{name}.")]
    least, padding = sum(s.size for s in inputs), sum(s.align - 1 for s in inputs)
    stated = segment.vaddr, segment.offset, segment.memsz, segment.filesz
    return least <= segment.memsz <= least + padding and any(
        stated == (each.address, each.offset, each.size, len(each.data))
        for each in Hints(image).sections
        if each.name == name
    )


def _may_have_constant_zeros(plan: Plan) -> bool:
    sections = plan.inputs.sections
    is_constant = sections.flags & (SHF.ALLOC | SHF.WRITE) == SHF.ALLOC
    is_placed_by_hand = plan.script.source.has_sections or plan.command.section_starts
    return bool(is_placed_by_hand or (is_constant & (sections.type == SHT.NOBITS)).any())


def _most_tls(plan: Plan) -> int:
    """Return an upper bound for the TLS template's size, with the most padding for each input."""
    sections, symbols = plan.inputs.sections, plan.inputs.symbols
    own = (sections.flags & SHF.TLS.value).nonzero()[0]
    tls = (symbols.type == STT.TLS.value).nonzero()[0]
    commons = tls[symbols.shndx[tls] == SHN.COMMON.value]
    sizes = [*sections.size[own].tolist(), *symbols.size[commons].tolist()]
    aligns = [*sections.align[own].tolist(), *symbols.value[commons].tolist()]
    return int(sum(sizes) + (len(sizes) + 2) * max(aligns, default=0))


def _account_for_interpreter(plan: Plan, image: Image) -> Faults:
    """Mark the interpreter's path as checked, if it was asked for or is a linker's default.

    A path that comes from an input's `.interp` is accounted for with that section."""
    segment, name = image.segment(PT.INTERP), image.interpreter
    known = (plan.command.interpreter, plan.arch.interpreter, *_DEFAULT_INTERPRETERS)
    if segment and name and name in known:
        yield checked(segment.offset, len(encode_name(name)) + 1, in_file=True)
