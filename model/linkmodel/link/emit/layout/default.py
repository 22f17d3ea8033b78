"""The default layout: gives every section its address and its offset in the file.

The loader ignores sections. It maps *segments*, each with one set of permissions, and permissions
apply to whole pages. So the linker sorts the sections by permissions (`order.py`), and makes each
run of them a PT_LOAD segment that starts on a new page:

    R     the ELF headers, .rodata, .eh_frame and the loader's tables
    R X   .plt, .text
    R W   .got, .data, .bss

The loader maps the file's pages as they are, so a segment's address and its file offset must be
equal modulo the page size. `.bss` comes last in its segment, so the file need not store its zeros
(rules structure.segments and layout.permissions). Try `linkspec explain static/freestanding`.
"""

from itertools import groupby
from math import gcd

from linkmodel.formats.elf.abi import PF, PT, SHF
from linkmodel.formats.elf.records import Segment, align_up
from linkmodel.link.emit.layout import segments
from linkmodel.link.emit.layout.order import Region, region_of, sort_sections
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link

_Run = tuple[int, list[OutputSection]]
"""Consecutive sections that become one segment, and their permissions."""


def lay_out(link: Link) -> None:
    sort_sections(link)
    segments.align_tls_template(link)
    runs = _runs(link)
    # How many program headers there are does not depend on the addresses in them.
    no_load = Segment(PT.LOAD, 0, 0, 0, 0, 0, 0, 0)
    relro = segments.relro_sections(link)
    header_count = len(segments.describe_segments(link, [no_load] * len(runs), relro))

    first = _first_segment(link, runs[0])
    headers_end = first.vaddr + segments.size_of_headers(link, header_count)
    loads = [_fill(link, first, runs[0][1], headers_end, relro)]
    for run in runs[1:]:
        segment = _next_segment(link, run, loads[-1])
        loads.append(_fill(link, segment, run[1], segment.vaddr, relro))
    link.segments = segments.describe_segments(link, loads, relro)
    segments.check_address_space(link)


def _runs(link: Link) -> list[_Run]:
    """The first run is read-only, as it has the file's headers. An empty section starts no run."""
    runs: list[_Run] = [(PF.R, [])]
    loaded = [section for section in link.sections if section.is_loaded]
    for (permissions, _), members in groupby(
        loaded, lambda s: (segments.permissions_of(s), region_of(link, s) > Region.LARGE_ZEROS)
    ):
        sections = list(members)
        joins_headers = permissions == PF.R and sections[0] is loaded[0]
        if joins_headers or not any(section.size for section in sections):
            runs[-1][1].extend(sections)
        else:
            runs.append((permissions, sections))
    return runs


def _alignment(link: Link, run: _Run) -> int:
    """A segment must be as aligned as its most aligned section (rule layout.alignment)."""
    return max([link.page_size, *(section.align for section in run[1])])


def _first_segment(link: Link, run: _Run) -> Segment:
    command = link.plan.command
    base = command.image_base
    if base is None:
        usual = 0 if command.is_position_independent else link.cpu.image_base
        base = align_up(usual, _alignment(link, run))
    return Segment(PT.LOAD, run[0], 0, base, base, 0, 0, gcd(base, _alignment(link, run)))


def _next_segment(link: Link, run: _Run, previous: Segment) -> Segment:
    align = _alignment(link, run)
    address = align_up(previous.end, max(link.page_size, run[1][0].align))
    offset = previous.offset + previous.filesz
    offset += (address - offset) % align  # So that the file's pages can be mapped as they are.
    return Segment(PT.LOAD, run[0], offset, address, address, 0, 0, align)


def _fill(
    link: Link,
    segment: Segment,
    sections: list[OutputSection],
    start: int,
    relro: list[OutputSection],
) -> Segment:
    """Gives these sections addresses from `start` on, and returns the segment with its sizes."""
    first_tls = next((section for section in sections if section.flags & SHF.TLS), None)
    free = file_end = tls_free = start
    for section in sections:
        if region_of(link, section) is Region.TLS_ZEROS:
            # .tbss takes room only in each thread's block, so the next section may overlap it.
            section.address = align_up(max(free, tls_free), section.align)
            tls_free = section.end
            if section is first_tls:
                free = section.address
        else:
            section.address = align_up(free, section.align)
            free = section.end
        if relro and section is relro[-1]:
            free = file_end = align_up(free, link.page_size)  # Only whole pages can be protected.
        # Linux zeroes the end of a segment only if it is writable. In any other segment the file
        # must store the padding.
        if section.data or not (segment.flags & PF.W or section.size):
            file_end = free
        in_file = section.address if section.flags & SHF.TLS else min(section.address, file_end)
        section.file_offset = segment.offset + in_file - segment.vaddr
    return segment._replace(filesz=file_end - segment.vaddr, memsz=free - segment.vaddr)
