"""Running RV64 programs."""

import unicorn

from linkmodel.arch.riscv64 import ARCH
from linkspec.run.cpus import _riscv, _system_calls

_SV39 = 1 << 38
"""The addresses that a program has on every such CPU."""

CPU = _riscv.runtime_cpu(ARCH, unicorn.UC_MODE_RISCV64, _SV39, _system_calls.GENERIC)
