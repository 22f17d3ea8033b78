"""SHF_COMPRESSED sections: a header, then a stream. Relocations apply to the uncompressed data."""

import sys
import zlib
from io import BytesIO
from types import ModuleType

from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.write import check_file_size
from linkmodel.formats.errors import FormatError, UnsupportedFormat

ELFCOMPRESS_ZLIB, ELFCOMPRESS_ZSTD = 1, 2
METHODS = {"zlib": ELFCOMPRESS_ZLIB, "zlib-gabi": ELFCOMPRESS_ZLIB, "zstd": ELFCOMPRESS_ZSTD}
"""By the value of `--compress-debug-sections`."""
_CHUNK = 1 << 20


def method_of(elf: ElfClass, packed: bytes) -> int | None:
    """The ch_type of a compressed section. None if its header is cut short."""
    return elf.chdr.unpack_from(packed)[0] if len(packed) >= elf.chdr.size else None


def inflate(elf: ElfClass, name: str, packed: bytes) -> tuple[bytes, int]:
    """The uncompressed contents, and their alignment."""
    if len(packed) < elf.chdr.size:
        raise FormatError(f"{name} ends inside its compression header")
    method, size, align = elf.chdr.unpack_from(packed)
    if method not in METHODS.values():
        raise UnsupportedFormat(f"{name} is compressed with neither zlib nor zstd")
    check_file_size(size, name)
    stream = packed[elf.chdr.size :]
    errors = (zlib.error,) if method == ELFCOMPRESS_ZLIB else (_zstd().ZstdError, EOFError)
    try:
        if method == ELFCOMPRESS_ZLIB:
            data = zlib.decompressobj().decompress(stream, size + 1)
        else:
            data = _read_zstd(stream, size)
    except errors as error:
        raise FormatError(f"{name} cannot be decompressed: {error}") from error
    if len(data) != size:
        raise FormatError(f"{name} does not decompress to the size that it states")
    return data, align


def _read_zstd(stream: bytes, size: int) -> bytes:
    """Reads all frames, since linkers that compress in parallel write several.

    It stops once it has more than `size` bytes. That size may be damaged, so it is never allocated
    at once."""
    file, data = _zstd().ZstdFile(BytesIO(stream)), bytearray()
    while len(data) <= size and (chunk := file.read(_CHUNK)):
        data += chunk
    return bytes(data)


def deflate(elf: ElfClass, method: int, data: bytearray, align: int) -> bytearray:
    stream = zlib.compress(data) if method == ELFCOMPRESS_ZLIB else _zstd().compress(data)
    return bytearray(elf.chdr.pack(method, len(data), align) + stream)


def _zstd() -> ModuleType:
    """Few links need it, so it is imported late."""
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError as error:  # Python may be built without it.
        raise UnsupportedFormat(f"this Python cannot read or write zstd: {error}") from error
    return zstd
