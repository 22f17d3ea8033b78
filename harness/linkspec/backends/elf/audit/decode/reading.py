"""Works out the value that a site in the output implies for its symbol.

Most sites are read from their own field. Halves are read together with the other sites that build
the same value. If the linker rewrote any of the instructions, they are evaluated.
"""

from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from linkmodel.arch.code import Cpu
from linkmodel.arch.immediate import signed
from linkmodel.arch.operations import Here, Jump
from linkmodel.arch.table import Arch, Base, Effect, Operand
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.decode.evaluator import initial
from linkspec.backends.elf.audit.decode.fields import BaseRegisters, Fields, changed
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.rewrites import evaluate
from linkspec.backends.elf.audit.decode.sequences import Sequences, Steps, original, successors
from linkspec.backends.elf.audit.decode.values import Broken, Unknown, Unreadable, Value
from linkspec.backends.elf.audit.inputs.pieces import Reference


class Reading(NamedTuple):
    """The value that a site implies for its symbol, and how it gets there."""

    value: Value
    slot: int | None = None
    """The GOT slot that it was read from."""
    is_rewritten: bool = False
    steps: Steps = ()
    """The sites that were read together, if there were several."""
    thunks: tuple[int, ...] = ()
    is_part: bool = False
    """Whether `value` is only this site's share, to be checked once the layout is known."""


STRAY_WEAK_CALL = "a branch to an undefined weak symbol that neither does nothing nor goes to zero"

_TLS = "relocation.tls"
_PAIRED, _DESCRIPTOR = Operand.PAIRED, Operand.TLS_DESCRIPTOR
SLOT_OPERANDS = (
    *(Operand.GOT_SLOT, Operand.TP_OFFSET_SLOT, Operand.TP_DISTANCE_SLOT),
    *(Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, Operand.TLS_DESCRIPTOR),
)
_FROM_THREAD_POINTER = (Operand.TP_OFFSET, Operand.TP_OFFSET_SLOT, Operand.TLS_DESCRIPTOR)
_DEFERRED = Reading(Value(0), is_part=True)


def gives_tls_base(reference: Reference) -> bool:
    """Whether the site yields the base to which a local-dynamic access adds its DTP offsets."""
    is_module = reference.type.operand is Operand.TLS_MODULE_SLOTS
    return is_module or reference.target.name == "_TLS_MODULE_BASE_"


@cache
def staged_types(arch: Arch, cpu: Cpu) -> frozenset[int]:
    """The relocation types that build a value in several steps, such as high and low halves."""
    rows = arch.relocations.items()
    parts = (kind for kind, row in rows if row.is_part or row.operand is _PAIRED)
    return frozenset((*cpu.follows, *successors(cpu), *parts))


@cache
def _plain_types(arch: Arch, cpu: Cpu) -> frozenset[int]:
    """The types whose field alone gives the address of the symbol."""
    rows, operands = arch.relocations.items(), (Operand.SYMBOL, Operand.CALL)
    kinds = frozenset(kind for kind, row in rows if row.operand in operands)
    return kinds - staged_types(arch, cpu)


