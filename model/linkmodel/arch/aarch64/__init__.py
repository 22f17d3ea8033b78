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
    only12,
    signed_move,
)
from linkmodel.arch.table import (
    Arch,
    Base,
    BranchStub,
    DynamicTypes,
    Loading,
    Operand,
    Range,
    RelocationTable,
    ReservedWords,
    TlsLayout,
    VariantCalls,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF64


class R(RelocationTable):
    """R_AARCH64_*."""

    NONE = 0, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    ABS64 = 257, 8, Operand.SYMBOL, Base.ZERO, Range.WRAPS
    ABS32 = 258, 4, Operand.SYMBOL, Base.ZERO, Range.EITHER
    ABS16 = 259, 2, Operand.SYMBOL, Base.ZERO, Range.EITHER
    PREL64 = 260, 8, Operand.SYMBOL, Base.PLACE, Range.WRAPS
    PREL32 = 261, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    PREL16 = 262, 2, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    MOVW_UABS_G0 = 263, 4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED, move(0, is_part=False)
    MOVW_UABS_G0_NC = 264, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, move(0)
    MOVW_UABS_G1 = 265, 4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED, move(1)
    MOVW_UABS_G1_NC = 266, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, move(1)
    MOVW_UABS_G2 = 267, 4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED, move(2)
    MOVW_UABS_G2_NC = 268, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, move(2)
    MOVW_UABS_G3 = 269, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, move(3)
    MOVW_SABS_G0 = 270, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED, signed_move(0)
    MOVW_SABS_G1 = 271, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED, signed_move(1)
    MOVW_SABS_G2 = 272, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED, signed_move(2)
    LD_PREL_LO19 = 273, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, LITERAL
    ADR_PREL_LO21 = 274, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, ADR
    ADR_PREL_PG_HI21 = 275, 4, Operand.SYMBOL, Base.PAGE, Range.SIGNED, ADRP
    ADR_PREL_PG_HI21_NC = 276, 4, Operand.SYMBOL, Base.PAGE, Range.WRAPS, ADRP
    ADD_ABS_LO12_NC = 277, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(1)
    LDST8_ABS_LO12_NC = 278, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(1)
    TSTBR14 = 279, 4, Operand.CALL, Base.PLACE, Range.SIGNED, TEST_BRANCH
    CONDBR19 = 280, 4, Operand.CALL, Base.PLACE, Range.SIGNED, CONDITIONAL_BRANCH
    JUMP26 = 282, 4, Operand.CALL, Base.PLACE, Range.SIGNED, BRANCH
    CALL26 = 283, 4, Operand.CALL, Base.PLACE, Range.SIGNED, BRANCH
    LDST16_ABS_LO12_NC = 284, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(2)
    LDST32_ABS_LO12_NC = 285, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(4)
    LDST64_ABS_LO12_NC = 286, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(8)
    MOVW_PREL_G0 = 287, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, signed_move(0)
    MOVW_PREL_G0_NC = 288, 4, Operand.SYMBOL, Base.PLACE, Range.WRAPS, move(0)
    MOVW_PREL_G1 = 289, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, signed_move(1)
    MOVW_PREL_G1_NC = 290, 4, Operand.SYMBOL, Base.PLACE, Range.WRAPS, move(1)
    MOVW_PREL_G2 = 291, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED, signed_move(2)
    MOVW_PREL_G2_NC = 292, 4, Operand.SYMBOL, Base.PLACE, Range.WRAPS, move(2)
    MOVW_PREL_G3 = 293, 4, Operand.SYMBOL, Base.PLACE, Range.WRAPS, signed_move(3)
    LDST128_ABS_LO12_NC = 299, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS, low12(16)
    MOVW_GOTOFF_G0 = 300
    MOVW_GOTOFF_G0_NC = 301
    MOVW_GOTOFF_G1 = 302
    MOVW_GOTOFF_G1_NC = 303
    MOVW_GOTOFF_G2 = 304
    MOVW_GOTOFF_G2_NC = 305
    MOVW_GOTOFF_G3 = 306
    GOTREL64 = 307
    GOTREL32 = 308
    GOT_LD_PREL19 = 309, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED, LITERAL
    LD64_GOTOFF_LO15 = 310
    ADR_GOT_PAGE = 311, 4, Operand.GOT_SLOT, Base.PAGE, Range.SIGNED, ADRP
    LD64_GOT_LO12_NC = 312, 4, Operand.GOT_SLOT, Base.ZERO, Range.WRAPS, low12(8)
    LD64_GOTPAGE_LO15 = 313, 4, Operand.GOT_SLOT, Base.GOT_PAGE, Range.UNSIGNED, LOW15
    PLT32 = 314, 4, Operand.CALL, Base.PLACE, Range.SIGNED
    GOTPCREL32 = 315, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    TLSGD_ADR_PREL21 = 512
    TLSGD_ADR_PAGE21 = 513, 4, Operand.TLS_INDEX_SLOTS, Base.PAGE, Range.SIGNED, ADRP
    TLSGD_ADD_LO12_NC = 514, 4, Operand.TLS_INDEX_SLOTS, Base.ZERO, Range.WRAPS, low12(1)
    TLSGD_MOVW_G1 = 515
    TLSGD_MOVW_G0_NC = 516
    TLSLD_ADR_PREL21 = 517
    TLSLD_ADR_PAGE21 = 518, 4, Operand.TLS_MODULE_SLOTS, Base.PAGE, Range.SIGNED, ADRP
    TLSLD_ADD_LO12_NC = 519, 4, Operand.TLS_MODULE_SLOTS, Base.ZERO, Range.WRAPS, low12(1)
    TLSLD_MOVW_G1 = 520
    TLSLD_MOVW_G0_NC = 521
    TLSLD_LD_PREL19 = 522
    TLSLD_MOVW_DTPREL_G2 = 523, 4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(2)
    TLSLD_MOVW_DTPREL_G1 = 524, 4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(1)
    TLSLD_MOVW_DTPREL_G1_NC = 525, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, move(1)
    TLSLD_MOVW_DTPREL_G0 = 526, 4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(0)
    TLSLD_MOVW_DTPREL_G0_NC = 527, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, move(0)
    TLSLD_ADD_DTPREL_HI12 = 528, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, HIGH12
    TLSLD_ADD_DTPREL_LO12 = 529, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(1)
    TLSLD_ADD_DTPREL_LO12_NC = 530, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, low12(1)
    TLSLD_LDST8_DTPREL_LO12 = 531, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(1)
    TLSLD_LDST8_DTPREL_LO12_NC = 532, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, low12(1)
    TLSLD_LDST16_DTPREL_LO12 = 533, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(2)
    TLSLD_LDST16_DTPREL_LO12_NC = 534, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, low12(2)
    TLSLD_LDST32_DTPREL_LO12 = 535, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(4)
    TLSLD_LDST32_DTPREL_LO12_NC = 536, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, low12(4)
    TLSLD_LDST64_DTPREL_LO12 = 537, 4, Operand.DTP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(8)
    TLSLD_LDST64_DTPREL_LO12_NC = 538, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS, low12(8)
    TLSIE_MOVW_GOTTPREL_G1 = 539
    TLSIE_MOVW_GOTTPREL_G0_NC = 540
    TLSIE_ADR_GOTTPREL_PAGE21 = 541, 4, Operand.TP_OFFSET_SLOT, Base.PAGE, Range.SIGNED, ADRP
    TLSIE_LD64_GOTTPREL_LO12_NC = 542, 4, Operand.TP_OFFSET_SLOT, Base.ZERO, Range.WRAPS, low12(8)
    TLSIE_LD_GOTTPREL_PREL19 = 543, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED, LITERAL
    TLSLE_MOVW_TPREL_G2 = 544, 4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(2)
    TLSLE_MOVW_TPREL_G1 = 545, 4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(1)
    TLSLE_MOVW_TPREL_G1_NC = 546, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, move(1)
    TLSLE_MOVW_TPREL_G0 = 547, 4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED, signed_move(0)
    TLSLE_MOVW_TPREL_G0_NC = 548, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, move(0)
    TLSLE_ADD_TPREL_HI12 = 549, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, HIGH12
    TLSLE_ADD_TPREL_LO12 = 550, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(1)
    TLSLE_ADD_TPREL_LO12_NC = 551, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(1)
    TLSLE_LDST8_TPREL_LO12 = 552, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(1)
    TLSLE_LDST8_TPREL_LO12_NC = 553, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(1)
    TLSLE_LDST16_TPREL_LO12 = 554, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(2)
    TLSLE_LDST16_TPREL_LO12_NC = 555, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(2)
    TLSLE_LDST32_TPREL_LO12 = 556, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(4)
    TLSLE_LDST32_TPREL_LO12_NC = 557, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(4)
    TLSLE_LDST64_TPREL_LO12 = 558, 4, Operand.TP_OFFSET, Base.ZERO, Range.UNSIGNED, only12(8)
    TLSLE_LDST64_TPREL_LO12_NC = 559, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(8)
    TLSDESC_LD_PREL19 = 560
    TLSDESC_ADR_PREL21 = 561
    TLSDESC_ADR_PAGE21 = 562, 4, Operand.TLS_DESCRIPTOR, Base.PAGE, Range.SIGNED, ADRP
    TLSDESC_LD64_LO12 = 563, 4, Operand.TLS_DESCRIPTOR, Base.ZERO, Range.WRAPS, low12(8)
    TLSDESC_ADD_LO12 = 564, 4, Operand.TLS_DESCRIPTOR, Base.ZERO, Range.WRAPS, low12(1)
    TLSDESC_OFF_G1 = 565
    TLSDESC_OFF_G0_NC = 566
    TLSDESC_LDR = 567
    TLSDESC_ADD = 568
    TLSDESC_CALL = 569, 0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS
    # Neither GNU ld nor lld knows 570, 572 or 573, so nothing could show a row to be right.
    TLSLE_LDST128_TPREL_LO12 = 570
    TLSLE_LDST128_TPREL_LO12_NC = 571, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS, low12(16)
    TLSLD_LDST128_DTPREL_LO12 = 572
    TLSLD_LDST128_DTPREL_LO12_NC = 573
    COPY = 1024
    GLOB_DAT = 1025
    JUMP_SLOT = 1026
    RELATIVE = 1027
    TLS_DTPMOD = 1028
    TLS_DTPREL = 1029
    TLS_TPREL = 1030
    TLSDESC = 1031
    IRELATIVE = 1032


_WITH_ADDEND = (Operand.SYMBOL, Operand.CALL, Operand.TP_OFFSET, Operand.DTP_OFFSET)
_NAMES = {int(r): "R_AARCH64_" + r.name for r in R}
_TYPES = R.rows(_NAMES)
_TYPES |= {
    int(r): _TYPES[r]._replace(branch_stub=BranchStub.THUNK) for r in (R.CALL26, R.JUMP26, R.PLT32)
}
_TYPES |= {int(r): _TYPES[r]._replace(tolerated=Range.EITHER) for r in (R.PREL32, R.PREL16)}

ARCH = Arch(
    name="aarch64",
    machine=EM.AARCH64,
    triple="aarch64-linux-gnu",
    multiarch="aarch64-linux-gnu",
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
    loading=Loading(
        first_base=0xAAAA_AAAA_A000,
        own_pages=0xFF00_0000_0000,
        block_vector=0,
        unmodelled_types=dict.fromkeys(("glibc", "musl"), frozenset({R.ABS32})),
        arrays_only=frozenset({"musl"}),
    ),
    without_addend=frozenset(
        r for r, row in _TYPES.items() if row.immediate and row.operand not in _WITH_ADDEND
    ),
    variant_calls=VariantCalls(symbol_flag=0x80, tag=0x70000005, tag_name="DT_AARCH64_VARIANT_PCS"),
    other_emulations=("aarch64elf",),
    gnu_names=("__data_start", "__bss_start__", "_bss_end__", "__bss_end__", "__end__"),
)
