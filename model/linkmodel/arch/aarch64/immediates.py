"""The fields of A64's instructions that relocations fill."""

from linkmodel.arch.immediate import Bits, Immediate


def _distance(width: int, at: int) -> Immediate:
    """A signed distance that counts in instructions."""
    return Immediate((Bits(2, width, at, is_signed=True),), width + 2, align=4)


def _address(low: int, is_part: bool) -> Immediate:
    runs = Bits(low, 2, 29), Bits(low + 2, 19, 5, is_signed=True)
    return Immediate(runs, low + 21, is_part=is_part)


def low12(size: int) -> Immediate:
    """An offset in a page. A load or a store of `size` bytes holds it in units of that size."""
    scale = size.bit_length() - 1
    return Immediate((Bits(scale, 12 - scale, 10),), 12, align=size, is_part=True)


def only12(size: int) -> Immediate:
    """The same field, where no other instruction supplies higher bits."""
    return low12(size)._replace(is_part=False)


def move(group: int, is_part: bool = True) -> Immediate:
    """Sixteen bits, for MOVZ or MOVK."""
    return Immediate((Bits(16 * group, 16, 5),), 16 * group + 16, is_part=is_part)


def signed_move(group: int) -> Immediate:
    """The first of a run of moves. The linker makes it MOVZ, or MOVN for a negative value."""
    return move(group, is_part=group > 0)._replace(width=16 * group + 17, positive_bit=1 << 30)


BRANCH = _distance(26, at=0)
CONDITIONAL_BRANCH = LITERAL = _distance(19, at=5)
TEST_BRANCH = _distance(14, at=5)
ADR = _address(0, is_part=False)
ADRP = _address(12, is_part=True)
HIGH12 = Immediate((Bits(12, 12, 10),), 24, is_part=True)
LOW15 = Immediate((Bits(3, 12, 10),), 15, align=8)
