"""Placing the modules' thread-local blocks (rule relocation.tls).

Each thread has its own copy of every thread-local variable. A module's PT_TLS segment is the
template: the variables' first values, and then zeros. For each thread, the loader makes a block
from each module's template. A register, the thread pointer, says where that thread's blocks are.

The blocks of the modules that are loaded at the start lie in a row, with the program's nearest to
the thread pointer. The row runs upwards on Arm, AArch64 and RISC-V (variant I), and downwards on
x86 (variant II):

    variant I                     thread pointer | program | liba | libb
    variant II    libb | liba | program | thread pointer

So the linker can work out how far the program's own variables are from the thread pointer, and
builds those offsets into the code. The loader must put that block just where the linker assumed.

Only the loader knows where a library's block lies, so it tells the code through GOT slots. It
stores either a variable's offset from the thread pointer, or the module's id and the offset in its
block, which the code passes to `__tls_get_addr`.
"""

from typing import NamedTuple

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.records import Segment, align_up
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope


class Block(NamedTuple):
    id: int
    """The module's id, as `__tls_get_addr` takes it. Ids count from 1."""
    offset: int
    """From the thread pointer to the block's start."""
    segment: Segment


def place_blocks(scope: Scope) -> dict[Module, Block]:
    blocks: dict[Module, Block] = {}
    layout = scope.arch.tls
    used, gap = layout.gap, range(0)
    for module in scope.modules:
        segment = module.image.segment(PT.TLS)
        if segment is None or not segment.memsz:
            continue
        place = _next_place(gap.start, segment, layout.is_above)
        if scope.dialect.fills_tls_gaps and place.stop <= gap.stop:
            gap = range(place.stop, gap.stop)
        else:
            place = _next_place(used, segment, layout.is_above)
            gap = max(gap, range(used, place.start), key=len)
            used = place.stop
        offset = place.start if layout.is_above else -place.stop
        blocks[module] = Block(len(blocks) + 1, offset, segment)
    return blocks


def _next_place(used: int, segment: Segment, is_above: bool) -> range:
    """Where the block fits beyond the first `used` bytes, with the alignment of its segment. The
    range is of distances from the thread pointer, in the direction of the row."""
    skew = -segment.vaddr if is_above else segment.vaddr + segment.memsz
    start = align_up(used + skew, segment.align) - skew
    return range(start, start + segment.memsz)
