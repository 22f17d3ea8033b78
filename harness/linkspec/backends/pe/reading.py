"""Where a field of an image leads, and whether the slot or thunk there is the right one."""

from collections.abc import Mapping
from dataclasses import dataclass

from linkmodel.pe.abi import BASED, SCN, WORD
from linkmodel.pe.image import Image
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Plan, Reference
from linkmodel.pe.symbols import Definition, Kind
from linkmodel.pe.tables import ImportSlot
from linkmodel.pe.x86_64 import LONGEST_THUNK, Origin, thunk_slot


def serves(slot: ImportSlot, imported: Import, plan: Plan) -> bool:
    meant = imported.dll.lower(), imported.wanted, plan.is_delayed(imported)
    return (slot.dll.lower(), slot.wanted, slot.is_delayed) == meant


@dataclass(frozen=True)
class FieldReader:
    plan: Plan
    image: Image
    slots: Mapping[int, ImportSlot]
    based: Mapping[int, BASED]

    def field(self, reference: Reference, place: int) -> int:
        """What it holds, less the addend."""
        kind = reference.relocation.type
        value = kind.read(self.image.read(place, kind.size)) - reference.relocation.addend
        return value % (1 << 8 * kind.size) if kind.origin is Origin.ZERO else value

    def reached(self, reference: Reference, place: int) -> int | None:
        """The symbol's address that the field implies. None if it implies none by itself."""
        kind, value = reference.relocation.type, self.field(reference, place)
        starts = {Origin.ZERO: -self.image.base, Origin.IMAGE: 0, Origin.PLACE: place + kind.beyond}
        return value + starts[kind.origin] if kind.origin in starts else None

    def needs_base_relocation(self, reference: Reference) -> BASED | None:
        moves = self.image.can_move and reference.definition.kind is not Kind.ABSOLUTE
        return reference.relocation.type.based if moves else None

    def slot_behind(self, address: int) -> ImportSlot | None:
        """The one that the thunk at this address jumps through."""
        code = self.image.segment_at(address)
        if not code or not code.flags & SCN.MEM_EXECUTE:
            return None
        return self.slots.get(thunk_slot(self.image.peek(address, LONGEST_THUNK), address) or 0)

    def pointee(self, definition: Definition, address: int) -> tuple[Definition, int]:
        """Follow the pointer that a linker makes for `__imp_x` when the image defines `x`."""
        if definition.kind is Kind.POINTER and self.image.segment_at(address, WORD):
            target = self.plan.symbols[definition.name].definition
            return target, self.image.word(address) - self.image.base
        return definition, address

    def is_made_for(self, definition: Definition, address: int) -> bool:
        """Whether what the linker made there is the slot, the thunk or the base that is meant."""
        if definition.imported is None:
            return definition.kind is Kind.IMAGE_BASE and address == 0
        slot = (
            self.slots.get(address) if definition.kind is Kind.SLOT else self.slot_behind(address)
        )
        return slot is not None and serves(slot, definition.imported, self.plan)
