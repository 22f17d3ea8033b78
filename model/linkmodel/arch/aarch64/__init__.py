"""AArch64's relocations, after the tables of its ELF ABI.

An address takes two instructions: ADRP gives its 4 KiB page, counted from the instruction's own
page, and the next one adds the low twelve bits. A name ending in `_NC` is not checked for overflow.
"""

from linkmodel.arch.aarch64.immediates import (
    ADR,
    ADRP,
    BRANCH,
    CONDITIONAL_BRANCH,
    HIGH12,
    LITERAL,
    LOW15,
    TEST_BRANCH,
    low12,
    move,
)
from linkmodel.arch.aarch64.numbers import R
from linkmodel.arch.immediate import Immediate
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
from linkmodel.formats.elf.elf_class import ELF64

__all__ = ["ARCH", "R"]

_Row = tuple[Operand, Base, Range, Immediate]
_ACCESS_BITS = (8, 16, 32, 64, 128)
_WITH_ADDEND = (Operand.SYMBOL, Operand.CALL, Operand.TP_OFFSET, Operand.DTP_OFFSET)

_DATA = {
    R.NONE: (0, Operand.NONE, Base.ZERO, Range.WRAPS),
    R.ABS64: (8, Operand.SYMBOL, Base.ZERO, Range.WRAPS),
    R.ABS32: (4, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.ABS16: (2, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.PREL64: (8, Operand.SYMBOL, Base.PLACE, Range.WRAPS),
    R.PREL32: (4, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.PREL16: (2, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.PLT32: (4, Operand.CALL, Base.PLACE, Range.SIGNED),
    R.GOTPCREL32: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED),
    R.TLSDESC_CALL: (0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS),
}


def _pair(operand: Operand, page: R, offset: R, size: int) -> dict[R, _Row]:
    return {
        page: (operand, Base.PAGE, Range.SIGNED, ADRP),
        offset: (operand, Base.ZERO, Range.WRAPS, low12(size)),
    }


def _moves(prefix: str, operand: Operand, base: Base, range_: Range) -> dict[R, _Row]:
    """The first of a run of moves is checked, and sets the sign. The others are `_NC`."""
    rows: dict[R, _Row] = {}
    for group in range(4):
        name, check = f"{prefix}_G{group}", range_ if group < 3 else Range.WRAPS
        if name in R.__members__:
            rows[R[name]] = operand, base, check, move(group, group > 0, range_ is Range.SIGNED)
        if name + "_NC" in R.__members__:
            rows[R[name + "_NC"]] = operand, base, Range.WRAPS, move(group)
    return rows


def _tls_offsets(model: str, offset: str, operand: Operand) -> dict[R, _Row]:
    rows = _moves(f"{model}_MOVW_{offset}", operand, Base.ZERO, Range.SIGNED)
    rows[R[f"{model}_ADD_{offset}_HI12"]] = operand, Base.ZERO, Range.UNSIGNED, HIGH12
    for instruction, size in (("ADD", 1), *((f"LDST{n}", n // 8) for n in _ACCESS_BITS)):
        name = f"{model}_{instruction}_{offset}_LO12"
        rows[R[name]] = operand, Base.ZERO, Range.UNSIGNED, low12(size, is_part=False)
        rows[R[name + "_NC"]] = operand, Base.ZERO, Range.WRAPS, low12(size)
    return rows


_CODE: dict[R, _Row] = {
    R.CALL26: (Operand.CALL, Base.PLACE, Range.SIGNED, BRANCH),
    R.JUMP26: (Operand.CALL, Base.PLACE, Range.SIGNED, BRANCH),
    R.CONDBR19: (Operand.CALL, Base.PLACE, Range.SIGNED, CONDITIONAL_BRANCH),
    R.TSTBR14: (Operand.CALL, Base.PLACE, Range.SIGNED, TEST_BRANCH),
    R.ADR_PREL_LO21: (Operand.SYMBOL, Base.PLACE, Range.SIGNED, ADR),
    R.LD_PREL_LO19: (Operand.SYMBOL, Base.PLACE, Range.SIGNED, LITERAL),
    R.ADR_PREL_PG_HI21_NC: (Operand.SYMBOL, Base.PAGE, Range.WRAPS, ADRP),
    **_pair(Operand.SYMBOL, R.ADR_PREL_PG_HI21, R.ADD_ABS_LO12_NC, 1),
    **{
        R[f"LDST{bits}_ABS_LO12_NC"]: (Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(bits // 8))
        for bits in _ACCESS_BITS
    },
    **_moves("MOVW_UABS", Operand.SYMBOL, Base.ZERO, Range.UNSIGNED),
    **_moves("MOVW_SABS", Operand.SYMBOL, Base.ZERO, Range.SIGNED),
    **_moves("MOVW_PREL", Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.GOT_LD_PREL19: (Operand.GOT_SLOT, Base.PLACE, Range.SIGNED, LITERAL),
    R.LD64_GOTPAGE_LO15: (Operand.GOT_SLOT, Base.GOT_PAGE, Range.UNSIGNED, LOW15),
    **_pair(Operand.GOT_SLOT, R.ADR_GOT_PAGE, R.LD64_GOT_LO12_NC, 8),
    **_tls_offsets("TLSLE", "TPREL", Operand.TP_OFFSET),
    **_tls_offsets("TLSLD", "DTPREL", Operand.DTP_OFFSET),
    R.TLSIE_LD_GOTTPREL_PREL19: (Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED, LITERAL),
    **_pair(Operand.TP_OFFSET_SLOT, R.TLSIE_ADR_GOTTPREL_PAGE21, R.TLSIE_LD64_GOTTPREL_LO12_NC, 8),
    **_pair(Operand.TLS_INDEX_SLOTS, R.TLSGD_ADR_PAGE21, R.TLSGD_ADD_LO12_NC, 1),
    **_pair(Operand.TLS_MODULE_SLOTS, R.TLSLD_ADR_PAGE21, R.TLSLD_ADD_LO12_NC, 1),
    **_pair(Operand.TLS_DESCRIPTOR, R.TLSDESC_ADR_PAGE21, R.TLSDESC_LD64_LO12, 8),
    R.TLSDESC_ADD_LO12: (Operand.TLS_DESCRIPTOR, Base.ZERO, Range.WRAPS, low12(1)),
}

# Neither GNU ld nor lld knows these, so nothing could show their rows to be right.
del _CODE[R.TLSLE_LDST128_TPREL_LO12]
del _CODE[R.TLSLD_LDST128_DTPREL_LO12], _CODE[R.TLSLD_LDST128_DTPREL_LO12_NC]

_NAMES = {int(r): "R_AARCH64_" + r.name for r in R}
_TYPES = {int(r): RelocationType(_NAMES[r], *row) for r, row in _DATA.items()}
_TYPES |= {int(r): RelocationType(_NAMES[r], 4, *row) for r, row in _CODE.items()}
_TYPES |= {
    int(r): _TYPES[r]._replace(branch_stub=BranchStub.THUNK) for r in (R.CALL26, R.JUMP26, R.PLT32)
}

ARCH = Arch(
    name="aarch64",
    machine=EM.AARCH64,
    triple="aarch64-linux-gnu",
    emulation="aarch64linux",
    output_format="elf64-littleaarch64",
    elf=ELF64,
    max_page_size=0x10000,
    interpreter="/lib/ld-linux-aarch64.so.1",
    relocations=_TYPES,
    dynamic=DynamicTypes(
        word=R.ABS64,
        copy=R.COPY,
        glob_dat=R.GLOB_DAT,
        jump_slot=R.JUMP_SLOT,
        relative=R.RELATIVE,
        irelative=R.IRELATIVE,
        tls_module=R.TLS_DTPMOD,
        tls_dtp_offset=R.TLS_DTPREL,
        tls_tp_offset=R.TLS_TPREL,
        tls_descriptor=R.TLSDESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=3, link_map=1, resolver=2, dynamic=None),
    tls=TlsLayout(is_above=True, gap=16),
    without_addend=frozenset(r for r, row in _CODE.items() if row[0] not in _WITH_ADDEND),
    other_emulations=("aarch64elf",),
    gnu_names=("__data_start", "__bss_start__", "_bss_end__", "__bss_end__", "__end__"),
)
