"""Checks the program headers against what the kernel and a loader need.

The number of segments and their addresses are the linker's choice.
"""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import numpy as np

from linkmodel.formats.elf.abi import DT, ET, PF, PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment, align_down, align_up
from linkmodel.formats.errors import FormatError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "structure.segments"
_STACK_NOTE = ".note.GNU-stack"
_AT_MOST_ONE = (PT.PHDR, PT.INTERP, PT.DYNAMIC, PT.TLS, PT.GNU_EH_FRAME, PT.GNU_STACK)
READ_FROM_MEMORY = (PT.PHDR, PT.DYNAMIC, PT.TLS, PT.GNU_EH_FRAME)
_READ_AT_RUN_TIME = (PT.INTERP, PT.DYNAMIC, PT.TLS, PT.GNU_EH_FRAME)
_SPARE_ZEROS = 1 << 20
_SURELY_GRANTED = 1 << 28
"""Up to this size, needless zeros only waste memory. Above it, the program may fail to start."""
_PATH_MAX = 4096
_LOADERS = re.compile(r"/ld-(linux|musl)[^/]*$")
_LARGEST_TABLE = 1 << 16
"""The size in bytes of the largest table of program headers that Linux reads."""
_ADDRESS_LIMITS = {4: 0xFFFFE000, 8: 1 << 47}
"""By word size: where Linux usually ends a process's address space."""
_WIDEST_BASE = 38
"""The number of address bits that every 64-bit Linux process has."""


def describe(load: Segment) -> str:
    return f"the {load.permissions or 'inaccessible'} segment at {load.vaddr:#x}"


def page_size(link: Plan | Expected) -> int:
    """Return the page size that the output must work with.

    It is the CPU's, unless the link asks for a smaller one, as it may for another kind of
    loader."""
    own = link.arch.page_size if link.arch and link.command.is_paged else 1
    return min(own, link.command.max_page_size or own)


def page_sizes(link: Plan | Expected, image: Image) -> list[int]:
    """Return `page_size`, and the largest page that both the CPU and every p_align allow."""
    promised = min((load.align for load in image.loads), default=0)
    largest = min(promised & -promised, link.arch.max_page_size if link.arch else promised)
    return sorted({page_size(link), max(largest, page_size(link))})


def takes_room(section: Section) -> bool:
    """Whether a section occupies addresses. `.tbss` does not: only each thread's copy of it
    does."""
    is_tbss = section.flags & SHF.TLS and section.type == SHT.NOBITS
    return section.is_loaded and section.size > 0 and not is_tbss


def covered_headers(link: Expected, image: Image) -> Segment | None:
    """Return the first segment if it holds only the headers, an option has put a section on top of
    it, and the program never reads the headers. Otherwise return None."""
    starts, header = dict(link.command.section_starts).values(), image.header
    if not (starts and image.loads) or any(map(image.segment, _READ_AT_RUN_TIME)):
        return None
    first, *others = image.loads
    size = header.phoff + header.phnum * header.phentsize
    is_bare = first.offset == 0 and not any(image.contents(first)[size:])
    is_idle = not (link.plan and "__ehdr_start" in link.plan.symbols)
    is_covered = any(s.vaddr in starts and first.vaddr <= s.vaddr < first.end for s in others)
    return first if is_covered and is_idle and is_bare else None


def check_loads(link: Expected, image: Image) -> Faults:
    """Check for the faults that make the contents of memory undefined, and so end the audit."""
    if not image.loads and link.plan and any(map(takes_room, link.plan.live)):
        yield Fault(_RULE, "none", "the output has no loadable segment")
    declared = image.segments[: image.header.phnum]  # A script's audit may have added others.
    for load in image.loads:
        is_mapped_from_file = load.filesz or link.command.output is Output.SHARED
        if (
            is_mapped_from_file
            and load in declared
            and (load.vaddr - load.offset) % page_size(link)
        ):
            yield _incongruent(load, "both must lie equally far into a page")
        if load.end > 1 << 8 * image.elf.addr.size:
            yield Fault(_RULE, "wraps", f"{describe(load)} runs past the last address")
    for low, high in pairwise(sorted(image.loads, key=lambda load: load.vaddr)):
        if low.end > high.vaddr:
            message = f"{describe(low)} ends at {low.end:#x}, inside {describe(high)}"
            yield Fault(_RULE, "overlap", message)


