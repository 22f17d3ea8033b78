"""Computes the memory that the kernel or the loader makes of an output's segments.

Segments are mapped in whole pages, and a later segment replaces any page that it shares with an
earlier one. Some fields of the program headers are never read. So a file with faulty headers may
still load correctly. `as_mapped` returns an image with well-formed headers and the same memory.
"""

from collections.abc import Iterator
from dataclasses import replace

from linkmodel.formats.elf.abi import ET, PF, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment, align_down, align_up
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.segments.program_headers import READ_FROM_MEMORY, page_size

_MOST_LOADS = 256


def as_mapped(plan: Plan, image: Image) -> Image:
    """Return the image as it is mapped, or unchanged if its segments cannot be mapped at all."""
    page, loads = page_size(plan), image.loads
    is_congruent = not any(load.filesz and (load.vaddr - load.offset) % page for load in loads)
    # Room for a position-independent module is reserved from its first segment to its last.
    is_bounded = all(loads[0].vaddr <= load.vaddr and load.end <= loads[-1].end for load in loads)
    is_fixed = image.header.type == ET.EXEC
    if not (is_congruent and (is_fixed or is_bounded)) or len(loads) > _MOST_LOADS:
        return image
    mapped: list[Segment] = []
    for load in loads:
        pages = _in_whole_pages(load, page, plan.command.is_program)
        if is_fixed or load.align.bit_count() != 1:
            pages = pages._replace(align=page)
        mapped = [*(part for earlier in mapped for part in _outside(earlier, pages)), pages]
    mapped = _joined(sorted(mapped, key=lambda load: load.vaddr))
    others = dict.fromkeys(_other_segments(plan, image))
    data = image.data.ljust(align_up(len(image.data), page), b"\0")
    return replace(image, data=data, segments=(*others, *mapped))


def _in_whole_pages(load: Segment, page: int, is_program: bool) -> Segment:
    start, file_end = align_down(load.vaddr, page), load.vaddr + load.filesz
    # The kernel clears the rest of the last page only if it is writable; the loader always does.
    is_cleared = load.memsz > load.filesz and (load.flags & PF.W or not is_program)
    filesz = (file_end if is_cleared else align_up(file_end, page)) - start
    return load._replace(
        flags=load.flags | PF.R if load.flags & PF.W else load.flags,
        offset=align_down(load.offset, page),
        vaddr=start,
        paddr=start,
        filesz=filesz if load.filesz else 0,
        memsz=align_up(load.end, page) - start,
    )


def _outside(load: Segment, later: Segment) -> Iterator[Segment]:
    """Yield the parts of a segment that a later segment does not replace."""
    spans = (load.vaddr, min(load.end, later.vaddr)), (max(load.vaddr, later.end), load.end)
    for start, end in spans:
        if start < end:
            skipped = start - load.vaddr
            filesz = min(max(load.filesz - skipped, 0), end - start)
            place = {"offset": load.offset + skipped, "vaddr": start, "paddr": start}
            yield load._replace(**place, filesz=filesz, memsz=end - start)


def _joined(loads: list[Segment]) -> list[Segment]:
    """Join adjacent mappings with equal permissions, since a section may span both."""
    joined = loads[:1]
    for load in loads[1:]:
        last = joined[-1]
        goes_on = last.filesz == last.memsz and load.offset == last.offset + last.filesz
        if (last.end, last.flags) == (load.vaddr, load.flags) and (goes_on or not load.filesz):
            sizes = {"filesz": last.filesz + load.filesz, "memsz": last.memsz + load.memsz}
            joined[-1] = last._replace(**sizes, align=max(last.align, load.align))
        else:
            joined.append(load)
    return joined


def _other_segments(plan: Plan, image: Image) -> Iterator[Segment]:
    is_static = not plan.is_dynamic and image.interpreter is None
    for segment in image.segments:
        if segment.type == PT.LOAD or (is_static and segment.type in (PT.PHDR, PT.DYNAMIC)):
            continue
        # These are found by their addresses, so their offsets are never used.
        load = image.load_at(segment.vaddr) if segment.type in READ_FROM_MEMORY else None
        yield segment._replace(offset=segment.vaddr - load.vaddr + load.offset) if load else segment
