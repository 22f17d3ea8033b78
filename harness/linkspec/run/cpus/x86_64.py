"""Running x86-64 programs."""

import errno
from functools import partial
from struct import Struct, pack

import unicorn
from unicorn import x86_const

from linkmodel.arch.x86_64 import ARCH
from linkspec.run.cpu import Debuggee, Debugging, Linux, LoaderCalls, RuntimeCpu
from linkspec.run.cpus import _system_calls, _x86, _x86_guards
from linkspec.run.machine import Machine, abstain
from linkspec.run.memory import EXECUTE, WRITE

_PRSTATUS = (
    *("r15", "r14", "r13", "r12", "rbp", "rbx", "r11", "r10", "r9", "r8", "rax", "rcx", "rdx"),
    *("rsi", "rdi", "orig_rax", "rip", "cs", "eflags", "rsp", "ss", "fs_base", "gs_base"),
    *("ds", "es", "fs", "gs"),
)
_STAT = Struct("<QQQI20xqqq72x")
_ARCH_SET_FS, _ARCH_GET_FS, _ARCH_CET_STATUS = 0x1002, 0x1003, 0x3001
_USER_CS, _CODE_DESCRIPTOR = 0x33, 0xAFFB000000FFFF
_OLD_CALL = "it makes a 32-bit system call"


def _prepare(machine: Machine) -> None:
    """Drop to ring 3 through `iretq`, so that `hlt` and `cli` fault as they do under Linux."""
    page, code, frame = 0x1000, 0x1100, 0x1200
    machine.memory.map(page, 0x1000, WRITE | EXECUTE)
    descriptors = pack("<QQ", _x86.DATA_DESCRIPTOR, _CODE_DESCRIPTOR)
    machine.memory.write(page + (_x86.USER_DATA & ~7), descriptors)
    machine.memory.write(code, b"\x48\xcf\x90")
    machine.memory.write(frame, pack("<5Q", code + 2, _USER_CS, 0x202, 0, _x86.USER_DATA))
    machine.uc.reg_write(x86_const.UC_X86_REG_GDTR, (0, page, 0x3F, 0))
    machine.sp = frame
    machine.uc.emu_start(code, code + 3)
    machine.memory.unmap(page, 0x1000)
    _x86.reset_floating_point(machine)
    _x86.on_instruction(machine, x86_const.UC_X86_INS_SYSCALL, lambda: machine.on_system_call())
    _x86.on_instruction(machine, x86_const.UC_X86_INS_SYSENTER, partial(abstain, _OLD_CALL))


def _interrupt(machine: Machine, number: int) -> None:
    if number == 0x80:
        abstain(_OLD_CALL)
    _x86_guards.interrupt(machine, number)


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    return program.word(program.get("rsp")), program.word(program.get("rsp") + 8)


def _arch_prctl(machine: Machine, code: int, address: int) -> int:
    if code == _ARCH_SET_FS:
        machine.set("fs_base", address)
    elif code == _ARCH_GET_FS:
        machine.set_word(address, machine.get("fs_base"))
    elif code == _ARCH_CET_STATUS:
        return -errno.EINVAL
    else:
        abstain(f"it calls arch_prctl({code:#x})")
    return 0


CPU: RuntimeCpu[Machine] = RuntimeCpu(
    arch=ARCH,
    unicorn=(unicorn.UC_ARCH_X86, unicorn.UC_MODE_64),
    registers=_x86.registers(_PRSTATUS),
    pc="rip",
    sp="rsp",
    result="rax",
    arguments=("rdi", "rsi", "rdx", "rcx", "r8", "r9"),
    nop=b"\x90",
    prepare=_prepare,
    inspect=_x86_guards.inspect,
    interrupt=_interrupt,
    invalid_instruction=_x86_guards.invalid_instruction,
    push_return=_x86.push_return,
    return_point=_x86.return_point,
    linux=Linux(
        platform="x86_64",
        address_limit=0x7FFF_FFFF_F000,
        pie_base=0x5555_5555_4000,
        system_calls=_system_calls.X86_64 | {158: "arch_prctl"},
        number="rax",
        arguments=("rdi", "rsi", "rdx", "r10", "r8", "r9"),
        own_calls={"arch_prctl": _arch_prctl},
        pack_stat=lambda inode, mode, n: _STAT.pack(1, inode, 1, mode, n, 4096, -(-n // 512)),
        sigaction_size=32,
    ),
    loader=LoaderCalls(
        resolver_request=_resolver_request,
        resolver_frame=16,
        tls_index="rdi",
        descriptor_function=bytes.fromhex("488b4008 c3"),  # mov 8(%rax), %rax; ret
        set_thread_pointer=lambda machine, address: machine.set("fs_base", address),
        finaliser="rdx",
    ),
    debugging=Debugging(
        _PRSTATUS, "orig_rax", b"\xcc", 1, partial(_x86.set_debug_registers, 848, 8)
    ),
    qemu=("qemu-x86_64", "-cpu", "max"),
)
