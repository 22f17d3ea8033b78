"""What the RISC-V instructions that linkers write or rewrite do, the compressed ones too."""

from functools import lru_cache

from linkmodel.arch.immediate import signed
from linkmodel.arch.operations import (
    MEMORY,
    Clobber,
    Expression,
    Here,
    Instruction,
    Jump,
    Load,
    Operation,
    Register,
    Set,
    SomeBits,
    Stop,
    Sum,
    Use,
)
from linkmodel.arch.riscv64.immediates import (
    B_TYPE,
    CB_TYPE,
    CJ_TYPE,
    I_TYPE,
    J_TYPE,
    S_TYPE,
    U_TYPE,
)

RA, SP, GP, TP = 1, 2, 3, 4

_LOAD, _LOAD_FP, _OP_IMM, _AUIPC, _OP_IMM_32 = 0x03, 0x07, 0x13, 0x17, 0x1B
_STORE, _STORE_FP, _OP, _LUI, _OP_32 = 0x23, 0x27, 0x33, 0x37, 0x3B
_BRANCH, _JALR, _JAL, _SYSTEM = 0x63, 0x67, 0x6F, 0x73


def size_of(code: bytes) -> int:
    return 4 if code and code[0] & 3 == 3 else 2


@lru_cache(maxsize=1 << 14)
def decode(word_size: int, code: bytes) -> Instruction | None:
    size = size_of(code)
    if len(code) < size:
        return None
    word = int.from_bytes(code[:size], "little")
    return _full(word, word_size) if size == 4 else _compressed(word, word_size)


def _read(number: int) -> Expression:
    return Register(number) if number else 0


def _set(number: int, value: Expression) -> tuple[Operation, ...]:
    return (Set(number, value),) if number else ()


def _full(word: int, word_size: int) -> Instruction:
    opcode, function, top = word & 0x7F, word >> 12 & 7, word >> 25
    rd, rs1, rs2 = word >> 7 & 31, word >> 15 & 31, word >> 20 & 31
    total = Sum(_read(rs1), I_TYPE.extract(word))
    if opcode == _LUI:
        return Instruction(4, "lui", _set(rd, U_TYPE.extract(word)))
    if opcode == _AUIPC:
        return Instruction(4, "auipc", _set(rd, Here(U_TYPE.extract(word))))
    if opcode == _JAL:
        return Instruction(4, "jal", (Jump(Here(J_TYPE.extract(word)), rd or None),))
    if (opcode, function) == (_JALR, 0):
        return Instruction(4, "jalr", (Jump(total, rd or None),), rs1)
    if (opcode, function) == (_OP_IMM, 0):
        return Instruction(4, "addi", _set(rd, total), rs1)
    if (opcode, function, top >> 1) == (_OP_IMM, 5, 0):
        return Instruction(4, "srli", _set(rd, SomeBits(_read(rs1), shift=word >> 20 & 63)))
    if (opcode, function) == (_OP, 0) and top in (0, 0x20):
        value = Sum(_read(rs1), _read(rs2), -1 if top else 1)
        return Instruction(4, "sub" if top else "add", _set(rd, value), rs2 if rs1 == TP else rs1)
    if opcode == _LOAD and 1 << function == word_size and rd:
        return Instruction(4, "ld" if word_size == 8 else "lw", _set(rd, Load(total)), rs1)
    if opcode in (_LOAD, _LOAD_FP) or (opcode, function) == (_OP_IMM_32, 0):
        use = Use(hex(word & 0x7FFF), total, 32 + rd if opcode == _LOAD_FP else rd)
        return Instruction(4, "addiw" if opcode == _OP_IMM_32 else "load", (use,), rs1)
    if opcode in (_STORE, _STORE_FP):
        use = Use(hex(word & 0x01F0707F), Sum(_read(rs1), S_TYPE.extract(word)), MEMORY)
        return Instruction(4, "store", (use,), rs1)
    if opcode in (_BRANCH, _SYSTEM):
        distance = B_TYPE.extract(word) if opcode == _BRANCH else None
        return Instruction(4, "branch", (Stop(distance),))
    is_arithmetic = opcode in (_OP_IMM, _OP_IMM_32, _OP, _OP_32)
    return Instruction(4, "instruction", (Clobber(rd if is_arithmetic else MEMORY),))


def _compressed(word: int, word_size: int) -> Instruction:
    rd, rs2, bit = word >> 7 & 31, word >> 2 & 31, word >> 12 & 1
    six = signed(bit << 5 | rs2, 6)
    match word & 3, word >> 13:
        case 1, 0:
            return Instruction(2, "addi", _set(rd, Sum(_read(rd), six)), rd)
        case 1, 1 if word_size == 4:
            return Instruction(2, "jal", (Jump(Here(CJ_TYPE.extract(word)), RA),))
        case 1, 2:
            return Instruction(2, "li", _set(rd, six))
        case 1, 3 if rd != SP and six:  # Those bits mean something else, or nothing.
            return Instruction(2, "lui", _set(rd, six << 12))
        case 1, 5:
            return Instruction(2, "j", (Jump(Here(CJ_TYPE.extract(word))),))
        case 2, 4 if rs2:
            value = Sum(_read(rd if bit else 0), Register(rs2))
            return Instruction(2, "add", _set(rd, value), rs2 if rd == TP or not bit else rd)
        case 2, 4 if rd:
            return Instruction(2, "jr", (Jump(Register(rd), RA if bit else None),), rd)
        case 1, 6 | 7:
            return Instruction(2, "branch", (Stop(CB_TYPE.extract(word)),))
        case 2, 4:
            return Instruction(2, "branch", (Stop(),))
        case (1, 1) | (2, 0):  # c.addiw and c.slli
            return Instruction(2, "instruction", (Clobber(rd),))
        case 0, 3 if word_size == 4:  # c.flw
            return Instruction(2, "instruction", (Clobber(MEMORY),))
        case (0, 2 | 3) | (1, 4):  # Loads and arithmetic, on the eight registers from x8.
            return Instruction(2, "instruction", (Clobber(8 + (rd if word & 1 else rs2) % 8),))
    return Instruction(2, "instruction", (Clobber(MEMORY) if word else Stop(),))
