"""Arm's PLT and veneers (rules plt.lazy and plt.shape). `x86_64/plt.py` explains the idea.

The ABI lets the linker overwrite ip, which is r12, between a caller and its callee. An entry leaves
its slot's address there, from which the resolver works out the function. So every unbound slot
leads straight to the header.

Veneer is Arm's word for a thunk. A branch needs one if its target is too far, and also if its
target is in the other state. Only a call can change state by itself, as BLX, and only from Armv5
on. A veneer starts in the state of its branch. It loads the target's code address, and jumps there
by an instruction that the link's profile has.
"""

from collections.abc import Callable
from struct import pack

from linkmodel.arch.arm import ARM, THUMB
from linkmodel.arch.arm import immediates as field
from linkmodel.arch.arm.attributes import Profile
from linkmodel.arch.conventions import Code, MappingSymbols, PltAddresses, PltCode, Thunks


def _arm(*words: int) -> bytes:
    return pack(f"<{len(words)}I", *(word % 2**32 for word in words))


def _thumb(*halfwords: int) -> bytes:
    return pack(f"<{len(halfwords)}H", *halfwords)


def _header(at: PltAddresses) -> bytes:
    return _arm(
        0xE52DE004,  # push {lr}
        0xE59FE004,  # ldr lr, the last word
        0xE08FE00E,  # add lr, pc, lr
        0xE5BEF008,  # ldr pc, [lr, 8]!  GOT[2]: the loader's resolver
        at.got - (at.address + 16),
    )


def _entry(at: PltAddresses) -> bytes:
    return _arm(
        0xE59FC004,  # ldr ip, the last word
        0xE08CC00F,  # add ip, ip, pc
        0xE59CF000,  # ldr pc, [ip]
        at.slot - (at.address + 12),
    )


def _thumb_header(at: PltAddresses) -> bytes:
    # push {lr}; ldr lr, the last word; add lr, pc; ldr pc, [lr, 8]!
    code = _thumb(0xB500, 0xF8DF, 0xE008, 0x44FE, 0xF85E, 0xFF08)
    return code + _arm(at.got - (at.address + 10))


def _thumb_entry(at: PltAddresses) -> bytes:
    # ldr ip, the last word; add ip, pc; ldr pc, [ip]; nop
    code = _thumb(0xF8DF, 0xC008, 0x44FC, 0xF8DC, 0xF000, 0xBF00)
    return code + _arm(at.slot - (at.address + 8))


def _marks(state: int, size: int) -> MappingSymbols:
    """The mapping symbols for code whose last word is data."""
    return (0, "$t" if state == THUMB else "$a"), (size - 4, "$d")


def _plt(state: int, header_size: int, *writers: Callable[[PltAddresses], bytes]) -> PltCode:
    header, entry = (
        Code(size, write, state, _marks(state, size))
        for size, write in zip((header_size, 16), writers, strict=True)
    )
    return PltCode(header, entry, lazy_offset=None, stub=entry)


PLT, THUMB_PLT = _plt(ARM, 20, _header, _entry), _plt(THUMB, 16, _thumb_header, _thumb_entry)


def _jump(address: int, target: int) -> bytes:
    """`b target`. In Thumb it is the short form if that reaches, as some CPUs lack the wide one."""
    if address & THUMB == ARM:
        return _arm(field.BRANCH.insert(target - address - 8, 0xEA000000))
    if (distance := target - (address - THUMB) - 4) >> field.JUMP11.width - 1 not in (0, -1):
        return _arm(field.JUMP24.insert(distance, 0x9000F000))
    return _thumb(field.JUMP11.insert(distance, 0xE000))


def thunks_for(profile: Profile) -> Thunks:
    def far_jump(address: int, target: int, is_fixed: bool) -> bytes:
        """Its last word holds the target's address, or a distance to it if the module may move."""
        start = address & ~THUMB
        if address & THUMB:
            # push {r0}; ldr r0, the last word; mov ip, r0; pop {r0}; add ip, pc; bx ip
            code = _thumb(0xB401, 0x4802, 0x4684, 0xBC01, 0x46C0 if is_fixed else 0x44FC, 0x4760)
            if profile.has_thumb2:  # Only the M profile promises a veneer room on the stack.
                code = _thumb(0xF8DF, 0xC008, 0x46C0, 0x46C0) + code[8:]  # ldr ip, the last word
        else:
            # ldr ip, the last word; add ip, ip, pc; bx ip
            leave = 0xE12FFF1C if profile.has_bx else 0xE1A0F00C
            code = _arm(0xE59FC004, 0xE1A00000 if is_fixed else 0xE08CC00F, leave)
        return code + _arm(target if is_fixed else target - (start + 12))

    def by_way_of_arm(address: int, target: int, is_fixed: bool) -> bytes:
        """Before Thumb-2, Thumb code cannot load ip. So the veneer first changes to Arm state."""
        if address & THUMB == ARM:
            return far_jump(address, target, is_fixed)
        return _thumb(0x4778, 0x46C0) + far_jump(address - THUMB + 4, target, is_fixed)  # bx pc

    if profile.has_arm and not profile.has_thumb2:
        marks = _marks(ARM, 16), ((0, "$t"), (4, "$a"), (16, "$d"))
        return Thunks(20, 4, _jump, by_way_of_arm, marks)
    return Thunks(16, 4, _jump, far_jump, (_marks(ARM, 16), _marks(THUMB, 16)))
