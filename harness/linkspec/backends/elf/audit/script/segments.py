"""Checks the program headers as far as a script dictates them, and the image that they load."""

from itertools import permutations

from linkmodel.formats.elf.abi import PF, PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Segment, align_down
from linkmodel.formats.script.syntax import SegmentRule
from linkmodel.link.plan import Plan
from linkmodel.link.script.layout_provider import Outcome
from linkmodel.link.script.ranges import admits, spelled
from linkspec.backends.elf.audit.script.observed import ObservedImage
from linkspec.backends.elf.audit.segments.pages import needed_flags
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "script.segments"
_FIRST_OF_CPU = 0x70000000
_CONSTANT = (".dynamic", ".got", ".data.rel.ro", ".init_array", ".fini_array", ".preinit_array")


def check_declared(observed: ObservedImage, outcome: Outcome) -> Faults:
    """Check `PHDRS`. A linker may omit an empty PT_LOAD, and may add CPU-specific segments."""
    script = observed.plan.script
    if not outcome.segments:
        return
    if not observed.has_headers:
        yield Reason(Code.UNCHECKED_SCRIPT, "script: without section headers, PHDRS is unchecked")
        return
    left = list(observed.segments)
    for rule in script.source.segments:
        sections = _sections_of(observed, rule)
        alike = [segment for segment in left if segment.type == rule.type]
        found = next((each for each in alike if sections and _covers(each, sections[0])), None)
        later = script.source.segments[script.source.segments.index(rule) :]
        if not found and len(alike) >= sum(each.type == rule.type for each in later):
            found = alike[0]
        if found is None:
            if sections or rule.type != PT.LOAD:
                yield Fault(_RULE, "missing", f"{rule.where}: there is no segment {rule.name}")
            continue
        left.remove(found)
        for problem in _problems(observed, rule, found, sections, outcome):
            yield Fault(_RULE, "script", f"{rule.where}: the segment {rule.name} {problem}")
    for extra in (segment for segment in left if PT.NULL < segment.type < _FIRST_OF_CPU):
        message = f"there is a segment of type {extra.type:#x}, which PHDRS lacks"
        yield Fault(_RULE, "extra", message)


def has_stated_flags(plan: Plan) -> bool:
    """Whether `PHDRS` gives any segment its `FLAGS`. The segments' permissions are then checked
    here, against the script, and not by the rest of the audit."""
    return any(rule.flags is not None for rule in plan.script.source.segments)


def _sections_of(observed: ObservedImage, rule: SegmentRule) -> list[Section]:
    """Return the output sections that a declared segment must hold.

    A section normally inherits the segments of the previous one. But in GNU ld no section inherits
    PT_INTERP, and a NOLOAD section inherits nothing."""
    found: list[Section] = []
    for output, names in observed.plan.script.segments.items():
        is_open = not output.segments and (rule.type == PT.INTERP or output.kind == "noload")
        header = observed.header(output) if rule.name in names and not is_open else None
        if header and header.is_loaded and header.size:
            is_back = found and header.address < found[-1].address + len(found[-1].data)
            if not is_back:  # A segment cannot hold a section that starts before the last ends.
                found.append(header)
    return found


def _covers(segment: Segment, section: Section) -> bool:
    is_zeros = section.type == SHT.NOBITS
    size = 0 if is_zeros and section.flags & SHF.TLS and segment.type != PT.TLS else section.size
    at = section.address - segment.vaddr
    is_stored = section.offset - segment.offset == at and at + size <= segment.filesz
    return 0 <= at <= segment.memsz - size and (is_zeros or is_stored)


