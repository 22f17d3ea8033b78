"""Copies one input section, and notes where each of its relocations now applies."""

import zlib
from collections.abc import Iterable
from struct import Struct

from linkmodel.formats.abi import SHT
from linkmodel.formats.elf import Section
from linkmodel.formats.errors import FormatError
from linkmodel.formats.records import Relocation
from linkmodel.formats.write_elf import check_file_size
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link, Reference
from linkmodel.link.errors import Unsupported

CHDR = Struct("<IIQQ")
ELFCOMPRESS_ZLIB = 1


def copy_section(link: Link, output: OutputSection, section: Section) -> None:
    if section.name.startswith(".zdebug"):
        raise Unsupported(f"{section} is compressed in GNU's old way")
    if section.type == SHT.NOBITS:
        place = output.reserve(section.size, section.align)
    elif section.is_compressed:
        place = output.append(*_inflate(link, section))
    else:
        place = output.append(section.data, section.align)
    link.placements[section] = Placement([0], [place])
    note_references(link, section, section.relocations)


def note_references(link: Link, section: Section, relocations: Iterable[Relocation]) -> None:
    targets = link.plan.targets[link.plan.live[section]]
    locate = link.placements[section].locate
    link.references += [
        Reference(section, relocation, targets[relocation.symbol], locate(relocation.offset))
        for relocation in relocations
    ]


def _inflate(link: Link, section: Section) -> tuple[bytes, int]:
    """The contents of a compressed section, and their alignment."""
    if len(section.data) < CHDR.size:
        raise FormatError(f"{section} ends inside its compression header")
    method, _, size, align = CHDR.unpack_from(section.data)
    if method != ELFCOMPRESS_ZLIB:
        raise Unsupported(f"{section} is compressed, and not with zlib")
    check_file_size(size, str(section))
    try:
        data = zlib.decompressobj().decompress(section.data[CHDR.size :], size + 1)
    except zlib.error as error:
        raise FormatError(f"{section} cannot be decompressed: {error}") from error
    if len(data) != size:
        raise FormatError(f"{section} does not decompress to the size that it states")
    rows = link.plan.arch.relocations
    if align & (align - 1) or any(r.offset + rows[r.type].size > size for r in section.relocations):
        raise FormatError(f"{section} has a bad alignment, or a relocation outside it")
    return data, align
