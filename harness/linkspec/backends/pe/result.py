"""What the audit of a PE image found, and the layout that it recovered. Addresses are RVAs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.pe.coff import Section
from linkmodel.pe.image import Image
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Plan, Reference
from linkmodel.pe.symbols import Definition, Kind, definition_of
from linkmodel.pe.tables import ImportSlot
from linkspec.results import AuditResult, Finding

Part = Section | Definition
"""What a linker places: a section, or a COMMON."""


def serves(slot: ImportSlot, imported: Import, plan: Plan) -> bool:
    """Whether the slot is the one for this import."""
    meant = imported.dll.lower(), imported.wanted, plan.is_delayed(imported)
    return (slot.dll.lower(), slot.wanted, slot.is_delayed) == meant


class PeSite(NamedTuple):
    """One relocation, as the image carries it out."""

    section: Section
    reference: Reference
    place: int
    chain: str
    """The steps from the site to what it reaches."""


@dataclass(eq=False, kw_only=True)
class PeAudit(AuditResult):
    plan: Plan
    """The plan with the linker's own choices among equal definitions."""
    image: Image | None = None
    places: dict[Part, int] = field(default_factory=dict)
    guessed: set[Part] = field(default_factory=set)
    """The parts that nothing refers to, and that fit equally well in several places."""
    slots: dict[ImportSlot, Import | None] = field(default_factory=dict)
    """Every slot, with the import that it serves."""
    sites: list[PeSite] = field(default_factory=list)
    confirmed: set[str] = field(default_factory=set)
    """The names that were seen to lead to their definitions."""
    offered: set[str] = field(default_factory=set)
    """The exports whose entry in the import library was checked and is right."""
    absent: set[str] = field(default_factory=set)
    """The members of libraries that were seen not to be in the image."""

    def fault(self, rule: str, message: str, *details: str) -> None:
        self.findings.append(Finding(rule, message, details))

    def is_used(self, slot: ImportSlot) -> bool:
        live = (imported for imported in self.plan.imports if imported in self.plan.live)
        return any(serves(slot, imported, self.plan) for imported in live)

    def place_of(self, definition: Definition) -> int | None:
        if definition.section in self.places and definition.section:
            return self.places[definition.section] + definition.value
        return self.places.get(definition) if definition.kind is Kind.COMMON else None

    def address_of(self, name: str) -> int | None:
        """The address of a global symbol's definition, or else of a local symbol of that name."""
        if name in self.plan.symbols:
            return self.place_of(self.plan.symbols[name].definition)
        own = ((f, s) for f in self.plan.objects for s in f.symbols.values() if s.name == name)
        places = (self.place_of(definition_of(*each)) for each in own)
        return next((place for place in places if place is not None), None)
