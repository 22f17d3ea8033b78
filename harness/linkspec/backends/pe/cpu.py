"""The emulated x86-64, as Windows sets it up: another calling convention, and a thread block."""

from collections.abc import Callable
from dataclasses import replace

from unicorn import x86_const

from linkmodel.formats.elf.abi import EM
from linkspec.run.cpus import CPUS
from linkspec.run.machine import Machine
from linkspec.run.memory import EXECUTE, READ, WRITE

_LINUX_CPU = CPUS[EM.X86_64]
_VECTORS = {f"xmm{n}": getattr(x86_const, f"UC_X86_REG_XMM{n}") for n in range(16)}
_ACCESS = {"R": READ, "W": WRITE, "X": EXECUTE}

# Machine.call leaves a red zone above the return address, which serves as the home space.
WINDOWS_CPU = replace(
    _LINUX_CPU, arguments=("rcx", "rdx", "r8", "r9"), registers={**_LINUX_CPU.registers, **_VECTORS}
)
THREAD_BLOCK = range(0x7FFE_0000_0000, 0x7FFE_0001_0000)
"""Where `gs` points. The model has nothing there, so a program that looks is not judged."""


def prepare_thread(machine: Machine) -> None:
    machine.set("gs_base", THREAD_BLOCK.start)


class EmulatedSpace:
    """The emulator's memory, as the model loader asks for it."""

    def __init__(self, machine: Machine) -> None:
        self._memory = machine.memory

    def is_free(self, span: range) -> bool:
        return not self._memory.within(span.start, span.stop)

    def map(self, address: int, size: int, permissions: str, data: bytes) -> None:
        self._memory.map(address, size, sum(_ACCESS[letter] for letter in permissions), data)

    def patch(self, address: int, size: int, change: Callable[[int], int]) -> None:
        old = int.from_bytes(self._memory.read(address, size, needs=0), "little")
        self._memory.write(address, (change(old) % (1 << 8 * size)).to_bytes(size, "little"), 0)
