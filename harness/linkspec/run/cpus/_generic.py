"""What Arm, AArch64 and RISC-V have in common, such as a link register."""

from collections.abc import Callable, Sequence
from struct import Struct

from linkspec.run.cpu import Debuggee
from linkspec.run.machine import Machine, abstain, fault

_STAT = Struct("<QQII24xqi4xq56x")
UNDEFINED, SUPERVISOR_CALL, BREAKPOINT = 1, 2, 7
"""Unicorn's numbers for exceptions on Arm and AArch64."""


def pack_stat(inode: int, mode: int, size: int) -> bytes:
    return _STAT.pack(1, inode, mode, 1, size, 4096, -(-size // 512))


def start_at(machine: Machine, boot: int) -> None:
    """Resets a CPU whose first instruction is at the boot address."""
    machine.pc = boot


def push_return(link: str, machine: Machine, address: int, arguments: Sequence[int]) -> None:
    """It skips 128 bytes of stack, since some ABIs let a function keep data below the stack
    pointer."""
    size = machine.cpu.arch.word_size
    machine.sp = (machine.sp - 128 - size * len(arguments)) & ~15
    for number, word in enumerate(arguments):
        machine.set_word(machine.sp + number * size, word)
    machine.set(link, address)


def return_point(link: str, program: Debuggee) -> tuple[int, int]:
    return program.get(link), program.get(program.cpu.sp)


def arm_interrupt(
    invalid_instruction: Callable[[Machine], None], machine: Machine, number: int
) -> None:
    """What Linux does when an Arm or AArch64 program raises an exception."""
    if number == SUPERVISOR_CALL:
        machine.on_system_call()
    elif number == UNDEFINED:
        invalid_instruction(machine)
    elif number == BREAKPOINT:
        fault("SIGTRAP", "a breakpoint instruction", machine.pc)
    else:
        abstain(f"it raises exception {number}")


def flush_instruction_cache(machine: Machine, start: int, end: int) -> int:
    """The system call that a program makes after it has written code."""
    machine.memory.forget_code(start, end)
    return 0
