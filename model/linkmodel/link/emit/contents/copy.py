"""Copies one input section, and notes where each of its relocations now applies."""

from collections.abc import Iterable

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError
from linkmodel.link.emit.contents.padding import copy_with_exact_padding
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
        placement = copy_with_exact_padding(link, output, section)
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