class Reader:
    def __init__(self, memory: LoadedImage) -> None:
        self.memory, self.cpu, self.anchors = memory, memory.cpu, BaseRegisters(memory)
        self._tls_base: Value | None = None
        self._sequences = cache(partial(Sequences, self.cpu))
        self._staged = staged_types(memory.arch, self.cpu)
        self._plain = _plain_types(memory.arch, self.cpu)

    def forget_sequences(self) -> None:
        """Forget how sites were paired. Call this after a piece has been given more references."""
        self._sequences.cache_clear()

    def read(self, fields: Fields, reference: Reference) -> Reading | None:
        """Read one site. A piece's sites must be read in order. Raises Broken or Unreadable.

        Returns None for a relocation that implies no value of its own, such as one of type NONE."""
        window = reference.window
        if reference.offset < fields.rewritten_to:
            return None  # This was the call in a TLS sequence that has been relaxed.
        if window is None and reference.relocation.type in self._plain:
            return Reading(fields.whole(reference))
        is_rewritten = fields.is_rewritten(reference)
        fields.rewritten_to = window.end if window and is_rewritten else 0
        return self._site(fields, reference, is_rewritten)

    def _site(self, fields: Fields, reference: Reference, is_rewritten: bool) -> Reading | None:
        row = reference.type
        if reference.relocation.type in self._staged:
            if row.effect is not Effect.SET:
                return self._term(fields, reference)
            sequences = self._sequences(fields.piece).of
            if steps := sequences.get(reference):
                if steps[-1].type.operand is _PAIRED and steps[0].type.operand is _DESCRIPTOR:
                    return self._descriptor(fields, steps) if reference is steps[0] else None
                reading = self._sequence(fields, steps, reference)
                if row.operand is not Operand.PAIRED:
                    return reading
                first = sequences[steps[0]]
                if first is not steps and self._sequence(fields, first, first[1])[0] != reading[0]:
                    raise Broken("", f"does not complete its high half as {first[1]} does")
                return None  # The pair is judged at its high half.
            if row.operand is Operand.PAIRED:
                raise Unreadable("a low-part relocation whose label is not at a high-part one")
            if not (row.size or is_rewritten):
                return None
            if row.is_part or row.base is Base.GOT_PAGE or not row.size:
                return self._alone(fields, reference, is_rewritten)
        if row.operand is Operand.NONE:
            return None
        if is_rewritten:
            return self._rewritten(fields, (reference,), reference)
        if row.operand is Operand.GOT:
            self.anchors.got_name = reference.goal
        return self.denoted(fields, reference, fields.whole(reference))

    def _sequence(self, fields: Fields, steps: Steps, own: Reference) -> Reading:
        """Read the sites that build one value together. `own` is the one that was asked for."""
        head, last = steps[0], steps[-1]
        subject = last if last.type.base is Base.GOT_PAGE else head
        is_head_rewritten = fields.is_rewritten(head)
        is_rest_rewritten = any(map(fields.is_rewritten, steps[1:]))
        if is_rest_rewritten or (is_head_rewritten and not head.type.is_part):
            is_call = last.type.operand is Operand.TLS_DESCRIPTOR_CALL and not head.type.is_part
            if is_call and is_head_rewritten != fields.is_rewritten(last):
                raise Broken(_TLS, "was not relaxed together with the load of its descriptor")
            if own is head and self._skips_high_half(fields, steps):
                return self._alone(fields, head, is_head_rewritten)
            return self._rewritten(fields, steps, subject)._replace(steps=steps)
        if head.type.is_part:
            value = self.share(fields, head, is_head_rewritten)
            # Two sites of a TLS descriptor's sequence hold the same bits. Count them once.
            lows = {step.type.width: step for step in (*steps, own) if step is not head}
            for step in lows.values():
                value = value.shifted(fields.part(step).number if step.type.size else 0)
            value = value.shifted(-subject.relocation.addend)
        else:
            value = fields.whole(head)
        reading = self.denoted(fields, subject, self.anchors.filled_in(value))
        return Reading(reading.value, reading.slot, False, steps)

    def _descriptor(self, fields: Fields, steps: Steps) -> Reading:
        """Read a TLS descriptor's sequence in which the later steps name the first by a label."""
        head, *rest = steps
        if any(map(fields.is_rewritten, steps)):
            if len({step.relocation.type for step in rest}) < len(rest) or rest[-1].type.size:
                raise Unreadable("a rewritten TLS sequence that branches, or has no call")
            return self._rewritten(fields, steps, head)._replace(steps=steps)
        lows = {fields.part(step).number for step in rest if step.type.size}
        if len(lows) != 1:
            raise Broken(_TLS, "does not lead to one descriptor with all its low halves")
        address = fields.part(head).shifted(lows.pop())
        return self.denoted(fields, head, address)._replace(steps=steps)

    def _skips_high_half(self, fields: Fields, steps: Steps) -> bool:
        """Whether the low half no longer uses its high half, which was kept for other sites."""
        head, last = steps[0], steps[-1]
        if head.type.operand in SLOT_OPERANDS or last.type.operand is Operand.PAIRED:
            return False
        old, new = original(self.cpu, last), self.cpu.decode(fields.new_code(fields.step(last)))
        is_gone = self.cpu.is_padding(fields.new_code(fields.step(head)))
        return bool(old and new and old.base != new.base and not is_gone)

    def share(self, fields: Fields, head: Reference, is_rewritten: bool) -> Value:
        """What a high half leaves in its register, whether or not it was rewritten."""
        if not is_rewritten:
            return fields.part(head)
        operand = head.type.operand if head.type.operand not in SLOT_OPERANDS else Operand.SYMBOL
        return evaluate(fields, [fields.step(head)], operand)

    def _alone(self, fields: Fields, site: Reference, is_rewritten: bool) -> Reading:
        """Read a half whose partners are in another piece, or have other addends."""
        if not is_rewritten:
            return _DEFERRED._replace(value=fields.part(site))
        is_first = site.relocation.type not in self.cpu.follows
        if not site.type.size or (site.type.operand in SLOT_OPERANDS and not is_first):
            raise Unreadable("a rewritten instruction whose sequence is not in its section")
        if is_first:
            return _DEFERRED._replace(value=self.share(fields, site, True), is_rewritten=True)
        return self._rewritten(fields, (site,), site, is_whole=False)

    def _term(self, fields: Fields, site: Reference) -> Reading | None:
        """Read a term of `A - B`. If B is in this piece, the field gives the address of A."""
        steps = self._sequences(fields.piece).of.get(site)
        if steps is None:
            return _DEFERRED
        plus, minus = steps
        if site is minus:
            return None
        assert fields.piece.section
        start, row = plus.relocation.offset, plus.type
        old = row.decode(fields.piece.section.data[start : start + row.size])
        distance = fields.part(plus).number - (old if row.effect is Effect.ADD else 0)
        origin = fields.at(minus.distance) + minus.relocation.addend - plus.relocation.addend
        label = Value(fields.address + origin, self.memory.here)
        return Reading(label.shifted(signed(distance, row.width)), steps=steps)

    def _rewritten(
        self, fields: Fields, sites: Steps, subject: Reference, is_whole: bool = True
    ) -> Reading:
        """Read sites whose instructions the linker changed, by evaluating the new instructions."""
        memory, cpu, target = self.memory, self.cpu, subject.target
        operand, addend = subject.type.operand, subject.relocation.addend
        is_absent = target.definition.kind is Kind.UNDEFINED and target.name not in memory.named
        if operand in SLOT_OPERANDS:
            if addend != cpu.slot_addend:
                raise changed("its addend asks for something other than the whole slot")
            addend = 0
        elif subject.is_call and is_absent:
            if subject.window and subject.window.if_undefined:
                self._check_does_nothing(fields, subject)
            return Reading(Value(0), None, True)  # On other CPUs the call is never made.
        steps = [fields.step(site) for site in sites]
        if cpu.plain_address and operand is Operand.GOT_SLOT:
            distance = cpu.plain_address(steps[0].old, fields.new_code(steps[0]))
            if distance is not None:
                return Reading(Value(steps[0].start, memory.here).shifted(distance), None, True)
        value = evaluate(fields, steps, operand)
        window = sites[-1].window
        if self.anchors.uses_pointer(value) and not (window and window.may_use_pointer):
            raise changed("it is not marked as code that may count from the global pointer")
        # The old base register held tp plus the high half.
        if operand is Operand.TP_OFFSET and not is_whole:
            old = original(cpu, subject)
            value = value.plus(initial(old.base or 0) if old else Value(0))
        elif operand in _FROM_THREAD_POINTER:
            value = value.plus(memory.thread_pointer)
        elif operand is Operand.TP_DISTANCE_SLOT:
            value = memory.thread_pointer.minus(value)
        slot = next((key for unknown, key, _ in value.terms if unknown is Unknown.WORD), None)
        value = memory.with_words(self.anchors.filled_in(value), subject.is_to_ifunc)
        value = memory.wrapped(value.shifted(-addend))
        if operand in SLOT_OPERANDS and gives_tls_base(subject):
            self._note_tls_base(value)
        return Reading(value, slot, True)

    def _check_does_nothing(self, fields: Fields, branch: Reference) -> None:
        """Arm's ABIs let a program call an undefined weak function, which then does nothing."""
        code, decode = fields.new_code(fields.step(branch)), self.cpu.decoder(branch.type.state)
        while code:
            instruction = decode(code)
            match instruction and instruction.operations:
                case () if instruction:
                    code = code[instruction.size :]
                case [Jump(Here(distance))] if self.memory.plain(distance) == len(code):
                    return
                case _:
                    raise Unreadable(STRAY_WEAK_CALL)

    def denoted(self, fields: Fields, reference: Reference, value: Value) -> Reading:
        """The symbol's value, given the formula's operand, such as its GOT slot's address."""
        operand, memory = reference.type.operand, self.memory
        value = memory.wrapped(value)
        if operand in SLOT_OPERANDS:
            reading = self._through_slot(reference, value)
            if operand is not Operand.GOT_SLOT and gives_tls_base(reference):
                self._note_tls_base(reading.value)
            return reading
        if operand is Operand.TP_OFFSET:
            return Reading(memory.wrapped(value.plus(memory.thread_pointer)))
        if operand is Operand.TP_DISTANCE:
            return Reading(memory.wrapped(memory.thread_pointer.minus(value)))
        if operand is Operand.DTP_OFFSET:
            value = value.shifted(memory.arch.tls.dtp_bias)
            if not value.terms:
                return Reading(memory.wrapped(value.plus(self._base_of_offsets(fields))))
            imported = frozenset(t for t in value.terms if t[0] is Unknown.IMPORT)
            return Reading(Value(value.number & memory.mask, imported))  # Left to the loader.
        return Reading(value)

    def _through_slot(self, reference: Reference, address: Value) -> Reading:
        operand, memory, slot = reference.type.operand, self.memory, address.number
        if reference.type.immediate and reference.relocation.addend:
            raise Unreadable("a GOT slot with an addend, which linkers interpret differently")
        if address.terms != memory.here:
            raise Broken("relocation.moves-with-base", "does not move with the load base")
        patch = memory.patches.get(slot)
        is_descriptor = patch is not None and patch.type == memory.arch.dynamic.tls_descriptor
        if is_descriptor != (operand is Operand.TLS_DESCRIPTOR):
            kind = "a TLS descriptor" if is_descriptor else "no TLS descriptor"
            raise Broken(_TLS, f"uses {slot:#x}, which is {kind}")
        if operand is Operand.GOT_SLOT:
            return Reading(memory.word(slot, reference.is_to_ifunc), slot)
        if operand is Operand.TLS_INDEX_SLOTS or operand is Operand.TLS_MODULE_SLOTS:
            return Reading(memory.tls_index(slot), slot)
        sign = -1 if operand is Operand.TP_DISTANCE_SLOT else 1
        return Reading(memory.wrapped(memory.thread_pointer.plus(memory.word(slot), sign)), slot)

    def _note_tls_base(self, value: Value) -> None:
        """A relaxed sequence may yield the thread pointer, and the offsets then count from it."""
        if value not in (self.memory.tls_block, self.memory.thread_pointer):
            raise Broken(_TLS, "yields neither this module's TLS block nor the thread pointer")
        self._tls_base = value

    def _base_of_offsets(self, fields: Fields) -> Value:
        """What this piece's DTP offsets are added to at run time."""
        section = fields.piece.section
        if not (self.memory.is_program and section and section.is_code):
            return self.memory.tls_block
        if self._tls_base is None:
            for reference in filter(gives_tls_base, fields.piece.references):
                with suppress(Broken, Unreadable):
                    self._site(fields, reference, fields.is_rewritten(reference))
        if self._tls_base is None:
            raise Unreadable("a DTP offset for which no local-dynamic TLS sequence was found")
        return self._tls_base
