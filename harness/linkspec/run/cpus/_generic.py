"""What the newer CPUs do alike: Linux's generic `struct stat`, and a link register."""

from collections.abc import Sequence
from struct import Struct

from linkspec.run.cpu import Debuggee
from linkspec.run.machine import Machine

_STAT = Struct("<QQII24xqi4xq56x")


def pack_stat(inode: int, mode: int, size: int) -> bytes:
    return _STAT.pack(1, inode, mode, 1, size, 4096, -(-size // 512))


def start_at(machine: Machine, boot: int) -> None:
    """The reset of a CPU that finds its first instruction at the boot address."""
    machine.pc = boot


def push_return(link: str, machine: Machine, address: int, arguments: Sequence[int]) -> None:
    """Some systems let a function keep data just below the stack pointer."""
    size = machine.cpu.arch.word_size
    machine.sp = (machine.sp - 128 - size * len(arguments)) & ~15
    for number, word in enumerate(arguments):
        machine.set_word(machine.sp + number * size, word)
    machine.set(link, address)


def return_point(link: str, program: Debuggee) -> tuple[int, int]:
    return program.get(link), program.get(program.cpu.sp)
