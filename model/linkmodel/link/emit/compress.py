"""`--compress-debug-sections`: a debug section becomes a header and a zlib stream."""

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.compressed import deflate
from linkmodel.link.emit.state import Link


def compress_debug_sections(link: Link) -> None:
    """It comes last, as places in such a section are offsets in its plain contents."""
    if link.plan.command.compress_debug not in ("zlib", "zlib-gabi"):
        return
    for section in link.sections:
        if section.name.startswith(".debug_") and not section.is_loaded:
            packed = deflate(link.plan.arch.elf, section.data, section.align)
            if len(packed) < section.size:
                section.data, section.size = packed, len(packed)
                section.flags |= SHF.COMPRESSED
                section.align = link.plan.arch.word_size
