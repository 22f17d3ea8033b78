"""i386's relocations, after the psABI's table of relocation types.

No instruction can refer to data relative to itself. Position-independent code keeps the GOT's
address in a register instead, and counts from there. Addends are kept in the patched fields.
"""

from enum import IntEnum

from linkmodel.arch.table import (
    Arch,
    Base,
    BranchStub,
    DynamicTypes,
    Operand,
    Range,
    RelocationType,
    ReservedWords,
    TlsLayout,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF32
from linkmodel.formats.elf.encoding import ImplicitAddends, RelocationEncoding
from linkmodel.formats.elf.records import Relocation


class R(IntEnum):
    """R_386_*. Names that would start with a digit get `ABS` in front."""

    NONE = 0
    ABS32 = 1
    PC32 = 2
    GOT32 = 3
    PLT32 = 4
    COPY = 5
    GLOB_DAT = 6
    JUMP_SLOT = 7
    RELATIVE = 8
    GOTOFF = 9
    GOTPC = 10
    TLS_TPOFF = 14
    TLS_IE = 15
    TLS_GOTIE = 16
    TLS_LE = 17
    TLS_GD = 18
    TLS_LDM = 19
    ABS16 = 20
    PC16 = 21
    ABS8 = 22
    PC8 = 23
    TLS_LDO_32 = 32
    TLS_IE_32 = 33
    TLS_LE_32 = 34
    TLS_DTPMOD32 = 35
    TLS_DTPOFF32 = 36
    TLS_TPOFF32 = 37
    SIZE32 = 38
    TLS_GOTDESC = 39
    TLS_DESC_CALL = 40
    TLS_DESC = 41
    IRELATIVE = 42
    GOT32X = 43


BASELESS = 0x100
"""Added to a GOT type whose instruction has no base register, and so holds the slot's address.

It lies above the bits that a file has for the type, and is never written.
"""

BRANCH = 0x200
"""Likewise added to PC32 in a call or a jump, which takes no address and can use the PLT."""

_ROWS: dict[int, tuple[int, Operand, Base, Range]] = {
    R.NONE: (0, Operand.NONE, Base.ZERO, Range.WRAPS),
    R.ABS32: (4, Operand.SYMBOL, Base.ZERO, Range.WRAPS),
    R.ABS16: (2, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.ABS8: (1, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.PC32: (4, Operand.SYMBOL, Base.PLACE, Range.WRAPS),
    R.PC32 | BRANCH: (4, Operand.CALL, Base.PLACE, Range.WRAPS),
    R.PC16: (2, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.PC8: (1, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.GOTOFF: (4, Operand.SYMBOL, Base.GOT, Range.WRAPS),
    R.PLT32: (4, Operand.CALL, Base.PLACE, Range.WRAPS),
    R.GOT32: (4, Operand.GOT_SLOT, Base.GOT, Range.WRAPS),
    R.GOT32X: (4, Operand.GOT_SLOT, Base.GOT, Range.WRAPS),
    R.GOT32 | BASELESS: (4, Operand.GOT_SLOT, Base.ZERO, Range.WRAPS),
    R.GOT32X | BASELESS: (4, Operand.GOT_SLOT, Base.ZERO, Range.WRAPS),
    R.GOTPC: (4, Operand.GOT, Base.PLACE, Range.WRAPS),
    R.SIZE32: (4, Operand.SIZE, Base.ZERO, Range.WRAPS),
    R.TLS_LE: (4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS),
    R.TLS_LDO_32: (4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS),
    R.TLS_IE: (4, Operand.TP_OFFSET_SLOT, Base.ZERO, Range.WRAPS),
    R.TLS_GOTIE: (4, Operand.TP_OFFSET_SLOT, Base.GOT, Range.WRAPS),
    R.TLS_GD: (4, Operand.TLS_INDEX_SLOTS, Base.GOT, Range.WRAPS),
    R.TLS_LDM: (4, Operand.TLS_MODULE_SLOTS, Base.GOT, Range.WRAPS),
    R.TLS_GOTDESC: (4, Operand.TLS_DESCRIPTOR, Base.GOT, Range.WRAPS),
    R.TLS_DESC_CALL: (0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS),
}

_NAMES = {int(r): "R_386_" + r.name.removeprefix("ABS") for r in R}
_NAMES |= {r | BASELESS: _NAMES[r] for r in (R.GOT32, R.GOT32X)} | {R.PC32 | BRANCH: "R_386_PC32"}
_TYPES = {int(r): RelocationType(_NAMES[r], *row) for r, row in _ROWS.items()}
_TYPES[R.PC32 | BRANCH] = _TYPES[R.PC32 | BRANCH]._replace(branch_stub=BranchStub.FIXED_PLT)

_BRANCH_OPCODES = (b"\xe8", b"\xe9", *(bytes([0x0F, 0x80 + condition]) for condition in range(16)))


def _complete(code: bytes, entry: Relocation) -> Relocation:
    offset, kind, symbol, _ = entry
    size = _ROWS[kind][0] if kind in _ROWS else 0
    has_no_base = 0 < offset <= len(code) and code[offset - 1] & 0xC7 == 0x05  # The ModRM byte.
    if has_no_base and kind in (R.GOT32, R.GOT32X):
        kind |= BASELESS
    addend = int.from_bytes(code[offset : offset + size], "little", signed=True)
    if kind == R.PC32 and addend == -size and code.endswith(_BRANCH_OPCODES, 0, offset):
        kind |= BRANCH
    return Relocation(offset, kind, symbol, addend)


_ADDS_TO_ITS_PLACE = (R.ABS32, R.PC32, R.RELATIVE, R.IRELATIVE, R.TLS_TPOFF, R.TLS_TPOFF32)

ARCH = Arch(
    name="i386",
    machine=EM.I386,
    triple="i686-linux-gnu",
    emulation="elf_i386",
    output_format="elf32-i386",
    elf=ELF32,
    interpreter="/lib/ld-linux.so.2",
    relocations=_TYPES,
    dynamic=DynamicTypes(
        word=R.ABS32,
        copy=R.COPY,
        glob_dat=R.GLOB_DAT,
        jump_slot=R.JUMP_SLOT,
        relative=R.RELATIVE,
        irelative=R.IRELATIVE,
        tls_module=R.TLS_DTPMOD32,
        tls_dtp_offset=R.TLS_DTPOFF32,
        tls_tp_offset=R.TLS_TPOFF,
        tls_descriptor=R.TLS_DESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=3, link_map=1, resolver=2, dynamic=0),
    tls=TlsLayout(is_above=False),
    tls_get_addr="___tls_get_addr",
    encoding=RelocationEncoding(
        ImplicitAddends(_complete, dict.fromkeys(_ADDS_TO_ITS_PLACE, 0) | {R.TLS_DESC: 4})
    ),
)
