"""Decodes the Arm and Thumb instructions that linkers write into `operations`.

The pc is register 15. It reads as an address 8 bytes ahead in Arm state and 4 in Thumb state, and
an instruction that writes it is a jump. One that the link's profile lacks is decoded as a trap.
"""

from functools import lru_cache

from linkmodel.arch.arm import ARM, THUMB
from linkmodel.arch.arm import immediates as field
from linkmodel.arch.arm.attributes import Profile
from linkmodel.arch.operations import (
    Expression,
    Here,
    InState,
    Instruction,
    Jump,
    Literal,
    Load,
    Operation,
    Overwrite,
    Popped,
    Push,
    Register,
    Set,
    SomeBits,
    Stop,
    Sum,
)

IP, SP, LR, PC = 12, 13, 14, 15
_ALWAYS, _UNCONDITIONAL = 14, 15
_Operations = tuple[Operation, ...] | None

# A mask, the bits under it, a name, and what the profile must have.
_ARM = (
    (0xFFFFFFFF, 0xD4D4D4D4, "udf", ""),  # lld's fill for gaps in code.
    (0x0FFFFFFF, 0x0320F000, "nop", ""),
    (0x0FFFFFFF, 0x052DE004, "push", ""),  # Of lr.
    (0x0FFFFFF0, 0x012FFF10, "bx", "has_bx"),
    (0x0FFF0FF0, 0x01A00000, "mov", ""),
    (0x0FF00FF0, 0x00800000, "add registers", ""),
    (0x0FF00000, 0x02800000, "add", ""),
    (0x0FF00000, 0x02400000, "sub", ""),
    (0x0FF00000, 0x03000000, "movw", "has_movw"),
    (0x0FF00000, 0x03400000, "movt", "has_movw"),
    (0x0F500000, 0x05100000, "ldr", ""),
    (0x0FF00FF0, 0x07900000, "ldr indexed", ""),
    (0x0F000000, 0x0A000000, "b", ""),
    (0x0F000000, 0x0B000000, "bl", ""),
    (0x0FF000F0, 0x07F000F0, "udf", ""),
)
_NARROW = (
    (0xFFFF, 0xBF00, "nop", ""),
    (0xFF87, 0x4700, "bx", ""),
    (0xFF00, 0x4600, "mov", ""),
    (0xFF00, 0x4400, "add", ""),
    (0xF800, 0x4800, "ldr", ""),
    (0xF800, 0x2000, "movs", ""),
    (0xF800, 0x3000, "adds", ""),
    (0xF800, 0x0000, "lsls", ""),
    (0xF800, 0x9000, "str", ""),  # To the stack.
    (0xFE00, 0xB400, "push", ""),
    (0xFE00, 0xBC00, "pop", ""),
    (0xF800, 0xE000, "b", ""),
    (0xF000, 0xD000, "udf", ""),  # Or a branch on a condition.
    (0xFF00, 0xBE00, "udf", ""),  # bkpt
)
_WIDE = (
    (0xFFFFFFFF, 0x8000F3AF, "nop", "has_thumb2"),
    (0x8000FBF0, 0x0000F240, "movw", "has_movw"),
    (0x8000FBF0, 0x0000F2C0, "movt", "has_movw"),
    (0x0000FF7F, 0x0000F85F, "ldr literal", "has_thumb2"),
    (0x0000FFF0, 0x0000F8D0, "ldr", "has_thumb2"),
    (0x0F00FFF0, 0x0F00F850, "ldr and advance", "has_thumb2"),
    (0xD000F800, 0x9000F000, "b", "has_movw"),
    (0xD000F800, 0xD000F000, "bl", ""),
    (0xD001F800, 0xC000F000, "blx", "has_arm"),
    (0xD000F800, 0x8000F000, "udf", ""),  # Or a branch on a condition.
)


def _name(forms: tuple[tuple[int, int, str, str], ...], word: int, profile: Profile) -> str:
    for mask, bits, name, needs in forms:
        if word & mask == bits:
            return name if not needs or getattr(profile, needs) else "udf"
    return "instruction"


def thumb_size(code: bytes) -> int:
    return 4 if code[1:2] >= b"\xe8" else 2


@lru_cache(maxsize=1 << 14)
def decode_arm(profile: Profile, code: bytes) -> Instruction | None:
    if len(code) < 4 or not profile.has_arm:
        return None
    word = int.from_bytes(code[:4], "little")
    name = _name(_ARM, word, profile)
    operations = _Decoder(profile, ARM).arm(name, word)
    if word >> 28 == _UNCONDITIONAL:
        name, operations = "instruction", None
        if word >> 25 & 7 == 0b101:
            name, operations = "blx", (Jump(Here(field.CALL.extract(word) + 8), LR),)
    elif word >> 28 != _ALWAYS and operations:
        operations = (Stop(),) if isinstance(operations[-1], Jump | Stop) else None
    return Instruction(4, name.split()[0], operations)


@lru_cache(maxsize=1 << 14)
def decode_thumb(profile: Profile, code: bytes) -> Instruction | None:
    size, decoder = thumb_size(code), _Decoder(profile, THUMB)
    if len(code) < size:
        return None
    word = int.from_bytes(code[:size], "little")
    name = _name(_NARROW if size == 2 else _WIDE, word, profile)
    operations = decoder.narrow(name, word) if size == 2 else decoder.wide(name, word)
    return Instruction(size, name.split()[0], operations)


