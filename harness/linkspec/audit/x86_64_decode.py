"""x86-64 instructions as plain data, and as text. The only part of the audit that uses Capstone."""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from typing import Any, NamedTuple

from linkmodel.formats.elf import Section

LONGEST_INSTRUCTION = 15

_LEGACY = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
REGISTERS = (*(f"r{name}" for name in _LEGACY), *(f"r{number}" for number in range(8, 16)))
_NUMBERS = {
    **{name: number for number, name in enumerate(REGISTERS)},
    **{f"e{name}": number for number, name in enumerate(_LEGACY)},
    **{f"r{number}d": number for number in range(8, 16)},
}
_ADDRESS = re.compile(r"(?<=\[)rip(?: [+-] \w+)?(?=\])|\b0x[0-9a-f]+\b|\b0$")


class Register(NamedTuple):
    number: int
    size: int


class Location(NamedTuple):
    base: int | None
    is_pc_relative: bool
    in_thread_segment: bool
    displacement: int


Operand = Register | Location | int | None
"""None is any operand that no linker writes, such as a byte register or a scaled index."""


class Instruction(NamedTuple):
    size: int
    mnemonic: str
    operands: tuple[Operand, ...]
    """The destination comes first. A branch's target is counted from the instruction's start."""


@cache
def _disassembler(detail: bool) -> Any:
    import capstone

    disassembler = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    disassembler.detail = detail
    disassembler.skipdata = not detail
    return disassembler


@lru_cache(maxsize=1 << 14)
def decode(code: bytes) -> Instruction | None:
    """The first instruction, or None if the bytes are not one."""
    for found in _disassembler(True).disasm(code, 0, 1):
        mnemonic = found.mnemonic.split()[-1]  # `bnd` and `notrack` change nothing here.
        operands = tuple(_operand(found, operand) for operand in found.operands)
        return Instruction(found.size, mnemonic, operands)
    return None


def _operand(instruction: Any, operand: Any) -> Operand:
    from capstone import x86_const

    if operand.type == x86_const.X86_OP_IMM:
        return int(operand.imm)
    if operand.type == x86_const.X86_OP_REG:
        number = _NUMBERS.get(instruction.reg_name(operand.reg))
        return None if number is None else Register(number, operand.size)
    memory = operand.mem
    base, segment = instruction.reg_name(memory.base), instruction.reg_name(memory.segment)
    if memory.index or segment == "gs" or base not in (None, "rip", *REGISTERS):
        return None
    return Location(_NUMBERS.get(base), base == "rip", segment == "fs", memory.disp)


def instruction_span(section: Section, start: int, offset: int) -> tuple[int, int]:
    length = 1 << (offset - start + LONGEST_INSTRUCTION).bit_length()  # So that sweeps are shared.
    edges = _instruction_edges(section, start, length)
    index = bisect_right(edges, offset)
    return (edges[index - 1], edges[index]) if index < len(edges) else (offset, offset)


@lru_cache(maxsize=32)
def _instruction_edges(section: Section, start: int, length: int) -> list[int]:
    found = _disassembler(False).disasm_lite(section.data[start : start + length], start)
    return [start, *(address + size for address, size, _, _ in found)]


def disassemble(code: bytes, address: int, name: str | None) -> str:
    lines = []
    for _, _, mnemonic, operands in _disassembler(False).disasm_lite(code, address):
        found = [] if name is None or mnemonic == "nop" else list(_ADDRESS.finditer(operands))
        if found:
            match = next((m for m in found if m[0].startswith("rip")), found[0])
            shown = f"rip + {name}" if match[0].startswith("rip") else name
            operands = f"{operands[: match.start()]}{shown}{operands[match.end() :]}"
        lines.append(f"{mnemonic} {operands}".strip())
    return "; ".join(lines)
