"""x86-64's procedure linkage table, or PLT (rules plt.lazy and plt.shape).

A compiler writes `call puts` without knowing that `puts` is in a shared library. Its address is
known only at run time, and code is read-only. So the linker sends the call to an *entry* in the
PLT, which jumps through a writable *slot* in the GOT. Only the slot is patched at run time.

To look up every function at start-up is slow, so each is *bound* lazily, at its first call:

    header:  push GOT[1]          which module is asking
             jmp  *GOT[2]         to the loader's resolver
    entry:   jmp  *slot           at first, the slot leads to the next line
             push $number         which function: the index of the slot's relocation
             jmp  header

The first call falls through to the `push`, and so reaches the resolver. That finds `puts`, writes
its address into the slot, and jumps to it. Each later call takes only the entry's first jump. The
loader fills in GOT[1] and GOT[2] at start-up.

This module has the bytes. `link/emit/relocate/plt.py` decides which functions get an entry.
"""

from linkmodel.arch.conventions import Code, PltAddresses, PltCode, fixed
from linkmodel.arch.x86_64 import ENDBR64

_NOP = b"\x90"


def _relative(opcode: str, address: int, to: int) -> bytes:
    """An instruction at `address` that ends in the distance from its own end to `to`."""
    start = bytes.fromhex(opcode)
    return start + (to - (address + len(start) + 4)).to_bytes(4, "little", signed=True)


def _header(at: PltAddresses) -> bytes:
    return (
        _relative("ff 35", at.address, at.got + 8)  # push GOT[1]: which module
        + _relative("ff 25", at.address + 6, at.got + 16)  # jmp *GOT[2]: the loader's resolver
        + bytes.fromhex("0f 1f 40 00")  # nop
    )


def _unbound(at: PltAddresses) -> bytes:
    push = b"\x68" + at.number.to_bytes(4, "little")  # push $number: which function
    return push + _relative("e9", at.address + len(push), at.header)  # jmp header


def plt_of(header: Code, jump: Code, unbound: Code) -> PltCode:
    """Puts the parts together. A stub is an entry's jump alone, for a slot that is never lazy."""
    return PltCode(header, jump.then(unbound), jump.size, stub=jump.then(fixed(b"\x66\x90")))


def protected_plt_of(header: Code, jump: Code, unbound: Code, pad: bytes) -> PltCode:
    """The same with IBT's landing pads. Only direct jumps lead to the header, so it has none."""
    jump = jump.after(pad)
    entry = jump.then(unbound.after(pad)).filled(32, _NOP)
    return PltCode(header, entry, jump.size, stub=jump.filled(16, _NOP))


_JUMP = Code(6, lambda at: _relative("ff 25", at.address, at.slot))  # jmp *slot
_PARTS = Code(16, _header), _JUMP, Code(10, _unbound)
PLT, PROTECTED_PLT = plt_of(*_PARTS), protected_plt_of(*_PARTS, ENDBR64)
