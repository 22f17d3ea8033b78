"""x86-64's PLT, in the shape that the psABI describes (rules plt.lazy and plt.shape)."""

from linkmodel.arch.conventions import Code, Jump, PltCode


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


def _entry(at: Jump) -> bytes:
    return (
        _relative("ff 25", at.address, at.slot)  # jmp *slot: at first, to the next instruction
        + (b"\x68" + at.number.to_bytes(4, "little"))  # push $number: which function
        + _relative("e9", at.address + 11, at.header)  # jmp header
    )


def _stub(at: Jump) -> bytes:
    return _relative("ff 25", at.address, at.slot) + bytes.fromhex("66 90")  # jmp *slot; nop


PLT = PltCode(Code(16, _header), Code(16, _entry), lazy_offset=6, stub=Code(8, _stub))
