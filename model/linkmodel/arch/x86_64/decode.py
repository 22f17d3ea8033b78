"""Decodes x86 instructions into `operations`, in 64-bit or 32-bit mode, with Capstone's help."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Any

from linkmodel.arch.disassembly import Syntax, disassembler
from linkmodel.arch.operations import (
    MEMORY,
    Clobber,
    Exchange,
    Expression,
    Here,
    Instruction,
    Jump,
    Load,
    Operation,
    Popped,
    Push,
    Register,
    Set,
    Stop,
    Sum,
    ThreadPointer,
    Use,
)
from linkmodel.formats.elf.file import Section

LONGEST = 15

_ADDRESSES = (r"(?<=\[)rip(?: [+-] \w+)?(?=\])", "rip + "), (r"\b0x[0-9a-f]+\b|\b0$", "")
SYNTAXES = {8: Syntax("X86", ("64",), _ADDRESSES), 4: Syntax("X86", ("32",), _ADDRESSES)}
"""By the size of a register."""

_LEGACY = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
REGISTERS = (*(f"r{name}" for name in _LEGACY), *(f"r{number}" for number in range(8, 16)))
_LOW_HALVES = (*(f"e{name}" for name in _LEGACY), *(f"r{number}d" for number in range(8, 16)))
_NUMBERS = {name: n for names in (REGISTERS, _LOW_HALVES) for n, name in enumerate(names)}
_THREAD_SEGMENT = {8: "fs", 4: "gs"}
_TOP_OF_STACK = Load(Sum(Register(REGISTERS.index("rsp")), 0))
_NO_EFFECT = ("nop", "endbr64", "endbr32")
_WIDE = b"\x48", b"\x49", b"\x4c"
"""REX.W, alone or with REX.B or REX.R."""
_IDLE = {
    b"\xf3\x0f\x1e\xfa": "endbr64",
    **dict.fromkeys(map(bytes.fromhex, ("90", "6690", "0f1f4000", "0f1f440000")), "nop"),
}
_LEAVES = ("int", "ud", "hlt", "j", "loop")
"""How the names of traps and of conditional branches start."""
_PREFIXES = rb"[\x26\x2e\x36\x3e\x40-\x4f\x64-\x67\xf2\xf3]*"
_NARROWED = re.compile(_PREFIXES + rb"\x66" + _PREFIXES + rb"(?<![\x48-\x4f])[\xe8\xe9\xff]")
"""A branch with a size prefix that no REX.W overrules. AMD's CPUs cut its target to 16 bits."""
_FAR = (3, 5)
"""After opcode 0xff: a call and a jump to another segment. Capstone shows them as plain ones."""
_IDLE_PREFIX = b"\x2e"
_MAP_4 = b"".join(rb"\x%02x" % byte for byte in range(4, 256, 8))
_NEWER_THAN_CAPSTONE = re.compile(rb"\xd5|\x62[%s]|[\x40-\x4f]?\x0f\x38\x8b" % _MAP_4)
"""APX's two prefixes, and MOVRS."""
_COMPUTES, _COMPARES = ("adc", "and", "or", "sbb", "xor"), ("cmp", "test")
_WRITES = ("mov", "add", "sub", *_COMPUTES)


@lru_cache(maxsize=1 << 14)
def decode(word: int, code: bytes) -> Instruction | None:
    usual = _plt_instruction(word, code) or (_usual_instruction(code) if word == 8 else None)
    return usual or decode_any(word, code)


def _plt_instruction(word: int, code: bytes) -> Instruction | None:
    """A fast path for the three instructions of a PLT entry, as Capstone is slow for thousands."""
    size = 6 if code.startswith(b"\xff") else 5
    if len(code) < size:
        return None
    number = int.from_bytes(code[size - 4 : size], "little", signed=True)
    match code[: size - 4]:
        case b"\xff\x25" if word == 8:
            return Instruction(size, "jmp", (Jump(Load(Here(size + number))),))
        case b"\x68" if number >= 0:
            return Instruction(size, "push", (Push(number),))
        case b"\xe9":
            distance = size + number if word == 8 else (size + number) % 2**32
            return Instruction(size, "jmp", (Jump(Here(distance)),))
    return None


def _usual_instruction(code: bytes) -> Instruction | None:
    """A fast path for the rest of a 64-bit PLT and of relaxed code, to avoid importing Capstone."""
    if idle := next(filter(code.startswith, _IDLE), None):
        return Instruction(len(idle), _IDLE[idle], ())
    size = 7 if code.startswith(_WIDE) else 6
    number = int.from_bytes(code[size - 4 : size], "little", signed=True)
    address = Here(size + number)
    match tuple(code[: size - 4]) if len(code) >= size else ():
        case 0xFF, 0x35:
            return Instruction(size, "push", (Push(Load(address)),))
        case 0xFF, 0x15:
            return Instruction(size, "call", (Jump(Load(address), MEMORY),))
        case 0x67, 0xE8:
            return Instruction(size, "call", (Jump(address, MEMORY),))
        case rex, 0x8B, operands if operands & 0xC7 == 5:
            register = (rex & 4) << 1 | operands >> 3
            return Instruction(size, "mov", (Set(register, Load(address)),))
        case rex, 0xC7, operands if operands & 0xF8 == 0xC0:
            return Instruction(size, "mov", (Set((rex & 1) << 3 | operands & 7, number),))
    return None


