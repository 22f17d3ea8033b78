"""Recovering the address of each atom, by following the references in a Mach-O output."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from linkmodel.formats.errors import FormatError
from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import VM_PROT, N
from linkmodel.macho.atoms import Atom, Location, Reference, Use
from linkmodel.macho.cpus import CODE
from linkmodel.macho.cpus.code import InvalidRewrite, Unpaired
from linkmodel.macho.image import Image
from linkmodel.macho.plan import Plan
from linkspec.backends.macho.pointers import Pointers, PointerValue, WrongTarget
from linkspec.recover.by_references import ReferenceSearch
from linkspec.recover.pieces import Region, fits

_CONSTANT_DATA = ("__const", "__got", "__mod_init_func")


class Route(NamedTuple):
    """The value that a reference leads to, with the stub and the slot that it goes through."""

    held: PointerValue
    stub: int | None = None
    slot: int | None = None


def permissions(atom: Atom) -> tuple[int, int]:
    """The permissions that an atom's memory must have, and those that it must not have."""
    section = atom.section
    if section.segment == "__TEXT":
        return VM_PROT.EXECUTE if section.is_code else VM_PROT.READ, VM_PROT.WRITE
    is_constant = section.name in _CONSTANT_DATA or section.segment == "__DATA_CONST"
    return VM_PROT.READ if is_constant else VM_PROT.WRITE, 0


