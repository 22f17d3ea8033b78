"""x86-64's relocations, after the psABI's table of relocation types."""

from enum import IntEnum

from linkmodel.arch.table import (
    Arch,
    Base,
    DynamicTypes,
    Operand,
    Range,
    RelocationType,
    ReservedWords,
    TlsLayout,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF64


class R(IntEnum):
    """R_X86_64_*. Names that would start with a digit get `ABS` in front."""

    NONE = 0
    ABS64 = 1
    PC32 = 2
    GOT32 = 3
    PLT32 = 4
    COPY = 5
    GLOB_DAT = 6
    JUMP_SLOT = 7
    RELATIVE = 8
    GOTPCREL = 9
    ABS32 = 10
    ABS32S = 11
    ABS16 = 12
    PC16 = 13
    ABS8 = 14
    PC8 = 15
    DTPMOD64 = 16
    DTPOFF64 = 17
    TPOFF64 = 18
    TLSGD = 19
    TLSLD = 20
    DTPOFF32 = 21
    GOTTPOFF = 22
    TPOFF32 = 23
    PC64 = 24
    GOTOFF64 = 25
    GOTPC32 = 26
    GOT64 = 27
    GOTPCREL64 = 28
    GOTPC64 = 29
    GOTPLT64 = 30
    PLTOFF64 = 31
    SIZE32 = 32
    SIZE64 = 33
    GOTPC32_TLSDESC = 34
    TLSDESC_CALL = 35
    TLSDESC = 36
    IRELATIVE = 37
    GOTPCRELX = 41
    REX_GOTPCRELX = 42


_ROWS = {
    R.NONE: (0, Operand.NONE, Base.ZERO, Range.WRAPS),
    R.ABS64: (8, Operand.SYMBOL, Base.ZERO, Range.WRAPS),
    R.ABS32: (4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED),
    R.ABS32S: (4, Operand.SYMBOL, Base.ZERO, Range.SIGNED),
    R.ABS16: (2, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.ABS8: (1, Operand.SYMBOL, Base.ZERO, Range.EITHER),
    R.PC64: (8, Operand.SYMBOL, Base.PLACE, Range.WRAPS),
    R.PC32: (4, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.PC16: (2, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.PC8: (1, Operand.SYMBOL, Base.PLACE, Range.SIGNED),
    R.GOTOFF64: (8, Operand.SYMBOL, Base.GOT, Range.WRAPS),
    R.PLT32: (4, Operand.CALL, Base.PLACE, Range.SIGNED),
    R.PLTOFF64: (8, Operand.CALL, Base.GOT, Range.WRAPS),
    R.GOTPCREL: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED),
    R.GOTPCRELX: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED),
    R.REX_GOTPCRELX: (4, Operand.GOT_SLOT, Base.PLACE, Range.SIGNED),
    R.GOTPCREL64: (8, Operand.GOT_SLOT, Base.PLACE, Range.WRAPS),
    R.GOT32: (4, Operand.GOT_SLOT, Base.GOT, Range.SIGNED),
    R.GOT64: (8, Operand.GOT_SLOT, Base.GOT, Range.WRAPS),
    R.GOTPLT64: (8, Operand.GOT_SLOT, Base.GOT, Range.WRAPS),
    R.GOTPC32: (4, Operand.GOT, Base.PLACE, Range.SIGNED),
    R.GOTPC64: (8, Operand.GOT, Base.PLACE, Range.WRAPS),
    R.SIZE32: (4, Operand.SIZE, Base.ZERO, Range.UNSIGNED),
    R.SIZE64: (8, Operand.SIZE, Base.ZERO, Range.WRAPS),
    R.TPOFF32: (4, Operand.TP_OFFSET, Base.ZERO, Range.SIGNED),
    R.TPOFF64: (8, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS),
    R.DTPOFF32: (4, Operand.DTP_OFFSET, Base.ZERO, Range.SIGNED),
    R.DTPOFF64: (8, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS),
    R.GOTTPOFF: (4, Operand.TP_OFFSET_SLOT, Base.PLACE, Range.SIGNED),
    R.TLSGD: (4, Operand.TLS_INDEX_SLOTS, Base.PLACE, Range.SIGNED),
    R.TLSLD: (4, Operand.TLS_MODULE_SLOTS, Base.PLACE, Range.SIGNED),
    R.GOTPC32_TLSDESC: (4, Operand.TLS_DESCRIPTOR, Base.PLACE, Range.SIGNED),
    R.TLSDESC_CALL: (0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS),
}

_NAMES = {int(r): "R_X86_64_" + r.name.removeprefix("ABS") for r in R}

ARCH = X86_64 = Arch(
    name="x86_64",
    machine=EM.X86_64,
    triple="x86_64-linux-gnu",
    emulation="elf_x86_64",
    output_format="elf64-x86-64",
    elf=ELF64,
    interpreter="/lib64/ld-linux-x86-64.so.2",
    relocations={int(r): RelocationType(_NAMES[r], *row) for r, row in _ROWS.items()},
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
    copies_in_pie=True,
)

PADDED_CALL = bytes.fromhex("66 48 ff 15")
"""How a general-dynamic sequence calls through the GOT. Its first two bytes cancel out."""
