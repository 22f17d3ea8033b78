"""ELF64's fixed-size records, little-endian, for everything that reads or writes them."""

from struct import Struct
from typing import NamedTuple

from linkmodel.formats.abi import ELF_MAGIC, PF
from linkmodel.formats.errors import FormatError, UnsupportedFormat

EHDR = Struct("<16sHHIQQQIHHHHHH")
PHDR = Struct("<IIQQQQQQ")
SHDR = Struct("<IIQQQQIIQQ")
SYM = Struct("<IBBHQQ")
RELA = Struct("<QQq")
DYN = Struct("<qQ")
VERDEF = Struct("<HHHHIII")
VERDAUX = Struct("<II")
VERNEED = Struct("<HHIII")
VERNAUX = Struct("<IHHII")
HALF = Struct("<H")
WORD = Struct("<I")
ADDR = Struct("<Q")

ELFCLASS64 = 2
ELFDATA2LSB = 1


class Header(NamedTuple):
    ident: bytes
    type: int
    machine: int
    version: int
    entry: int
    phoff: int
    shoff: int
    flags: int
    ehsize: int
    phentsize: int
    phnum: int
    shentsize: int
    shnum: int
    shstrndx: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    vaddr: int
    paddr: int
    filesz: int
    memsz: int
    align: int

    @property
    def end(self) -> int:
        return self.vaddr + self.memsz

    @property
    def permissions(self) -> str:
        return "".join(flag.name for flag in (PF.R, PF.W, PF.X) if self.flags & flag)


class SectionHeader(NamedTuple):
    name: int
    type: int
    flags: int
    addr: int
    offset: int
    size: int
    link: int
    info: int
    addralign: int
    entsize: int


class Relocation(NamedTuple):
    offset: int
    """Within the patched section in an object; an address in a linked file."""
    type: int
    symbol: int
    """An index into the file's symbol table (the dynamic one, for a dynamic relocation)."""
    addend: int


def read_header(name: str, data: bytes) -> Header:
    if not data.startswith(ELF_MAGIC):
        raise FormatError(f"{name} is not an ELF file")
    if len(data) < EHDR.size:
        raise FormatError(f"{name} ends inside its ELF header")
    if data[4] not in (1, 2) or data[5] not in (1, 2):
        raise FormatError(f"{name} has no valid ELF class and byte order")
    if (data[4], data[5]) != (ELFCLASS64, ELFDATA2LSB):
        raise UnsupportedFormat(f"{name} is not little-endian ELF64")
    return Header._make(EHDR.unpack_from(data))


def decode_name(raw: bytes) -> str:
    """ELF names are bytes. This decoding keeps the ones that are not UTF-8."""
    return raw.decode(errors="surrogateescape")


def encode_name(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def align_up(value: int, alignment: int) -> int:
    return value + -value % max(alignment, 1)


def align_down(value: int, alignment: int) -> int:
    return value - value % max(alignment, 1)
