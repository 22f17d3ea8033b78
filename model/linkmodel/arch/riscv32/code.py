"""What the audit needs to read RV32 code. It is RV64's, with words of four bytes."""

from linkmodel.arch.riscv32 import ARCH
from linkmodel.arch.riscv64.code import riscv_cpu

CPU = riscv_cpu(ARCH.word_size)
