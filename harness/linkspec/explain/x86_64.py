"""Reading x86-64 code up to its first jump, which is all that a PLT entry is."""

import re
from typing import NamedTuple

_RIP_RELATIVE = re.compile(r"\[rip(?: ([+-]) (\w+))?\]")


class Instruction(NamedTuple):
    address: int
    code: bytes
    text: str
    refers_to: int | None
    """The word that it reads, or the place that it jumps to."""
    jumps_directly: bool


def until_jump(code: bytes, start: int) -> list[Instruction]:
    """Empty if there is no jump."""
    import capstone

    decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    instructions = []
    for address, size, mnemonic, operands in decoder.disasm_lite(code, start):
        is_jump = mnemonic.endswith("jmp")
        is_direct = is_jump and operands[0].isdigit()
        target = int(operands, 0) if is_direct else None
        if relative := _RIP_RELATIVE.search(operands):
            target = address + size + int("".join(relative.groups("0")), 0)
        text = f"{mnemonic} {operands}".strip()
        instructions.append(
            Instruction(address, code[address - start :][:size], text, target, is_direct)
        )
        if is_jump:
            return instructions
    return []
