"""`--build-id`: a note that names the output by its contents, so that tools can match it up."""

import re
from struct import Struct

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.records import WORD
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import Unsupported

_SECTION = ".note.gnu.build-id"
_NOTE = Struct("<III4s")
_NT_GNU_BUILD_ID = 3
_DIGESTS = {"sha1": "sha1", "tree": "sha1", "fast": "sha1", "md5": "md5", "sha256": "sha256"}


def add_build_id(link: Link) -> None:
    style = link.plan.command.build_id
    if style is not None:
        size = len(_identify(style, bytearray()))
        note = link.table(_SECTION, SHT.NOTE)
        note.append(_NOTE.pack(4, size, _NT_GNU_BUILD_ID, b"GNU"), WORD.size)
        note.reserve(size + -size % WORD.size)


def fill_build_id(link: Link, image: bytearray) -> None:
    if (note := link.tables.get(_SECTION)) and (style := link.plan.command.build_id):
        identity = _identify(style, image)
        start = note.file_offset + _NOTE.size
        image[start : start + len(identity)] = identity


def _identify(style: str, image: bytearray) -> bytes:
    if style in _DIGESTS:
        import hashlib  # It loads OpenSSL, which takes as long as a small link does.

        return hashlib.new(_DIGESTS[style], image, usedforsecurity=False).digest()
    if re.fullmatch(r"0[xX]([-:]*[0-9a-fA-F]{2})+", style):
        return bytes.fromhex(re.sub("[-:]", "", style[2:]))
    raise Unsupported(f"the option --build-id={style}")
