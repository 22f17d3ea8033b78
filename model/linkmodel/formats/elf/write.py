"""Puts an ELF file together from headers and contents whose places are already decided."""

from collections.abc import Sequence
from itertools import accumulate, filterfalse

from linkmodel.formats.elf.abi import ELF_MAGIC, ET, SHN
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.records import (
    ELFDATA2LSB,
    Header,
    SectionHeader,
    Segment,
    align_up,
    encode_name,
)
from linkmodel.formats.errors import UnsupportedFormat

LARGEST_FILE = 2**32
"""The file is built in memory, so a damaged size or alignment must not be able to exhaust that."""

_EV_CURRENT = 1
_ELFOSABI_GNU = 3


class StringTable:
    """A string table under construction, which stores each name once."""

    def __init__(self) -> None:
        self.data = bytearray(1)
        self._offsets = {"": 0}

    def add(self, name: str) -> int:
        if name not in self._offsets:
            self._offsets[name] = len(self.data)
            self.data += encode_name(name) + b"\0"
        return self._offsets[name]

    def add_all(self, names: Sequence[str]) -> list[int]:
        new = list(filterfalse(self._offsets.__contains__, dict.fromkeys(names)))
        text = "\0".join((*new, ""))
        lengths = map(len, new if text.isascii() else map(encode_name, new))
        offsets = accumulate((length + 1 for length in lengths), initial=len(self.data))
        self._offsets.update(zip(new, offsets, strict=False))
        self.data += encode_name(text)
        return list(map(self._offsets.__getitem__, names))


def check_file_size(size: int, what: str) -> None:
    if size > LARGEST_FILE:
        raise UnsupportedFormat(f"{what} would take more than {LARGEST_FILE >> 30} GiB of file")


def write_elf(
    *,
    elf: ElfClass,
    file_type: int,
    machine: int,
    flags: int,
    entry: int,
    uses_gnu_symbols: bool,
    segments: Sequence[Segment],
    sections: Sequence[tuple[SectionHeader, bytearray]],
) -> bytearray:
    """`sections` omits the null section. The last one must hold the section names and end the
    file."""
    count, names_index = len(sections) + 1, len(sections)
    if count >= SHN.LORESERVE and file_type != ET.REL:
        raise UnsupportedFormat("the output would have more than 65,279 sections")
    # A number that is too large for the ELF header goes in the null section's header.
    null = SectionHeader(*bytes(len(SectionHeader._fields)))._replace(
        size=count if count >= SHN.LORESERVE else 0,
        link=names_index if names_index >= SHN.LORESERVE else 0,
    )
    names = sections[-1][0]
    table_offset = align_up(names.offset + names.size, elf.addr.size)
    check_file_size(table_offset, "the output")
    os_abi = _ELFOSABI_GNU if uses_gnu_symbols else 0
    header = Header(
        ident=ELF_MAGIC + bytes([elf.number, ELFDATA2LSB, _EV_CURRENT, os_abi]),
        type=file_type,
        machine=machine,
        version=_EV_CURRENT,
        entry=elf.wrap(entry),
        phoff=elf.ehdr.size if segments else 0,
        shoff=table_offset,
        flags=flags,
        ehsize=elf.ehdr.size,
        phentsize=elf.phdr.size if segments else 0,
        phnum=len(segments),
        shentsize=elf.shdr.size,
        shnum=0 if null.size else count,
        shstrndx=SHN.XINDEX if null.link else names_index,
    )
    image = bytearray(table_offset)
    image += elf.shdr.pack(*null)
    headers = elf.ehdr.pack(*header) + b"".join(elf.phdr.pack(*segment) for segment in segments)
    image[: len(headers)] = headers
    for section, contents in sections:
        image[section.offset : section.offset + len(contents)] = contents
        image += elf.shdr.pack(*section)
    return image
