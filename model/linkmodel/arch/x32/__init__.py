"""x32: x86-64's instructions and registers, with pointers of four bytes and ELF32 files.

It has x86-64's relocation types. A pointer is R_X86_64_32, but a GOT entry keeps its eight bytes,
because `jmp *slot` reads that many. For most dynamic relocations the loader writes only the lower
four, so the linker must leave zeros in the upper four.
"""

from dataclasses import replace

from linkmodel.arch import X32, X32_EMULATION
from linkmodel.arch.table import Range
from linkmodel.arch.x86_64 import X86_64, R
from linkmodel.formats.elf.elf_class import ELF32

_ROWS = X86_64.relocations

ARCH = replace(
    X86_64,
    name=X32,
    triple="x86_64-linux-gnux32",
    multiarch="x86_64-linux-gnux32",
    emulation=X32_EMULATION,
    other_emulations=(),
    output_format="elf32-x86-64",
    elf=ELF32,
    interpreter="/libx32/ld-linux-x32.so.2",
    compiler_options=("-mx32",),
    # A pointer plus a negative addend may fall below zero, and wraps round.
    relocations={**_ROWS, R.ABS32: _ROWS[R.ABS32]._replace(range=Range.BITFIELD)},
    dynamic=X86_64.dynamic._replace(word=R.ABS32),
    has_wide_registers=True,
    wide_types={
        R.ABS64: R.ABS32,
        R.RELATIVE64: R.RELATIVE,
        R.DTPOFF64: R.DTPOFF64,
        R.TPOFF64: R.TPOFF64,
    },
    loading=X86_64.loading._replace(first_base=0x5655_5000, own_pages=0xF000_0000),
)