def check_other_segments(link: Expected, image: Image) -> Faults:
    yield from _check_order(image)
    yield from _check_base(link, image)
    yield from _check_address_space(link, image)
    yield from _check_empty_loads(link, image)
    yield from _check_large_pages(link, image)
    if link.plan:
        yield from _check_zeros(link.plan, image)
    for segment in image.segments:
        if segment.type in READ_FROM_MEMORY and segment.filesz and not is_loaded(image, segment):
            message = f"PT_{PT(segment.type).name} at {segment.vaddr:#x} is not loaded"
            message += f" from its offset {segment.offset:#x}"
            yield Fault(_RULE, "unloaded", message, (why_unloaded(image, segment),))
        elif segment.type in READ_FROM_MEMORY and segment.filesz:
            yield from check_readable(image, f"PT_{PT(segment.type).name}", segment.vaddr)
    yield from _check_program_headers(link, image)
    yield from _check_interpreter(link, image)
    yield from _check_stack(link, image)


def check_readable(image: Image, what: str, address: int) -> Faults:
    load = image.load_at(address)
    if load and not load.flags & (PF.R | PF.W):
        yield Fault("layout.permissions", "table", f"{what} cannot be read in {describe(load)}")


def _check_order(image: Image) -> Faults:
    for first, second in pairwise(image.loads):
        if first.vaddr > second.vaddr:
            yield Fault(_RULE, "order", f"{describe(first)} is listed before {describe(second)}")
    types = [segment.type for segment in image.segments]
    for kind, count in Counter(types).items():
        if kind in _AT_MOST_ONE and count > 1:
            yield Fault(_RULE, "repeated", f"there are {count} PT_{PT(kind).name} segments")
    # glibc learns the load base from PT_PHDR as it goes down the table.
    for early in (PT.PHDR, PT.INTERP):
        if early in types and PT.LOAD in types[: types.index(early)]:
            yield Fault(_RULE, "late", f"PT_{early.name} comes after a PT_LOAD")
    if image.interpreter and image.header.type == ET.DYN and PT.PHDR in types:
        for kind in (PT.INTERP, PT.DYNAMIC, PT.TLS):
            if kind in types[: types.index(PT.PHDR)]:
                yield Fault(_RULE, "late", f"PT_PHDR comes after PT_{kind.name}")


def _check_base(link: Expected, image: Image) -> Faults:
    command, arch = link.command, link.arch
    for load in image.loads:
        if load.align & (load.align - 1):
            message = f"{describe(load)} has p_align {load.align:#x}, which is no power of two"
            yield Fault(_RULE, "align", message)
    if arch is None:
        return
    if image.header.type == ET.EXEC:
        is_asked = command.image_base is not None or command.section_starts
        if not is_asked and any(load.vaddr < arch.page_size for load in image.loads):
            yield Fault(_RULE, "null", "the program is fixed at page zero, which is never mapped")
        return
    # A section is aligned at run time only if the base is, and p_align alone asks for that.
    promised = max([arch.page_size, *(load.align for load in image.loads)])
    if promised >= 1 << min(_WIDEST_BASE, 8 * arch.word_size - 1):
        yield Fault(_RULE, "align", f"no load base can be a multiple of p_align {promised:#x}")
    if (plan := link.plan) is None:
        return
    is_strict = plan.inputs.sections.align.view(np.uint64) > np.uint64(promised)
    for section in plan.inputs.listed((plan.is_live & is_strict).nonzero()[0]):
        if section.is_loaded and section.size and not section.flags & SHF.TLS:
            message = f"{section} needs alignment {section.align:#x}"
            message += f", but the segments ask for a base aligned to only {promised:#x}"
            yield Fault("layout.alignment", "base", message)


