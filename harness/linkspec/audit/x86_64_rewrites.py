"""The x86-64 instructions that a linker may rewrite, and what the rewritten ones mean.

A load from the GOT may become an address or an immediate, and a TLS sequence may become one of
a cheaper model. The new code must leave the same registers changed, and what it leaves in them
says what it takes the symbol to be.
"""

from collections.abc import Sequence

from linkmodel.arch.x86_64 import R
from linkmodel.formats.records import Relocation
from linkspec.audit.cpu import Reading
from linkspec.audit.memory import Memory
from linkspec.audit.pieces import Reference, Window
from linkspec.audit.values import Broken, Unknown, Unreadable, Value, once
from linkspec.audit.x86_64_decode import Instruction, Register, decode
from linkspec.audit.x86_64_machine import Machine, initial

_RAX = 0
_CALLEE_SAVED = (3, 4, 5, 12, 13, 14, 15)
_MOV, _LEA, _INDIRECT = 0x8B, 0x8D, 0xFF
_REX_W = (0x48, 0x4C)
_OPCODE_LENGTH: dict[int, int] = {
    R.GOTPCRELX: 2,
    R.REX_GOTPCRELX: 3,
    R.GOTTPOFF: 3,
    R.GOTPC32_TLSDESC: 3,
}
_LARGE_CALL_TAIL = 5  # add %rbx, %rax; call *%rax


def window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = relocations[index]
    if kind == R.TLSDESC_CALL:
        return Window(offset, offset + 2, ((offset, offset + 2),))
    if kind in (R.TLSGD, R.TLSLD):
        return _call_sequence(code, relocations[index], relocations[index + 1 : index + 2])
    length = _OPCODE_LENGTH.get(kind, 0)
    if kind == R.GOTPCREL and offset >= 2 and code[offset - 2] in (_MOV, _INDIRECT):
        length = 3 if code[offset - 2] == _MOV and code[max(offset - 3, 0)] in _REX_W else 2
    if not 0 < length <= offset:
        return None
    return Window(offset - length, offset + 4, ((offset - length, offset),))


def _call_sequence(code: bytes, first: Relocation, rest: Sequence[Relocation]) -> Window | None:
    """`lea x@tlsgd(%rip), %rdi` and the call to `__tls_get_addr` are rewritten together."""
    if not rest or not 5 <= rest[0].offset - first.offset <= 8 or first.offset < 3:
        return None
    call = rest[0]
    is_large = call.type == R.PLTOFF64
    is_padded = first.type == R.TLSGD and not is_large and first.offset > 3
    start = first.offset - (4 if is_padded else 3)
    end = call.offset + (8 + _LARGE_CALL_TAIL if is_large else 4)
    own = window(code, rest, 0) if call.type not in (R.TLSGD, R.TLSLD) else None
    between = (first.offset + 4, own.start if own else call.offset)
    tail = (end - _LARGE_CALL_TAIL if is_large else end, end)
    return Window(start, end, ((start, first.offset), between, tail))


def is_branch(code: bytes, relocation: Relocation) -> bool:
    before = code[max(relocation.offset - 2, 0) : relocation.offset]
    if relocation.type in (R.GOTPCREL, R.GOTPCRELX):
        return before in (b"\xff\x15", b"\xff\x25")
    is_conditional = len(before) == 2 and before[0] == 0x0F and before[1] >> 4 == 8
    return relocation.type == R.PC32 and (before[-1:] in (b"\xe8", b"\xe9") or is_conditional)


def read_rewritten(memory: Memory, reference: Reference, address: int) -> Reading:
    assert reference.window
    assert reference.piece.section
    start, end, _ = reference.window
    old, new = reference.piece.section.data[start:end], memory.read(address, end - start)
    _, kind, _, addend = reference.relocation
    if kind != R.TLSDESC_CALL and addend != -4:
        raise _changed("its addend asks for something other than the whole slot")
    if len(old) == 7 and old[1] == _MOV and new[:3] == bytes((old[0], _LEA, old[2])):
        distance = int.from_bytes(new[3:], "little", signed=True)  # By far the commonest.
        value = Value(address + 7, memory.here).shifted(distance)
    else:
        value = _evaluate(memory, kind, decode(old), address, address + len(old))
    if kind in (R.GOTTPOFF, R.GOTPC32_TLSDESC):
        value = value.plus(memory.thread_pointer)
    slot = next((key for unknown, key, _ in value.terms if unknown is Unknown.WORD), None)
    if slot is not None:
        value = value.minus(Value(0, once(Unknown.WORD, slot))).plus(memory.word(slot))
    return Reading(value, slot, is_rewritten=True)


def _evaluate(memory: Memory, kind: int, old: Instruction | None, start: int, end: int) -> Value:
    machine = Machine(memory, start)
    while machine.address < end:
        instruction = machine.fetch()
        if instruction is None or machine.address > end:
            raise _changed("the new bytes are not whole instructions")
        machine.execute(instruction)
        if machine.uses and machine.uses[-1].mnemonic == "jmp":
            break
    if kind == R.TLSDESC_CALL:
        if machine.registers or machine.uses or machine.stack:
            raise Unreadable("a TLS descriptor's call became something other than a no-op")
        return Value(0)
    if kind in (R.TLSGD, R.TLSLD):
        if machine.uses or _RAX not in machine.registers:
            raise Unreadable("a rewritten TLS sequence that the audit cannot evaluate")
        if machine.truncated or machine.stack:
            raise _changed("the new code cuts the address to 32 bits, or moves the stack")
        if any(machine.registers.get(n, initial(n)) != initial(n) for n in _CALLEE_SAVED):
            raise _changed("the new code changes a register that a call must keep")
        return machine.registers[_RAX]
    if old is None or old.size != end - start:
        raise Unreadable("a rewritten instruction that the audit cannot decode")
    return _operand(old, machine)


def _operand(old: Instruction, machine: Machine) -> Value:
    """What the old instruction would have had to read, to do what the machine did."""
    register = next((operand for operand in old.operands if isinstance(operand, Register)), None)
    uses = [(use.mnemonic, use.register) for use in machine.uses]
    if old.mnemonic == "push" and len(machine.stack) == 1:
        if not machine.registers and not machine.uses:
            return machine.stack[0]
    elif register and old.mnemonic in ("mov", "lea", "add", "sub"):
        number = register.number
        is_whole = register.size == 4 or not machine.truncated
        if list(machine.registers) == [number] and is_whole and not machine.uses + machine.stack:
            after, before = machine.registers[number], initial(number)
            changes = {"add": after.minus(before), "sub": before.minus(after)}
            return changes.get(old.mnemonic, after)
    elif uses == [(old.mnemonic, register)] and not machine.registers and not machine.stack:
        return machine.uses[0].value
    raise _changed(f"the new code is no `{old.mnemonic}` with the same registers")


def _changed(why: str) -> Broken:
    return Broken("relocation.relaxation", f"was rewritten, but {why}")