def decode_any(word: int, code: bytes) -> Instruction | None:
    if word == 8 and is_apx(code):
        return _decode_apx(code)
    for found in disassembler(SYNTAXES[word], True).disasm(code, 0, 1):
        name = found.mnemonic.split()[-1]  # `bnd` and `notrack` change nothing here.
        if name in _NO_EFFECT:
            return Instruction(found.size, name, ())
        if word == 8 and name in ("call", "jmp") and _NARROWED.match(code):
            return Instruction(found.size, name, (Stop(),))
        if found.opcode[0] == 0xFF and found.modrm >> 3 & 7 in _FAR:
            return Instruction(found.size, name, (Stop(),))
        operands = [_operand(word, found, operand) for operand in found.operands]
        size = found.operands[0].size if operands else word
        operations = _operations(name, operands, size, word)
        return Instruction(found.size, name, operations, _base(operands))
    return None


def is_apx(code: bytes) -> bool:
    return bool(_NEWER_THAN_CAPSTONE.match(code.lstrip(_IDLE_PREFIX)))


def _decode_apx(code: bytes) -> Instruction | None:
    from linkmodel.arch.x86_64.apx import take_apart

    if (found := take_apart(code, len(code) - len(code.lstrip(_IDLE_PREFIX)))) is None:
        return None
    operations = found.operations or _operations(found.name, [*found.operands], found.width, 8)
    return Instruction(found.size, found.name, operations, _base([*found.operands]))


def _base(operands: list[Expression | None]) -> int | None:
    for operand in operands:
        match operand:
            case Load(Sum(Register(number))):
                return number
    return None


def _operations(
    name: str, operands: list[Expression | None], size: int, word: int
) -> tuple[Operation, ...] | None:
    if name != "jmp" and name.startswith(_LEAVES):
        target = operands[0] if name.startswith(("j", "loop")) else None
        return (Stop(target if isinstance(target, int) else None),)
    if name in _WRITES and isinstance(operands[0], Load):
        return (Clobber(MEMORY),)
    known = [operand for operand in operands if operand is not None]
    if len(known) < len(operands):
        return (Stop(),) if name in ("call", "jmp") else None
    is_narrow = size < word
    match name, known:
        case "call" | "jmp", [Load()] if size != word:
            return (Stop(),)
        case "call" | "jmp", [target]:
            target = Here(target) if isinstance(target, int) else target
            return (Jump(target, MEMORY if name == "call" else None),)
        case "ret", _:
            return (Stop(),) if known else (Jump(Popped()),)
        case "pop", [Register(number)] if not is_narrow:
            return (Set(number, Popped()),)
        case "xchg", [top, Register(number)] if top == _TOP_OF_STACK and not is_narrow:
            return (Exchange(number),)
        case "push", [source] if not is_narrow:
            return (Push(source),)
        case "mov" | "movabs", [Register(number) as register, source]:
            return () if source == register and not is_narrow else (Set(number, source, is_narrow),)
        case "lea", [Register(number) as register, Load(address)]:
            is_idle = address == Sum(register, 0) and not is_narrow
            return () if is_idle else (Set(number, address, is_narrow),)
        case "xor" | "sub", [Register(number) as register, source] if source == register:
            return (Set(number, 0),)
        case "add" | "sub", [Register(number) as register, source]:
            return (Set(number, Sum(register, source, 1 if name == "add" else -1), is_narrow),)
        case "neg", [Register(number) as register]:
            return (Set(number, Sum(0, register, -1), is_narrow),)
        case "test", [Load() as source, Register(number)]:
            return (Use(f"test {number} {size}", source),)
        case _, [Register(number), source] if name in _COMPUTES or name in _COMPARES:
            return (Use(f"{name} {number} {size}", source, number if name in _COMPUTES else None),)
    return None


def _operand(word: int, instruction: Any, operand: Any) -> Expression | None:
    """None for an operand that no linker writes, such as a byte register or a scaled index."""
    from capstone import x86_const

    if operand.type == x86_const.X86_OP_IMM:
        return int(operand.imm)
    if operand.type == x86_const.X86_OP_REG:
        number = _NUMBERS.get(instruction.reg_name(operand.reg))
        return None if number is None else Register(number)
    memory = operand.mem
    names = [instruction.reg_name(part) for part in (memory.base, memory.index) if part]
    names = [name for name in names if name not in ("eiz", "riz")]
    address: Expression
    if not names:
        address = int(memory.disp)
    elif names == ["rip"]:
        address = Here(instruction.size + memory.disp)
    else:
        is_whole = names[0] in (REGISTERS if word == 8 else _LOW_HALVES)
        if not is_whole or names[1:] or (memory.scale != 1 and not memory.base):
            return None
        address = Sum(Register(_NUMBERS[names[0]]), memory.disp)
    segment = instruction.reg_name(memory.segment)
    if segment in _THREAD_SEGMENT.values():
        return ThreadPointer(address) if segment == _THREAD_SEGMENT[word] else None
    return Load(address)


def instruction_span(word: int, section: Section, start: int, offset: int) -> tuple[int, int]:
    length = 1 << (offset - start + LONGEST).bit_length()  # Rounded up, to hit the cache.
    edges = _instruction_edges(word, section, start, length)
    index = bisect_right(edges, offset)
    return (edges[index - 1], edges[index]) if index < len(edges) else (offset, offset)


@lru_cache(maxsize=32)
def _instruction_edges(word: int, section: Section, start: int, length: int) -> list[int]:
    found = disassembler(SYNTAXES[word]).disasm_lite(section.data[start : start + length], start)
    return [start, *(address + size for address, size, _, _ in found)]
