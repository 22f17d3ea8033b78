"""Running Arm programs: under Linux on a Cortex-A15, and from reset on that or on a Cortex-M.

Bit 0 of an address that is written to the pc selects Thumb state. Reading the pc does not give that
bit back, so the state is read from the status register.
"""

from functools import partial
from struct import Struct

import unicorn
from unicorn import arm_const

from linkmodel.arch.arm import ARCH, THUMB
from linkspec.run.cpu import Core, Debuggee, Debugging, Linux, LoaderCalls, RuntimeCpu
from linkspec.run.cpus import _generic, _system_calls
from linkspec.run.machine import Machine, abstain, fault
from linkspec.run.memory import EXECUTE, READ, WRITE

_PRSTATUS = (*(f"r{n}" for n in range(13)), "sp", "lr", "pc", "cpsr")
_REGISTERS = (*_PRSTATUS, "fpexc", "c13_c0_3", "c1_c0_2")
_THREAD_POINTER, _COPROCESSOR_ACCESS = "c13_c0_3", "c1_c0_2"
_INVALID_STATE = 18
"""Unicorn's number for the exception that Cortex-M raises outside Thumb state."""
_USER_MODE, _THUMB_STATE, _IT_BITS = 0x10, 0x20, 0x0600FC00
_HWCAP = sum(1 << bit for bit in (1, 2, 4, 6, 7, 12, 13, 15, 16, 17, 18, 19))
"""Thumb, DSP, VFPv4 with 32 registers, NEON, a register for TLS, and division."""
_A15 = unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM, arm_const.UC_CPU_ARM_CORTEX_A15
_STAT64 = Struct("<Q4xIII24xqI4xQ24xQ")


def _registers(*names: str) -> dict[str, int]:
    return {name: getattr(arm_const, f"UC_ARM_REG_{name.upper()}") for name in names}


def _leave_it_block(machine: Machine) -> None:
    """Works round a bug in Unicorn. Before it calls a hook, it saves the IT block's state in the
    CPSR and never clears it, which would make the instructions after the next branch
    conditional."""
    if (status := machine.get("cpsr")) & _IT_BITS:
        machine.set("cpsr", status & ~_IT_BITS)


def _use_own_tlb(machine: Machine) -> None:
    """Unicorn's virtual TLB has the bug of `_leave_it_block` at each miss, so the CPU's own is
    used."""
    machine.uc.ctl_set_tlb_mode(unicorn.UC_TLB_CPU)


def _prepare(machine: Machine) -> None:
    _use_own_tlb(machine)
    machine.set(_COPROCESSOR_ACCESS, 0xF << 20)  # These two turn floating point on.
    machine.set("fpexc", 1 << 30)
    machine.set("cpsr", _USER_MODE)


def _state(program: Debuggee) -> int:
    return THUMB if program.get("cpsr") & _THUMB_STATE else 0


def _invalid_instruction(machine: Machine) -> None:
    """Only `udf` is always undefined. A newer CPU, or the kernel, may carry out any other."""
    word = int.from_bytes(machine.memory.read(machine.pc, 4, needs=0), "little")
    mask, bits = (0xFF00, 0xDE00) if _state(machine) else (0xFFF000F0, 0xE7F000F0)
    if word & mask == bits:
        fault("SIGILL", "an invalid instruction", machine.pc)
    abstain(f"it uses the instruction {word:#010x}, which Unicorn lacks")


_interrupt = partial(_generic.arm_interrupt, _invalid_instruction)


def _set_tls(machine: Machine, address: int, _: int = 0) -> int:
    machine.set(_THREAD_POINTER, address)
    return 0


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    """The slot's address is in ip, and that of GOT[2] in lr."""
    slot, resolver_word = program.get("r12"), program.get("lr")
    return program.word(resolver_word - 4), (slot - resolver_word - 4) % 2**32 // 4


