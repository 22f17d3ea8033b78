"""Copies one input section, and notes where each of its relocations now applies."""

from collections.abc import Iterable

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError
from linkmodel.link.emit.contents.thunks import reserve_island
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Island, Link, Reference
from linkmodel.link.errors import Unsupported
from linkmodel.link.options.command import Output


def copy_section(link: Link, output: OutputSection, section: Section) -> None:
    if section.name.startswith(".zdebug"):
        raise Unsupported(f"{section} is compressed in GNU's old way")
    reserve_island(link, output, Island(section, is_after=False))
    if section.type == SHT.NOBITS:
        placement = Placement([0], [output.reserve(section.size, section.align)])
    elif section.is_compressed:
        placement = Placement([0], [output.append(*_inflate(link, section))])
    elif section.may_shrink and link.plan.command.output is not Output.RELOCATABLE:
        placement = _copy_with_exact_padding(link, output, section)
    else:
        placement = Placement([0], [output.append(section.data, section.align)])
    reserve_island(link, output, Island(section, is_after=True))
    link.placements[section] = placement
    note_references(link, section, section.relocations)


def note_references(link: Link, section: Section, relocations: Iterable[Relocation]) -> None:
    targets = link.plan.targets[link.plan.live[section]]
    locate = link.placements[section].locate
    link.references += [
        Reference(section, relocation, targets[relocation.symbol], locate(relocation.offset))
        for relocation in relocations
    ]


def _inflate(link: Link, section: Section) -> tuple[bytes, int]:
    data, align = inflate(link.plan.arch.elf, str(section), section.data)
    rows = link.plan.arch.relocations
    ends = (relocation.offset + rows[relocation.type].size for relocation in section.relocations)
    if align & (align - 1) or max(ends, default=0) > len(data):
        raise FormatError(f"{section} has a bad alignment, or a relocation outside it")
    return data, align


def _copy_with_exact_padding(link: Link, output: OutputSection, section: Section) -> Placement:
    """Aligns code on a CPU whose linkers may delete instructions (rule layout.alignment).

    There the assembler cannot know how much padding an alignment will need. It writes the most that
    could be needed, and marks it. Even a linker that shortens nothing else must delete the surplus.
    The section starts as strictly aligned as anything in it, so no address is needed."""
    padding = link.cpu.padding_type
    runs = sorted((r.offset, r.addend) for r in section.relocations if r.type == padding)
    strictest = max([section.align, *(_alignment(size) for _, size in runs)])
    placement = Placement([0], [output.reserve(0, strictest)])
    for offset, size in runs:
        if not placement.starts[-1] <= offset <= offset + size <= section.size:
            raise FormatError(f"{section}: the padding at {offset:#x} overlaps, or lies outside it")
        output.append(section.data[placement.starts[-1] : offset])
        needed = -output.size % _alignment(size)
        if needed > size:
            raise FormatError(f"{section}: the padding at {offset:#x} is too short to align it")
        output.append(link.cpu.nops(needed))
        placement.starts.append(offset + size)
        placement.places.append(output.reserve(0))
    output.append(section.data[placement.starts[-1] :])
    return placement


def _alignment(padding: int) -> int:
    """The next power of two."""
    return 1 << padding.bit_length()
