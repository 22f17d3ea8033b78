"""Stub libraries, which only list their symbols for a linker and cannot be loaded.

Linkers find a library's tables through its section headers, so a stub needs no program headers. The
model reads libraries as a loader does, so this module adds the headers and tags that a stub lacks.
"""

from linkmodel.formats.elf.abi import DT, ET, PF, PT, SHF, SHT
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import WORD, Segment

_BASE = 0xE000_0000
"""Where the file is taken to be loaded, away from the addresses of its symbols."""
_TABLE_TAGS: dict[int, DT] = {
    SHT.DYNSYM: DT.SYMTAB,
    SHT.GNU_VERSYM: DT.VERSYM,
    SHT.GNU_VERDEF: DT.VERDEF,
    SHT.GNU_VERNEED: DT.VERNEED,
}


def image_of_stub(file: ElfFile, data: bytes) -> Image | None:
    """None if the file is not a library with a dynamic symbol table."""
    elf, sections = class_of(file.header), file.sections
    symbols = next((s for s in sections if s.type == SHT.DYNSYM and s.link < len(sections)), None)
    if file.header.type != ET.DYN or symbols is None:
        return None
    strings = sections[symbols.link]
    tags = [(_TABLE_TAGS[s.type], _BASE + s.offset) for s in sections if s.type in _TABLE_TAGS]
    tags += [(DT.STRTAB, _BASE + strings.offset), (DT.STRSZ, strings.size)]
    for own in (s for s in sections if s.type == SHT.DYNAMIC and not s.size % elf.dyn.size):
        tags += (tag for tag in elf.dyn.iter_unpack(own.data) if tag[0] in (DT.SONAME, DT.NEEDED))
    # A hash table with no buckets, since only that can say how many symbols there are.
    tags += [(DT.HASH, _BASE + len(data)), (DT.NULL, 0)]
    data += WORD.pack(0) + WORD.pack(symbols.size // elf.sym.size)
    dynamic = b"".join(elf.dyn.pack(*tag) for tag in tags)
    spans = ((PT.LOAD, 0, len(data) + len(dynamic)), (PT.DYNAMIC, len(data), len(dynamic)))
    segments = [_load_of(section) for section in sections if section.is_loaded]
    segments += (Segment(kind, PF.R, at, _BASE + at, 0, size, size, 1) for kind, at, size in spans)
    return Image(file.name, data + dynamic, file.header, tuple(segments), None)


def _load_of(section: Section) -> Segment:
    """A segment for the section. It shows whether a variable there is initialised or read-only."""
    flags = PF.R | PF.W if section.flags & SHF.WRITE else PF.R
    stored = len(section.data)
    return Segment(PT.LOAD, flags, section.offset, section.address, 0, stored, section.size, 1)
