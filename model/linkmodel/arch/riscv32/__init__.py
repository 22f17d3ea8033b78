"""RV32, which is RV64 with words of four bytes. Its tables and code are those of `riscv64`.

Addresses wrap round at 4 GiB, so a high and a low part reach every one of them, and no field of 32
bits can overflow. There is one more short instruction: C.JAL, to which a near call may shrink.
"""

from dataclasses import replace

from linkmodel.arch import riscv64
from linkmodel.arch.riscv64 import R
from linkmodel.arch.table import Range
from linkmodel.formats.elf.elf_class import ELF32

_RV64 = riscv64.ARCH

ARCH = replace(
    _RV64,
    name="riscv32",
    multiarch="riscv32-linux-gnu",
    compiler_options=("-march=rv32imac", "-mabi=ilp32"),
    emulation="elf32lriscv",
    other_emulations=("elf32lriscv_ilp32", "elf32lriscv_ilp32f"),
    output_format="elf32-littleriscv",
    elf=ELF32,
    interpreter="/lib/ld-linux-riscv32-ilp32.so.1",
    relocations={
        number: row._replace(range=Range.WRAPS) if row.width == 32 else row
        for number, row in _RV64.relocations.items()
    },
    dynamic=_RV64.dynamic._replace(
        word=R.ABS32,
        glob_dat=R.ABS32,
        tls_module=R.TLS_DTPMOD32,
        tls_dtp_offset=R.TLS_DTPREL32,
        tls_tp_offset=R.TLS_TPREL32,
    ),
    loading=_RV64.loading._replace(first_base=0x6A80_0000, own_pages=0x9000_0000),
)
