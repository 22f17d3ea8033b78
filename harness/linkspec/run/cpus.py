"""The CPUs whose programs can be run, by ELF machine number."""

from linkspec.run.cpu import Cpu
from linkspec.run.x86_64 import X86_64_CPU

CPUS: dict[int, Cpu] = {cpu.arch.machine: cpu for cpu in (X86_64_CPU,)}
