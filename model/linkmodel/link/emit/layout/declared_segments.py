"""The program headers of a script with `PHDRS`: those that it lists, and no others.

Each covers the sections that name it (rule script.segments).
"""

from linkmodel.formats.elf.abi import PF, PT, SHT
from linkmodel.formats.elf.records import Segment, align_down, align_up
from linkmodel.formats.script.syntax import OutputRule, SegmentRule
from linkmodel.link.emit.layout.script_segments import set_file_offset
from linkmodel.link.emit.layout.segments import cover, joint_permissions, size_of_headers
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.script.layout_provider import Outcome
from linkmodel.link.script.ranges import low


def declare_segments(
    link: Link, wholes: dict[OutputRule, OutputSection], outcome: Outcome, headers_size: int
) -> None:
    rules, members = link.plan.script.source.segments, _members(link, wholes)
    segments, free = {}, headers_size
    for rule in (rule for rule in rules if rule.type == PT.LOAD):
        segments[rule] = load = _load(link, rule, members[rule.name], free, headers_size)
        free = max(free, load.offset + load.filesz)
    mapped = {section for rule in segments for section in members[rule.name]}
    for whole in (whole for whole in wholes.values() if whole.is_loaded and whole not in mapped):
        set_file_offset(whole, align_up(free, whole.align))
        free = whole.file_offset + (0 if whole.type == SHT.NOBITS else whole.size)

    link.segments, loads = [], [*segments.values()]
    for rule in rules:
        segment = segments.get(rule) or _other(link, rule, members[rule.name], loads, headers_size)
        flags, load_address = outcome.segments[rule.name]
        if flags is not None:
            segment = segment._replace(flags=low(flags))
        if load_address is not None:
            segment = segment._replace(paddr=low(load_address))
        link.segments.append(segment)


def _members(link: Link, wholes: dict[OutputRule, OutputSection]) -> dict[str, list[OutputSection]]:
    """Returns each segment's sections. An orphan is loaded with the section before it."""
    script = link.plan.script
    loads = [rule.name for rule in script.source.segments if rule.type == PT.LOAD]
    members: dict[str, list[OutputSection]] = {rule.name: [] for rule in script.source.segments}
    last = loads[:1]
    for output, whole in wholes.items():
        names = script.segments.get(output, last)
        last = [name for name in names if name in loads] or last
        for name in (name for name in names if name in members and whole.is_loaded):
            members[name].append(whole)
    return {name: sorted(own, key=lambda whole: whole.address) for name, own in members.items()}


def _load(
    link: Link, rule: SegmentRule, sections: list[OutputSection], free: int, headers_size: int
) -> Segment:
    """Makes a PT_LOAD, and gives its sections their file offsets, from `free` on."""
    if not sections:
        return Segment(PT.LOAD, PF.R, 0, 0, 0, 0, 0, link.page_size)
    first, align = sections[0], max(link.page_size, *(section.align for section in sections))
    start, offset = first.address, free + (first.address - free) % align
    if rule.has_file_header or rule.has_program_headers:
        if first.address < headers_size:
            message = f"{rule.where}: there is no room for the headers before {first.name}"
            raise LinkFailed(LinkError(ErrorKind.OVERFLOW, "script.segments", message))
        offset = 0 if rule.has_file_header else size_of_headers(link, 0)
        start = align_down(first.address - headers_size, align) + offset
    for section in sections:
        set_file_offset(section, offset + section.address - start)
    stored = max((s.end for s in sections if s.type != SHT.NOBITS), default=first.address)
    end = max(section.mapped_end for section in sections)
    load_address = first.load_address + start - first.address
    flags = joint_permissions(sections)
    return Segment(PT.LOAD, flags, offset, start, load_address, stored - start, end - start, align)


def _other(
    link: Link, rule: SegmentRule, sections: list[OutputSection], loads: list[Segment], size: int
) -> Segment:
    """Makes a program header of any type but PT_LOAD. `size` is that of the file's headers."""
    if sections:
        segment = cover(rule.type, sections, joint_permissions(sections))
        return segment._replace(paddr=sections[0].load_address)
    offset = size_of_headers(link, 0)
    holder = next(
        (load for load in loads if load.offset <= offset < load.offset + load.filesz), None
    )
    if rule.type != PT.PHDR or holder is None:
        return Segment(rule.type, PF.R | PF.W, 0, 0, 0, 0, 0, 1)
    address, size = holder.vaddr + offset - holder.offset, size - offset
    return Segment(PT.PHDR, PF.R, offset, address, address, size, size, link.plan.arch.word_size)
