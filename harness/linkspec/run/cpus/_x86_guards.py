"""The x86 instructions that Unicorn gets wrong, in either mode.

It skips SSE's alignment checks, lets any program use ports, and runs 128-bit VEX instructions as if
they had no VEX prefix, with wrong results. Each of these would let a broken program pass.
"""

import re
from contextlib import suppress
from functools import cache, partial
from typing import Any

from unicorn import x86_const

from linkspec.run.cpu import BadAddress
from linkspec.run.machine import Machine, abstain, fault
from linkspec.run.memory import EXECUTE

_EXCEPTIONS = {
    0: ("SIGFPE", "a division by zero or its overflow"),
    1: ("SIGTRAP", "a debug trap"),
    3: ("SIGTRAP", "a breakpoint instruction"),
    13: ("SIGSEGV", "an instruction that only the kernel may use"),
}
_SEGMENT_BASES = {"fs": x86_const.UC_X86_REG_FS_BASE, "gs": x86_const.UC_X86_REG_GS_BASE}

_LEGACY_PREFIXES = b"\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3"
_VECTOR_PREFIXES = (b"\xc4", b"\xc5", b"\x62")
# Most blocks have no byte that could begin a VEX, SSE or port instruction, and are not decoded.
_SUSPECT = re.compile(
    rb"[\xc4\xc5\x6c-\x6f\xe4-\xe7\xec-\xef]|\x0f[\x12-\x16\x28-\x3a\x51-\x7f\xc2\xc6\xd0-\xfe]"
)
_PORT_ACCESS = re.compile(r"(rep )?(in|out)(s[bwd])?")
_MAY_BE_UNALIGNED = re.compile(r"movup[sd]|movdqu|lddqu|pcmp[ei]str[im]")
_ALIGNMENT_CHECKS = 4
"""How many times each instruction's operand is checked. Later rounds of a loop add nothing new."""


@cache
def _decoder(word_size: int, detail: bool) -> Any:
    import capstone

    decoder = capstone.Cs(capstone.CS_ARCH_X86, getattr(capstone, f"CS_MODE_{8 * word_size}"))
    decoder.detail = detail
    return decoder


def _is_vector(code: bytes) -> bool:
    return code.lstrip(_LEGACY_PREFIXES).startswith(_VECTOR_PREFIXES)


def inspect(machine: Machine, start: int, code: bytes) -> None:
    if not _SUSPECT.search(code):
        return
    aligned, decoder = [], _decoder(machine.cpu.arch.word_size, False)
    for address, size, mnemonic, operands in decoder.disasm_lite(code, start):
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

    instruction = next(_decoder(machine.cpu.arch.word_size, True).disasm(code, address))
    operand = next(o.mem for o in instruction.operands if o.type == CS_OP_MEM)
    checks = iter(range(_ALIGNMENT_CHECKS - 1))

    def value(register: int) -> int:
        name = instruction.reg_name(register, "")
        if name in ("rip", "eip"):
            return address + len(code)
        if name in ("fs", "gs"):
            return int(machine.uc.reg_read(_SEGMENT_BASES[name]))
        if name in ("cs", "ds", "es", "ss"):
            return 0
        wide = re.sub("^e", "r", name).removesuffix("d")
        return next((machine.get(n) for n in (name, wide) if n in machine.cpu.registers), 0)

    def check() -> None:
        place = value(operand.segment) + value(operand.base) + operand.disp
        place += value(operand.index) * operand.scale
        if place % 16:
            place %= 1 << 8 * machine.cpu.arch.word_size
            fault("SIGSEGV", f"{instruction.mnemonic} on misaligned memory", place)
        if next(checks, None) is None:
            machine.untrap(address, check)

    machine.trap(address, check)


def interrupt(machine: Machine, number: int) -> None:
    if number in _EXCEPTIONS:
        fault(*_EXCEPTIONS[number], machine.pc)
    abstain(f"it raises interrupt {number}")


def invalid_instruction(machine: Machine) -> None:
    """Unicorn's CPU is old, so an instruction that it lacks may be valid on a real one."""
    code = b""
    with suppress(BadAddress):
        while len(code) < 15:
            code += machine.memory.read(machine.pc + len(code), 1, needs=EXECUTE)
    decoder = _decoder(machine.cpu.arch.word_size, False)
    mnemonic = next((m for _, _, m, _ in decoder.disasm_lite(code, 0, 1)), "")
    escapes = code.lstrip(_LEGACY_PREFIXES + bytes(range(0x40, 0x50))).startswith(b"\x0f")
    if mnemonic.startswith("ud") or not (mnemonic or escapes or _is_vector(code)):
        fault("SIGILL", "an invalid instruction", machine.pc)
    abstain(f"it uses {mnemonic or 'an instruction'}, which Unicorn lacks")
