"""Recognises the code that a linker puts between a caller and its callee, by evaluating it.

A stub (a PLT entry) ends in a jump through a GOT slot, and a thunk in a jump to a known address.
Neither may disturb the call's arguments. A lazy slot first leads to code that jumps to the loader's
resolver, with the arguments that the psABI prescribes.
"""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from linkmodel.arch.code import Handover
from linkmodel.arch.operations import MEMORY, Here, Jump, Push, Stop
from linkmodel.formats.elf.abi import DT, PF
from linkmodel.formats.elf.records import align_down
from linkspec.backends.elf.audit.decode.evaluator import Evaluator, initial
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Broken, Unknown, Unreadable, Value
from linkspec.recover.pattern import Span

_LONGEST_STUB = 10
_ENTRY_SIZES = (8, 16)
_MOST_ENTRIES = 20_000
_EXECUTABLE = PF.X.value


class Stub(NamedTuple):
    """Code that only jumps through a slot."""

    slot: int
    spans: tuple[Span, ...]
    """The address ranges of its instructions, and of any literal that holds the slot's address."""
    is_understood: bool
    """False if it has an instruction whose effect the audit does not know."""
    needs_got: bool = False
    """Whether it relies on its caller to keep the GOT's address in a register."""
    is_retpoline: bool = False


class Thunk(NamedTuple):
    destination: Value
    is_indirect: bool
    """Whether it ends in an indirect jump."""
    spans: tuple[Span, ...]
    """The address ranges of its instructions, and of any literal that holds its destination."""


class _Exit(NamedTuple):
    destination: Value
    is_understood: bool
    is_indirect: bool


def _refuse_unset(value: Value) -> Value:
    if any(unknown is Unknown.REGISTER for unknown, _, _ in value.terms):
        raise Broken("plt.call", "goes by a register that nothing has set")
    return value


