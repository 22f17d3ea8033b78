"""Checks the target of each relocation, the table of functions and the base relocations."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from linkmodel.pe.abi import BASED, BASED_SIZES
from linkmodel.pe.coff import Section
from linkmodel.pe.plan import Reference
from linkmodel.pe.symbols import Definition, Kind
from linkmodel.pe.x86_64 import Origin
from linkspec.backends.pe.layout import PeLayout, piece_of, read_unwind_table
from linkspec.backends.pe.result import PeAudit, PeSite
from linkspec.recover.pieces import fits
from linkspec.results import Code


class PeSites:
    def __init__(self, audit: PeAudit, layout: PeLayout) -> None:
        self._audit, self._reader, self._layout = audit, layout.reader, layout
        self._plan, self._image = audit.plan, layout.reader.image
        self.moving: dict[int, tuple[BASED, str]] = {}
        """The fields that need a base relocation, each with its type and a description."""
        self.unused: set[int] = set()
        """The fields that nothing will read, for which a base relocation is optional."""
        places = ((audit.place_of(t.definition), n) for n, t in self._plan.symbols.items())
        self._names = sorted((at, name) for at, name in places if at is not None)

    def check(self) -> None:
        audit = self._audit
        for section, references in self._plan.kept.items():
            if section in audit.places:
                for reference in references:
                    self._check_site(section, reference)
            elif section in self._plan.live and references:
                audit.unchecked["their section could not be placed"] += len(references)
        self._check_unwind_table()

    def expect(self, name: str, address: int, site: str, rule: str) -> None:
        """Checks that the entry point or an export, which is `address`, is the symbol's address."""
        if self._judge(name, self._plan.symbols[name].definition, address, site, rule) is None:
            message = f"{site} was not checked, as {name} has no known place"
            self._audit.note(Code.UNCHECKED_TABLE, message, name)

    def _check_site(self, section: Section, reference: Reference) -> None:
        audit, reader, (relocation, name, definition) = self._audit, self._reader, reference
        place = audit.places[section] + relocation.offset
        site = f"{section}+{relocation.offset:#x}  {name}  ({relocation.type.name})"
        if definition.kind in (Kind.DROPPED, Kind.UNDEFINED):
            self.unused.add(place)
            audit.unchecked[f"their target is {definition.kind.value}"] += 1
            return
        if kind := reader.needs_base_relocation(reference):
            self.moving[place] = kind, site
        reached, target = reader.reached(reference, place), audit.place_of(definition)
        is_sure = target is not None and definition.section not in audit.guessed
        if relocation.type.origin is Origin.SECTION and target is not None and is_sure:
            home = self._image.segment_at(target) or self._image.segment_at(target, 0)
            reached = home and home.address + reader.field(reference, place)
        rule, addend = "relocation.value", relocation.addend
        if definition.kind is Kind.ABSOLUTE and relocation.type.origin is not Origin.ZERO:
            audit.unchecked["a distance to an absolute address changes with the base"] += 1
        elif reached is None:
            audit.unchecked[f"{relocation.type.name} is not followed"] += 1
        elif (chain := self._judge(name, definition, reached, site, rule, addend)) is None:
            audit.unchecked["their target could not be placed"] += 1
        else:
            audit.checked += 1
            audit.sites.append(PeSite(section, reference, place, chain))

    def _judge(
        self, name: str, meant: Definition, reached: int, site: str, rule: str, addend: int = 0
    ) -> str | None:
        """Reports a wrong target. Returns a description of what is reached, or None if the right
        target's address is unknown. `reached` has the addend taken off."""
        audit, (definition, address) = self._audit, self._reader.pointee(meant, reached)
        if definition is meant:
            chain = self.describe(address + addend)
        else:
            chain, addend = f"{reached:#x}, a pointer -> {self.describe(address)}", 0
            if self._image.can_move:
                self.moving[reached] = BASED.DIR64, f"the pointer to {meant.name}"
        if definition.kind is Kind.ABSOLUTE:
            chain = f"the number {address + self._image.base + addend:#x}"
            should = f"{definition.value + addend:#x}"
            is_right = address + self._image.base == definition.value
        elif definition.kind in (Kind.SECTION, Kind.COMMON):
            if (wanted := audit.place_of(definition)) is None:
                return None
            is_right, should = address == wanted, f"{wanted + addend:#x}  {definition}"
            should += f" {addend:+#x}" if addend else ""
        else:
            is_right = self._reader.is_made_for(definition, address)
            should = definition.kind.value + (f", for {definition}" if definition.imported else "")
        target = self._plan.symbols.get(name)
        if is_right:
            if target and target.definition == meant:
                audit.confirmed.add(name)
            return chain
        if target and (meant.imported or address in map(audit.place_of, target.losers)):
            rule = target.rule
        audit.fault(rule, site, f"reaches  {chain}", f"should   {should}")
        return chain

    def describe(self, address: int) -> str:
        reader, piece = self._reader, self._layout.recovery.piece_at(address)
        if slot := reader.slots.get(address):
            return f"{address:#x}  the slot for {slot}"
        if not piece and (slot := reader.slot_of_thunk(address)):
            return f"{address:#x}  a thunk -> {self.describe(slot.address)}"
        if piece:
            start = self._audit.places[piece.part]
            before = self._names[: bisect_right(self._names, address, key=lambda pair: pair[0])]
            if before and before[-1][0] == address:
                return f"{address:#x}  {before[-1][1]} in {piece.part.file}"
            return f"{address:#x}  {piece}+{address - start:#x}"
        home = self._image.segment_at(address)
        elsewhere = f"in {home.name}" if home else "outside the sections"
        return f"{address:#x}  {elsewhere if address else 'the start of the image'}"

    def _check_unwind_table(self) -> None:
        audit, table = self._audit, read_unwind_table(self._image)
        rows, begins = set(table), [begin for begin, _, _ in table]
        if begins != sorted(begins):
            audit.fault("pe.function-table", "the table of functions is not sorted")
        planned = set()
        for section, *fields in self._plan.unwind:
            places = [(audit.place_of(f.definition), f.relocation.addend) for f in fields]
            row = tuple(place + addend for place, addend in places if place is not None)
            planned.add(row[:2])
            if fields[0].definition.section not in self._plan.live:
                continue
            if len(row) < len(fields):
                audit.unchecked["their function or its unwind data has no place"] += len(fields)
                continue
            audit.checked += len(fields)
            if row not in rows:
                message = f"the table of functions lacks {section}+{fields[0].relocation.offset:#x}"
                audit.fault("pe.function-table", message, f"should have {', '.join(map(hex, row))}")
        for begin, end in sorted({row[:2] for row in rows} - planned):
            covered = (
                part
                for part, at in audit.places.items()
                if max(at, begin) < min(at + self._layout.pieces[part].size, end)
                if part not in audit.guessed
            )
            if part := next(covered, None):
                message = f"a stray entry of the table of functions, for {begin:#x}, covers {part}"
                audit.fault("pe.function-table", message)

    def check_base_relocations(self, listed: Sequence[tuple[int, BASED]]) -> None:
        audit, counts = self._audit, Counter(listed)
        for place, (kind, what) in self.moving.items():
            if (place, kind) not in counts:
                audit.fault("pe.base-relocation", f"{what} has no base relocation, at {place:#x}")
        for (place, kind), count in counts.items():
            is_wanted = self.moving.get(place, (None,))[0] is kind
            if not is_wanted and place not in self.unused and not self._may_be_dead(place, kind):
                message = f"a stray base relocation patches {self.describe(place)}"
                audit.fault("pe.base-relocation", message)
            elif count > 1:
                message = f"{count} base relocations patch {self.describe(place)}"
                audit.fault("pe.base-relocation", message)

    def _may_be_dead(self, place: int, kind: BASED) -> bool:
        """Whether a base relocation may belong to a dead section, which a linker is free to
        keep."""
        layout, plan, image, size = self._layout, self._plan, self._image, BASED_SIZES[kind]
        held = int.from_bytes(image.read(place, size), "little")
        is_address = 0 <= held - image.base <= image.size
        if not is_address or layout.recovery.piece_at(place) or layout.table_at(place, size):
            return False
        unplaced = (s for s in (*plan.kept, *plan.discarded) if s not in self._audit.places)
        return any(
            fits(piece_of(section), place - relocation.offset, layout.recovery.regions)
            for section in unplaced
            for relocation in section.relocations
            if relocation.type.based is kind
        )
