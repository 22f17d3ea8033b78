"""RISC-V's relocations, after the psABI's table of relocation types.

An address takes two instructions: one gives its high twenty bits, and the next adds twelve more,
signed. A linker may delete instructions that turn out not to be needed, so the assembler leaves
even local branches and the distances between labels to it.
"""

from enum import IntEnum

from linkmodel.arch.immediate import Immediate
from linkmodel.arch.riscv64.immediates import (
    B_TYPE,
    CB_TYPE,
    CJ_TYPE,
    I_TYPE,
    J_TYPE,
    S_TYPE,
    U_AND_I_TYPE,
    U_TYPE,
    WORD6,
    uleb128,
)
from linkmodel.arch.table import (
    Arch,
    Base,
    DynamicTypes,
    Effect,
    Operand,
    Range,
    RelocationType,
    ReservedWords,
    TlsLayout,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.formats.elf.encoding import RelocationEncoding
from linkmodel.formats.elf.records import Relocation


class R(IntEnum):
    """R_RISCV_*. Names that would start with a digit get `ABS` in front, or are turned round."""

    NONE = 0
    ABS32 = 1
    ABS64 = 2
    RELATIVE = 3
    COPY = 4
    JUMP_SLOT = 5
    TLS_DTPMOD64 = 7
    TLS_DTPREL32 = 8
    TLS_DTPREL64 = 9
    TLS_TPREL64 = 11
    TLSDESC = 12
    BRANCH = 16
    JAL = 17
    CALL = 18
    CALL_PLT = 19
    GOT_HI20 = 20
    TLS_GOT_HI20 = 21
    TLS_GD_HI20 = 22
    PCREL_HI20 = 23
    PCREL_LO12_I = 24
    PCREL_LO12_S = 25
    HI20 = 26
    LO12_I = 27
    LO12_S = 28
    TPREL_HI20 = 29
    TPREL_LO12_I = 30
    TPREL_LO12_S = 31
    TPREL_ADD = 32
    ADD8 = 33
    ADD16 = 34
    ADD32 = 35
    ADD64 = 36
    SUB8 = 37
    SUB16 = 38
    SUB32 = 39
    SUB64 = 40
    GOT32_PCREL = 41
    ALIGN = 43
    RVC_BRANCH = 44
    RVC_JUMP = 45
    RELAX = 51
    SUB6 = 52
    SET6 = 53
    SET8 = 54
    SET16 = 55
    SET32 = 56
    PCREL32 = 57
    IRELATIVE = 58
    PLT32 = 59
    SET_ULEB128 = 60
    SUB_ULEB128 = 61
    TLSDESC_HI20 = 62
    TLSDESC_LOAD_LO12 = 63
    TLSDESC_ADD_LO12 = 64
    TLSDESC_CALL = 65


_NAMES = {int(r): "R_RISCV_" + r.name.removeprefix("ABS") for r in R}
_NAMES[R.PCREL32] = "R_RISCV_32_PCREL"

_ROWS: dict[R, tuple[int, Operand, Base, Range, Immediate | None]] = {
    **dict.fromkeys(
        (R.NONE, R.RELAX, R.ALIGN, R.TPREL_ADD), (0, Operand.NONE, Base.ZERO, Range.WRAPS, None)
    ),
    R.ABS64: (8, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None),
    R.ABS32: (4, Operand.SYMBOL, Base.ZERO, Range.EITHER, None),
    R.PCREL32: (4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, None),
    R.PLT32: (4, Operand.CALL, Base.PLACE, Range.SIGNED, None),
    R.GOT32_PCREL: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED, None),
    R.BRANCH: (4, Operand.CALL, Base.PLACE, Range.SIGNED, B_TYPE),
    R.JAL: (4, Operand.CALL, Base.PLACE, Range.SIGNED, J_TYPE),
    R.RVC_BRANCH: (2, Operand.CALL, Base.PLACE, Range.SIGNED, CB_TYPE),
    R.RVC_JUMP: (2, Operand.CALL, Base.PLACE, Range.SIGNED, CJ_TYPE),
    R.CALL: (8, Operand.CALL, Base.PLACE, Range.SIGNED, U_AND_I_TYPE),
    R.CALL_PLT: (8, Operand.CALL, Base.PLACE, Range.SIGNED, U_AND_I_TYPE),
    R.HI20: (4, Operand.SYMBOL, Base.ZERO, Range.SIGNED, U_TYPE),
    R.LO12_I: (4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, I_TYPE),
    R.LO12_S: (4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, S_TYPE),
    R.PCREL_HI20: (4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, U_TYPE),
    R.GOT_HI20: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED, U_TYPE),
    R.TLS_GOT_HI20: (4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED, U_TYPE),
    R.TLS_GD_HI20: (4, Operand.TLS_INDEX_SLOTS, Base.PLACE, Range.SIGNED, U_TYPE),
    R.PCREL_LO12_I: (4, Operand.PAIRED, Base.ZERO, Range.WRAPS, I_TYPE),
    R.PCREL_LO12_S: (4, Operand.PAIRED, Base.ZERO, Range.WRAPS, S_TYPE),
    R.TPREL_HI20: (4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED, U_TYPE),
    R.TPREL_LO12_I: (4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, I_TYPE),
    R.TPREL_LO12_S: (4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, S_TYPE),
    R.TLS_DTPREL32: (4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED, None),
    R.TLS_DTPREL64: (8, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, None),
}


