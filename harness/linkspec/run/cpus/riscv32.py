"""Running RV32 programs."""

import unicorn

from linkmodel.arch.riscv32 import ARCH
from linkspec.run.cpus import _riscv, _system_calls

_TASK_SIZE = 0x9FC0_0000
# Linux gives RV32 no call that has a time of 32 bits, and counts file offsets in two words.
_LACKS = ("fstat", "newfstatat", "futex")
_CALLS = {number: name for number, name in _system_calls.GENERIC.items() if name not in _LACKS}
_CALLS |= {62: "llseek", 222: "mmap2", 422: "futex"}

CPU = _riscv.runtime_cpu(ARCH, unicorn.UC_MODE_RISCV32, _TASK_SIZE, _CALLS)
