"""The program headers. PT_LOAD says what to map, and the others point to tables within that."""

from functools import reduce
from operator import or_

from linkmodel.formats.elf.abi import PF, PT, SFRAME, SHF, SHT
from linkmodel.formats.elf.properties import PROPERTY_SECTION
from linkmodel.formats.elf.records import Segment, align_up
from linkmodel.link.check.stack import wants_executable_stack
from linkmodel.link.emit.layout.order import Region, region_of
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed

_STACK_ALIGN = 16


def permissions_of(section: OutputSection) -> int:
    writable = PF.W if section.flags & SHF.WRITE else 0
    return PF.R | writable | (PF.X if section.flags & SHF.EXECINSTR else 0)


def joint_permissions(sections: list[OutputSection]) -> int:
    return reduce(or_, map(permissions_of, sections), 0)


def size_of_headers(link: Link, segment_count: int) -> int:
    elf = link.plan.arch.elf
    return elf.ehdr.size + elf.phdr.size * segment_count


def tls_sections(link: Link) -> list[OutputSection]:
    return [s for s in link.sections if s.is_loaded and s.flags & SHF.TLS]


def align_tls_template(link: Link) -> None:
    """The TLS template must be as aligned as its most aligned section (rule structure.tls)."""
    if tls := tls_sections(link):
        tls[0].align = max(section.align for section in tls)


def relro_sections(link: Link) -> list[OutputSection]:
    """The sections that become read-only after relocation. `.tbss` has no bytes to protect."""
    sections = [s for s in link.sections if region_of(link, s) in (Region.TLS_DATA, Region.RELRO)]
    is_wanted = link.plan.command.relro is not False and any(s.size for s in sections)
    return sections if is_wanted else []


def describe_segments(
    link: Link, loads: list[Segment], protected: list[OutputSection]
) -> list[Segment]:
    """Returns all the program headers, given the loadable segments and the RELRO sections."""
    after = []
    if dynamic := link.tables.get(".dynamic"):
        after.append(cover(PT.DYNAMIC, [dynamic], PF.R | PF.W))
    after += [cover(PT.NOTE, [s]) for s in link.sections if s.is_loaded and s.type == SHT.NOTE]
    if properties := link.tables.get(PROPERTY_SECTION):
        after.append(cover(PT.GNU_PROPERTY, [properties]))
    if tls := tls_sections(link):
        after.append(cover(PT.TLS, tls))
    if header := link.tables.get(".eh_frame_hdr"):
        after.append(cover(PT.GNU_EH_FRAME, [header]))
    if sframe := link.tables.get(SFRAME):
        after.append(cover(PT.GNU_SFRAME, [sframe]))
    if (index := link.plan.arch.unwind_index) and index.name in link.tables:
        after.append(cover(index.segment_type, [link.tables[index.name]]))
    after.append(_stack(link))
    if protected:
        relro = cover(PT.GNU_RELRO, protected)
        size = align_up(relro.end, link.page_size) - relro.vaddr
        after.append(relro._replace(filesz=size, memsz=size, align=1))

    interpreter = link.section_named(".interp")
    before = [cover(PT.INTERP, [interpreter])] if interpreter and interpreter.is_loaded else []
    segments = [*before, *loads, *after]
    if not loads or loads[0].offset:  # A script has left no room to load the headers.
        return segments
    # The loader finds the load base by subtracting PT_PHDR's address from the headers' real
    # address.
    offset, word = size_of_headers(link, 0), link.plan.arch.word_size
    address, size = loads[0].vaddr + offset, size_of_headers(link, 1 + len(segments)) - offset
    return [Segment(PT.PHDR, PF.R, offset, address, address, size, size, word), *segments]


def cover(kind: int, sections: list[OutputSection], permissions: int = PF.R) -> Segment:
    """Returns a program header that spans these sections."""
    first = sections[0]
    file_end = max((s.end for s in sections if s.type != SHT.NOBITS), default=first.address)
    return Segment(
        type=kind,
        flags=permissions,
        offset=first.file_offset,
        vaddr=first.address,
        paddr=first.address,
        filesz=file_end - first.address,
        memsz=sections[-1].end - first.address,
        align=first.align,
    )


def _stack(link: Link) -> Segment:
    permissions = PF.R | PF.W | (PF.X if wants_executable_stack(link.plan) else 0)
    size = link.plan.command.stack_size or 0
    return Segment(PT.GNU_STACK, permissions, 0, 0, 0, 0, size, _STACK_ALIGN)


def check_address_space(link: Link) -> None:
    if any(max(s.vaddr, s.paddr) + s.memsz >> 8 * link.plan.arch.word_size for s in link.segments):
        message = "the sections do not fit in the address space"
        raise LinkFailed(LinkError(ErrorKind.OVERFLOW, "layout.no-overlap", message))
