"""RISC-V's relocation types, after the table in its psABI.

An address takes two instructions: one gives its high twenty bits, and the next adds twelve more,
signed. A linker may delete instructions that turn out not to be needed, so the assembler leaves
even local branches and the distances between labels to it.

RV32 shares this package: what depends on the size of a word takes that as a parameter.
"""

from typing import TYPE_CHECKING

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
    Loading,
    Operand,
    Range,
    RelocationTable,
    RelocationType,
    ReservedWords,
    TlsLayout,
    VariantCalls,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ABI_TYPE_BITS, ELF64, RelocationEncoding

if TYPE_CHECKING:  # The tables must load without NumPy.
    from linkmodel.formats.elf.places import Places


class R(RelocationTable):
    """R_RISCV_*. Names that would start with a digit get `ABS` in front. 32_PCREL is `PCREL32`."""

    NONE = 0, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    ABS32 = 1, 4, Operand.SYMBOL, Base.ZERO, Range.EITHER
    ABS64 = 2, 8, Operand.SYMBOL, Base.ZERO, Range.WRAPS
    RELATIVE = 3
    COPY = 4
    JUMP_SLOT = 5
    TLS_DTPMOD32 = 6
    TLS_DTPMOD64 = 7
    TLS_DTPREL32 = 8, 4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED
    TLS_DTPREL64 = 9, 8, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS
    TLS_TPREL32 = 10
    TLS_TPREL64 = 11
    TLSDESC = 12
    BRANCH = 16, 4, Operand.CALL, Base.PLACE, Range.SIGNED, B_TYPE
    JAL = 17, 4, Operand.CALL, Base.PLACE, Range.SIGNED, J_TYPE
    CALL = 18, 8, Operand.CALL, Base.PLACE, Range.SIGNED, U_AND_I_TYPE
    CALL_PLT = 19, 8, Operand.CALL, Base.PLACE, Range.SIGNED, U_AND_I_TYPE
    GOT_HI20 = 20, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED, U_TYPE
    TLS_GOT_HI20 = 21, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED, U_TYPE
    TLS_GD_HI20 = 22, 4, Operand.TLS_INDEX_SLOTS, Base.PLACE, Range.SIGNED, U_TYPE
    PCREL_HI20 = 23, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, U_TYPE
    PCREL_LO12_I = 24, 4, Operand.PAIRED, Base.ZERO, Range.WRAPS, I_TYPE
    PCREL_LO12_S = 25, 4, Operand.PAIRED, Base.ZERO, Range.WRAPS, S_TYPE
    HI20 = 26, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED, U_TYPE
    LO12_I = 27, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, I_TYPE
    LO12_S = 28, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, S_TYPE
    TPREL_HI20 = 29, 4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED, U_TYPE
    TPREL_LO12_I = 30, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, I_TYPE
    TPREL_LO12_S = 31, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, S_TYPE
    TPREL_ADD = 32, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    # Each of the ADD, SUB and SET types is one label of a difference between two.
    ADD8 = 33, 1, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.ADD
    ADD16 = 34, 2, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.ADD
    ADD32 = 35, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.ADD
    ADD64 = 36, 8, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.ADD
    SUB8 = 37, 1, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.SUBTRACT
    SUB16 = 38, 2, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.SUBTRACT
    SUB32 = 39, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.SUBTRACT
    SUB64 = 40, 8, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.SUBTRACT
    GOT32_PCREL = 41, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    ALIGN = 43, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    RVC_BRANCH = 44, 2, Operand.CALL, Base.PLACE, Range.SIGNED, CB_TYPE
    RVC_JUMP = 45, 2, Operand.CALL, Base.PLACE, Range.SIGNED, CJ_TYPE
    RELAX = 51, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    SUB6 = 52, 1, Operand.SYMBOL, Base.ZERO, Range.WRAPS, WORD6, Effect.SUBTRACT
    SET6 = 53, 1, Operand.SYMBOL, Base.ZERO, Range.WRAPS, WORD6, Effect.START
    SET8 = 54, 1, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.START
    SET16 = 55, 2, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.START
    SET32 = 56, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, None, Effect.START
    PCREL32 = 57, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    IRELATIVE = 58
    PLT32 = 59, 4, Operand.CALL, Base.PLACE, Range.SIGNED
    SET_ULEB128 = 60
    SUB_ULEB128 = 61
    # The symbol of the other three is the label of the first.
    TLSDESC_HI20 = 62, 4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED, U_TYPE
    TLSDESC_LOAD_LO12 = 63, 4, Operand.PAIRED, Base.ZERO, Range.WRAPS, I_TYPE
    TLSDESC_ADD_LO12 = 64, 4, Operand.PAIRED, Base.ZERO, Range.WRAPS, I_TYPE
    TLSDESC_CALL = 65, 0, Operand.PAIRED, Base.ZERO, Range.WRAPS


