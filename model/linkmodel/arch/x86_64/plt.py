"""x86-64's PLT, in the shape that the psABI describes (rules plt.lazy and plt.shape)."""

from linkmodel.arch.conventions import Code, Jump, PltCode, fixed
from linkmodel.arch.x86_64 import ENDBR64

_NOP = b"\x90"


def _relative(opcode: str, address: int, to: int) -> bytes:
    """An instruction at `address` that ends in the distance from its own end to `to`."""
    start = bytes.fromhex(opcode)
    return start + (to - (address + len(start) + 4)).to_bytes(4, "little", signed=True)


def _header(at: Jump) -> bytes:
    return (
        _relative("ff 35", at.address, at.got + 8)  # push GOT[1]: which module
        + _relative("ff 25", at.address + 6, at.got + 16)  # jmp *GOT[2]: the loader's resolver
        + bytes.fromhex("0f 1f 40 00")  # nop
    )


def _unbound(at: Jump) -> bytes:
    push = b"\x68" + at.number.to_bytes(4, "little")  # push $number: which function
    return push + _relative("e9", at.address + len(push), at.header)  # jmp header


def plt_of(header: Code, jump: Code, unbound: Code) -> PltCode:
    """An entry jumps through its slot, which at first leads to the next instruction."""
    return PltCode(header, jump.then(unbound), jump.size, stub=jump.then(fixed(b"\x66\x90")))


def protected_plt_of(header: Code, jump: Code, unbound: Code, pad: bytes) -> PltCode:
    """The same under IBT. Only direct jumps lead to the header, so it needs no landing pad."""
    jump = jump.after(pad)
    entry = jump.then(unbound.after(pad)).filled(32, _NOP)
    return PltCode(header, entry, jump.size, stub=jump.filled(16, _NOP))


_JUMP = Code(6, lambda at: _relative("ff 25", at.address, at.slot))  # jmp *slot
_PARTS = Code(16, _header), _JUMP, Code(10, _unbound)
PLT, PROTECTED_PLT = plt_of(*_PARTS), protected_plt_of(*_PARTS, ENDBR64)
