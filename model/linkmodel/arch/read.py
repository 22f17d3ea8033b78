"""Reading an ELF file, with its relocations decoded for the CPU that its header names."""

from linkmodel.arch import arch_for
from linkmodel.formats.elf.elf_class import LARGEST_HEADER, RelocationEncoding, read_header
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image, parse_image
from linkmodel.formats.elf.read import parse_elf
from linkmodel.formats.elf.records import Header
from linkmodel.formats.part import FilePart


def read_elf(name: str, data: bytes | FilePart) -> ElfFile:
    part = FilePart.of(data)
    header = read_header(name, part.read(0, LARGEST_HEADER))
    return parse_elf(name, part, header, _encoding(header))


def read_image(name: str, data: bytes) -> Image:
    header = read_header(name, data)
    return parse_image(name, data, header, _encoding(header))


def _encoding(header: Header) -> RelocationEncoding:
    arch = arch_for(header)
    return arch.encoding if arch else RelocationEncoding()