def _pack_stat(inode: int, mode: int, size: int) -> bytes:
    return _STAT64.pack(1, inode, mode, 1, size, 4096, -(-size // 512), inode)


# Cortex-M reads its first stack pointer, and the address of each handler, from a vector table. That
# is at the boot address, until the program writes another address to the register VTOR.
_SYSTEM_CONTROL, _VTOR = 0xE000_E000, 0xE000_ED08
_RESET, _SV_CALL = 1, 11
_FRAME = ("r0", "r1", "r2", "r3", "r12", "lr")
"""An exception pushes these, and then the pc and the status."""
_TO_THREAD_MODE = 0xFFFF_FFF9
_BKPT = bytes.fromhex("00 be")


def _reset(machine: Machine, boot: int) -> None:
    machine.memory.map(_SYSTEM_CONTROL, 0x1000, READ | WRITE)
    machine.set_word(_VTOR, boot)
    # A handler returns by a jump to this page, which raises an exception there.
    machine.memory.map(_TO_THREAD_MODE & ~0xFFF, 0x1000, READ | EXECUTE, _BKPT * 0x800)
    machine.sp = machine.word(boot) & ~3
    _enter(machine, _RESET)


def _enter(machine: Machine, number: int) -> None:
    handler = machine.word(machine.word(_VTOR) + 4 * number)
    if not handler & THUMB:
        fault("SIGILL", f"vector {number} without its Thumb bit", handler)
    machine.pc = handler


def _take_exception(machine: Machine, number: int) -> None:
    """SVC is the one exception that a program may expect. Any other ends the run."""
    if number == _generic.SUPERVISOR_CALL:
        words = [*map(machine.get, _FRAME), machine.pc, machine.get("xpsr")]
        machine.sp -= 4 * len(words)
        for index, word in enumerate(words):
            machine.set_word(machine.sp + 4 * index, word)
        machine.set("lr", _TO_THREAD_MODE)
        machine.set("ipsr", _SV_CALL)
        _enter(machine, _SV_CALL)
    elif machine.pc | THUMB == _TO_THREAD_MODE:
        *saved, pc, status = (machine.word(machine.sp + 4 * n) for n in range(len(_FRAME) + 2))
        machine.sp += 4 * (len(_FRAME) + 2)
        for register, word in zip(_FRAME, saved, strict=True):
            machine.set(register, word)
        machine.set("xpsr", status)
        machine.pc = pc | THUMB
    elif number == _generic.BREAKPOINT:
        fault("SIGTRAP", "a breakpoint instruction", machine.pc)
    elif number == _INVALID_STATE:
        _fault_in_code(machine)
    else:
        fault("SIGILL", "an instruction that raises a fault", machine.pc)


def _fault_in_code(machine: Machine) -> None:
    if not _state(machine):
        fault("SIGILL", "a jump to Arm state, which Cortex-M lacks", machine.pc)
    fault("SIGILL", "an instruction that this core lacks", machine.pc)


def _cortex_m(name: str) -> Core[Machine]:
    model = getattr(arm_const, f"UC_CPU_ARM_CORTEX_{name.upper()}")
    return Core(
        unicorn=(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB, model),
        reset=_reset,
        interrupt=_take_exception,
        invalid_instruction=_fault_in_code,
        prepare=_use_own_tlb,
        registers=_registers("xpsr", "ipsr"),
    )


CPU: RuntimeCpu[Machine] = RuntimeCpu(
    arch=ARCH,
    unicorn=_A15,
    registers=_registers(*_REGISTERS),
    pc="pc",
    sp="sp",
    result="r0",
    arguments=_PRSTATUS[:4],
    nop=bytes(4),  # In both states: andeq r0, r0, r0, or twice movs r0, r0.
    prepare=_prepare,
    inspect=None,
    interrupt=_interrupt,
    invalid_instruction=_invalid_instruction,
    push_return=partial(_generic.push_return, "lr"),
    return_point=partial(_generic.return_point, "lr"),
    linux=Linux(
        platform="armv7l",
        address_limit=0xBF00_0000,
        pie_base=0x40_0000,
        # Arm numbers its calls as i386 does, as far as 221.
        system_calls={n: name for n, name in _system_calls.I386.items() if n <= 221}
        | {
            224: "gettid",
            238: "tkill",
            240: "futex",
            248: "exit_group",
            256: "set_tid_address",
            268: "tgkill",
            322: "openat",
            327: "newfstatat",
            332: "readlinkat",
            334: "faccessat",
            338: "set_robust_list",
            369: "prlimit64",
            384: "getrandom",
            397: "statx",
            398: "rseq",
            435: "clone3",
            0xF0002: "cacheflush",
            0xF0005: "set_tls",
        },
        number="r7",
        arguments=_PRSTATUS[:6],
        own_calls={"set_tls": _set_tls, "cacheflush": _generic.flush_instruction_cache},
        pack_stat=_pack_stat,
        sigaction_size=20,
        hwcap=_HWCAP,
        reads_imply_execution=True,
    ),
    loader=LoaderCalls(
        resolver_request=_resolver_request,
        resolver_frame=4,
        saved_register="lr",
        tls_index="r0",
        descriptor_function=bytes.fromhex("000090e5 1eff2fe1"),  # ldr r0, [r0]; bx lr
        set_thread_pointer=lambda machine, address: machine.set(_THREAD_POINTER, address),
        finaliser="r0",
    ),
    debugging=Debugging((*_PRSTATUS, "orig_r0"), "r7", bytes.fromhex("f001f0e7")),
    qemu=("qemu-arm", "-cpu", "max"),
    after_watched_access=_leave_it_block,
    state=_state,
    cores={
        "cortex-a15": Core(_A15, _generic.start_at, _interrupt, _invalid_instruction, _prepare),
        **{f"cortex-{name}": _cortex_m(name) for name in ("m0", "m3", "m4", "m7", "m33")},
    },
)
