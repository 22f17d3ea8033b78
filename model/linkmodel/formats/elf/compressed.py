"""SHF_COMPRESSED sections: a header, then a stream. Relocations apply to the plain contents."""

import zlib

from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.write import check_file_size
from linkmodel.formats.errors import FormatError, UnsupportedFormat

_ELFCOMPRESS_ZLIB = 1


def inflate(elf: ElfClass, name: str, packed: bytes) -> tuple[bytes, int]:
    """The plain contents, and their alignment."""
    if len(packed) < elf.chdr.size:
        raise FormatError(f"{name} ends inside its compression header")
    method, size, align = elf.chdr.unpack_from(packed)
    if method != _ELFCOMPRESS_ZLIB:
        raise UnsupportedFormat(f"{name} is compressed, and not with zlib")
    check_file_size(size, name)
    try:
        data = zlib.decompressobj().decompress(packed[elf.chdr.size :], size + 1)
    except zlib.error as error:
        raise FormatError(f"{name} cannot be decompressed: {error}") from error
    if len(data) != size:
        raise FormatError(f"{name} does not decompress to the size that it states")
    return data, align


def deflate(elf: ElfClass, data: bytearray, align: int) -> bytearray:
    return bytearray(elf.chdr.pack(_ELFCOMPRESS_ZLIB, len(data), align) + zlib.compress(data))
