"""Everything about running that is particular to x86-64.

Unicorn starts in ring 0, skips SSE's alignment checks, and runs 128-bit VEX instructions as if
they had no VEX prefix, with wrong results. Each of these would let a broken program pass.
"""

import re
from functools import cache, partial
from struct import Struct, pack
from typing import Any

import unicorn
from unicorn import x86_const

from linkmodel.arch.x86_64 import X86_64
from linkspec.run.cpu import BadAddress, Cpu, Debuggee
from linkspec.run.machine import NEVER, Machine, abstain, fault
from linkspec.run.memory import EXECUTE, WRITE

_PRSTATUS = (
    *("r15", "r14", "r13", "r12", "rbp", "rbx", "r11", "r10", "r9", "r8", "rax", "rcx", "rdx"),
    *("rsi", "rdi", "orig_rax", "rip", "cs", "eflags", "rsp", "ss", "fs_base", "gs_base"),
    *("ds", "es", "fs", "gs"),
)
_SYSTEM_CALLS = {
    0: "read",
    1: "write",
    2: "open",
    3: "close",
    4: "stat",
    5: "fstat",
    8: "lseek",
    9: "mmap",
    10: "mprotect",
    11: "munmap",
    12: "brk",
    13: "rt_sigaction",
    14: "rt_sigprocmask",
    16: "ioctl",
    17: "pread64",
    20: "writev",
    21: "access",
    39: "getpid",
    56: "clone",
    57: "fork",
    58: "vfork",
    59: "execve",
    60: "exit",
    62: "kill",
    72: "fcntl",
    79: "getcwd",
    89: "readlink",
    158: "arch_prctl",
    186: "gettid",
    200: "tkill",
    202: "futex",
    218: "set_tid_address",
    231: "exit_group",
    234: "tgkill",
    257: "openat",
    262: "newfstatat",
    267: "readlinkat",
    273: "set_robust_list",
    302: "prlimit64",
    318: "getrandom",
    334: "rseq",
    435: "clone3",
}
_STAT = Struct("<QQQI20xqqq72x")
_ARCH_SET_FS, _ARCH_GET_FS, _ARCH_CET_STATUS, _EINVAL = 0x1002, 0x1003, 0x3001, 22
_USER_SS, _USER_CS = 0x2B, 0x33
_EXCEPTIONS = {
    0: ("SIGFPE", "a division by zero or its overflow"),
    1: ("SIGTRAP", "a debug trap"),
    3: ("SIGTRAP", "a breakpoint instruction"),
    13: ("SIGSEGV", "an instruction that only the kernel may use"),
}

_LEGACY_PREFIXES = b"\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3"
_VECTOR_PREFIXES = (b"\xc4", b"\xc5", b"\x62")
# Most blocks have no byte that could begin a VEX, SSE or port instruction, and are not decoded.
_SUSPECT = re.compile(
    rb"[\xc4\xc5\x6c-\x6f\xe4-\xe7\xec-\xef]|\x0f[\x12-\x16\x28-\x3a\x51-\x7f\xc2\xc6\xd0-\xfe]"
)
_PORT_ACCESS = re.compile(r"(rep )?(in|out)(s[bwd])?")
_MAY_BE_UNALIGNED = re.compile(r"movup[sd]|movdqu|lddqu|pcmp[ei]str[im]")
_ALIGNMENT_CHECKS = 4
"""How often each instruction's operand is checked. A loop steps by the alignment."""


@cache
def _decoder(detail: bool) -> Any:
    import capstone

    decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    decoder.detail = detail
    return decoder


def _prepare(machine: Machine) -> None:
    """Drop to ring 3 through `iretq`, so that `hlt` and `cli` fault as they do under Linux."""
    page, code, frame = 0x1000, 0x1100, 0x1200
    machine.memory.map(page, 0x1000, WRITE | EXECUTE)
    machine.memory.write(page + (_USER_SS & ~7), pack("<QQ", 0xCFF3000000FFFF, 0xAFFB000000FFFF))
    machine.memory.write(code, b"\x48\xcf\x90")
    machine.memory.write(frame, pack("<5Q", code + 2, _USER_CS, 0x202, 0, _USER_SS))
    machine.uc.reg_write(x86_const.UC_X86_REG_GDTR, (0, page, 0x3F, 0))
    machine.sp = frame
    machine.uc.emu_start(code, code + 3)
    machine.memory.unmap(page, 0x1000)
    machine.uc.reg_write(x86_const.UC_X86_REG_MXCSR, 0x1F80)
    machine.uc.reg_write(x86_const.UC_X86_REG_FPCW, 0x37F)
    machine.uc.reg_write(x86_const.UC_X86_REG_FPTAG, 0xFFFF)

    def on(instruction: int, event: Any) -> None:
        hook = unicorn.UC_HOOK_INSN
        machine.uc.hook_add(hook, lambda *_: machine.defer(event), None, 0, NEVER, instruction)

    on(x86_const.UC_X86_INS_SYSCALL, lambda: machine.on_system_call())
    on(x86_const.UC_X86_INS_SYSENTER, partial(abstain, "it makes a 32-bit system call"))


def _is_vector(code: bytes) -> bool:
    return code.lstrip(_LEGACY_PREFIXES).startswith(_VECTOR_PREFIXES)


