"""32-bit Arm's relocation types, after the tables of AAELF32.

There are two instruction sets, Arm and Thumb: see `states`. An object stores each addend in the
field that is to be patched. Most addresses are words in a literal pool, which an instruction nearby
loads. These rows are for a CPU that has every instruction. `variants` narrows them to the
architecture for which one link's objects were compiled.
"""

from typing import TYPE_CHECKING

from linkmodel.arch.arm import immediates as field
from linkmodel.arch.states import Rounding, States
from linkmodel.arch.table import (
    Arch,
    Base,
    BranchStub,
    DynamicTypes,
    LinkFacts,
    Loading,
    Operand,
    Range,
    RelocationTable,
    ReservedWords,
    TlsLayout,
    UnwindIndex,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF32, ImplicitAddends, RelocationEncoding

if TYPE_CHECKING:  # The tables must load without NumPy.
    from linkmodel.formats.elf.places import Places

ARM, THUMB = 0, 1
SOFT_FLOAT, HARD_FLOAT = 0x200, 0x400
"""The bits of e_flags that say whether floating-point arguments are passed in VFP registers."""

_ADDRESS = Operand.SYMBOL, Base.ZERO, Range.WRAPS
_LOW_ADDRESS = Operand.SYMBOL, Base.ZERO, Range.UNSIGNED
_DISTANCE = Operand.SYMBOL, Base.PLACE, Range.WRAPS
_NEAR = Operand.SYMBOL, Base.PLACE, Range.SIGNED
_BRANCH = Operand.CALL, Base.PLACE, Range.SIGNED


class R(RelocationTable):
    """R_ARM_*. A name that ends in `_NC` is not checked for overflow."""

    NONE = 0, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    PC24 = 1, 4, *_BRANCH, field.BRANCH
    ABS32 = 2, 4, *_ADDRESS
    REL32 = 3, 4, *_DISTANCE
    LDR_PC_G0 = 4, 4, *_NEAR, field.load(0)
    ABS16 = 5, 2, Operand.SYMBOL, Base.ZERO, Range.EITHER
    ABS12 = 6
    THM_ABS5 = 7
    ABS8 = 8, 1, Operand.SYMBOL, Base.ZERO, Range.EITHER
    SBREL32 = 9, 4, *_ADDRESS
    THM_CALL = 10, 4, *_BRANCH, field.thumb_call()
    THM_PC8 = 11, 2, Operand.SYMBOL, Base.PLACE, Range.UNSIGNED, field.THUMB_SHORT_LOAD
    TLS_DESC = 13
    TLS_DTPMOD32 = 17
    TLS_DTPOFF32 = 18
    TLS_TPOFF32 = 19
    COPY = 20
    GLOB_DAT = 21
    JUMP_SLOT = 22
    RELATIVE = 23
    GOTOFF32 = 24, 4, Operand.SYMBOL, Base.GOT, Range.WRAPS
    BASE_PREL = 25, 4, Operand.GOT, Base.PLACE, Range.WRAPS
    GOT_BREL = 26, 4, Operand.GOT_SLOT, Base.GOT, Range.WRAPS
    PLT32 = 27, 4, *_BRANCH, field.BRANCH
    CALL = 28, 4, *_BRANCH, field.CALL
    JUMP24 = 29, 4, *_BRANCH, field.BRANCH
    THM_JUMP24 = 30, 4, *_BRANCH, field.JUMP24
    BASE_ABS = 31
    TARGET1 = 38, 4, *_ADDRESS  # An entry of an array of constructors.
    V4BX = 40, 0, Operand.NONE, Base.ZERO, Range.WRAPS  # Marks a BX.
    TARGET2 = 41, 4, Operand.GOT_SLOT, Base.PLACE, Range.WRAPS  # The type that a handler catches.
    PREL31 = 42, 4, *_BRANCH, field.PREL31  # A personality routine may be named by its PLT entry.
    MOVW_ABS_NC = 43, 4, *_ADDRESS, field.MOVW
    MOVT_ABS = 44, 4, *_ADDRESS, field.MOVT
    MOVW_PREL_NC = 45, 4, *_DISTANCE, field.MOVW
    MOVT_PREL = 46, 4, *_DISTANCE, field.MOVT
    THM_MOVW_ABS_NC = 47, 4, *_ADDRESS, field.THUMB_MOVW
    THM_MOVT_ABS = 48, 4, *_ADDRESS, field.THUMB_MOVT
    THM_MOVW_PREL_NC = 49, 4, *_DISTANCE, field.THUMB_MOVW
    THM_MOVT_PREL = 50, 4, *_DISTANCE, field.THUMB_MOVT
    THM_JUMP19 = 51, 4, *_BRANCH, field.JUMP19
    THM_JUMP6 = 52, 2, Operand.CALL, Base.PLACE, Range.UNSIGNED, field.JUMP6
    THM_ALU_PREL_11_0 = 53, 4, *_NEAR, field.THUMB_ADR
    THM_PC12 = 54, 4, *_NEAR, field.THUMB_LOAD
    ABS32_NOI = 55
    REL32_NOI = 56
    ALU_PC_G0_NC = 57, 4, *_DISTANCE, field.arithmetic(0, is_last=False)
    ALU_PC_G0 = 58, 4, *_NEAR, field.arithmetic(0)
    ALU_PC_G1_NC = 59, 4, *_DISTANCE, field.arithmetic(1, is_last=False)
    ALU_PC_G1 = 60, 4, *_NEAR, field.arithmetic(1)
    ALU_PC_G2 = 61, 4, *_NEAR, field.arithmetic(2)
    LDR_PC_G1 = 62, 4, *_NEAR, field.load(1)
    LDR_PC_G2 = 63, 4, *_NEAR, field.load(2)
    LDRS_PC_G0 = 64, 4, *_NEAR, field.load_half(0)
    LDRS_PC_G1 = 65, 4, *_NEAR, field.load_half(1)
    LDRS_PC_G2 = 66, 4, *_NEAR, field.load_half(2)
    LDC_PC_G0 = 67, 4, *_NEAR, field.load_coprocessor(0)
    LDC_PC_G1 = 68, 4, *_NEAR, field.load_coprocessor(1)
    LDC_PC_G2 = 69, 4, *_NEAR, field.load_coprocessor(2)
    MOVW_BREL_NC = 84, 4, *_ADDRESS, field.MOVW
    MOVT_BREL = 85, 4, *_ADDRESS, field.MOVT
    MOVW_BREL = 86, 4, *_LOW_ADDRESS, field.MOVW._replace(is_part=False)
    THM_MOVW_BREL_NC = 87, 4, *_ADDRESS, field.THUMB_MOVW
    THM_MOVT_BREL = 88, 4, *_ADDRESS, field.THUMB_MOVT
    THM_MOVW_BREL = 89, 4, *_LOW_ADDRESS, field.THUMB_MOVW._replace(is_part=False)
    TLS_GOTDESC = 90
    TLS_CALL = 91
    TLS_DESCSEQ = 92
    THM_TLS_CALL = 93
    GOT_PREL = 96, 4, Operand.GOT_SLOT, Base.PLACE, Range.WRAPS
    THM_JUMP11 = 102, 2, *_BRANCH, field.JUMP11
    THM_JUMP8 = 103, 2, *_BRANCH, field.JUMP8
    TLS_GD32 = 104, 4, Operand.TLS_INDEX_SLOTS, Base.PLACE, Range.WRAPS
    TLS_LDM32 = 105, 4, Operand.TLS_MODULE_SLOTS, Base.PLACE, Range.WRAPS
    TLS_LDO32 = 106, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS
    TLS_IE32 = 107, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.WRAPS
    TLS_LE32 = 108, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS
    THM_TLS_DESCSEQ16 = 129
    THM_TLS_DESCSEQ32 = 130
    THM_ALU_ABS_G0_NC = 132, 2, *_ADDRESS, field.byte(0)
    THM_ALU_ABS_G1_NC = 133, 2, *_ADDRESS, field.byte(1)
    THM_ALU_ABS_G2_NC = 134, 2, *_ADDRESS, field.byte(2)
    THM_ALU_ABS_G3 = 135, 2, *_ADDRESS, field.byte(3)
    IRELATIVE = 160


FROM_STATIC_BASE = R.SBREL32, *(r for r in R if "MOV" in r.name and "BREL" in r.name)
"""The types of `-frwpi`, whose code adds them to a base address in r9. The linker chooses that
address. In these rows it is zero, and `variants` gives the other choice."""

EXCHANGES = 0x100
"""The model adds this to the type of a call that was assembled as BLX.

Only the instruction says in which state the code at an untyped label is, so BLX needs a row of its
own. The flag lies above the bits that a file has for the type, and is never written to one.
"""

_FROM_ARM, _FROM_THUMB = States(ARM, None, ARM, ahead=8), States(THUMB, None, THUMB, ahead=4)
_OF_DATA, _IN_THUMB = States(of_function=0), States(THUMB)
_FROM_WORD = _IN_THUMB._replace(rounding=Rounding.ALWAYS)
# A type gets the states of the first row that has a prefix of its name.
_STATES = (
    (("PC24", "PLT32", "CALL", "JUMP24"), _FROM_ARM),
    (("THM_CALL",), _FROM_THUMB._replace(rounding=Rounding.TO_EVEN)),
    (("THM_JUMP24", "THM_JUMP19"), _FROM_THUMB),
    (("THM_JUMP",), _FROM_THUMB._replace(of_function=THUMB)),  # Too short to reach a veneer.
    (("THM_PC",), _FROM_WORD._replace(of_function=0)),
    (("THM_ALU_PREL",), _FROM_WORD),
    (("THM_",), _IN_THUMB),
    (("LD",), _OF_DATA),
    (("ABS32", "REL32", "SBREL32", "TARGET1", "GOTOFF32", "PREL31", "MOV", "ALU"), States()),
)
_MAY_TAKE_VENEER = (R.PC24, R.PLT32, R.CALL, R.JUMP24, R.THM_CALL, R.THM_JUMP24, R.THM_JUMP19)
_ADDEND_FIELDS = {
    R.CALL: field.BRANCH,
    R.THM_CALL: field.DISTANCE_24,
    R.THM_JUMP24: field.DISTANCE_24,
    R.THM_JUMP19: field.DISTANCE_19,
    R.THM_JUMP11: field.DISTANCE_11,
    R.THM_JUMP8: field.DISTANCE_8,
    R.THM_JUMP6: field.wrapping(field.DISTANCE_6),
    R.THM_PC8: field.wrapping(field.THUMB_SHORT_LOAD),
    **{r: field.with_sign(field.MOVW) for r in R if r.name.startswith("MOV")},
    **{r: field.with_sign(field.THUMB_MOVW) for r in R if r.name.startswith("THM_MOV")},
    **{r: field.byte(0) for r in R if r.name.startswith("THM_ALU_ABS")},
}

_NAMES = {int(r): "R_ARM_" + r.name for r in R}
_TYPES = {
    kind: row._replace(
        branch_stub=BranchStub.THUNK if kind in _MAY_TAKE_VENEER else BranchStub.PLT,
        states=next((states for names, states in _STATES if R(kind).name.startswith(names)), None),
        addend_field=_ADDEND_FIELDS.get(R(kind)),
    )
    for kind, row in R.rows(_NAMES).items()
}
_TYPES |= {
    r | EXCHANGES: _TYPES[r]._replace(states=states._replace(of_label=1 - states.own))
    for r in (R.CALL, R.THM_CALL)
    if (states := _TYPES[r].states)
}
_NAMES |= {number: row.name for number, row in _TYPES.items()}
_SIZES = {kind: row.size for kind, row in _TYPES.items()}


def _read_addends(places: "Places") -> None:
    kind, words = places.entries["type"], places.numbers(places.by_type(_SIZES))
    for number in set(kind.tolist()):
        if number in _TYPES and _TYPES[number].immediate:
            words[kind == number] = _TYPES[number].in_object.extract(words[kind == number])
    places.entries["addend"] = words
    _choose_rows(places)


def _choose_rows(places: "Places") -> None:
    kind, has_bit_28 = places.entries["type"], places.around(3, 4)[:, 0] & 0x10 != 0
    kind[((kind == R.CALL.value) & has_bit_28) | ((kind == R.THM_CALL.value) & ~has_bit_28)] |= (
        EXCHANGES
    )


def _variant(facts: LinkFacts) -> Arch:
    from linkmodel.arch.arm.variants import variant

    return variant(facts)


_ALIASES = {"__bss_start__": "__bss_start"} | dict.fromkeys(
    ("_bss_end__", "__bss_end__", "__end__"), "_end"
)
_ADDS_TO_ITS_PLACE = (R.ABS32, R.RELATIVE, R.IRELATIVE, R.TLS_DTPOFF32, R.TLS_TPOFF32)

ARCH = Arch(
    name="arm",
    machine=EM.ARM,
    triple="arm-linux-gnueabihf",
    multiarch="arm-linux-gnueabihf",
    emulation="armelf_linux_eabi",
    output_format="elf32-littlearm",
    elf=ELF32,
    max_page_size=0x10000,
    interpreter="/lib/ld-linux-armhf.so.3",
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
        tls_tp_offset=R.TLS_TPOFF32,
        tls_descriptor=R.TLS_DESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=3, link_map=1, resolver=2, dynamic=None),
    tls=TlsLayout(is_above=True, gap=8),
    loading=Loading(
        first_base=0x40_0000,
        own_pages=0xB000_0000,
        block_vector=0,
        lazy_table_takes_ifuncs=False,
        foreign_flags=SOFT_FLOAT,
    ),
    encoding=RelocationEncoding(
        ImplicitAddends(_read_addends, dict.fromkeys(_ADDS_TO_ITS_PLACE, 0)), measure=_choose_rows
    ),
    # GNU ld lacks the first of these, and lld lacks the others.
    recent_types=frozenset(
        (
            *(R.SBREL32, R.ABS16, R.ABS8, R.THM_JUMP6, R.MOVW_BREL, R.THM_MOVW_BREL),
            *(R.LDC_PC_G0, R.LDC_PC_G1, R.LDC_PC_G2),
        )
    ),
    other_emulations=("armelf",),
    attributes=".ARM.attributes",
    gnu_names=("__data_start", "_stack", *_ALIASES),
    gnu_aliases=_ALIASES,
    advisory_flags=HARD_FLOAT,
    state_bit=1,
    unwind_index=UnwindIndex(
        ".ARM.exidx", 0x70000001, 0x70000001, R.PREL31, ("__exidx_start", "__exidx_end")
    ),
    variant=_variant,
)
