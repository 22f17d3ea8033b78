"""Running i386 programs.

The thread pointer is the base of the segment in %gs. So the descriptor table stays mapped, in a
page above the program's address space. There is no vDSO, so system calls use `int $0x80`.
"""

import errno
from functools import partial
from struct import Struct, pack, unpack

import unicorn
from unicorn import x86_const

from linkmodel.arch.i386 import ARCH
from linkspec.run.cpu import Debuggee, Debugging, Linux, LoaderCalls, RuntimeCpu
from linkspec.run.cpus import _system_calls, _x86, _x86_guards
from linkspec.run.machine import Machine, abstain
from linkspec.run.memory import EXECUTE, READ

_PRSTATUS = (
    *("ebx", "ecx", "edx", "esi", "edi", "ebp", "eax", "ds", "es", "fs", "gs", "orig_eax"),
    *("eip", "cs", "eflags", "esp", "ss"),
)
_STAT64 = Struct("<Q4xIII20xqIQ24xQ")
_TABLE = _ADDRESS_LIMIT = 0xFFFF_E000
_KERNEL_STACK, _USER_CS, _TLS_ENTRY = 0x18, 0x23, 12
_KERNEL_DESCRIPTOR, _CODE_DESCRIPTOR = 0xCF93000000FFFF, 0xCFFB000000FFFF
_USUAL_SEGMENT = (0xFFFFF, 0x51)
"""The limit and flags of a `struct user_desc`: all of memory, writable, for 32-bit code."""


def _prepare(machine: Machine) -> None:
    """Drop to ring 3 through `iret`, so that `hlt` and `cli` fault as they do under Linux."""
    code, frame, write = _TABLE + 0x100, _TABLE + 0x200, partial(machine.memory.write, needs=0)
    machine.memory.map(_TABLE, 0x1000, READ | EXECUTE)
    descriptors = (_KERNEL_DESCRIPTOR, _CODE_DESCRIPTOR, _x86.DATA_DESCRIPTOR)
    write(_TABLE + _KERNEL_STACK, pack("<3Q", *descriptors))
    write(code, b"\xcf\x90")
    write(frame, pack("<5I", code + 1, _USER_CS, 0x202, 0, _x86.USER_DATA))
    machine.uc.reg_write(x86_const.UC_X86_REG_GDTR, (0, _TABLE, 0x7F, 0))
    machine.set("ss", _KERNEL_STACK)
    machine.sp = frame
    machine.uc.emu_start(code, code + 2)
    machine.memory.protect(_TABLE, 0x1000, READ)
    for segment in ("ds", "es"):
        machine.set(segment, _x86.USER_DATA)
    _x86.reset_floating_point(machine)
    for instruction in (x86_const.UC_X86_INS_SYSCALL, x86_const.UC_X86_INS_SYSENTER):
        _x86.on_instruction(machine, instruction, partial(abstain, "it makes a fast system call"))


def _interrupt(machine: Machine, number: int) -> None:
    if number == 0x80:
        machine.on_system_call()
    else:
        _x86_guards.interrupt(machine, number)


def _describe_thread_segment(machine: Machine, base: int) -> None:
    descriptor = _x86.DATA_DESCRIPTOR | (base & 0xFFFFFF) << 16 | base >> 24 << 56
    machine.memory.write(_TABLE + 8 * _TLS_ENTRY, pack("<Q", descriptor), needs=0)


def _set_thread_pointer(machine: Machine, base: int) -> None:
    _describe_thread_segment(machine, base)
    machine.set("gs", 8 * _TLS_ENTRY + 3)


def _set_thread_area(machine: Machine, record: int, _: int) -> int:
    entry, base, limit, flags = unpack("<iIII", machine.memory.read(record, 16))
    if entry not in (-1, *range(_TLS_ENTRY, _TLS_ENTRY + 3)):
        return -errno.EINVAL
    is_free = entry == -1 and not machine.word(_TABLE + 8 * _TLS_ENTRY)
    if (limit, flags & 0x7F) != _USUAL_SEGMENT or not (is_free or entry == _TLS_ENTRY):
        abstain("it asks for a segment other than the thread's")
    machine.set_word(record, _TLS_ENTRY)
    if machine.get("gs") >> 3 == _TLS_ENTRY:
        _set_thread_pointer(machine, base)  # The kernel reloads a register that selects it.
    else:
        _describe_thread_segment(machine, base)
    return 0


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    """A PLT entry pushes its relocation's offset, not its index."""
    index, rest = divmod(program.word(program.get("esp") + 4), ARCH.relocation_format.record.size)
    return program.word(program.get("esp")), 2**32 if rest else index


def _pack_stat(inode: int, mode: int, size: int) -> bytes:
    return _STAT64.pack(1, inode, mode, 1, size, 4096, -(-size // 512), inode)


CPU: RuntimeCpu[Machine] = RuntimeCpu(
    arch=ARCH,
    unicorn=(unicorn.UC_ARCH_X86, unicorn.UC_MODE_32),
    registers=_x86.registers(_PRSTATUS),
    pc="eip",
    sp="esp",
    result="eax",
    arguments=(),
    nop=b"\x90",
    prepare=_prepare,
    inspect=_x86_guards.inspect,
    interrupt=_interrupt,
    invalid_instruction=_x86_guards.invalid_instruction,
    push_return=_x86.push_return,
    return_point=_x86.return_point,
    linux=Linux(
        platform="i686",
        address_limit=_ADDRESS_LIMIT,
        pie_base=0x5655_5000,
        system_calls=_system_calls.I386 | {243: "set_thread_area"},
        number="eax",
        arguments=("ebx", "ecx", "edx", "esi", "edi", "ebp"),
        own_calls={"set_thread_area": _set_thread_area},
        pack_stat=_pack_stat,
        sigaction_size=20,
        reads_imply_execution=True,
    ),
    loader=LoaderCalls(
        resolver_request=_resolver_request,
        resolver_frame=8,
        tls_index="eax",
        descriptor_function=bytes.fromhex("8b4004 c3"),  # mov 4(%eax), %eax; ret
        set_thread_pointer=_set_thread_pointer,
        finaliser="edx",
    ),
    debugging=Debugging(
        _PRSTATUS, "orig_eax", b"\xcc", 1, partial(_x86.set_debug_registers, 252, 4)
    ),
    qemu=("qemu-i386", "-cpu", "max"),
)