def _inspect(machine: Machine, start: int, code: bytes) -> None:
    if not _SUSPECT.search(code):
        return
    aligned = []
    for address, size, mnemonic, operands in _decoder(False).disasm_lite(code, start):
        instruction = code[address - start :][:size]
        if _is_vector(instruction):
            machine.defer(partial(abstain, f"it uses {mnemonic}, a VEX instruction"))
        elif _PORT_ACCESS.fullmatch(mnemonic):
            machine.defer(partial(fault, *_EXCEPTIONS[13], address))
        elif "xmmword" in operands and not _MAY_BE_UNALIGNED.fullmatch(mnemonic):
            aligned.append((address, instruction))

    def guard() -> None:
        for address, instruction in aligned:
            _guard_alignment(machine, address, instruction)

    if aligned:
        machine.defer(guard)


def _guard_alignment(machine: Machine, address: int, code: bytes) -> None:
    from capstone import CS_OP_MEM

    instruction = next(_decoder(True).disasm(code, address))
    operand = next(o.mem for o in instruction.operands if o.type == CS_OP_MEM)
    checks = iter(range(_ALIGNMENT_CHECKS - 1))

    def value(register: int) -> int:
        name = instruction.reg_name(register, "")
        if name in ("rip", "eip"):
            return address + len(code)
        if name in ("cs", "ds", "es", "ss", "fs", "gs"):
            name += "_base"  # Only the last two have one.
        name = name.replace("e", "r", name.startswith("e")).removesuffix("d")
        return machine.get(name) if name in _PRSTATUS else 0

    def check() -> None:
        place = value(operand.segment) + value(operand.base) + operand.disp
        place += value(operand.index) * operand.scale
        if place % 16:
            fault("SIGSEGV", f"{instruction.mnemonic} on misaligned memory", place % 2**64)
        if next(checks, None) is None:
            machine.untrap(address, check)

    machine.trap(address, check)


def _interrupt(machine: Machine, number: int) -> None:
    if number == 0x80:
        abstain("it makes a 32-bit system call")
    if number in _EXCEPTIONS:
        fault(*_EXCEPTIONS[number], machine.pc)
    abstain(f"it raises interrupt {number}")


def _invalid_instruction(machine: Machine) -> None:
    """Unicorn's CPU is old: what it does not know may be sound on a real one."""
    code = b""
    try:
        while len(code) < 15:
            code += machine.memory.read(machine.pc + len(code), 1, needs=EXECUTE)
    except BadAddress:
        pass
    mnemonic = next((m for _, _, m, _ in _decoder(False).disasm_lite(code, 0, 1)), "")
    escapes = code.lstrip(_LEGACY_PREFIXES + bytes(range(0x40, 0x50))).startswith(b"\x0f")
    if mnemonic.startswith("ud") or not (mnemonic or escapes or _is_vector(code)):
        fault("SIGILL", "an invalid instruction", machine.pc)
    abstain(f"it uses {mnemonic or 'an instruction'}, which Unicorn lacks")


def _push_return(machine: Machine, address: int) -> None:
    """Below the red zone, and aligned as the psABI has it at a call."""
    machine.sp = ((machine.sp - 128) & ~15) - 8
    machine.set_word(machine.sp, address)


def _return_point(program: Debuggee) -> tuple[int, int]:
    return program.word(program.get("rsp")), program.get("rsp") + 8


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    return program.word(program.get("rsp")), program.word(program.get("rsp") + 8)


def _arch_prctl(machine: Machine, code: int, address: int) -> int:
    if code == _ARCH_SET_FS:
        machine.set("fs_base", address)
    elif code == _ARCH_GET_FS:
        machine.set_word(address, machine.get("fs_base"))
    elif code == _ARCH_CET_STATUS:
        return -_EINVAL
    else:
        abstain(f"it calls arch_prctl({code:#x})")
    return 0


X86_64_CPU = Cpu(
    arch=X86_64,
    unicorn=(unicorn.UC_ARCH_X86, unicorn.UC_MODE_64),
    registers={
        name: getattr(x86_const, f"UC_X86_REG_{name.upper()}")
        for name in _PRSTATUS
        if name != "orig_rax"
    },
    pc="rip",
    sp="rsp",
    result="rax",
    arguments=("rdi", "rsi", "rdx", "rcx", "r8", "r9"),
    prepare=_prepare,
    inspect=_inspect,
    interrupt=_interrupt,
    invalid_instruction=_invalid_instruction,
    push_return=_push_return,
    return_point=_return_point,
    reserved_words=3,
    link_map_word=1,
    resolver_word=2,
    resolver_request=_resolver_request,
    system_calls=_SYSTEM_CALLS,
    system_call_number="rax",
    system_call_arguments=("rdi", "rsi", "rdx", "r10", "r8", "r9"),
    own_system_calls={"arch_prctl": _arch_prctl},
    pack_stat=lambda inode, mode, size: _STAT.pack(1, inode, 1, mode, size, 4096, -(-size // 512)),
    platform="x86_64",
    address_limit=0x7FFF_FFFF_F000,
    pie_base=0x5555_5555_4000,
    ptrace_registers=_PRSTATUS,
    ptrace_system_call="orig_rax",
    breakpoint=b"\xcc",
    breakpoint_advance=1,
)