def _check_address_space(link: Expected, image: Image) -> Faults:
    """Check that the segments fit in a Linux process.

    A link that gives its own addresses is not checked, as it may be for a kernel or for
    firmware."""
    command, plan = link.command, link.plan
    if plan is None or plan.script.source.has_sections:
        return
    if command.image_base is None and not command.section_starts:
        for load in (segment for segment in image.segments if segment.type == PT.LOAD):
            if load.end > _ADDRESS_LIMITS[plan.arch.word_size]:
                message = f"{describe(load)} ends at {load.end:#x}, beyond a process's addresses"
                yield Fault(_RULE, "beyond", message)


def _check_empty_loads(link: Expected, image: Image) -> Faults:
    """Check a library's empty PT_LOAD segments.

    glibc maps them like any others, and reserves addresses from the first segment to the last."""
    listed = [segment for segment in image.segments if segment.type == PT.LOAD]
    if link.command.is_program or not image.loads or len(listed) == len(image.loads):
        return
    for load in (load for load in listed if not load.memsz):
        if (load.vaddr - load.offset) % page_size(link):
            yield _incongruent(load, "glibc refuses the library, though the segment is empty")
    first, last, page = listed[0], listed[-1], page_size(link)
    if not first.memsz and align_down(first.vaddr, page) > image.loads[0].vaddr:
        yield Fault(_RULE, "order", f"{describe(first)} is empty, and is listed before lower ones")
    if not last.memsz and align_up(last.vaddr, page) < image.loads[-1].end:
        yield Fault(_RULE, "order", f"{describe(last)} is empty, and is listed after higher ones")


def _check_large_pages(link: Expected, image: Image) -> Faults:
    for page in page_sizes(link, image)[1:]:
        for load in image.loads:
            if load.filesz and (load.vaddr - load.offset) % page:
                why = f"with the pages of {page:#x} bytes that its p_align allows"
                yield _incongruent(load, why)


def _incongruent(load: Segment, why: str) -> Fault:
    message = f"{describe(load)} has file offset {load.offset:#x}, so it cannot be mapped"
    return Fault(_RULE, "congruence", message, (why,))


def _check_zeros(plan: Plan, image: Image) -> Faults:
    """Report a p_memsz that is far larger than the inputs need.

    The memory is reserved even if nothing lies in it, and loading fails if there is not enough."""
    page = max(plan.arch.max_page_size, plan.command.max_page_size or 0)
    segments = (segment for segment in image.segments if segment.type in (PT.LOAD, PT.TLS))
    large = [each for each in segments if each.memsz - each.filesz > _SPARE_ZEROS + 2 * page]
    if not large:
        return
    if plan.command.section_starts or plan.script.source.outputs:
        # A script or an option may ask for any amount of room, but never after the last section.
        sections = (section for section in Hints(image).sections if section.is_loaded)
        if end := max((section.address + section.size for section in sections), default=0):
            beyond = (load for load in large if load.end > end + _SPARE_ZEROS + 2 * page)
            yield from (_too_many_zeros(load, f"the sections end at {end:#x}") for load in beyond)
        else:
            message = f"p_memsz of {describe(large[0])} is unchecked: there are no section headers"
            yield Reason(Code.UNCHECKED_TABLE, message, "p_memsz")
        return
    loaded = plan.inputs.listed(plan.inputs.is_loaded.nonzero()[0])
    needed = sum(section.size + section.align for section in loaded)
    for target in plan.symbols.values():
        if target.definition.kind in (Kind.COMMON, Kind.SHARED):
            definitions = (target.definition, *target.losers)
            needed += max(each.size + each.align for each in definitions)
    needed += sum(load.align for lib in plan.libraries for load in lib.image.loads)
    for load in large:
        if load.memsz - load.filesz > needed + _SPARE_ZEROS + 2 * page:
            yield _too_many_zeros(load, f"all the inputs together need {needed}")


