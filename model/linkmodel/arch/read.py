"""Reading an ELF file, with its relocations decoded for the CPU that its header names."""

from linkmodel.arch import arch_for
from linkmodel.formats.elf.elf_class import LARGEST_HEADER, RelocationEncoding, read_header
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image, parse_image
from linkmodel.formats.elf.machines import cpu_name
from linkmodel.formats.elf.read import parse_elf
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.part import FilePart


def read_elf(name: str, data: bytes | FilePart) -> ElfFile:
    part = FilePart.of(data)
    start = part.read(0, LARGEST_HEADER)
    header = read_header(name, start)
    try:
        return parse_elf(name, part, header, _encoding(header))
    except UnsupportedFormat:
        if arch_for(header) is None:  # Name the unknown CPU, which is the real cause.
            raise UnsupportedFormat(f"{name} is for {cpu_name(start)}") from None
        raise


def read_image(name: str, data: bytes) -> Image:
    header = read_header(name, data)
    return parse_image(name, data, header, _encoding(header))


def unknown_cpu(data: bytes) -> str | None:
    """The name of a file's CPU, if its ELF header is valid and the model lacks that CPU."""
    try:
        return None if arch_for(read_header("", data)) else cpu_name(data)
    except UnsupportedFormat:
        return cpu_name(data)
    except FormatError:
        return None


def _encoding(header: Header) -> RelocationEncoding:
    arch = arch_for(header)
    return arch.encoding if arch else RelocationEncoding()
