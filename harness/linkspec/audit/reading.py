"""Runs each relocation's formula backwards: from what a site holds, to what it takes S to be."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from linkmodel.arch.table import Base, Operand
from linkmodel.formats.abi import DT
from linkspec.audit.cpu import Cpu, Reading
from linkspec.audit.memory import Memory
from linkspec.audit.pieces import Piece, Reference
from linkspec.audit.values import FIXED, WORD_MASK, Broken, Unknown, Unreadable, Value

Outcome = Reading | Broken | Unreadable | None
"""None for a relocation that has nothing to say for itself, such as R_X86_64_NONE."""

_TLS = "relocation.tls"
_SLOT_OPERANDS = (
    *(Operand.GOT_SLOT, Operand.TP_OFFSET_SLOT),
    *(Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, Operand.TLS_DESCRIPTOR),
)


def gives_tls_base(reference: Reference) -> bool:
    """The site yields what the DTP offsets of a local-dynamic access are added to."""
    is_module = reference.type.operand is Operand.TLS_MODULE_SLOTS
    return is_module or reference.target.name == "_TLS_MODULE_BASE_"


class Reader:
    def __init__(self, memory: Memory, cpu: Cpu) -> None:
        self.memory, self.cpu = memory, cpu
        self._tls_base: Value | None = None

    def read(self, piece: Piece, address: int) -> Iterator[Outcome]:
        """Each of a piece's references, supposing that the piece lies at this address."""
        stored = (self.memory.stored(address, piece.size) or b"").ljust(piece.size, b"\0")
        site = _Sites(self, piece, address, stored)
        rewritten_to = 0
        for reference in piece.references:
            window = reference.window
            try:
                if reference.offset < rewritten_to:
                    yield None  # The call of a TLS sequence that is now gone.
                    continue
                if window and site.is_rewritten(reference):
                    rewritten_to = window.end
                yield site.read(reference)
            except (Broken, Unreadable) as trouble:
                yield trouble.with_traceback(None)

    def note_tls_base(self, value: Value) -> None:
        """A relaxed sequence may yield the thread pointer, and the offsets then count from it."""
        if value not in (self.memory.tls_block, self.memory.thread_pointer):
            raise Broken(_TLS, "yields neither this module's TLS block nor the thread pointer")
        self._tls_base = value

    def tls_base(self, sites: "_Sites") -> Value:
        section = sites.piece.section
        if not (self.memory.is_program and section and section.is_code):
            return self.memory.tls_block
        if self._tls_base is None:
            for reference in filter(gives_tls_base, sites.piece.references):
                with suppress(Broken, Unreadable):
                    sites.read(reference)
        if self._tls_base is None:
            raise Unreadable("a DTP offset with no local-dynamic sequence in sight")
        return self._tls_base


class _Sites:
    """One piece at one address."""

    def __init__(self, reader: Reader, piece: Piece, address: int, stored: bytes) -> None:
        self.reader, self.piece, self.address, self.stored = reader, piece, address, stored
        self.memory = reader.memory
        self._got: int | None = None

    def is_rewritten(self, reference: Reference) -> bool:
        if reference.window is None or self.piece.section is None:
            return False
        old = self.piece.section.data
        return any(self.stored[a:b] != old[a:b] for a, b in reference.window.opcodes)

    def read(self, reference: Reference) -> Reading | None:
        operand = reference.type.operand
        if operand is Operand.SYMBOL or operand is Operand.CALL or operand is Operand.GOT:
            return Reading(self._operand(reference))
        if operand is Operand.NONE:
            return None
        if reference.window and self.is_rewritten(reference):
            start = self.address + reference.window.start
            reading = self.reader.cpu.read_rewritten(self.memory, reference, start)
        elif operand in _SLOT_OPERANDS:
            reading = self._through_slot(reference)
        else:
            reading = Reading(self._offset(reference))
        if operand is Operand.TLS_DESCRIPTOR_CALL:
            self._check_descriptor_call(reference)
            return None
        if operand.is_thread_local and gives_tls_base(reference):
            self.reader.note_tls_base(reading.value)
        return reading

    def _operand(self, reference: Reference) -> Value:
        memory, row, (_, kind, _, addend) = self.memory, reference.type, reference.relocation
        offset = reference.offset
        place = self.address + offset
        is_word = row.size == memory.arch.word_size and row.base is Base.ZERO
        patch = memory.patch(place, is_word and reference.is_to_ifunc)
        if patch is not None:
            if is_word:
                return memory.meaning(patch).shifted(-addend)
            if patch.type == kind and row.operand is Operand.SYMBOL:
                return memory.symbol(patch.symbol).shifted(patch.addend - addend)
            if patch.type == kind:
                raise Unreadable("a field whose relocation is left to the loader as it is")
            name = memory.arch.relocation_name(patch.type)
            raise Broken("relocation.dynamic-is-valid", f"is patched by {name} at {place:#x}")
        number = row.decode(self.stored[offset : offset + row.size]) - addend
        if row.base is Base.ZERO:
            return Value(number & WORD_MASK, FIXED)
        base = place if row.base is Base.PLACE else self._global_offset_table()
        return Value(number + base & WORD_MASK, memory.here)

    def _offset(self, reference: Reference) -> Value:
        operand, memory = reference.type.operand, self.memory
        if operand is Operand.TLS_DESCRIPTOR_CALL:
            return Value(0)
        value = self._operand(reference)
        if operand is Operand.TP_OFFSET:
            return value.plus(memory.thread_pointer)
        if operand is Operand.DTP_OFFSET and value.terms:  # Left to the loader.
            return Value(value.number, frozenset(t for t in value.terms if t[0] is Unknown.IMPORT))
        return value.plus(self.reader.tls_base(self)) if operand is Operand.DTP_OFFSET else value

    def _through_slot(self, reference: Reference) -> Reading:
        operand, memory = reference.type.operand, self.memory
        slot = self._operand(reference).number
        patch = memory.patches.get(slot)
        is_descriptor = patch is not None and patch.type == memory.arch.dynamic.tls_descriptor
        if is_descriptor != (operand is Operand.TLS_DESCRIPTOR):
            kind = "a TLS descriptor" if is_descriptor else "no TLS descriptor"
            raise Broken(_TLS, f"uses {slot:#x}, which is {kind}")
        if operand is Operand.GOT_SLOT:
            return Reading(memory.word(slot, reference.is_to_ifunc), slot)
        if operand is Operand.TLS_INDEX_SLOTS or operand is Operand.TLS_MODULE_SLOTS:
            return Reading(memory.tls_index(slot), slot)
        return Reading(memory.word(slot).plus(memory.thread_pointer), slot)

    def _check_descriptor_call(self, call: Reference) -> None:
        loads = (
            self.is_rewritten(reference)
            for reference in self.piece.references
            if reference.target is call.target and reference.type.operand is Operand.TLS_DESCRIPTOR
        )
        if set(loads) == {not self.is_rewritten(call)}:
            raise Broken(_TLS, "was not relaxed together with the load of its descriptor")

    def _global_offset_table(self) -> int:
        """Wherever this piece's own code takes it to be."""
        if self._got is None:
            own = (r for r in self.piece.references if r.type.operand is Operand.GOT)
            claims = Counter(self._operand(reference).number for reference in own)
            self._got = self.memory.image.tags.get(DT.PLTGOT)
            if claims and self._got not in claims:
                self._got = claims.most_common(1)[0][0]
        if self._got is None:
            raise Unreadable("a distance from the GOT, in a section that does not say where it is")
        return self._got
