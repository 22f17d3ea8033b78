"""Placing the modules' thread-local blocks (rule relocation.tls).

On x86-64 they lie below the thread pointer, the program's nearest to it. The linker has built the
program's offsets into its code, so for that block the loader has no choice.
"""

from typing import NamedTuple

from linkmodel.formats.abi import PT
from linkmodel.formats.records import Segment, align_up
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope


class Block(NamedTuple):
    id: int
    """What `__tls_get_addr` knows the module by. They count from 1."""
    depth: int
    """How far below the thread pointer the block starts."""
    segment: Segment


def place_blocks(scope: Scope) -> dict[Module, Block]:
    blocks: dict[Module, Block] = {}
    used, gap = 0, range(0)
    for module in scope.modules:
        segment = module.image.segment(PT.TLS)
        if segment is None or not segment.memsz:
            continue
        depth = _below(gap.start, segment)
        if scope.dialect.fills_tls_gaps and depth <= gap.stop:
            gap = range(depth, gap.stop)
        else:
            depth = _below(used, segment)
            gap = max(gap, range(used, depth - segment.memsz), key=len)
            used = depth
        blocks[module] = Block(len(blocks) + 1, depth, segment)
    return blocks


def _below(used: int, segment: Segment) -> int:
    """The least depth past `used` at which the block is aligned as its segment is."""
    return align_up(used + segment.memsz + segment.vaddr, segment.align) - segment.vaddr
