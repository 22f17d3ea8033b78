"""Puts an ELF file together from headers and contents whose places are already decided."""

from collections.abc import Iterable, Sequence

from linkmodel.formats.abi import ELF_MAGIC, SHN
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.formats.records import (
    ADDR,
    EHDR,
    ELFCLASS64,
    ELFDATA2LSB,
    PHDR,
    RELA,
    SHDR,
    Header,
    Relocation,
    SectionHeader,
    Segment,
    align_up,
    encode_name,
)

LARGEST_FILE = 2**32
"""The file is built in memory, and one damaged size or alignment could ask for all of that."""

_EV_CURRENT = 1
_ELFOSABI_GNU = 3


class StringTable:
    """Names, each stored once and known by its offset."""

    def __init__(self) -> None:
        self.data = bytearray(1)
        self._offsets = {"": 0}

    def add(self, name: str) -> int:
        if name not in self._offsets:
            self._offsets[name] = len(self.data)
            self.data += encode_name(name) + b"\0"
        return self._offsets[name]


def pack_relocations(relocations: Iterable[Relocation]) -> bytes:
    return b"".join(
        RELA.pack(r.offset, r.symbol << 32 | r.type, (r.addend + 2**63) % 2**64 - 2**63)
        for r in relocations
    )


def pack_address(value: int) -> bytes:
    return ADDR.pack(value % 2**64)


def check_file_size(size: int, what: str) -> None:
    if size > LARGEST_FILE:
        raise UnsupportedFormat(f"{what} would take more than {LARGEST_FILE >> 30} GiB of file")


def write_elf(
    *,
    file_type: int,
    machine: int,
    entry: int,
    uses_gnu_symbols: bool,
    segments: Sequence[Segment],
    sections: Sequence[tuple[SectionHeader, bytearray]],
) -> bytearray:
    """`sections` lacks the null section. Its last holds the sections' names, and ends the file."""
    if len(sections) + 1 >= SHN.LORESERVE:
        raise UnsupportedFormat("the output would have more than 65,279 sections")
    names = sections[-1][0]
    table_offset = align_up(names.offset + names.size, ADDR.size)
    check_file_size(table_offset, "the output")
    os_abi = _ELFOSABI_GNU if uses_gnu_symbols else 0
    header = Header(
        ident=ELF_MAGIC + bytes([ELFCLASS64, ELFDATA2LSB, _EV_CURRENT, os_abi]),
        type=file_type,
        machine=machine,
        version=_EV_CURRENT,
        entry=entry,
        phoff=EHDR.size if segments else 0,
        shoff=table_offset,
        flags=0,
        ehsize=EHDR.size,
        phentsize=PHDR.size if segments else 0,
        phnum=len(segments),
        shentsize=SHDR.size,
        shnum=len(sections) + 1,
        shstrndx=len(sections),
    )
    image = bytearray(table_offset + SHDR.size)
    headers = EHDR.pack(*header) + b"".join(PHDR.pack(*segment) for segment in segments)
    image[: len(headers)] = headers
    for section, contents in sections:
        image[section.offset : section.offset + len(contents)] = contents
        image += SHDR.pack(*section)
    return image
