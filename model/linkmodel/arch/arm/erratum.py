"""The Cortex-A8's erratum 657417, which GNU ld works around by default for Armv7-A.

A wide Thumb branch whose halves lie in two pages may go to a wrong address. That happens if its
target is in the first page, and it follows a wide instruction that is no branch. So the linker
sends the branch to a veneer in another page, which branches on to the target. Often no relocation
marks such a branch, because the assembler has filled it in.
"""

from collections.abc import Iterator
from struct import unpack_from

from linkmodel.arch.arm import immediates as field
from linkmodel.arch.arm.decode import thumb_size
from linkmodel.arch.code import Veneer

_PAGE = 0x1000
_WIDE_MASK, _B, _BL, _BLX, _B_IF = 0xD000F800, 0x9000F000, 0xD000F000, 0xC000F000, 0x8000F000
_SKIP_IF_MASK, _SKIP_IF = 0xF0FF, 0xD001
"""`b<cond>`, past the next wide instruction."""


def _page_ends(code: bytes, address: int) -> range:
    """The offsets at which a wide instruction would lie in two pages."""
    return range(-(address + 2) % _PAGE, len(code) - 3, _PAGE)


def _target(branch: int, offset: int) -> int | None:
    """Where the wide branch at a page's last halfword leads. None if it is no branch."""
    kind = branch & _WIDE_MASK
    if kind not in (_B, _BL, _BLX, _B_IF) or (kind == _B_IF and branch >> 7 & 7 == 7):
        return None  # The last two conditions encode other instructions.
    distance = field.DISTANCE_19 if kind == _B_IF else field.DISTANCE_24
    return offset + (2 if kind == _BLX else 4) + distance.extract(branch)


def _is_in_first_page(target: int, home: int) -> bool:
    return home + 2 - _PAGE <= target < home + 2


def find_657417(code: bytes, address: int) -> Iterator[int]:
    """The offsets of the harmful pairs of instructions, if those bytes are Thumb code."""
    for home in (home for home in _page_ends(code, address) if home >= 4):
        before, branch = unpack_from("<II", code, home - 4)
        target = _target(branch, home)
        follows_wide = thumb_size(code[home - 4 : home]) == 4 and _target(before, home) is None
        if follows_wide and target is not None and _is_in_first_page(target, home):
            yield home - 4


def veneers(code: bytes, address: int) -> Iterator[Veneer]:
    return filter(None, (_veneer(code, home) for home in _page_ends(code, address)))


def _veneer(code: bytes, home: int) -> Veneer | None:
    def word(at: int) -> int:
        return int.from_bytes(code[at : at + 4], "little") if at >= 0 else 0

    def jump_at(at: int) -> int | None:
        return at + 4 + field.DISTANCE_24.extract(word(at)) if word(at) & _WIDE_MASK == _B else None

    branch = word(home)
    if (start := _target(branch, home)) is None:
        return None
    kind = branch & _WIDE_MASK
    distance = field.DISTANCE_19 if kind == _B_IF else field.DISTANCE_24
    origin = home + (2 if kind == _BLX else 4)
    size, target = 4, jump_at(start)
    if kind == _BLX:
        is_jump = word(start) >> 24 == 0xEA and (start - origin) % 4 == 0
        target = start + 8 + field.BRANCH.extract(word(start)) if is_jump else None
    elif kind == _B and word(start) & _SKIP_IF_MASK == _SKIP_IF and jump_at(start + 2) == origin:
        # GNU ld moves the condition into the veneer.
        size, target, distance = 10, jump_at(start + 6), field.DISTANCE_19
        branch = _B_IF | (word(start) >> 8 & 15) << 6
    if target is None or _is_in_first_page(start, home) or not _is_in_first_page(target, home):
        return None
    original = distance.insert(target - origin, branch).to_bytes(4, "little")
    return Veneer(home, start, size, original, may_be_thunk=size == 4)
