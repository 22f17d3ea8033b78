"""Each field of an Arm or Thumb instruction is held against GNU ld and lld.

The model's linker and the audit share a table, so they would share its mistakes. Here the model
must write the bytes that a real linker does, for values that between them set every bit.
"""

import re

import pytest

from cross import Cross, tools
from linkmodel.arch.arm import ARCH, EXCHANGES
from linkmodel.arch.table import Base, Operand, Range
from model_linker import link, section

START = 0x4000_0000
# For the types that match, an instruction whose field holds zero.
INSTRUCTIONS = {
    "THM_CALL": ".inst.w 0xf000f800",
    "THM_JUMP24": ".inst.w 0xf000b800",
    "THM_JUMP19": ".inst.w 0xf0008000",
    "THM_JUMP11": ".inst.n 0xe000",
    "THM_JUMP8": ".inst.n 0xd000",
    "THM_JUMP6": ".inst.n 0xb100",
    "THM_MOVW": "movw r1, 0",
    "THM_MOVT": "movt r1, 0",
    "THM_ALU_ABS": "movs r1, 0",
    "THM_ALU_PREL": ".inst.w 0xf20f0100",
    "THM_PC12": ".inst.w 0xf85f1000",  # It subtracts, as lld never clears the bit for adding.
    "THM_PC8": ".inst.n 0x4900",
    "CALL": ".inst 0xeb000000",
    "PC24|PLT32|JUMP24": ".inst 0x0a000000",
    "MOVW": "movw r1, 0",
    "MOVT": "movt r1, 0",
    "ALU_": ".inst 0xe28f1000",
    "LDR_": ".inst 0xe59f1000",
    "LDRS_": ".inst 0xe1df10b0",
    "LDC_": ".inst 0xed9f1b00",
    "PREL31": ".inst 0x80000000",
}
# Types that a linker does not know, or gets wrong. Each is known to the other. lld counts the
# BREL types from their symbol's segment, and the absolute symbols here have none.
UNKNOWN = {"arm-linux-gnueabihf-ld": "THM_PC12", "ld.lld-22": "LDC_|THM_JUMP6|BREL"}
ROWS = {n: row for n, row in ARCH.relocations.items() if row.immediate and not n & EXCHANGES}


def distances(row):
    """Bit n is set in pattern k if bit k of n is, so no two bits can change places."""
    width = 30 if row.range is Range.WRAPS or row.is_part else row.width - 1
    # GNU ld takes this field for a signed one, and refuses its upper half.
    width += row.range is Range.UNSIGNED and not row.name.endswith("JUMP6")
    patterns = [sum(1 << n for n in range(width) if n >> k & 1) for k in range(5)]
    step = 2 if row.state and row.operand is Operand.CALL else row.immediate.align
    most = (1 << width) - 1 - 8 * bool(row.ahead)  # At the very end, GNU ld prefers a veneer.
    values = [value - value % step for value in (*patterns, most, 0x124, 0x12340)]
    return [v for value in values for v in (value, -value) if row.fits(v)]


@tools("arm")
@pytest.mark.parametrize("linker", [pytest.param(n, marks=pytest.mark.needs(n)) for n in UNKNOWN])
def test_the_model_fills_each_field_as_a_real_linker_does(shop, linker):
    sites, targets, names = [".syntax unified; .arch armv7-a; .globl _start; _start:"], [], []
    for row in (row for row in ROWS.values() if not re.search(UNKNOWN[linker], row.name)):
        code = next(code for name, code in INSTRUCTIONS.items() if re.match(name, row.name[6:]))
        assert distances(row), row.name
        for distance in distances(row):
            name, place = f"target{len(names)}", START + 4 * len(names)
            state = ".thumb" if "THM_" in row.name else ".arm"
            kind = row.name.replace("ABS_G3", "ABS_G3_NC")  # As GNU as spells it.
            sites.append(f"{state}; .balign 4; .reloc ., {kind}, {name}; {code}")
            value = distance + place * (row.base is Base.PLACE)
            if row.operand is Operand.CALL:
                targets.append(f".type {name}, %function")
                value += row.state
            targets.append(f".globl {name}; .set {name}, {value % 2**32}")
            names.append(f"{row.name} {distance:#x}")
    Cross(shop, "arm").compile({"a.s": "\n".join([*sites, ""]), "b.s": "\n".join([*targets, ""])})
    link(shop, f"-Ttext={START:#x} a.o b.o -o ours")
    shop.run(f"{linker} -Ttext={START:#x} a.o b.o -o theirs")
    ours, theirs = (section(shop, file, ".text").data for file in ("ours", "theirs"))
    words = (
        (name, ours[4 * n : 4 * n + 4], theirs[4 * n : 4 * n + 4]) for n, name in enumerate(names)
    )
    assert [f"{name}: {a.hex()}, not {b.hex()}" for name, a, b in words if a != b] == []
