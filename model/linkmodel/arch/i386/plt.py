"""i386's two PLTs (rules plt.lazy and plt.shape).

No instruction can name a slot relative to itself. So a program's PLT has the slots' addresses built
in, and that of a module that moves counts from %ebx, where each caller has put the GOT's address.
"""

from collections.abc import Callable

from linkmodel.arch.conventions import Code, Jump, PltCode
from linkmodel.arch.i386 import ARCH

_JMP, _PUSH = 4, 6
"""What opcode 0xff does with a word of memory."""


def _with(opcode: str, number: int) -> bytes:
    return bytes.fromhex(opcode) + (number % 2**32).to_bytes(4, "little")


def _at_address(operation: int, word: int, got: int) -> bytes:
    return _with(f"ff {0x05 | operation << 3:02x}", word)


def _from_ebx(operation: int, word: int, got: int) -> bytes:
    return _with(f"ff {0x83 | operation << 3:02x}", word - got)


def _plt(use: Callable[[int, int, int], bytes]) -> PltCode:
    def header(at: Jump) -> bytes:
        return (
            use(_PUSH, at.got + 4, at.got)  # push GOT[1]: which module
            + use(_JMP, at.got + 8, at.got)  # jmp *GOT[2]: the loader's resolver
            + b"\x90" * 4
        )

    def entry(at: Jump) -> bytes:
        return (
            use(_JMP, at.slot, at.got)  # jmp *slot: at first, to the next instruction
            + _with("68", at.number * ARCH.relocation_format.record.size)  # push: which function
            + _with("e9", at.header - (at.address + 16))  # jmp header
        )

    def stub(at: Jump) -> bytes:
        return use(_JMP, at.slot, at.got) + bytes.fromhex("66 90")  # jmp *slot; nop

    return PltCode(Code(16, header), Code(16, entry), lazy_offset=6, stub=Code(8, stub))


def _unprepared_stub(at: Jump) -> bytes:
    """It finds its own address, and leaves every register as it was."""
    return (
        _with("50 e8", 0)  # push %eax; call 1f
        + _with("58 8b 80", at.slot - (at.address + 6))  # 1: pop %eax; mov slot-1b(%eax), %eax
        + bytes.fromhex("87 04 24 c3")  # xchg %eax, (%esp); ret
    ).ljust(24, b"\x90")


PLT = _plt(_at_address)
PIC_PLT = _plt(_from_ebx)._replace(unprepared_stub=Code(24, _unprepared_stub))
