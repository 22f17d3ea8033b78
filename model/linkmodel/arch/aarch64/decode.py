"""Decodes the A64 instructions that linkers write into `operations`, by masks over their bits."""

from functools import lru_cache

from linkmodel.arch.aarch64.immediates import (
    ADR,
    ADRP,
    BRANCH,
    CONDITIONAL_BRANCH,
    LITERAL,
    TEST_BRANCH,
)
from linkmodel.arch.operations import (
    MEMORY,
    Clobber,
    Expression,
    Here,
    Instruction,
    Jump,
    Load,
    Operation,
    Push,
    Register,
    Set,
    SomeBits,
    Stop,
    Sum,
    ThreadPointer,
)

LINK = 30
_SPECIAL = 31  # The stack pointer or zero, as the instruction has it.

_NAMES = (
    (0xFFFFFFFF, 0xD503201F, "nop"),
    (0xFFFFFF3F, 0xD503241F, "bti"),
    (0xFFFFFFBF, 0xD503219F, "aut1716"),  # Checks the signature of the address in x17.
    (0x9F000000, 0x90000000, "adrp"),
    (0x9F000000, 0x10000000, "adr"),
    (0xFF800000, 0x91000000, "add"),
    (0xFF800000, 0xD1000000, "sub"),
    (0xFFE0FC00, 0x8B000000, "add registers"),
    (0xFFE0FFE0, 0xAA0003E0, "mov"),
    (0x7F800000, 0x52800000, "movz"),
    (0x7F800000, 0x12800000, "movn"),
    (0x7F800000, 0x72800000, "movk"),
    (0xFFC00000, 0xF9400000, "ldr"),
    (0x3B000000, 0x39000000, "load or store"),
    (0xFF000000, 0x58000000, "ldr literal"),
    (0xFFFF83E0, 0xA9BF03E0, "stp"),  # To [sp, #-16]!
    (0xFFFFFFE0, 0xD53BD040, "mrs"),  # From tpidr_el0.
    (0xFC000000, 0x14000000, "b"),
    (0xFC000000, 0x94000000, "bl"),
    (0xFFFFFC1F, 0xD61F0000, "br"),
    (0xFFFFFC1F, 0xD63F0000, "blr"),
    (0xFFFFFC1F, 0xD65F0000, "ret"),
    (0xFE000000, 0xD6000000, "stop"),  # The other branches to a register.
    (0xFF000000, 0xD4000000, "stop"),  # brk and its like.
    (0xFF000000, 0x54000000, "b.cond"),
    (0x7E000000, 0x34000000, "cbz"),  # And cbnz.
    (0x7E000000, 0x36000000, "tbz"),  # And tbnz.
    (0xFFFF0000, 0x00000000, "stop"),  # udf
    (0xFFFFF01F, 0xD503201F, "hint"),
    (0x1C000000, 0x10000000, "arithmetic with an immediate"),
    (0x0E000000, 0x0A000000, "arithmetic with registers"),
)


@lru_cache(maxsize=1 << 14)
def decode(code: bytes) -> Instruction | None:
    if len(code) < 4:
        return None
    word = int.from_bytes(code[:4], "little")
    name = next((name for mask, bits, name in _NAMES if word & mask == bits), "instruction")
    has_base = name in ("add", "sub", "ldr", "load or store")
    base = word & 31 if name == "movk" else word >> 5 & 31 if has_base else None
    return Instruction(4, name.split()[0], _operations(name, word), base)


def _operations(name: str, word: int) -> tuple[Operation, ...] | None:
    first, second = word & 31, word >> 5 & 31
    match name:
        case "nop" | "bti" | "aut1716":
            return ()
        case "hint":
            return None
        case "instruction" | "load or store":
            return (Clobber(MEMORY),)
        case "stop" | "ret":
            return (Stop(),)
        case "b.cond" | "cbz" | "tbz":
            return (Stop((TEST_BRANCH if name == "tbz" else CONDITIONAL_BRANCH).extract(word)),)
        case "b" | "bl":
            return (Jump(Here(BRANCH.extract(word)), LINK if name == "bl" else None),)
        case "br" | "blr":
            return (Jump(Register(second), LINK if name == "blr" else None),)
        case "stp":
            return Push(Register(word >> 10 & 31)), Push(Register(first))
    value = _value(name, word, Register(first), Register(second))
    is_narrow = name in ("movz", "movn", "movk") and not word >> 31
    return (Clobber(first) if value is None or first == _SPECIAL else Set(first, value, is_narrow),)


def _value(name: str, word: int, first: Register, second: Register) -> Expression | None:
    twelve, third = word >> 10 & 0xFFF, word >> 16 & 31
    shift = 16 * (word >> 21 & 3)
    sixteen = (word >> 5 & 0xFFFF) << shift
    match name:
        case "adrp":
            return Here(ADRP.extract(word), align=0x1000)
        case "adr":
            return Here(ADR.extract(word))
        case "add" | "sub":
            return Sum(second, twelve << 12 * (word >> 22 & 1), 1 if name == "add" else -1)
        case "add registers" if _SPECIAL not in (second.number, third):
            return Sum(second, Register(third))
        case "mov":
            return 0 if third == _SPECIAL else Register(third)
        case "movz" | "movn":
            return sixteen if name == "movz" else ~sixteen
        case "movk":
            return Sum(SomeBits(first, ~(0xFFFF << shift)), sixteen)
        case "ldr":
            return Load(Sum(second, 8 * twelve))
        case "ldr literal":
            return Load(Here(LITERAL.extract(word)))
        case "mrs":
            return ThreadPointer()
    return None