def _problems(
    observed: ObservedImage,
    rule: SegmentRule,
    found: Segment,
    sections: list[Section],
    outcome: Outcome,
) -> list[str]:
    """Describe each way in which a segment differs from its declaration."""
    header, (flags, load_address) = observed.solver.memory.image.header, outcome.segments[rule.name]
    problems = [f"does not hold {each.name}" for each in sections if not _covers(found, each)]
    if flags is not None and not admits(flags, found.flags):
        problems.append(f"has p_flags {found.flags:#x}, not {spelled(flags)}")
    if flags is None and rule.type == PT.LOAD and has_stated_flags(observed.plan):
        needy = (each for each in sections if needed_flags(each) & ~found.flags)
        problems += (f"has p_flags {found.flags:#x}, too few for {each.name}" for each in needy)
    if load_address is not None and not admits(load_address, found.paddr):
        problems.append(f"has p_paddr {found.paddr:#x}, not {spelled(load_address)}")
    if sections and rule.has_file_header and found.offset:
        problems.append("does not start with the ELF header")
    if (
        sections
        and rule.has_program_headers
        and not 0 <= header.phoff - found.offset < found.filesz
    ):
        problems.append("does not hold the program headers")
    if rule.type == PT.LOAD:
        return problems
    for output, names in observed.plan.script.segments.items():
        other = observed.header(output)
        if not (other and other.is_loaded and other.data) or rule.name in names:
            continue
        is_between = sections and sections[0].address < other.address < sections[-1].address
        if not is_between and _covers(found, other):
            problems.append(f"holds {other.name}, which is not assigned to it")
    return problems


def check_flashed_image(observed: ObservedImage) -> Faults:
    """Check that no segment overwrites another's section, when each is written at its load address.

    A flash programmer writes whole segments, including the gaps between their sections."""
    data = observed.solver.memory.image.data
    loads = [segment for segment in observed.segments if segment.type == PT.LOAD]
    if (
        observed.plan.script.source.segments
        or not observed.plan.command.check_sections
        or all(load.paddr == load.vaddr for load in loads)
    ):
        return
    for own, other in permutations(loads, 2):
        for section in (s for s in observed.sections if s.is_loaded and s.data and _covers(own, s)):
            start = own.paddr + section.offset - own.offset
            first = max(start, other.paddr)
            last = min(start + section.size, other.paddr + other.filesz)
            written = data[other.offset + first - other.paddr :][: max(last - first, 0)]
            if written != section.data[first - start :][: len(written)]:
                message = f"the segment loaded at {other.paddr:#x} overwrites {section.name}"
                yield Fault("script.load-address", "overwritten", message)


def check_data_segment(observed: ObservedImage, outcome: Outcome) -> Faults:
    """Check that RELRO covers what comes before DATA_SEGMENT_RELRO_END, and not what follows it."""
    plan = observed.plan
    relro = next((segment for segment in observed.segments if segment.type == PT.GNU_RELRO), None)
    if not outcome.relro or plan.script.source.segments or not (relro or plan.command.relro):
        return
    page = min(plan.arch.page_size, plan.command.max_page_size or plan.arch.page_size)
    start, end = (relro.vaddr, align_down(relro.end, page)) if relro else (0, 0)
    for output in outcome.sections:
        header = observed.header(output)
        if not (header and header.size and header.flags & SHF.WRITE and not header.flags & SHF.TLS):
            continue
        is_protected = start <= header.address and header.address + header.size <= end
        if output in outcome.relro and output.name in _CONSTANT and not is_protected:
            message = (
                f"{output.where}: {output.name} stays writable, despite DATA_SEGMENT_RELRO_END"
            )
            yield Fault("script.data-segment", "too-little", message)
        elif (
            output not in outcome.relro
            and output.name in (".data", ".bss")
            and start <= header.address < end
        ):
            yield Fault(
                "script.data-segment", "too-much", f"{output.name} is made read-only by RELRO"
            )


def check_writable_code(observed: ObservedImage) -> Faults:
    """Check that `-N` makes the code writable, unless the script declares the segments itself."""
    if observed.plan.command.magic == "writable" and not observed.plan.script.source.segments:
        for load in (each for each in observed.segments if each.type == PT.LOAD and each.memsz):
            if load.flags & PF.X and not load.flags & PF.W:
                yield Fault("layout.magic", "code", f"the code at {load.vaddr:#x} is not writable")