def _too_many_zeros(load: Segment, why: str) -> Fault:
    name, zeros = "PT_TLS" if load.type == PT.TLS else describe(load), load.memsz - load.filesz
    message = f"{name} has p_memsz {load.memsz:#x}, which is {zeros} bytes of zeros"
    return Fault(_RULE, "size" if zeros <= _SURELY_GRANTED else "huge", message, (why,))


def is_loaded(image: Image, part: Segment) -> bool:
    """Whether a PT_LOAD maps this segment's bytes from its p_offset to its p_vaddr."""
    load = image.load_at(part.vaddr)
    return (
        load is not None
        and part.vaddr + part.filesz <= load.vaddr + load.filesz
        and part.vaddr - part.offset == load.vaddr - load.offset
    )


def why_unloaded(image: Image, part: Segment) -> str:
    load = image.load_at(part.vaddr)
    if load is None:
        return "no PT_LOAD holds its p_vaddr"
    if (offset := part.vaddr - load.vaddr + load.offset) != part.offset:
        return f"its p_offset should be {offset:#x}, from which {describe(load)} loads that address"
    return f"its p_filesz {part.filesz:#x} runs past the p_filesz of {describe(load)}"


def _check_program_headers(link: Expected, image: Image) -> Faults:
    start, size = image.header.phoff, image.header.phnum * image.elf.phdr.size
    own = image.segment(PT.PHDR)
    if own and own.offset != start:
        yield Fault(_RULE, "phdr", f"PT_PHDR has offset {own.offset:#x}, but e_phoff is {start:#x}")
    elif own and not own.filesz and not is_loaded(image, own):
        yield Fault(_RULE, "phdr", f"the program headers are not at PT_PHDR's {own.vaddr:#x}")
    if not link.command.is_program:
        return
    if size > _LARGEST_TABLE:
        yield Fault(_RULE, "many", f"Linux does not load {image.header.phnum} program headers")
    # A C library reads them in a static program too, to set up thread-local storage.
    has_libc = link.plan and "__libc_start_main" in link.plan.symbols
    if image.interpreter is None and not has_libc:
        return
    reader = "the loader" if image.interpreter else "the C library"
    holders = [s for s in image.loads if s.offset <= start and start + size <= s.offset + s.filesz]
    if not holders:
        yield Fault(_RULE, "phdr", f"the program headers are not loaded, and {reader} reads them")
    elif own is None and image.interpreter and image.header.type == ET.DYN:
        yield Fault(_RULE, "phdr", "there is no PT_PHDR, from which the loader learns the base")
    elif own is None:
        yield from check_readable(image, "the program headers", holders[0].vaddr)


def _check_interpreter(link: Expected, image: Image) -> Faults:
    command, plan, rule = link.command, link.plan, "structure.interpreter"
    is_static = command.no_interpreter or (plan and not plan.is_dynamic)
    asked = None if command.no_interpreter else command.interpreter
    segment = image.segment(PT.INTERP)
    if segment is None:
        is_dynamic = command.is_position_independent or _needs_libraries(link, image)
        if asked and command.is_program and is_dynamic:
            yield Fault(rule, "missing", f"there is no PT_INTERP, though {asked} was asked for")
    elif not image.contents(segment).endswith(b"\0"):
        yield Fault(rule, "damaged", "PT_INTERP does not end in a zero byte")
    elif segment.filesz > _PATH_MAX or segment.offset + segment.filesz > len(image.data):
        yield Fault(rule, "damaged", f"PT_INTERP cannot have {segment.filesz} bytes")
    elif plan and _is_from_input(plan, image.contents(segment)):
        return  # An input names the interpreter, and is checked as any other section is.
    elif asked and image.interpreter != asked:
        yield Fault(rule, "wrong", f"the interpreter is {image.interpreter}, not {asked}")
    elif not asked and command.is_program and is_static:
        yield Fault(rule, "unasked", f"a static program names the interpreter {image.interpreter}")
    elif command.is_program and image.load_at(segment.vaddr) is None:
        message = f"PT_INTERP at {segment.vaddr:#x} is not loaded, and the loader reads it there"
        yield Fault(rule, "unloaded", message)
    elif plan and _is_static_with_loader(plan, image):
        message = f"{image.interpreter} cannot start a program that has no PT_DYNAMIC"
        yield Fault(rule, "static", message, ("a static link has no use for -dynamic-linker",))