def _term(r: R, bits: int, effect: Effect) -> RelocationType:
    """One label of a difference between two."""
    field = WORD6 if bits == WORD6.width else None
    size = max(bits // 8, 1)
    return RelocationType(_NAMES[r], size, Operand.SYMBOL, Base.ZERO, Range.WRAPS, field, effect)


_TERMS = {
    int(R[name]): _term(R[name], bits, effect)
    for prefix, effect in (("SET", Effect.START), ("ADD", Effect.ADD), ("SUB", Effect.SUBTRACT))
    for bits in (6, 8, 16, 32, 64)
    if (name := f"{prefix}{bits}") in R.__members__
}

# A ULEB128 number has a row for each length. That lies above a file's bits for the type.
_LENGTH_SHIFT, _LONGEST = 32, 10
_ULEB128 = {R.SET_ULEB128: Effect.START, R.SUB_ULEB128: Effect.SUBTRACT}
_TERMS |= {
    size << _LENGTH_SHIFT | r: _term(r, 8 * size, effect)._replace(immediate=uleb128(size))
    for r, effect in _ULEB128.items()
    for size in range(1, _LONGEST + 1)
}
_NAMES |= {number: row.name for number, row in _TERMS.items()}


def _measure(data: bytes, entry: Relocation) -> Relocation:
    if entry.type not in _ULEB128:
        return entry
    field = data[entry.offset : entry.offset + _LONGEST]
    size = next((size for size, byte in enumerate(field, 1) if byte < 0x80), 0)
    return entry._replace(type=size << _LENGTH_SHIFT | entry.type)


_FLOAT_ABI, _RVE = 0x6, 0x8

ARCH = Arch(
    name="riscv64",
    machine=EM.RISCV,
    triple="riscv64-linux-gnu",
    emulation="elf64lriscv",
    output_format="elf64-littleriscv",
    elf=ELF64,
    interpreter="/lib/ld-linux-riscv64-lp64d.so.1",
    relocations={int(r): RelocationType(_NAMES[r], *row) for r, row in _ROWS.items()} | _TERMS,
    dynamic=DynamicTypes(
        word=R.ABS64,
        copy=R.COPY,
        glob_dat=R.ABS64,  # A GOT slot is a word like any other.
        jump_slot=R.JUMP_SLOT,
        relative=R.RELATIVE,
        irelative=R.IRELATIVE,
        tls_module=R.TLS_DTPMOD64,
        tls_dtp_offset=R.TLS_DTPREL64,
        tls_tp_offset=R.TLS_TPREL64,
        tls_descriptor=R.TLSDESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=2, link_map=1, resolver=0, dynamic=None),
    tls=TlsLayout(is_above=True, dtp_bias=0x800),
    encoding=RelocationEncoding(measure=_measure, deletion_marks=frozenset((R.RELAX, R.ALIGN))),
    without_addend=frozenset(
        (R.GOT_HI20, R.TLS_GOT_HI20, R.TLS_GD_HI20, R.PCREL_LO12_I, R.PCREL_LO12_S)
    ),
    other_emulations=("elf64lriscv_lp64", "elf64lriscv_lp64f"),
    abi_flags=_FLOAT_ABI | _RVE,
    attributes=".riscv.attributes",
    global_pointer="__global_pointer$",
    gnu_names=("__DATA_BEGIN__", "__SDATA_BEGIN__", "__BSS_END__"),
)
