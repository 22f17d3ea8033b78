"""`--compress-debug-sections`: a debug section becomes a header and a zlib stream."""

import zlib

from linkmodel.formats.abi import SHF
from linkmodel.link.emit.contents import CHDR, ELFCOMPRESS_ZLIB
from linkmodel.link.emit.state import Link


def compress_debug_sections(link: Link) -> None:
    """It comes last, as places in such a section are offsets in its plain contents."""
    if link.plan.command.compress_debug not in ("zlib", "zlib-gabi"):
        return
    for section in link.sections:
        if section.name.startswith(".debug_") and not section.is_loaded:
            header = CHDR.pack(ELFCOMPRESS_ZLIB, 0, section.size, section.align)
            packed = bytearray(header + zlib.compress(section.data))
            if len(packed) < section.size:
                section.data, section.size = packed, len(packed)
                section.flags |= SHF.COMPRESSED
                section.align = link.plan.arch.word_size