def _is_from_input(plan: Plan, path: bytes) -> bool:
    """Whether PT_INTERP starts with an input's `.interp`. The command line's path may follow it."""
    given = (section.data for section in plan.live if section.name == ".interp" and section.size)
    return path.startswith(tuple(map(bytes, given)))


def _is_static_with_loader(plan: Plan, image: Image) -> bool:
    """Whether a static program names glibc's or musl's loader, which crash without PT_DYNAMIC.

    Another interpreter might not need a dynamic section."""
    if plan.libraries or plan.command.output is not Output.PROGRAM or image.segment(PT.DYNAMIC):
        return False
    return bool(_LOADERS.search(image.interpreter or ""))


def _needs_libraries(link: Expected, image: Image) -> bool:
    if link.plan:
        return bool(link.plan.needed)
    with suppress(FormatError):  # The check of the dynamic section reports that.
        return DT.NEEDED in image.tags
    return False


def _check_stack(link: Expected, image: Image) -> Faults:
    plan, rule, option = link.plan, "structure.stack", link.command.executable_stack
    stack = image.segment(PT.GNU_STACK)
    is_executable = bool(stack and stack.flags & PF.X)
    if link.command.requested("z:nognustack"):
        if stack:
            yield Fault(
                "structure.options", "stack", "there is a PT_GNU_STACK, despite -z nognustack"
            )
        return
    if option:
        if not is_executable:
            yield Fault(rule, "ignored", "the stack is not executable, despite -z execstack")
        return
    if option is None and (plan is None or _some_object_may_need_executable_stack(plan)):
        return
    why = "no object asks for that" if option is None else "-z noexecstack was given"
    if is_executable:
        fault = Fault(rule, "executable", f"the stack is executable, though {why}")
        has_blob = option is None and any(given.is_binary for given in link.command.inputs)
        yield fault.exempt("plain-data-makes-stack-executable", when=has_blob)
    elif stack is None and (
        option is False or (plan and plan.needed) or not link.command.is_program
    ):
        message = f"without PT_GNU_STACK the loader makes stacks executable, though {why}"
        yield Fault(rule, "absent", message)


def _some_object_may_need_executable_stack(plan: Plan) -> bool:
    return not plan.objects or not all(
        any(s.name == _STACK_NOTE and not s.is_code for s in reversed(file.sections))
        for file in plan.objects
    )


def check_tls(plan: Plan, image: Image) -> Faults:
    """Check the size and alignment of PT_TLS, the template of each thread's block."""
    marked = plan.inputs.listed((plan.inputs.sections.flags & SHF.TLS.value).nonzero()[0])
    sections = [s for s in marked if s.is_loaded and s.size and s in plan.live]
    tls, rule = image.segment(PT.TLS), "structure.tls"
    if tls is None:
        if sections:
            yield Fault(rule, "missing", f"there is no PT_TLS for {sections[0]}")
        return
    if not (sections or tls.memsz):
        return
    if tls.filesz > tls.memsz:
        yield Fault(rule, "size", "PT_TLS has p_filesz above p_memsz")
    strictest = max(sections, key=lambda section: section.align, default=None)
    message = f"PT_TLS has p_align {tls.align:#x}"
    if strictest and (max(tls.align, 1) < strictest.align or tls.align & (tls.align - 1)):
        yield Fault(rule, "align", f"{message}, but {strictest} needs {strictest.align:#x}")
    elif tls.align.bit_count() != 1:  # glibc divides by it, and musl makes a mask of it.
        yield Fault(rule, "align", f"{message}, which is no power of two")
    elif tls.align > max([_SURELY_GRANTED, *(section.align for section in marked)]):
        yield Fault(rule, "align", f"{message}, and each thread needs that much memory")