class MachOLayout:
    def __init__(self, plan: Plan, image: Image) -> None:
        self.plan, self.image, self.pointers = plan, image, Pointers(image)
        self._code = CODE[plan.cpu]
        self.regions = [Region(s.address, s.size, s.data) for s in image.segments]
        self.recovery = ReferenceSearch(
            self.regions, plan.referred, self._proposals, self._may_share, self.suits, self._hints()
        )
        self.places = self.recovery.places
        self.recovery.recover(self._roots(), plan.live)

    def address_of(self, target: Location | str) -> int | None:
        """The target's address in the image, or its value if it is absolute."""
        if isinstance(target, str) and self.plan.symbols[target].kind is Kind.LINKER:
            return self.image.base
        location = self.plan.location_of(target)
        if location is None or location.atom is None:
            return location.offset if location else None
        return (
            self.places[location.atom] + location.offset if location.atom in self.places else None
        )

    def locate(self, name: str) -> int | None:
        """The address of a global symbol's definition, or else of the first local symbol of that
        name."""
        if name in self.plan.symbols and self.plan.symbols[name].definitions:
            return self.address_of(name)
        own = ((atom, s) for atom in self.plan.live for s in atom.symbols if s.name == name)
        return next((self.address_of(Location(a, s.value - a.address)) for a, s in own), None)

    def entry(self) -> PointerValue | None:
        """Where LC_MAIN leads, which is through a stub if the entry can be interposed. Raises
        WrongTarget."""
        if (entry := self.image.entry) is None:
            return None
        stub = self._code.stub(self.image, entry) if self._is_among_stubs(entry) else None
        return self.pointers.held(stub.address, True) if stub else PointerValue(entry, True)

    def initialisers(self) -> Iterator[PointerValue]:
        for address, is_pointer in self.image.initialisers():
            offset = PointerValue(self.image.base + self.image.number(address, 4), True)
            yield self.pointers.held(address) if is_pointer else offset

    def follow(self, atom: Atom, address: int, reference: Reference) -> Route:
        """Where a reference leads if its atom is at `address`. Raises WrongTarget or Unpaired."""
        place = address + reference.offset
        if reference.use is Use.POINTER:
            return Route(self.pointers.held(place))
        if reference.use is Use.DIFFERENCE:
            return Route(PointerValue(self.image.number(place, reference.size, signed=True)))
        try:
            reached, is_slot = self._code.reach(self.image, atom, address, reference)
        except InvalidRewrite as error:
            raise WrongTarget(str(error), "relocation.relaxation") from None
        if is_slot:
            return Route(self.pointers.held(reached), slot=reached)
        stub = self._code.stub(self.image, reached) if reference.use is Use.CALL else None
        if not stub or self._is_callee(reference, reached):
            return Route(PointerValue(reached, True))
        if not self.pointers.allows(reached, VM_PROT.EXECUTE):
            raise WrongTarget(f"a stub at {reached:#x}, which cannot be executed")
        if stub.is_slot:
            return Route(self.pointers.held(stub.address, True), reached, stub.address)
        return Route(PointerValue(stub.address, True), reached)

    def _is_callee(self, reference: Reference, address: int) -> bool:
        """Whether the code there is the function itself, which may start with the same code as a
        stub."""
        location = self.plan.location_of(reference.target)
        if not location or not location.atom or self._is_among_stubs(address):
            return False
        return fits(location.atom, address - location.offset - reference.addend, self.regions)

    def _is_among_stubs(self, address: int) -> bool:
        stubs = (section for section in self.image.file.sections if section.stub_size)
        return any(0 <= address - section.address < section.size for section in stubs)

    def suits(self, atom: Atom, address: int) -> bool:
        segment, (needed, forbidden) = self.image.segment_at(address), permissions(atom)
        return segment is not None and segment.final_protection & (needed | forbidden) == needed

    def _may_share(self, one: Atom, at: int, other: Atom, other_at: int) -> bool:
        """Whether two atoms whose bytes agree may overlap."""
        if one.is_literal and other.is_literal:
            return True
        pair = (one, other)
        if at != other_at or any(permissions(atom)[0] & VM_PROT.WRITE for atom in pair):
            return False
        are_nameless = all(any(s.may_be_hidden for s in atom.symbols) for atom in pair)
        return self.plan.command.folds or are_nameless

    def _atom_address(
        self, target: Location | str, address: int | None
    ) -> Iterator[tuple[Atom, int | None]]:
        """The address of the target's atom that follows from the target being at `address`."""
        if (location := self.plan.location_of(target)) and location.atom:
            yield location.atom, None if address is None else address - location.offset

    def _roots(self) -> Iterator[tuple[Atom, int]]:
        """The atoms whose addresses the exports, the entry point and the initialisers give."""
        plan, image = self.plan, self.image
        named: list[tuple[Location | str, int | None]] = [
            (name, image.base + export.value)
            for name, export in image.exports.items()
            if name in plan.exports
        ]
        with suppress(WrongTarget):
            if plan.command.entry and (entry := self.entry()) and entry.moves:
                named.append((plan.command.entry, entry.value))
            for (_, reference), held in zip(plan.initialisers, self.initialisers(), strict=False):
                if held.moves:
                    named.append((reference.target, held.value - reference.addend))
        return (
            (atom, at) for each in named for atom, at in self._atom_address(*each) if at is not None
        )

    def _proposals(self, atom: Atom, address: int) -> Iterator[tuple[Atom, int | None]]:
        for reference in atom.references:
            try:
                held = self.follow(atom, address, reference).held
            except Unpaired:
                continue
            except WrongTarget:
                yield from self._atom_address(reference.target, None)
                continue
            value = held.value - reference.addend
            if reference.minus is not None:
                target, minus = map(self.plan.location_of, (reference.target, reference.minus))
                if minus and minus.atom is atom:
                    yield from self._atom_address(reference.target, address + minus.offset + value)
                elif target and target.atom is atom:
                    yield from self._atom_address(reference.minus, address + target.offset - value)
            elif not held.bind:
                is_address = held.moves or self.pointers.is_fixed
                yield from self._atom_address(reference.target, value if is_address else None)

    def _hints(self) -> dict[Atom, int]:
        try:
            symbols = [s for s in self.image.file.symbols if s.kind == N.SECT]
        except FormatError:
            return {}
        uses, values = Counter(s.name for s in symbols), {s.name: s.value for s in symbols}
        return {
            atom: values[symbol.name] - (0 if symbol.is_common else symbol.value - atom.address)
            for atom in self.plan.live
            for symbol in atom.symbols
            if uses[symbol.name] == 1
        }
