"""The Cortex-A8's erratum 657417, which GNU ld works round by default for Armv7-A.

A Thumb-2 branch whose halves lie in two pages may go astray if its target is in the first of them.
So the branch is sent to a veneer in another page, which branches on. The assembler has often filled
in such a branch itself, and then no relocation marks it.
"""

from collections.abc import Iterator

from linkmodel.arch.arm import immediates as field
from linkmodel.arch.code import Veneer

_PAGE = 0x1000
_WIDE_MASK, _B, _BL, _BLX, _B_IF = 0xD000F800, 0x9000F000, 0xD000F000, 0xC000F000, 0x8000F000
_SKIP_IF_MASK, _SKIP_IF = 0xF0FF, 0xD001
"""`b<cond>`, past the next wide instruction."""


def veneers(code: bytes, address: int) -> Iterator[Veneer]:
    for home in range(-(address + 2) % _PAGE, len(code) - 3, _PAGE):
        if veneer := _veneer(code, home):
            yield veneer


def _veneer(code: bytes, home: int) -> Veneer | None:
    def word(at: int) -> int:
        return int.from_bytes(code[at : at + 4], "little") if at >= 0 else 0

    def jump_at(at: int) -> int | None:
        return at + 4 + field.DISTANCE_24.extract(word(at)) if word(at) & _WIDE_MASK == _B else None

    def is_at_risk(target: int) -> bool:
        return home + 2 - _PAGE <= target < home + 2

    branch = word(home)
    kind = branch & _WIDE_MASK
    if kind not in (_B, _BL, _BLX, _B_IF):
        return None
    distance = field.DISTANCE_19 if kind == _B_IF else field.DISTANCE_24
    origin = home + (2 if kind == _BLX else 4)
    start = origin + distance.extract(branch)
    size, target = 4, jump_at(start)
    if kind == _BLX:
        is_jump = word(start) >> 24 == 0xEA and (start - origin) % 4 == 0
        target = start + 8 + field.BRANCH.extract(word(start)) if is_jump else None
    elif kind == _B and word(start) & _SKIP_IF_MASK == _SKIP_IF and jump_at(start + 2) == origin:
        # GNU ld moves the condition into the veneer.
        size, target, distance = 10, jump_at(start + 6), field.DISTANCE_19
        branch = _B_IF | (word(start) >> 8 & 15) << 6
    if target is None or is_at_risk(start) or not is_at_risk(target):
        return None
    original = distance.insert(target - origin, branch).to_bytes(4, "little")
    return Veneer(home, start, size, original, may_be_thunk=size == 4)
