"""Running AArch64 programs, on an Armv8.0 CPU with pages of 4 KiB.

Unicorn differs from a Linux process in two ways that are corrected here. It starts at the kernel's
exception level, and it runs code at a misaligned address.
"""

from functools import partial

import unicorn
from unicorn import arm64_const

from linkmodel.arch.aarch64 import ARCH
from linkspec.run.cpu import Debuggee, Debugging, Linux, LoaderCalls, RuntimeCpu
from linkspec.run.cpus import _generic, _system_calls
from linkspec.run.machine import Machine, abstain, fault
from linkspec.run.memory import EXECUTE

_PRSTATUS = (*(f"x{n}" for n in range(31)), "sp", "pc", "pstate")
_REGISTERS = (*_PRSTATUS, "tpidr_el0")
_HWCAP_FP, _HWCAP_ASIMD = 1, 2
_NOP = bytes.fromhex("1f2003d5")
_TO_USER_LEVEL = (
    0xD2A00600,  # mov x0, #0x300000: floating point is on
    0xD5181040,  # msr cpacr_el1, x0
    0xD5381000,  # mrs x0, sctlr_el1
    0xB2710000,  # orr x0, x0, #0x8000: programs may ask about the caches,
    0xB2660000,  # orr x0, x0, #0x4000000: and clean them
    0xD5181000,  # msr sctlr_el1, x0
    0x100000A0,  # adr x0, . + 20
    0xD5184020,  # msr elr_el1, x0
    0xD518401F,  # msr spsr_el1, xzr
    0xD2800000,  # mov x0, #0
    0xD69F03E0,  # eret
)


def _prepare(machine: Machine) -> None:
    page, code = 0x1000, b"".join(word.to_bytes(4, "little") for word in _TO_USER_LEVEL) + _NOP
    machine.memory.map(page, 0x1000, EXECUTE, code)
    machine.uc.emu_start(page, page + len(code))
    machine.memory.unmap(page, 0x1000)


def _inspect(machine: Machine, start: int, _code: bytes) -> None:
    if start % 4:
        machine.defer(partial(fault, "SIGBUS", "a jump to a misaligned address", start))


def _invalid_instruction(machine: Machine) -> None:
    """Only `udf` is always undefined. A newer CPU, or the kernel, may carry out any other."""
    word = int.from_bytes(machine.memory.read(machine.pc, 4, needs=0), "little")
    if word >> 16 == 0:
        fault("SIGILL", "an invalid instruction", machine.pc)
    abstain(f"it uses the instruction {word:#010x}, which Unicorn lacks")


def _resolver_request(program: Debuggee) -> tuple[int, int]:
    """The PLT's header has pushed the slot's address, and left that of GOT[2] in x16."""
    slot, resolver_word = program.word(program.get("sp")), program.get("x16")
    return program.word(resolver_word - 8), (slot - resolver_word - 8) % 2**64 // 8


CPU: RuntimeCpu[Machine] = RuntimeCpu(
    arch=ARCH,
    unicorn=(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM),
    registers={n: getattr(arm64_const, f"UC_ARM64_REG_{n.upper()}") for n in _REGISTERS},
    pc="pc",
    sp="sp",
    result="x0",
    arguments=_PRSTATUS[:8],
    nop=_NOP,
    prepare=_prepare,
    inspect=_inspect,
    interrupt=partial(_generic.arm_interrupt, _invalid_instruction),
    invalid_instruction=_invalid_instruction,
    push_return=partial(_generic.push_return, "x30"),
    return_point=partial(_generic.return_point, "x30"),
    linux=Linux(
        platform="aarch64",
        address_limit=1 << 48,
        pie_base=0xAAAA_AAAA_A000,
        system_calls=_system_calls.GENERIC,
        number="x8",
        arguments=_PRSTATUS[:6],
        own_calls={},
        pack_stat=_generic.pack_stat,
        sigaction_size=32,
        hwcap=_HWCAP_FP | _HWCAP_ASIMD,
    ),
    loader=LoaderCalls(
        resolver_request=_resolver_request,
        resolver_frame=16,
        tls_index="x0",
        descriptor_function=bytes.fromhex("000440f9 c0035fd6"),  # ldr x0, [x0, #8]; ret
        set_thread_pointer=lambda machine, address: machine.set("tpidr_el0", address),
        finaliser="x0",
    ),
    debugging=Debugging(_PRSTATUS, "x8", bytes.fromhex("000020d4")),
    qemu=("qemu-aarch64", "-cpu", "max"),
    tag_bits=0xFF << 56,
)