_NAMES = {int(r): "R_RISCV_" + r.name.removeprefix("ABS") for r in R}
_NAMES[R.PCREL32] = "R_RISCV_32_PCREL"

# A ULEB128 field has a row for each length. The model adds the length to the type, above the bits
# that any ABI's types use.
_LENGTH_SHIFT, _LONGEST = ABI_TYPE_BITS, 10
_ULEB128 = {R.SET_ULEB128: Effect.START, R.SUB_ULEB128: Effect.SUBTRACT}
_TYPES = R.rows(_NAMES) | {
    size << _LENGTH_SHIFT | r: RelocationType(
        _NAMES[r], size, Operand.SYMBOL, Base.ZERO, Range.WRAPS, uleb128(size), effect
    )
    for r, effect in _ULEB128.items()
    for size in range(1, _LONGEST + 1)
}
_TYPES[R.ABS32] = _TYPES[R.ABS32]._replace(tolerated=Range.WRAPS)  # The psABI states no range.
_NAMES |= {number: row.name for number, row in _TYPES.items()}


def _measure(places: "Places") -> None:
    """Adds the length of each ULEB128 field to its type."""
    kind = places.entries["type"]
    kind[kind >> _LENGTH_SHIFT != 0] |= 1 << 31  # No such type exists, so it must not pick a row.
    is_variable = (kind == R.SET_ULEB128.value) | (kind == R.SUB_ULEB128.value)
    if is_variable.any():
        field = places.around(0, _LONGEST)[is_variable]
        is_last = (field >= 0) & (field < 0x80)
        size = (is_last.argmax(axis=1) + 1) * is_last.any(axis=1)
        kind[is_variable] |= size.astype(kind.dtype) << _LENGTH_SHIFT


_FLOAT_ABI, _RVE = 0x6, 0x8
_DESCRIPTOR = (R.TLSDESC_HI20, R.TLSDESC_LOAD_LO12, R.TLSDESC_ADD_LO12, R.TLSDESC_CALL)

ARCH = Arch(
    name="riscv64",
    machine=EM.RISCV,
    triple="riscv64-linux-gnu",
    multiarch="riscv64-linux-gnu",
    emulation="elf64lriscv",
    output_format="elf64-littleriscv",
    elf=ELF64,
    interpreter="/lib/ld-linux-riscv64-lp64d.so.1",
    relocations=_TYPES,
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
    loading=Loading(
        first_base=0x2A_AAAA_A000,
        own_pages=0x3F_0000_0000,
        block_vector=-2,
        unmodelled_types={"glibc": frozenset({R.TLSDESC})},
        always_reserves=True,
        may_drop_addend=True,
        arrays_only=frozenset({"glibc"}),
    ),
    encoding=RelocationEncoding(measure=_measure, deletion_marks=frozenset((R.RELAX, R.ALIGN))),
    without_addend=frozenset(
        (R.GOT_HI20, R.TLS_GOT_HI20, R.TLS_GD_HI20, R.PCREL_LO12_I, R.PCREL_LO12_S, *_DESCRIPTOR)
    ),
    recent_types=frozenset(_DESCRIPTOR),
    variant_calls=VariantCalls(symbol_flag=0x80, tag=0x70000001, tag_name="DT_RISCV_VARIANT_CC"),
    other_emulations=("elf64lriscv_lp64", "elf64lriscv_lp64f"),
    abi_flags=_FLOAT_ABI | _RVE,
    attributes=".riscv.attributes",
    global_pointer="__global_pointer$",
    gnu_names=("__DATA_BEGIN__", "__SDATA_BEGIN__", "__BSS_END__"),
)
