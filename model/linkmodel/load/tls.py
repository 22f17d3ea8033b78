"""Placing the modules' thread-local blocks (rule relocation.tls).

They lie in a row that starts at the thread pointer and runs down (variant II) or up (variant I),
the program's first. The linker has built the program's offsets into its code, so for that block
the loader has no choice.
"""

from typing import NamedTuple

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.records import Segment, align_up
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope


class Block(NamedTuple):
    id: int
    """What `__tls_get_addr` knows the module by. They count from 1."""
    offset: int
    """Of its start, from the thread pointer."""
    segment: Segment


def place_blocks(scope: Scope) -> dict[Module, Block]:
    blocks: dict[Module, Block] = {}
    layout = scope.arch.tls
    used, gap = layout.gap, range(0)
    for module in scope.modules:
        segment = module.image.segment(PT.TLS)
        if segment is None or not segment.memsz:
            continue
        place = _past(gap.start, segment, layout.is_above)
        if scope.dialect.fills_tls_gaps and place.stop <= gap.stop:
            gap = range(place.stop, gap.stop)
        else:
            place = _past(used, segment, layout.is_above)
            gap = max(gap, range(used, place.start), key=len)
            used = place.stop
        offset = place.start if layout.is_above else -place.stop
        blocks[module] = Block(len(blocks) + 1, offset, segment)
    return blocks


def _past(used: int, segment: Segment, is_above: bool) -> range:
    """The nearest distances past `used` at which the block is aligned as its segment is."""
    skew = -segment.vaddr if is_above else segment.vaddr + segment.memsz
    start = align_up(used + skew, segment.align) - skew
    return range(start, start + segment.memsz)
