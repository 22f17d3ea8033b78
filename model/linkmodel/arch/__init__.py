"""The CPUs that the model knows."""

from linkmodel.arch.table import Arch
from linkmodel.arch.x86_64 import X86_64

ARCHES: dict[str, Arch] = {arch.name: arch for arch in (X86_64,)}
BY_MACHINE: dict[int, Arch] = {arch.machine: arch for arch in ARCHES.values()}
