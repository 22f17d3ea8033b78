"""Recognises a real linker, by its name or by its contents.

Each signature in `_MARKS` is a pair of strings that survive `strip` and that nobody would write by
chance. So a student who mentions GNU ld, or copies the wording of its errors, is not accused.
"""

import bz2
import lzma
import mmap
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from linkspec.sandbox.files import regular_files

LINKER_NAME = re.compile(
    r"(.+-)?(ld|ld(64)?\.(bfd|gold|lld|mold|wild|linkspec)|gold|lld(-link)?|mold|wild|tcc|zig)"
    r"(-[\d.]+)?"
)
LIBRARY_NAME = re.compile(r"lib(lld[A-Z]\w*|tcc|bfd(-.*)?)\.(a|so.*)")
OWN_NAME = re.compile(r".*link(spec|model).*")

_MARKS = {
    "GNU ld": (b"GNU ld %s", b"%P: cannot find"),
    "gold": (b"GNU gold", b"--incremental-full"),
    "lld": (b"LLD_REPRODUCE", b"backward reference detected"),
    "mold": (b"mold-wrapper.so", b"MOLD_PATH"),
    "tcc": (b"__TINYC__", b"defined twice"),
    "libbfd": (b"BFD %s assertion fail", b"elflink.c"),
    "linkspec's model": (b"linkmodel.link.", b"make_plan"),
}
_GZIP, _ZIP, _XZ, _BZIP2 = b"\x1f\x8b\x08", b"PK\x03\x04", b"\xfd7zXZ\x00", b"BZh91AY&SY"
_MOST_PACKED = 256
_MOST_UNPACKED = 48 << 20
"""The limit for one compressed stream. The limit for a whole submission is four times as much."""


def find_real_linker(folder: Path) -> tuple[str, str] | None:
    """Return the first file that holds a real linker, even compressed, and that linker's name."""
    budget = 4 * _MOST_UNPACKED
    for path in sorted(path for path in regular_files(folder) if path.stat().st_size):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            found = _marked(data)
            streams = _unpacked(data)
            while not found and budget > 0 and (stream := next(streams, None)) is not None:
                budget -= len(stream)
                found = _marked(stream)
        if found:
            return str(path.relative_to(folder)), found
    return None


def _marked(data: bytes | mmap.mmap) -> str | None:
    found = (name for name, pair in _MARKS.items() if all(data.find(m) >= 0 for m in pair))
    return next(found, None)


def _unpacked(data: mmap.mmap) -> Iterator[bytes]:
    """Yield the contents of each compressed stream, wherever in the file it starts."""
    for magic in (_GZIP, _ZIP, _XZ, _BZIP2):
        for at in islice(_places(data, magic), _MOST_PACKED):
            if magic == _ZIP:
                lengths = (data[at + field : at + field + 2] for field in (26, 28))
                at += 30 + sum(int.from_bytes(length, "little") for length in lengths)
            yield _unpack(magic, data, at)


def _unpack(magic: bytes, data: mmap.mmap, at: int) -> bytes:
    with memoryview(data)[at : at + _MOST_UNPACKED] as packed:
        try:
            if magic == _XZ:
                return lzma.LZMADecompressor(memlimit=128 << 20).decompress(packed, _MOST_UNPACKED)
            if magic == _BZIP2:
                return bz2.BZ2Decompressor().decompress(packed, _MOST_UNPACKED)
            window = 31 if magic == _GZIP else -15
            return zlib.decompressobj(window).decompress(packed, _MOST_UNPACKED)
        except (OSError, lzma.LZMAError, zlib.error):
            return b""


def _places(data: mmap.mmap, magic: bytes) -> Iterator[int]:
    at = -1
    while (at := data.find(magic, at + 1)) >= 0:
        yield at
