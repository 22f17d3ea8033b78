"""Running RISC-V programs, on an RV32GC or RV64GC CPU.

Unicorn starts as a real CPU does, in machine mode with floating point off. After any exception it
advances the pc by four bytes, which is right only for a system call.
"""

import errno
from functools import partial

import unicorn
from unicorn import riscv_const

from linkmodel.arch.table import Arch
from linkspec.run.cpu import Core, Debuggee, Debugging, Linux, LoaderCalls, RuntimeCpu
from linkspec.run.cpus import _generic
from linkspec.run.machine import Machine, abstain, fault

_ARGUMENTS = tuple(f"a{n}" for n in range(8))
_PRSTATUS = (
    *("pc", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", *_ARGUMENTS),
    *(f"s{n}" for n in range(2, 12)),
    *("t3", "t4", "t5", "t6"),
)
_REGISTERS = (*_PRSTATUS, "mstatus", "mtvec", "mepc", "mcause", "priv")
_ILLEGAL, _ECALL, _MACHINE_ECALL = 2, 8, 11
"""Causes of exceptions."""
_USER_MODE, _FLOATING_POINT, _FROM_MACHINE_MODE = 0, 0x6000, 0x1800
_C_EBREAK = bytes.fromhex("0290")
_BREAKPOINTS = (_C_EBREAK, bytes.fromhex("73001000"))
_NEVER_VALID = (bytes(2), bytes.fromhex("731000c0"), b"\xff" * 4)
"""Zeros, `unimp` and ones."""
_LOAD_SECOND_WORD = {4: bytes.fromhex("03254500"), 8: bytes.fromhex("03358500")}
"""From the address in a0, into a0."""
_JR_T0 = bytes.fromhex("67800200")


def _prepare(machine: Machine) -> None:
    machine.set("mstatus", machine.get("mstatus") | _FLOATING_POINT)
    machine.set("priv", _USER_MODE)


def _interrupt(machine: Machine, number: int) -> None:
    if number == _ECALL:
        machine.on_system_call()
    elif number == _ILLEGAL:
        machine.pc -= 4
        _invalid_instruction(machine)
    else:
        abstain(f"it raises exception {number}")


def _invalid_instruction(machine: Machine) -> None:
    """An instruction that Unicorn lacks may belong to an extension that a real CPU has."""
    code = machine.memory.read(machine.pc, 2, needs=0)
    if code[0] & 3 == 3:
        code = machine.memory.read(machine.pc, 4, needs=0)
    if code in _BREAKPOINTS:
        fault("SIGTRAP", "a breakpoint instruction", machine.pc)
    if code in _NEVER_VALID:
        fault("SIGILL", "an invalid instruction", machine.pc)
    abstain(f"it uses the instruction 0x{code[::-1].hex()}, which Unicorn lacks")


def _trap(machine: Machine, number: int) -> None:
    """In machine mode, ECALL enters the handler that mtvec names. Its MRET comes back."""
    if number != _ECALL:
        _interrupt(machine, number)
    site, handler = machine.pc - 4, machine.get("mtvec") & ~3
    if not machine.memory.at(handler):
        fault("SIGSEGV", f"an ecall while mtvec holds {handler:#x}, where there is no memory", site)
    machine.set("mepc", site)
    machine.set("mcause", _MACHINE_ECALL)
    machine.set("mstatus", machine.get("mstatus") | _FROM_MACHINE_MODE)
    machine.pc = handler


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    """The PLT's header leaves the link map in t0, and the slot's offset in t1."""
    return program.get("t0"), program.get("t1") // program.cpu.arch.word_size


def runtime_cpu(
    arch: Arch, mode: int, address_limit: int, calls: dict[int, str]
) -> RuntimeCpu[Machine]:
    """`mode` is Unicorn's, and `calls` has the system calls that other CPUs have too."""
    model, word = (unicorn.UC_ARCH_RISCV, mode), arch.word_size
    return RuntimeCpu(
        arch=arch,
        unicorn=model,
        registers={n: getattr(riscv_const, f"UC_RISCV_REG_{n.upper()}") for n in _REGISTERS},
        pc="pc",
        sp="sp",
        result="a0",
        arguments=_ARGUMENTS,
        nop=bytes.fromhex("13000000"),
        prepare=_prepare,
        inspect=None,
        interrupt=_interrupt,
        invalid_instruction=_invalid_instruction,
        push_return=partial(_generic.push_return, "ra"),
        return_point=partial(_generic.return_point, "ra"),
        linux=Linux(
            platform=arch.name,
            address_limit=address_limit,
            pie_base=arch.loading.first_base,
            system_calls=calls | {258: "riscv_hwprobe", 259: "riscv_flush_icache"},
            checks_class=True,
            number="a7",
            arguments=_ARGUMENTS[:6],
            own_calls={
                "riscv_hwprobe": lambda *_: -errno.ENOSYS,  # libc works without it.
                "riscv_flush_icache": _generic.flush_instruction_cache,
            },
            pack_stat=_generic.pack_stat,
            sigaction_size=2 * word + 8,
            hwcap=sum(1 << ord(extension) - ord("a") for extension in "imafdc"),
        ),
        loader=LoaderCalls(
            resolver_request=_resolver_request,
            resolver_frame=0,
            tls_index="a0",
            descriptor_function=_LOAD_SECOND_WORD[word] + _JR_T0,
            set_thread_pointer=lambda machine, address: machine.set("tp", address),
            finaliser="a0",
            global_pointer=("gp", "__global_pointer$"),
        ),
        debugging=Debugging(_PRSTATUS, "a7", _C_EBREAK),
        qemu=(f"qemu-{arch.name}",),
        cores={f"rv{8 * word}gc": Core(model, _generic.start_at, _trap, _invalid_instruction)},
    )