class Stubs:
    def __init__(self, memory: LoadedImage) -> None:
        self.memory, self.linkage = memory, memory.cpu.linkage
        self._stub, self.thunk = cache(self._read_stub), cache(self._read_thunk)

    def at(self, address: int, got: int | None) -> Stub | None:
        """The stub at an address, if any. `got` is what callers keep in the CPU's GOT register."""
        return self._stub(address, None) or self._stub(address, got)

    def _read_stub(self, address: int, got: int | None) -> Stub | None:
        machine = Evaluator(self.memory, address, got)
        leaving = self._run_to_jump(machine)
        if leaving is None or machine.stack or not self._keeps_arguments(machine):
            return None
        slot = leaving.destination.key_of(Unknown.WORD)
        if slot is None or leaving.destination.number or self._is_literal(slot, machine.address):
            return None
        if not leaving.is_understood and self._is_within_entry(address, got, slot):
            return None
        spans = self._spans(address, machine)
        return Stub(slot, spans, leaving.is_understood, got is not None, bool(machine.detours))

    def _is_within_entry(self, address: int, got: int | None, slot: int) -> bool:
        """Whether the address is in the middle of a PLT entry.

        The bytes there may happen to decode as instructions that lead to this entry's jump, or to
        the next entry's."""
        for start in {align_down(address, size) for size in _ENTRY_SIZES} - {address}:
            whole = self.at(start, got)
            if whole and whole.is_understood:
                _, code_end = whole.spans[0]
                if whole.slot == slot or address < code_end:
                    return True
        return False

    def _spans(self, start: int, machine: Evaluator, words: Iterable[int] = ()) -> tuple[Span, ...]:
        """The address ranges of the code evaluated since `start`, and of the data that it read."""
        memory = self.memory
        data = ((word, word + memory.word_size) for word in (*machine.literals, *words))
        return (memory.plain(start), memory.plain(machine.address)), *data, *machine.detours

    def _is_literal(self, address: int, code_end: int) -> bool:
        """Whether a word is a thunk's literal and not a GOT slot. In RAM code it is writable."""
        load = self.memory.load_at(address) if self.memory.arch.has_thunks else None
        if load is None or address in self.memory.patches:
            return False
        return not load.flags & PF.W or 0 <= address - code_end < self.memory.word_size

    def thunk_at(self, address: Value) -> Value | None:
        """Where the thunk at an address leads, if there is one."""
        thunk = self.thunk(address.number) if address.terms == self.memory.here else None
        return thunk.destination if thunk else None

    def past_landing_pad(self, address: Value) -> Value | None:
        """The address after the landing pad here, if any. lld may add one before a function."""
        pads = self.linkage.landing_pads
        code = self.memory.read(address.number, self.memory.cpu.longest)
        pad = next(filter(code.startswith, pads.for_jumps if pads else ()), None)
        return address.shifted(len(pad)) if pad else None

    def _read_thunk(self, address: int) -> Thunk | None:
        machine = Evaluator(self.memory, address)
        leaving = None if self.at(address, None) else self._run_to_jump(machine)
        if not (leaving and leaving.is_understood and self._keeps_arguments(machine)):
            return None
        try:
            destination = self.memory.with_words(leaving.destination)
        except Broken:
            return None
        if machine.stack or destination.terms - self.memory.here:
            return None
        words = (key for unknown, key, _ in leaving.destination.terms if unknown is Unknown.WORD)
        return Thunk(destination, leaving.is_indirect, self._spans(address, machine, words))

    def descriptor_trampoline(self, address: int, slot: int, table: int) -> int | None:
        """The end of the code here, if it passes a TLS descriptor to the resolver in `slot`.

        `table` is the value of DT_PLTGOT."""
        machine, wanted = Evaluator(self.memory, address), self.linkage.descriptor_handover
        leaving = self._run_to_jump(machine)
        if not (wanted and leaving and leaving.is_understood):
            return None
        is_right = leaving.destination == Value.of(Unknown.WORD, slot)
        return machine.address if is_right and self._hands_over(machine, wanted, table) else None

    def may_be_thunk(self, address: int) -> bool:
        """Whether the code soon jumps, but after an instruction whose effect is not known."""
        leaving = self._run_to_jump(Evaluator(self.memory, address))
        return bool(leaving and not leaving.is_understood)

    def is_dead_end(self, address: int, got: int | None) -> bool:
        """Whether the code traps or uses an unset register, before any unknown instruction."""
        machine = Evaluator(self.memory, address, got)
        machine.filled_in = _refuse_unset
        for _ in range(_LONGEST_STUB):
            instruction = machine.fetch()
            if instruction is None or instruction.operations == (Stop(),):
                return True
            try:
                machine.execute(instruction.operations)
                if machine.consumed:
                    _refuse_unset(machine.consumed[0].value)
                    break
            except Broken:
                return True
            except Unreadable:
                break
        return False

    def slots_in_use(self, got: int | None) -> frozenset[int]:
        """The slots of all code that looks like a plain PLT entry."""
        matches = islice(self.memory.find_code(self.linkage.usual_start), _MOST_ENTRIES)
        return frozenset(stub.slot for code in matches if (stub := self.at(code.start, got)))

    def check_lazy_path(self, stub: int, got: int | None, index: int) -> list[Span]:
        """Check the path from a lazy slot to the resolver, and return its code's address ranges.

        `index` is that of the slot's relocation in DT_JMPREL. Raises Unreadable or Broken."""
        memory = self.memory
        table = memory.image.tags.get(DT.PLTGOT)
        if table is None:
            raise Broken("plt.lazy", "its slot is lazy, and there is no DT_PLTGOT")
        word = memory.arch.reserved_words.resolver
        resolver = Value.of(Unknown.WORD, table + word * memory.slot_size)
        first = Value(memory.number(memory.image.plt_relocations[index].offset) or 0, memory.here)
        machine = Evaluator(self.memory, stub, got)
        leaving = self._run_to_jump(machine)
        loaded = (n for n, held in machine.registers.items() if leaving and held == leaving[0])
        machine.registers |= dict.fromkeys(loaded, first)
        destination, is_understood = first, True
        spans: list[Span] = []
        detours = len(machine.detours)
        is_in_stub = stub < first.number < machine.address
        for _ in range(_LONGEST_STUB):
            machine.address = destination.number
            leaving = self._run_to_jump(machine) if destination.terms == memory.here else None
            if leaving is None:
                break
            spans += self._spans(destination.number, machine)
            destination = leaving.destination
            is_understood &= leaving.is_understood
        path = f"its lazy slot first holds {first.number:#x}, from where control"
        if destination != resolver:
            raise Broken("plt.lazy", f"{path} does not reach the resolver in GOT[{word}]")
        if is_in_stub and not is_understood:
            raise Broken("plt.lazy", f"{path} starts in the middle of one of its instructions")
        if not is_understood:
            raise Unreadable("a lazy PLT path that the audit cannot evaluate")
        if 0 < detours == len(machine.detours):
            raise Broken("structure.options", f"{path} takes no retpoline, despite -z retpolineplt")
        handover = self.linkage.handover(index)
        if not self._hands_over(machine, handover, table):
            raise Broken("plt.lazy", f"{path} does not hand the resolver just {handover.words}")
        return spans

    def _hands_over(self, machine: Evaluator, handover: Handover, table: int) -> bool:
        stack, registers, _ = handover
        wanted = Evaluator(self.memory, table).value
        machine.written -= registers.keys()
        if machine.stack != list(map(wanted, stack)) or not self._keeps_arguments(machine):
            return False
        return all(
            value is None or machine.register(number) == wanted(value)
            for number, value in registers.items()
        )

    def _keeps_arguments(self, machine: Evaluator) -> bool:
        changed = machine.written - self.linkage.scratch
        return all(machine.registers.get(number) == initial(number) for number in changed)

    def _run_to_jump(self, machine: Evaluator) -> _Exit | None:
        """Evaluate up to the first jump. None if the code traps, makes a call or is too long."""
        is_understood = True
        for _ in range(_LONGEST_STUB):
            load = self.memory.load_at(machine.address)
            instruction = machine.fetch() if load and load.flags & _EXECUTABLE else None
            if instruction is None:
                return None
            operations = instruction.operations
            if self.memory.has_retpolines:
                from linkspec.backends.elf.audit.decode.retpoline import retpoline_at

                if retpoline := retpoline_at(self.memory, machine.start):
                    operations = retpoline.operations
                    machine.detours += retpoline.spans
            last = operations[-1] if operations else None
            if isinstance(last, Jump) and last.link is not None:
                if operations == (Jump(following := Here(instruction.size), MEMORY),):
                    last = Push(following)  # This call only gets the program counter.
                    operations = (last,)
                elif last.link not in self.linkage.scratch:
                    return None
            if isinstance(last, Stop):
                return None
            try:
                machine.execute(operations)
            except Unreadable:
                if isinstance(last, Jump):
                    return None
                is_understood = False
            if isinstance(last, Jump):
                is_indirect = not isinstance(last.target, Here)
                return _Exit(machine.consumed.pop().value, is_understood, is_indirect)
        return None
