"""The x86-64 parts of PE: its relocation types, and the code of an import thunk.

A COFF relocation has no addend field. The addend is in the bytes that are patched.
"""

import re
from enum import Enum
from typing import NamedTuple

from linkmodel.pe.abi import BASED

MACHINE = 0x8664
UNWIND_ENTRY_SIZE = 12
"""In `.pdata`: where a function begins, where it ends, and where its unwind data is."""


class Origin(Enum):
    """What a field counts from. The values are the formulas."""

    ZERO = "S + A"
    IMAGE = "S + A - ImageBase"
    PLACE = "S + A - P"
    SECTION = "S + A - start of S's section"


class RelocationType(NamedTuple):
    name: str
    size: int
    origin: Origin | None
    """None for the types that only debuggers and managed code use, which are not followed."""
    beyond: int = 0
    """The distance from the field's start to P, which is the end of the instruction."""
    based: BASED | None = None
    """The base relocation that the field needs if its target moves with the image."""

    def read(self, data: bytes, offset: int = 0) -> int:
        return int.from_bytes(data[offset : offset + self.size], "little", signed=True)


RELOCATIONS = {
    0x0: RelocationType("IMAGE_REL_AMD64_ABSOLUTE", 0, None),
    0x1: RelocationType("IMAGE_REL_AMD64_ADDR64", 8, Origin.ZERO, based=BASED.DIR64),
    0x2: RelocationType("IMAGE_REL_AMD64_ADDR32", 4, Origin.ZERO, based=BASED.HIGHLOW),
    0x3: RelocationType("IMAGE_REL_AMD64_ADDR32NB", 4, Origin.IMAGE),
    0x4: RelocationType("IMAGE_REL_AMD64_REL32", 4, Origin.PLACE, 4),
    **{
        0x4 + more: RelocationType(f"IMAGE_REL_AMD64_REL32_{more}", 4, Origin.PLACE, 4 + more)
        for more in range(1, 6)
    },
    0xA: RelocationType("IMAGE_REL_AMD64_SECTION", 2, None),
    0xB: RelocationType("IMAGE_REL_AMD64_SECREL", 4, Origin.SECTION),
    0xC: RelocationType("IMAGE_REL_AMD64_SECREL7", 1, None),
    0xD: RelocationType("IMAGE_REL_AMD64_TOKEN", 4, None),
}

LONGEST_THUNK = 7
_THUNK = re.compile(rb"\x48?\xff\x25(....)", re.DOTALL)


def thunk_slot(code: bytes, address: int) -> int | None:
    """The address of the slot, if the code is `jmp *slot(%rip)`."""
    found = _THUNK.match(code)
    return found and address + found.end() + int.from_bytes(found[1], "little", signed=True)
