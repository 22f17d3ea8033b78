"""x86-64's PLT, in any shape.

A stub is code that ends in a jump through a slot and disturbs nothing that a call passes on. A
lazy slot first leads on to a jump through GOT[2], with the relocation's index and GOT[1] pushed.
"""

from linkmodel.formats.abi import DT, PF
from linkmodel.formats.records import align_down
from linkspec.audit.cpu import Stub
from linkspec.audit.memory import Memory
from linkspec.audit.values import Broken, Unknown, Unreadable, Value, once
from linkspec.audit.x86_64_decode import LONGEST_INSTRUCTION, decode
from linkspec.audit.x86_64_machine import NO_EFFECT, Machine

_SCRATCH = {11}  # The psABI leaves %r11 to the PLT.
_LONGEST_STUB = 8
_ENTRY_SIZE = 16
_ENDS = ("call", "ret", "int3", "ud2", "hlt")
_JUMP_THROUGH_SLOT = b"\xff\x25"


def _run_to_jump(machine: Machine) -> tuple[Value, bool] | None:
    """Where the next jump goes, and whether all that came before it was understood."""
    is_understood = True
    for _ in range(_LONGEST_STUB):
        load = machine.memory.load_at(machine.address)
        instruction = machine.fetch() if load and load.flags & PF.X else None
        if instruction is None or instruction.mnemonic in _ENDS:
            return None
        try:
            machine.execute(instruction)
        except Unreadable:
            if instruction.mnemonic == "jmp":
                return None
            is_understood = False
        if instruction.mnemonic == "jmp":
            return machine.uses.pop().value, is_understood
    return None


def _keeps_arguments(machine: Machine) -> bool:
    computed = (use for use in machine.uses if use.mnemonic not in ("cmp", "test"))
    changed = {*machine.registers, *(use.register.number for use in computed if use.register)}
    return changed <= _SCRATCH


def stub_at(memory: Memory, address: int) -> Stub | None:
    machine = Machine(memory, address)
    jump = _run_to_jump(machine)
    if jump is None or jump[0].number or machine.stack or not _keeps_arguments(machine):
        return None
    slot = jump[0].key_of(Unknown.WORD)
    if slot is None:
        return None
    start = align_down(address, _ENTRY_SIZE)
    if not jump[1] and start != address and stub_at(memory, start) == Stub(slot, True):
        return None  # This is the middle of an entry, read out of step.
    return Stub(slot, jump[1])


def jump_slots(memory: Memory) -> frozenset[int]:
    return frozenset(
        address + 6 + int.from_bytes(memory.read(address + 2, 4), "little", signed=True)
        for load in memory.image.loads
        if load.flags & PF.X
        for address in memory.find(_JUMP_THROUGH_SLOT, load.vaddr, load.end)
    )


def check_lazy_path(memory: Memory, stub: int, index: int) -> None:
    table = memory.image.tags.get(DT.PLTGOT)
    if table is None:
        raise Broken("plt.lazy", "its slot is lazy, and there is no DT_PLTGOT")
    machine = Machine(memory, stub)
    _run_to_jump(machine)
    first = memory.number(memory.image.plt_relocations[index].offset) or 0
    destination = Value(first, memory.here)
    for _ in range(_LONGEST_STUB):
        if destination.terms != memory.here:
            break
        machine.address = destination.number
        jump = _run_to_jump(machine)
        if jump is None:
            break
        destination, is_understood = jump
        if not is_understood and destination.key_of(Unknown.WORD) == table + 16:
            raise Unreadable("a lazy PLT path that the audit cannot evaluate")
    link_map, resolver = (Value(0, once(Unknown.WORD, table + 8 * n)) for n in (1, 2))
    path = f"its lazy slot first holds {first:#x}, from where control"
    if destination != resolver:
        raise Broken("plt.lazy", f"{path} does not reach the resolver in GOT[2]")
    if machine.stack != [Value(index), link_map] or not _keeps_arguments(machine):
        raise Broken("plt.lazy", f"{path} does not hand the resolver just {index} and GOT[1]")


def is_padding(code: bytes) -> bool:
    offset = 0
    while offset < len(code):
        instruction = decode(code[offset : offset + LONGEST_INSTRUCTION])
        if instruction is None or instruction.mnemonic not in NO_EFFECT:
            return False
        offset += instruction.size
    return True
