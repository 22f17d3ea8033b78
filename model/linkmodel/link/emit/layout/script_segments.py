"""Forms loadable segments from sections whose addresses a script or an option has chosen.

A page has one set of permissions and one place in the file. So sections that share a page are
loaded together, with all the permissions that any of them needs (rule layout.permissions).
"""

from collections.abc import Iterator
from math import gcd

from linkmodel.formats.elf.abi import PF, PT, SHF, SHT
from linkmodel.formats.elf.records import Segment, align_down
from linkmodel.link.emit.layout.segments import (
    describe_segments,
    joint_permissions,
    permissions_of,
    size_of_headers,
)
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import IMAGE_START, READ_ONLY, Link
from linkmodel.link.errors import Unsupported


def header_sizes(link: Link) -> Iterator[int]:
    """Yields sizes to try for the file's headers.

    Their size depends on the number of segments, which may in turn depend on that size. So the
    caller forms the segments again for each size, until the headers fit."""
    count = 0
    while count < max(len(link.segments), 1):
        count = max(len(link.segments), 1)
        yield size_of_headers(link, count)


def make_segments(
    link: Link, sections: list[OutputSection], headers_size: int, relro: list[OutputSection]
) -> None:
    """`sections` must be sorted by address. Each gets its file offset."""
    _check_thread_local(sections)
    headers = _headers(link, sections[0], headers_size)
    loads: list[Segment] = []
    free = 0 if headers else headers_size
    for group in _groups(link, [*headers, *sections]):
        align = max(link.page_size, *(section.align for section in group))
        start = group[0].address
        offset = free + (start - free) % align if free else 0
        for section in group:
            set_file_offset(section, offset + section.address - start)
        loads += _loads(link, _runs(group, sections), gcd(start - offset, align))
        free = loads[-1].offset + loads[-1].filesz
    link.segments = describe_segments(link, loads, [s for s in relro if s.mapped_end > s.address])


def set_file_offset(section: OutputSection, offset: int) -> None:
    for part in (section, *section.parts):
        part.file_offset = max(offset + part.address - section.address, 0)


def _check_thread_local(sections: list[OutputSection]) -> None:
    """One PT_TLS must cover the template: its data, and then its zeros (rule structure.tls)."""
    places = [at for at, section in enumerate(sections) if section.flags & SHF.TLS]
    if places and any(
        not section.flags & SHF.TLS or section.type == SHT.NOBITS
        for section in sections[places[0] : places[-1]]
    ):
        raise Unsupported("a script that does not put .tbss straight after .tdata")


def _headers(link: Link, first: OutputSection, size: int) -> list[OutputSection]:
    """Returns a stand-in section for the file's headers, if they are to be loaded.

    They are loaded if they fit in the first section's page, or if the program may read them."""
    is_needed = link.plan.is_dynamic or IMAGE_START in link.linker_defined_symbols
    is_image = link.plan.script.source.regions or first.load_address != first.address
    has_room = (
        first.address % link.page_size >= size and link.plan.command.is_paged and not is_image
    )
    if first.address >= size and (
        has_room or is_needed or "__libc_start_main" in link.plan.symbols
    ):
        start = align_down(first.address - size, link.page_size)
        return [OutputSection("", start, flags=READ_ONLY, size=size, load_address=start)]
    if is_needed and (link.plan.command.is_program or IMAGE_START in link.linker_defined_symbols):
        raise Unsupported("a layout that leaves no room for the headers, which this link needs")
    return []


def _groups(link: Link, sections: list[OutputSection]) -> list[list[OutputSection]]:
    """Groups the sections that must be mapped together, or that conveniently can be."""
    groups, page = [sections[:1]], link.page_size
    end = sections[0].mapped_end
    for section in sections[1:]:
        last = groups[-1][-1]
        pages_on = section.address // page - (end - 1) // page
        goes_on = permissions_of(section) == permissions_of(last) and last.type != SHT.NOBITS
        is_overlaid = section.address < end and section.mapped_end > section.address
        if (pages_on <= 0 or (pages_on == 1 and goes_on)) and not is_overlaid:
            groups[-1].append(section)
            end = max(end, section.mapped_end)
        else:
            groups.append([section])
            end = section.mapped_end
    return groups


def _runs(group: list[OutputSection], sections: list[OutputSection]) -> list[list[OutputSection]]:
    """Splits a group into segments (rule script.load-address).

    All the sections of a segment must be equally far from their load addresses. A segment's gaps
    are written to flash too, so it must not span the load address of another segment's section."""

    def shift(section: OutputSection) -> int:
        return section.load_address - section.address

    stored = [section for section in sections if section.type != SHT.NOBITS and section.size]
    runs = [group[:1]]
    for section in group[1:]:
        first = runs[-1][0]
        others = (other.load_address for other in stored if shift(other) != shift(first))
        spans_other = any(first.load_address < at < section.load_address for at in others)
        if shift(section) != shift(first) or (spans_other and section.type != SHT.NOBITS):
            runs.append([])
        runs[-1].append(section)
    return runs


def _loads(link: Link, runs: list[list[OutputSection]], align: int) -> list[Segment]:
    permissions = joint_permissions([section for run in runs for section in run])
    if link.plan.command.magic == "writable":  # Rule layout.magic.
        permissions |= PF.W
    loads = []
    for run in runs:
        first, end = run[0], max(s.mapped_end for s in run)
        file_end = max((s.end for s in run if s.type != SHT.NOBITS), default=first.address)
        # A loader zero-fills only the end of writable memory, so other zeros are stored in the
        # file. That is not done where they would take room in flash.
        if (run is not runs[-1] or not permissions & PF.W) and first.load_address == first.address:
            file_end = end
        place = first.file_offset, first.address, first.load_address
        sizes = file_end - first.address, end - first.address
        loads.append(Segment(PT.LOAD, permissions, *place, *sizes, align))
    return loads