class _Decoder:
    def __init__(self, profile: Profile, state: int) -> None:
        self._profile, self._state = profile, state
        self._ahead = 4 if state == THUMB else 8

    def _read(self, register: int) -> Expression:
        return Here(self._ahead) if register == PC else Register(register)

    def _write(self, register: int, value: Expression, may_exchange: bool) -> _Operations:
        if register == PC:
            return (Jump(value if may_exchange else InState(value, self._state)),)
        return None if register == SP else (Set(register, value),)

    def _compute(self, register: int, value: Expression) -> _Operations:
        if value == Register(register):
            return ()
        return self._write(register, value, self._state == ARM and self._profile.is_v7)

    def _load(self, register: int, base: int, offset: int, advances: bool = False) -> _Operations:
        may_exchange = self._profile.has_blx
        if base == PC:
            literal = Literal(Here(self._ahead + offset, align=4))
            return None if advances else self._write(register, literal, may_exchange)
        if not advances:
            return self._write(register, Load(Sum(Register(base), offset)), may_exchange)
        rest = self._write(register, Load(Register(base)), may_exchange)
        is_defined = rest and base not in (register, SP)
        return (Set(base, Sum(Register(base), offset)), *rest) if rest and is_defined else None

    def _move_half(self, name: str, register: int, half: int) -> _Operations:
        low = SomeBits(Register(register), 0xFFFF)
        value = half if name == "movw" else Sum(low, half << 16)
        return None if register == PC else self._compute(register, value)

    def arm(self, name: str, word: int) -> _Operations:
        base, result, last = word >> 16 & 15, word >> 12 & 15, word & 15
        match name:
            case "nop":
                return ()
            case "udf":
                return (Stop(),)
            case "push":
                return (Push(Register(LR)),)
            case "bx":
                return (Jump(self._read(last)),)
            case "b" | "bl":
                return (Jump(Here(field.BRANCH.extract(word) + 8), LR if name == "bl" else None),)
            case "mov":
                return self._compute(result, self._read(last))
            case "add registers":
                return self._compute(result, Sum(self._read(base), self._read(last)))
            case "add" | "sub":
                sign = 1 if name == "add" else -1
                return self._compute(result, Sum(self._read(base), field.rotated(word), sign))
            case "movw" | "movt":
                return self._move_half(name, result, field.MOVW.extract(word))
            case "ldr":
                offset = (word & 0xFFF) * (1 if word >> 23 & 1 else -1)
                return self._load(result, base, offset, advances=bool(word >> 21 & 1))
            case "ldr indexed" if last != PC:
                address = Sum(self._read(base), Register(last))
                return self._write(result, Load(address), self._profile.has_blx)
        return None

    def narrow(self, name: str, word: int) -> _Operations:
        first, second = word & 7 | word >> 4 & 8, word >> 3 & 15
        low, byte = word >> 8 & 7, word & 0xFF
        listed = [register for register in range(8) if word >> register & 1]
        match name:
            case "nop":
                return ()
            case "udf":
                return (Stop(),)
            case "bx":
                return (Jump(self._read(second)),)
            case "b":
                return (Jump(Here(field.JUMP11.extract(word) + 4)),)
            case "mov":
                return self._compute(first, self._read(second))
            case "add":
                return self._compute(first, Sum(self._read(first), self._read(second)))
            case "ldr":
                return self._load(low, PC, 4 * byte)
            case "movs" | "adds":
                return (Set(low, byte if name == "movs" else Sum(Register(low), byte)),)
            case "lsls" if word:  # Zeros are padding.
                return (Set(word & 7, SomeBits(Register(second & 7), shift=-(word >> 6))),)
            case "str":
                return (Overwrite(byte, Register(low)),)
            case "push" if word & 0x1FF:
                pushed = (*listed, LR) if word & 0x100 else listed
                return tuple(Push(Register(register)) for register in reversed(pushed))
            case "pop" if word & 0x1FF:
                jump = self._write(PC, Popped(), self._profile.has_blx) if word & 0x100 else None
                return (*(Set(register, Popped()) for register in listed), *(jump or ()))
        return None

    def wide(self, name: str, word: int) -> _Operations:
        base, result = word & 15, word >> 28
        match name:
            case "nop":
                return ()
            case "udf":
                return (Stop(),)
            case "movw" | "movt":
                return self._move_half(name, word >> 24 & 15, field.THUMB_MOVW.extract(word))
            case "ldr literal":
                return self._load(result, PC, field.THUMB_LOAD.extract(word))
            case "ldr":
                return self._load(result, base, word >> 16 & 0xFFF)
            case "ldr and advance":
                return self._load(result, base, word >> 16 & 0xFF, advances=True)
            case "b" | "bl":
                return (Jump(Here(field.JUMP24.extract(word) + 4), LR if name == "bl" else None),)
            case "blx":
                return (Jump(Here(field.DISTANCE_24.extract(word) + 4, align=4), LR),)
        return None
