"""AArch64's PLT and thunks (rules plt.lazy and plt.shape). `x86_64/plt.py` explains the idea.

The ABI lets the linker overwrite x16 and x17 between a caller and its callee, so both use those.
An entry leaves its slot's address in x16, from which the resolver works out the function. So an
entry pushes no number, and every unbound slot leads straight to the header.
"""

from linkmodel.arch.aarch64 import R
from linkmodel.arch.aarch64.assemble import BTI_C, JUMP_PADS, NOP, relocated, word
from linkmodel.arch.conventions import Code, PltAddresses, PltCode, Protection, Thunks

_ADRP_X16, _ADD_X16, _BR_X16 = 0x90000010, 0x91000210, 0xD61F0200


def _through(address: int, slot: int) -> bytes:
    return (
        relocated(_ADRP_X16, R.ADR_PREL_PG_HI21, address, slot)  # adrp x16, slot
        + relocated(0xF9400211, R.LDST64_ABS_LO12_NC, 0, slot)  # ldr x17, [x16, :lo12:slot]
        + relocated(_ADD_X16, R.ADD_ABS_LO12_NC, 0, slot)  # add x16, x16, :lo12:slot
        + word(0xD61F0220)  # br x17
    )


def _header(at: PltAddresses) -> bytes:
    save = word(0xA9BF7BF0)  # stp x16, x30, [sp, -16]!
    return save + _through(at.address + 4, at.got + 16)  # GOT[2]: the loader's resolver


_ENTRY = Code(16, lambda at: _through(at.address, at.slot))
_HEADER = Code(20, _header)
PLT = PltCode(_HEADER.filled(32, NOP), _ENTRY, lazy_offset=None, stub=_ENTRY)

_BTI_HEADER, _BTI_ENTRY = (code.after(BTI_C).filled(32, NOP) for code in (_HEADER, _ENTRY))
_BTI_PLT = PltCode(_BTI_HEADER, _BTI_ENTRY, lazy_offset=None, stub=_BTI_ENTRY)
BTI = Protection(_BTI_PLT, _BTI_PLT, JUMP_PADS, tag=0x70000001)  # DT_AARCH64_BTI_PLT


def _jump(address: int, target: int) -> bytes:
    return relocated(0x14000000, R.JUMP26, address, target)  # b target


def _far_jump(address: int, target: int, is_fixed: bool) -> bytes:
    try:
        page = relocated(_ADRP_X16, R.ADR_PREL_PG_HI21, address, target)
    except OverflowError:
        if not is_fixed:
            raise
        load = word(0x58000050)  # ldr x16, the word after the next instruction
        return load + word(_BR_X16) + target.to_bytes(8, "little")
    return page + relocated(_ADD_X16, R.ADD_ABS_LO12_NC, 0, target) + word(_BR_X16) + NOP


THUNKS = Thunks(size=16, align=8, jump=_jump, far_jump=_far_jump)
