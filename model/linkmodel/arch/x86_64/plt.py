"""x86-64's PLT, in the shape that the psABI describes (rules plt.lazy and plt.shape)."""

from linkmodel.arch.conventions import PltCode


def _relative(opcode: str, address: int, to: int) -> bytes:
    """An instruction at `address` that ends in the distance from its own end to `to`."""
    start = bytes.fromhex(opcode)
    return start + (to - (address + len(start) + 4)).to_bytes(4, "little", signed=True)


def _header(address: int, got: int) -> bytes:
    return (
        _relative("ff 35", address, got + 8)  # push GOT[1]: which module
        + _relative("ff 25", address + 6, got + 16)  # jmp *GOT[2]: the loader's resolver
        + bytes.fromhex("0f 1f 40 00")  # nop
    )


def _entry(address: int, slot: int, header: int, index: int) -> bytes:
    return (
        _relative("ff 25", address, slot)  # jmp *slot: at first, to the next instruction
        + (b"\x68" + index.to_bytes(4, "little"))  # push $index: which function
        + _relative("e9", address + 11, header)  # jmp header
    )


def _stub(address: int, slot: int) -> bytes:
    return _relative("ff 25", address, slot) + bytes.fromhex("66 90")  # jmp *slot; nop


PLT = PltCode(
    reserved_slots=3,
    align=16,
    header_size=16,
    header=_header,
    entry_size=16,
    entry=_entry,
    lazy_offset=6,
    stub_size=8,
    stub=_stub,
)
