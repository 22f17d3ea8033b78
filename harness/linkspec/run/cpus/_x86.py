"""What x86-64 and i386 have in common."""

import errno
from collections.abc import Sequence

import unicorn
from unicorn import x86_const

from linkspec.run.cpu import Callback, Debuggee
from linkspec.run.libc import ptrace
from linkspec.run.machine import NEVER, Machine

USER_DATA = 0x2B
DATA_DESCRIPTOR = 0xCFF3000000FFFF
"""A segment of ring 3 that spans all of memory."""
_POKEUSER, _ADDRESS_REGISTERS, _CONTROL_REGISTER = 6, 4, 7


def registers(names: Sequence[str]) -> dict[str, int]:
    kept = (name for name in names if not name.startswith("orig_"))
    return {name: getattr(x86_const, f"UC_X86_REG_{name.upper()}") for name in kept}


def reset_floating_point(machine: Machine) -> None:
    machine.uc.reg_write(x86_const.UC_X86_REG_MXCSR, 0x1F80)
    machine.uc.reg_write(x86_const.UC_X86_REG_FPCW, 0x37F)
    machine.uc.reg_write(x86_const.UC_X86_REG_FPTAG, 0xFFFF)


def on_instruction(machine: Machine, instruction: int, event: Callback) -> None:
    hook = unicorn.UC_HOOK_INSN
    machine.uc.hook_add(hook, lambda *_: machine.defer(event), None, 0, NEVER, instruction)


def push_return(machine: Machine, address: int, arguments: Sequence[int]) -> None:
    """Pushes a call's frame below the red zone, with the alignment that the psABI requires."""
    size = machine.cpu.arch.word_size
    machine.sp = ((machine.sp - 128 - size * len(arguments)) & ~15) - size
    for number, word in enumerate((address, *arguments)):
        machine.set_word(machine.sp + number * size, word)


def return_point(program: Debuggee) -> tuple[int, int]:
    sp = program.get(program.cpu.sp)
    return program.word(sp), sp + program.cpu.arch.word_size


def set_debug_registers(offset: int, size: int, pid: int, addresses: Sequence[int]) -> None:
    """Sets hardware breakpoints. `offset` is that of the debug registers in `struct user`."""
    if len(addresses) > _ADDRESS_REGISTERS:
        raise OSError(errno.ENOSPC, "the moment needs more than four hardware breakpoints")
    enabled = sum(1 << 2 * number for number in range(len(addresses)))
    for register, value in (*enumerate(addresses), (_CONTROL_REGISTER, enabled)):
        ptrace(_POKEUSER, pid, offset + size * register, value)
