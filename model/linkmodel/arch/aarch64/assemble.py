"""Helpers with which the linker reads and writes single A64 instructions."""

from linkmodel.arch.aarch64 import ARCH, R

NOP = bytes.fromhex("1f 20 03 d5")
BTI_C, BTI_J = bytes.fromhex("5f 24 03 d5"), bytes.fromhex("9f 24 03 d5")
CALL_PADS = (BTI_C, *map(bytes.fromhex, ("df 24 03 d5", "3f 23 03 d5", "7f 23 03 d5")))
"""Under BTI a call may land on these: `bti c`, `bti jc`, `paciasp` and `pacibsp`."""
JUMP_PADS = (*CALL_PADS, BTI_J)
"""A jump through x16 or x17 may land on these."""


def word(instruction: int) -> bytes:
    return instruction.to_bytes(4, "little")


def instruction_at(code: bytes, offset: int) -> int:
    return int.from_bytes(code[offset : offset + 4], "little")


def relocated(instruction: int, type: R, address: int, target: int) -> bytes:
    """An instruction at `address`, filled in as that relocation would."""
    row = ARCH.relocations[type]
    value = row.compute(target, 0, address, 0)
    if not (row.fits(value) and row.is_aligned(value)):
        raise OverflowError(row.name)
    return row.encode(value, word(instruction))


def nops(size: int) -> bytes:
    return bytes(size % len(NOP)) + NOP * (size // len(NOP))
