"""Works out a symbol's value from instructions that a linker rewrote or deleted.

The old instructions show which registers may change, and what is done with the value. The new
instructions are evaluated, and must do the same with some value. That value is the result.
"""

from collections.abc import Sequence

from linkmodel.arch import operations as op
from linkmodel.arch.code import Cpu
from linkmodel.arch.operations import Instruction, Operation
from linkmodel.arch.table import Base, Operand
from linkspec.backends.elf.audit.decode.evaluator import Evaluator, initial
from linkspec.backends.elf.audit.decode.fields import Fields, Step, changed
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Broken, NoGot, Unknown, Unreadable, Value
from linkspec.backends.elf.audit.inputs.pieces import Reference

_CALLS_TLS_GET_ADDR = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)
_OFFSETS = (Operand.TP_OFFSET, Operand.DTP_OFFSET)
_ADDRESSES = (Operand.SYMBOL, *_OFFSETS)


def evaluate(fields: Fields, steps: Sequence[Step], operand: Operand) -> Value:
    """The value that the new code uses where the old used an address, offset or slot's contents.

    The code between the steps is assumed to pass each step's result to the next."""
    memory, cpu = fields.memory, fields.memory.cpu
    is_tls_call = operand in _CALLS_TLS_GET_ADDR and steps[-1].site.type.base is not Base.PAGE
    is_descriptor = operand is Operand.TLS_DESCRIPTOR and not steps[-1].site.type.size
    olds = [_decode(cpu, step, operand) for step in steps]
    machine = Evaluator(memory, steps[0].start)
    machine.filled_in = fields.anchors.filled_in
    base = olds[0][0].base
    if steps[0].site.type.base is Base.GOT and base is not None:
        got = fields.known_got()  # This may be None, as the new code may not need it.
        machine.registers[base] = Value.of(Unknown.GOT) if got is None else Value(got, memory.here)
    for number, (step, old) in enumerate(zip(steps, olds, strict=True)):
        _pass_result_on(machine, olds[:number], old)
        may_change = {instruction.destination for instruction in old}
        if is_tls_call and step is steps[-1]:
            may_change |= cpu.call_clobbers
        elif number and is_descriptor and (step is steps[-1] or not _is_labelled(step)):
            may_change.add(cpu.result)
        machine.written = set()
        _run(machine, step, operand, may_change)
        if machine.written - may_change:
            if is_tls_call:
                raise changed("the new code changes a register that a call must keep")
            raise _differs(old[-1])
    if is_tls_call or is_descriptor:
        value = _result(machine, is_descriptor)
    else:
        value = _operand(olds[-1][-1], machine, steps[-1].site)
    if any(unknown is Unknown.GOT for unknown, _, _ in value.terms):
        raise NoGot
    return value.minus(_added_to(memory, olds)) if operand in _OFFSETS else value


def _is_labelled(step: Step) -> bool:
    """Whether the step names its high half by a label. The compiler chooses such a step's
    registers, so the register for the result may still be in use."""
    return step.site.type.operand is Operand.PAIRED


def _decode(cpu: Cpu, step: Step, operand: Operand) -> list[Instruction]:
    code, decode = step.old, cpu.decoder(step.site.type.state)
    found: list[Instruction] = []
    while code:
        instruction = decode(code[: cpu.longest])
        if instruction is None or (not found and instruction.is_unknown):
            raise Unreadable("a rewritten instruction that the audit cannot decode")
        found.append(instruction._replace(operations=_operations(instruction, operand)))
        code = code[instruction.size :]
    if len(found) > 1 and operand is not Operand.CALL and operand not in _CALLS_TLS_GET_ADDR:
        raise Unreadable("a rewritten instruction that the audit cannot decode")
    return found


def _operations(instruction: Instruction, operand: Operand) -> tuple[Operation, ...] | None:
    """The instruction's operations, with a load from the symbol treated as a use of its address."""
    match instruction.operations:
        case [op.Set(register, op.Load(address))] if operand in _ADDRESSES:
            return (op.Use(f"load {register}", address, register),)
    return instruction.operations


