"""x86-64's relocation types, after the table in its psABI. `arch/table.py` explains the rows.

Five types do nearly all the work in an ordinary program:

    ABS64          int *p = &x;                   S + A            a pointer in data
    ABS32          mov $x, %edi                   S + A            only at a fixed address
    PC32           lea x(%rip), %rdi              S + A - P        a variable in this module
    PLT32          call f                         L + A - P        a function in any module
    REX_GOTPCRELX  mov x@GOTPCREL(%rip), %rdi     G + GOT + A - P  a variable in any module

The last three store distances, which stay right wherever the module is loaded. That is what makes
code position-independent. The types that have only a number are dynamic relocations: the linker
writes them, and the loader applies them.
"""

from linkmodel.arch.table import (
    Arch,
    Base,
    DynamicTypes,
    Loading,
    Operand,
    Range,
    RelocationTable,
    ReservedWords,
    TlsLayout,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF64


class R(RelocationTable):
    """R_X86_64_*. Names that would start with a digit get `ABS` in front."""

    NONE = 0, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    ABS64 = 1, 8, Operand.SYMBOL, Base.ZERO, Range.WRAPS
    PC32 = 2, 4, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    GOT32 = 3, 4, Operand.GOT_SLOT, Base.GOT, Range.SIGNED
    PLT32 = 4, 4, Operand.CALL, Base.PLACE, Range.SIGNED
    COPY = 5
    GLOB_DAT = 6
    JUMP_SLOT = 7
    RELATIVE = 8
    GOTPCREL = 9, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    ABS32 = 10, 4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED
    ABS32S = 11, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED
    ABS16 = 12, 2, Operand.SYMBOL, Base.ZERO, Range.EITHER
    PC16 = 13, 2, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    ABS8 = 14, 1, Operand.SYMBOL, Base.ZERO, Range.EITHER
    PC8 = 15, 1, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    DTPMOD64 = 16
    DTPOFF64 = 17, 8, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS
    TPOFF64 = 18, 8, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS
    TLSGD = 19, 4, Operand.TLS_INDEX_SLOTS, Base.PLACE, Range.SIGNED
    TLSLD = 20, 4, Operand.TLS_MODULE_SLOTS, Base.PLACE, Range.SIGNED
    DTPOFF32 = 21, 4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED
    GOTTPOFF = 22, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED
    TPOFF32 = 23, 4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED
    PC64 = 24, 8, Operand.SYMBOL, Base.PLACE, Range.WRAPS
    GOTOFF64 = 25, 8, Operand.SYMBOL, Base.GOT, Range.WRAPS
    GOTPC32 = 26, 4, Operand.GOT, Base.PLACE, Range.SIGNED
    GOT64 = 27, 8, Operand.GOT_SLOT, Base.GOT, Range.WRAPS
    GOTPCREL64 = 28, 8, Operand.GOT_SLOT, Base.PLACE, Range.WRAPS
    GOTPC64 = 29, 8, Operand.GOT, Base.PLACE, Range.WRAPS
    GOTPLT64 = 30, 8, Operand.GOT_SLOT, Base.GOT, Range.WRAPS
    PLTOFF64 = 31, 8, Operand.CALL, Base.GOT, Range.WRAPS
    SIZE32 = 32, 4, Operand.SIZE, Base.ZERO, Range.UNSIGNED
    SIZE64 = 33, 8, Operand.SIZE, Base.ZERO, Range.WRAPS
    GOTPC32_TLSDESC = 34, 4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED
    TLSDESC_CALL = 35, 0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS
    TLSDESC = 36
    IRELATIVE = 37
    RELATIVE64 = 38
    GOTPCRELX = 41, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    REX_GOTPCRELX = 42, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    # For the longer encodings of APX. The digit is how many bytes come before the field.
    CODE_4_GOTPCRELX = 43, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    CODE_4_GOTTPOFF = 44, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED
    CODE_4_GOTPC32_TLSDESC = 45, 4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED
    CODE_5_GOTPCRELX = 46, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    CODE_5_GOTTPOFF = 47, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED
    CODE_5_GOTPC32_TLSDESC = 48, 4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED
    CODE_6_GOTPCRELX = 49, 4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED
    CODE_6_GOTTPOFF = 50, 4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED
    CODE_6_GOTPC32_TLSDESC = 51, 4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED


_NAMES = {int(r): "R_X86_64_" + r.name.removeprefix("ABS") for r in R}
_TYPES = R.rows(_NAMES)
# The psABI has these two truncate their value. Most linkers check it all the same.
_TYPES |= {int(r): _TYPES[r]._replace(tolerated=Range.WRAPS) for r in (R.ABS16, R.ABS8)}
_TYPES[R.PC16] = _TYPES[R.PC16]._replace(tolerated=Range.BITFIELD)

APX_TYPES = {int(r): int(r.name.split("_")[1]) for r in R if r.name.startswith("CODE_")}
"""APX's types, each with the number of its instruction's bytes that come before the field."""

ARCH = X86_64 = Arch(
    name="x86_64",
    machine=EM.X86_64,
    triple="x86_64-linux-gnu",
    multiarch="x86_64-linux-gnu",
    emulation="elf_x86_64",
    output_format="elf64-x86-64",
    elf=ELF64,
    interpreter="/lib64/ld-linux-x86-64.so.2",
    relocations=_TYPES,
    dynamic=DynamicTypes(
        word=R.ABS64,
        copy=R.COPY,
        glob_dat=R.GLOB_DAT,
        jump_slot=R.JUMP_SLOT,
        relative=R.RELATIVE,
        irelative=R.IRELATIVE,
        tls_module=R.DTPMOD64,
        tls_dtp_offset=R.DTPOFF64,
        tls_tp_offset=R.TPOFF64,
        tls_descriptor=R.TLSDESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=3, link_map=1, resolver=2, dynamic=0),
    tls=TlsLayout(is_above=False),
    loading=Loading(
        first_base=0x5555_5555_4000,
        own_pages=0x7F00_0000_0000,
        block_vector=1,
        field_types={
            "glibc": frozenset({R.ABS32, R.PC32, R.SIZE32, R.SIZE64}),
            "musl": frozenset({R.PC32}),
        },
    ),
    recent_types=frozenset(APX_TYPES),
    copies_in_pie=True,
    other_emulations=("elf_amd64",),
)

ENDBR64 = bytes.fromhex("f3 0f 1e fa")
PADDED_CALL = bytes.fromhex("66 48 ff 15")
"""The call through the GOT in a general-dynamic TLS sequence. Its two prefixes are padding."""
