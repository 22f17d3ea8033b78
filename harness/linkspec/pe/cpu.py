"""The emulated x86-64, as Windows sets it up: another calling convention, and a thread block."""

from dataclasses import replace

from linkmodel.formats.abi import EM
from linkspec.run.cpus import CPUS
from linkspec.run.machine import Machine
from linkspec.run.memory import EXECUTE, READ, WRITE

# Machine.call leaves a red zone above the return address, which serves as the home space.
WINDOWS_CPU = replace(CPUS[EM.X86_64], arguments=("rcx", "rdx", "r8", "r9"))
THREAD_BLOCK = range(0x7FFE_0000_0000, 0x7FFE_0001_0000)
"""Where `gs` points. The model has nothing there, so a program that looks is not judged."""


def prepare_thread(machine: Machine) -> None:
    machine.set("gs_base", THREAD_BLOCK.start)


def protection(letters: str) -> int:
    return sum({"R": READ, "W": WRITE, "X": EXECUTE}[letter] for letter in letters)
