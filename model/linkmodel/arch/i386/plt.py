"""i386's two PLTs, which work as `x86_64/plt.py` explains (rules plt.lazy and plt.shape).

No instruction can address a slot relative to itself. So the PLT of a program at a fixed address
holds the slots' addresses. The PLT of a position-independent module counts from %ebx, in which each
caller has put the GOT's address.
"""

from collections.abc import Callable

from linkmodel.arch.conventions import Code, PltAddresses
from linkmodel.arch.i386 import ARCH, ENDBR32
from linkmodel.arch.x86_64.plt import plt_of, protected_plt_of

_JMP, _PUSH = 4, 6
"""The values of ModRM's `reg` field that choose these operations for opcode 0xff."""


def _with(opcode: str, number: int) -> bytes:
    return bytes.fromhex(opcode) + (number % 2**32).to_bytes(4, "little")


def _at_address(operation: int, word: int, got: int) -> bytes:
    return _with(f"ff {0x05 | operation << 3:02x}", word)


def _from_ebx(operation: int, word: int, got: int) -> bytes:
    return _with(f"ff {0x83 | operation << 3:02x}", word - got)


def _parts(use: Callable[[int, int, int], bytes]) -> tuple[Code, Code, Code]:
    def header(at: PltAddresses) -> bytes:
        return (
            use(_PUSH, at.got + 4, at.got)  # push GOT[1]: which module
            + use(_JMP, at.got + 8, at.got)  # jmp *GOT[2]: the loader's resolver
            + b"\x90" * 4
        )

    jump = Code(6, lambda at: use(_JMP, at.slot, at.got))  # jmp *slot
    return Code(16, header), jump, Code(10, _unbound)


def _unbound(at: PltAddresses) -> bytes:
    push = _with("68", at.number * ARCH.relocation_format.record.size)  # push: which function
    return push + _with("e9", at.header - (at.address + 10))  # jmp header


def _unprepared_stub(at: PltAddresses) -> bytes:
    """A stub that needs no %ebx. It finds its own address, and preserves every register."""
    return (
        _with("50 e8", 0)  # push %eax; call 1f
        + _with("58 8b 80", at.slot - (at.address + 6))  # 1: pop %eax; mov slot-1b(%eax), %eax
        + bytes.fromhex("87 04 24 c3")  # xchg %eax, (%esp); ret
    ).ljust(24, b"\x90")


_FIXED, _MOVING, _UNPREPARED = _parts(_at_address), _parts(_from_ebx), Code(24, _unprepared_stub)
PLT, PROTECTED_PLT = plt_of(*_FIXED), protected_plt_of(*_FIXED, ENDBR32)
PIC_PLT = plt_of(*_MOVING)._replace(unprepared_stub=_UNPREPARED)
PROTECTED_PIC_PLT = protected_plt_of(*_MOVING, ENDBR32)._replace(
    unprepared_stub=_UNPREPARED.after(ENDBR32)
)
