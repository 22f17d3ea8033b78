"""The RV32 code that a linker may rewrite, delete or add."""

from linkmodel.arch.riscv32 import ARCH
from linkmodel.arch.riscv64.code import riscv_cpu

CPU = riscv_cpu(ARCH.word_size)
