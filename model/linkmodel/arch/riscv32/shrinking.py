"""RV32's instructions shrink as RV64's do, and a call may also become C.JAL."""

from linkmodel.arch.riscv32 import ARCH
from linkmodel.arch.riscv64.shrinking import riscv_shrinking

SHRINKING = riscv_shrinking(ARCH.word_size)