def _pass_result_on(
    machine: Evaluator, before: list[list[Instruction]], old: list[Instruction]
) -> None:
    """Pass the previous step's result to this step's base register, as the compiler's code does."""
    base, sources = old[0].base, [step[-1].destination for step in before]
    if sources and base is not None and base not in sources and sources[-1] is not None:
        machine.registers.pop(base, None)
        if sources[-1] in machine.registers:
            machine.registers[base] = machine.registers[sources[-1]]


def _run(machine: Evaluator, step: Step, operand: Operand, may_change: set[int | None]) -> None:
    """Evaluate one step's new code. A definite fault is raised in preference to `Unreadable`."""
    state = step.site.type.state
    machine.address, end, has_called = step.start + state, step.end + state, False
    unreadable: Unreadable | None = None
    while machine.address < end:
        instruction = machine.fetch()
        if instruction is None or machine.address > end:
            raise changed("the new bytes are not whole instructions")
        if has_called and instruction.operations != () and operand not in _CALLS_TLS_GET_ADDR:
            raise changed("the new code does more after its call")
        match instruction.operations:
            case [op.Stop()]:
                raise changed("the new code traps, or goes elsewhere")
            case [op.Clobber(register)] if register not in may_change:
                raise changed("the new code changes something that the old did not")
        try:
            if unreadable is None:
                machine.execute(_operations(instruction, operand))
        except Unreadable as reason:
            unreadable = reason
        if instruction.operations and isinstance(jump := instruction.operations[-1], op.Jump):
            if jump.link is None:
                break
            has_called = True
    if unreadable:
        raise unreadable


def _result(machine: Evaluator, is_descriptor: bool) -> Value:
    """The value that a relaxed TLS sequence leaves in place of its call's result."""
    result = machine.cpu.result
    if is_descriptor and machine.consumed:
        raise Broken("relocation.tls", "was not relaxed together with the load of its descriptor")
    if not is_descriptor and (machine.consumed or result not in machine.registers):
        raise Unreadable("a rewritten TLS sequence that the audit cannot evaluate")
    if (machine.truncated and machine.memory.word_size > 4) or machine.stack:
        raise changed("the new code cuts the address to 32 bits, or moves the stack")
    return machine.register(result)


def _operand(old: Instruction, machine: Evaluator, site: Reference) -> Value:
    """The operand with which the old instruction would do what the new code did."""
    consumed, stack = machine.consumed, machine.stack
    match old.operations, [done.operation for done in consumed]:
        case [op.Push()], [] if len(stack) == 1:
            return stack[0]
        case [op.Set(register, value, is_narrow)], [] if not stack:
            if is_narrow or _fills_register(machine, register, site):
                match value:
                    case op.Sum(op.Register(), op.Load(), sign):
                        change = machine.register(register).minus(initial(register))
                        return Value(0).plus(change, sign)
                return machine.register(register)
        case [op.Jump(_, link)], [op.Jump(_, new_link)] if link == new_link and not stack:
            return consumed[0].value
        case [op.Jump()], [] if site.window and site.window.if_undefined and not machine.written:
            return Value(0)
        case [op.Use(form)], [op.Use(new_form)] if form == new_form and not stack:
            return consumed[0].value
    raise _differs(old)


def _fills_register(machine: Evaluator, register: int, site: Reference) -> bool:
    """Whether the new code leaves the right upper half in a register of 64 bits."""
    if not machine.memory.arch.has_wide_registers or site.type.operand.is_thread_local:
        return not machine.truncated
    # On x32 the upper half must be zero, but a 64-bit instruction sign-extends its immediate.
    value = machine.register(register)
    return bool(machine.truncated or value.terms or not value.number >> 31)


def _added_to(memory: LoadedImage, olds: list[list[Instruction]]) -> Value:
    """The registers to which the old code adds its offset."""
    machine = Evaluator(memory, 0)
    for number, old in enumerate(olds):
        _pass_result_on(machine, olds[:number], old)
        machine.execute(old[0].operations)
    value = machine.consumed[-1].value if machine.consumed else None
    value = value or machine.register(olds[-1][0].destination or 0)
    return Value(0, frozenset(term for term in value.terms if term[0] is Unknown.REGISTER))


def _differs(old: Instruction) -> Broken:
    return changed(f"the new code is no `{old.name}` with the same registers")
