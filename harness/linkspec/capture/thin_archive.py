"""Rewrites the paths of a thin archive's members."""

import os
import struct
from collections.abc import Callable
from contextlib import suppress

from linkspec.capture.shim_contents import THIN_ARCHIVE

_HEADER, _LABEL, _SIZE = 60, 16, slice(48, 58)
_NAMES = b"//"
_INDEX_WORDS = {b"/": "I", b"/SYM64/": "Q"}


def with_members_renamed(data: bytes, rename: Callable[[str], str]) -> bytes:
    """Return the archive with each path passed through `rename`, or unchanged if it is damaged."""
    with suppress(ValueError, KeyError, struct.error):
        return _rewrite(data, rename)
    return data


def _rewrite(data: bytes, rename: Callable[[str], str]) -> bytes:
    """Append the new paths to the name table, and shift the index's offsets by its growth."""
    tables: dict[bytes, tuple[bytes, bytearray]] = {}
    at = len(THIN_ARCHIVE)
    while (label := data[at : at + _LABEL].rstrip()) in (_NAMES, *_INDEX_WORDS):
        header, size = data[at : at + _HEADER], int(data[at:][_SIZE])
        tables[label] = header, bytearray(data[at + _HEADER :][: size + size % 2])
        at += _HEADER + len(tables[label][1])
    names, members = tables[_NAMES][1], b""
    old_size = len(names)
    for start in range(at, len(data), _HEADER):
        header = data[start : start + _HEADER]
        offset, colon, nested = header[1:_LABEL].rstrip().partition(b":")
        old = os.fsdecode(bytes(names[int(offset) : names.index(b"/\n", int(offset))]))
        if (new := rename(old)) != old:
            header = (b"/%d" % len(names) + colon + nested).ljust(_LABEL) + header[_LABEL:]
            names += os.fsencode(new) + b"/\n"
        members += header
    names += b"\n" * (len(names) % 2)
    rewritten = THIN_ARCHIVE
    for label, (header, body) in tables.items():
        if word := _INDEX_WORDS.get(label):
            (count,) = struct.unpack_from(f">{word}", body)
            form = f">{struct.calcsize(word)}x{count}{word}"
            moved = (offset + len(names) - old_size for offset in struct.unpack_from(form, body))
            struct.pack_into(f">{count + 1}{word}", body, 0, count, *moved)
        rewritten += header[: _SIZE.start] + b"%-10d" % len(body) + header[_SIZE.stop :] + body
    return data if len(names) == old_size else rewritten + members
