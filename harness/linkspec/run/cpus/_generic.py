"""What the newer CPUs do alike: Linux's generic system calls, and a link register."""

from collections.abc import Sequence
from struct import Struct

from linkspec.run.cpu import Debuggee
from linkspec.run.machine import Machine

SYSTEM_CALLS = {
    17: "getcwd",
    25: "fcntl",
    29: "ioctl",
    48: "faccessat",
    56: "openat",
    57: "close",
    62: "lseek",
    63: "read",
    64: "write",
    66: "writev",
    67: "pread64",
    78: "readlinkat",
    79: "newfstatat",
    80: "fstat",
    93: "exit",
    94: "exit_group",
    96: "set_tid_address",
    98: "futex",
    99: "set_robust_list",
    129: "kill",
    130: "tkill",
    131: "tgkill",
    134: "rt_sigaction",
    135: "rt_sigprocmask",
    172: "getpid",
    178: "gettid",
    214: "brk",
    215: "munmap",
    220: "clone",
    221: "execve",
    222: "mmap",
    226: "mprotect",
    261: "prlimit64",
    278: "getrandom",
    291: "statx",
    293: "rseq",
    435: "clone3",
}
_STAT = Struct("<QQII24xqi4xq56x")


def pack_stat(inode: int, mode: int, size: int) -> bytes:
    return _STAT.pack(1, inode, mode, 1, size, 4096, -(-size // 512))


def push_return(link: str, machine: Machine, address: int, arguments: Sequence[int]) -> None:
    """Some systems let a function keep data just below the stack pointer."""
    size = machine.cpu.arch.word_size
    machine.sp = (machine.sp - 128 - size * len(arguments)) & ~15
    for number, word in enumerate(arguments):
        machine.set_word(machine.sp + number * size, word)
    machine.set(link, address)


def return_point(link: str, program: Debuggee) -> tuple[int, int]:
    return program.get(link), program.get(program.cpu.sp)
