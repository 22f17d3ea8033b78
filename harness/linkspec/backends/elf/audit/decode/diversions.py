"""Recognises the calls that a linker may redirect, and that therefore do not locate their symbols.

If a call leads to a function that only jumps, lld may send it straight to that jump's target. gold
and lld may send a call of `__morestack` to `__morestack_non_split`. `effects/calls.py` checks both
kinds once the layout is known.
"""

from linkmodel.arch.code import Cpu
from linkmodel.arch.operations import Here, Jump
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.link.plan import Plan, SplitStackFunction
from linkspec.backends.elf.audit.inputs.pieces import Reference

_X86_FIELD = 4


def jump_length(cpu: Cpu, code: bytes) -> int | None:
    """The distance that the first instruction jumps, or None unless it is a plain direct jump."""
    instruction = cpu.decode(code)
    match instruction.operations if instruction else ():
        case (Jump(Here(distance, 1), None),):
            return distance
    return None


def target_offset(call: Reference) -> int:
    """How far past its symbol a call leads. On x86 the addend allows for the field's length."""
    addend = call.relocation.addend
    if call.type.immediate:
        return addend
    return addend + _X86_FIELD if call.target.definition.type == STT.SECTION else 0


def is_to_jump(cpu: Cpu, call: Reference) -> bool:
    """Whether the call leads to a direct jump in the input."""
    section = call.goal.section if call.goal else None
    if section is None or not section.is_code or section.flags & SHF.WRITE:
        return False
    start = call.distance + target_offset(call)
    return start >= 0 and jump_length(cpu, section.data[start : start + cpu.longest]) is not None


def split_function(plan: Plan, call: Reference) -> SplitStackFunction | None:
    """The function that makes this call, if a linker may change its split-stack prologue."""
    functions = plan.split_stacks.get(call.piece.section, ()) if call.piece.section else ()
    return next((each for each in functions if call.offset in each.span), None)
