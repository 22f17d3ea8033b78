"""Recovering the address of each section and COMMON, by following the references in a PE image."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import gcd
from struct import iter_unpack

from linkmodel.formats.errors import FormatError
from linkmodel.pe.abi import BASED, DIRECTORY, SCN, WORD, permissions
from linkmodel.pe.coff import Section
from linkmodel.pe.image import Image
from linkmodel.pe.liveness import RUN_AT_START
from linkmodel.pe.plan import Plan, Reference, UnwindEntry
from linkmodel.pe.symbols import Definition, Kind
from linkmodel.pe.tables import ImportSlot
from linkmodel.pe.x86_64 import LONGEST_THUNK, UNWIND_ENTRY_SIZE, Origin, thunk_slot
from linkspec.backends.pe.result import Part, serves
from linkspec.recover.by_references import ReferenceSearch
from linkspec.recover.pieces import Region

_COMMON_ALIGNMENT = 16


@dataclass(frozen=True, eq=False)
class PePiece:
    part: Part
    size: int
    align: int
    data: bytes
    mask: bytes
    needs: str
    """The permissions that it needs, as letters of `RWX`."""

    def __str__(self) -> str:
        return str(self.part) if isinstance(self.part, Section) else f"the COMMON {self.part}"


def piece_of(section: Section) -> PePiece:
    mask = bytearray(b"\xff" * len(section.data))
    for relocation in section.relocations:
        start, size = relocation.offset, relocation.type.size
        mask[start : start + size] = bytes(size)
    needs = permissions(section.flags)
    if section.group in RUN_AT_START:  # Linkers make these tables read-only.
        needs = needs.replace("W", "")
    return PePiece(section, section.size, section.align, section.data, bytes(mask), needs)


def read_unwind_table(image: Image) -> list[tuple[int, int, int]]:
    span = image.directory(DIRECTORY.EXCEPTION)
    if len(span) % UNWIND_ENTRY_SIZE:
        raise FormatError(f"{image.name}: its table of functions ends within an entry")
    return list(iter_unpack("<III", image.read(span.start, len(span), "the table of functions")))


@dataclass(frozen=True)
class FieldReader:
    """Reads the relocated fields of an image, and follows them through slots and thunks."""

    plan: Plan
    image: Image
    slots: Mapping[int, ImportSlot]
    based: Mapping[int, BASED]

    def field(self, reference: Reference, place: int) -> int:
        """The field's value minus the addend."""
        kind = reference.relocation.type
        value = kind.read(self.image.read(place, kind.size)) - reference.relocation.addend
        return value % (1 << 8 * kind.size) if kind.origin is Origin.ZERO else value

    def reached(self, reference: Reference, place: int) -> int | None:
        """The symbol's address, as the field implies it. None for a type that does not imply
        one."""
        kind, value = reference.relocation.type, self.field(reference, place)
        starts = {Origin.ZERO: -self.image.base, Origin.IMAGE: 0, Origin.PLACE: place + kind.beyond}
        return value + starts[kind.origin] if kind.origin in starts else None

    def needs_base_relocation(self, reference: Reference) -> BASED | None:
        moves = self.image.can_move and reference.definition.kind is not Kind.ABSOLUTE
        return reference.relocation.type.based if moves else None

    def slot_of_thunk(self, address: int) -> ImportSlot | None:
        """The import slot that the thunk at this address jumps through, if there is such a
        thunk."""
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
        """Whether the address is that of the slot, the thunk or the image base that `definition`
        means."""
        if definition.imported is None:
            return definition.kind is Kind.IMAGE_BASE and address == 0
        find = self.slots.get if definition.kind is Kind.SLOT else self.slot_of_thunk
        slot = find(address)
        return slot is not None and serves(slot, definition.imported, self.plan)


class PeLayout:
    """`tables` has the address range and the name of each table that the linker made."""

    def __init__(self, reader: FieldReader, tables: Sequence[tuple[range, str]]) -> None:
        self.reader, self._plan, self._image = reader, reader.plan, reader.image
        self.tables, plan = tables, reader.plan
        self.pieces: dict[Part, PePiece] = {section: piece_of(section) for section in plan.kept}
        definitions = (target.definition for target in plan.symbols.values())
        for common in (each for each in definitions if each.kind is Kind.COMMON):
            # Compilers ask GNU ld for alignment with -aligncomm, and link.exe only by the size.
            by_size = 1 if plan.command.is_gnu else gcd(common.value, _COMMON_ALIGNMENT)
            align = plan.command.common_alignments.get(common.name, by_size)
            self.pieces[common] = PePiece(common, common.value, align, b"", b"", "RW")
        self._unwinding: dict[Part | None, list[UnwindEntry]] = defaultdict(list)
        for entry in plan.unwind:
            self._unwinding[entry.begin.definition.section].append(entry)
        self._unwind_data = {(begin, end): at for begin, end, at in read_unwind_table(self._image)}
        regions = [Region(s.address, s.size, s.data) for s in self._image.segments]
        self.recovery = ReferenceSearch(
            regions, self._targets, self._proposals, self._may_share, self.suits
        )

    def recover(self, roots: Iterable[tuple[Definition, int]]) -> dict[Part, int]:
        claims = (claim for root in roots for claim in self._claims(*root))
        live = [piece for part, piece in self.pieces.items() if part in self._plan.live]
        self.recovery.recover([(piece, at) for piece, at in claims if self.suits(piece, at)], live)
        return {piece.part: address for piece, address in self.recovery.places.items()}

    def piece_for(self, definition: Definition) -> PePiece | None:
        return self.pieces.get(definition.section or definition)

    def table_at(self, address: int, size: int = 1) -> str | None:
        for span, name in self.tables:
            if max(span.start, address) < min(span.stop, address + size):
                return name
        return None

    def suits(self, piece: PePiece, address: int) -> bool:
        segment = self._image.segment_at(address, piece.size)
        allows = segment is not None and set(piece.needs) <= set(permissions(segment.flags))
        return allows and not self.table_at(address, piece.size)

    def references(self, piece: PePiece) -> Sequence[Reference]:
        """The piece's references, except those to dropped or undefined symbols."""
        references = self._plan.kept[piece.part] if isinstance(piece.part, Section) else ()
        return [r for r in references if r.definition.kind not in (Kind.DROPPED, Kind.UNDEFINED)]

    def _targets(self, piece: PePiece) -> Iterator[PePiece]:
        """The pieces that it refers to. A reference to a slot or a thunk yields the piece itself,
        since it helps to tell where the piece is."""
        for reference in (*self.references(piece), *(e.data for e in self._unwinding[piece.part])):
            yield self.piece_for(reference.definition) or piece

    def _claims(self, definition: Definition, address: int) -> Iterator[tuple[PePiece, int]]:
        definition, address = self.reader.pointee(definition, address)
        if piece := self.piece_for(definition):
            yield piece, address - (definition.value if definition.section else 0)

    def _proposals(self, piece: PePiece, start: int) -> Iterator[tuple[PePiece, int | None]]:
        reader = self.reader
        for reference in self.references(piece):
            place, definition = start + reference.relocation.offset, reference.definition
            if reader.based.get(place) != reader.needs_base_relocation(reference):
                yield piece, None
            if definition.kind is Kind.ABSOLUTE:
                is_plain = reference.relocation.type.based
                if is_plain and reader.field(reference, place) != definition.value:
                    yield piece, None
            elif (reached := reader.reached(reference, place)) is not None:
                claims = list(self._claims(definition, reached))
                yield from claims
                if not claims and not reader.is_made_for(*reader.pointee(definition, reached)):
                    yield piece, None
        for _, *fields, data in self._unwinding[piece.part]:
            span = tuple(start + f.definition.value + f.relocation.addend for f in fields)
            if (at := self._unwind_data.get((span[0], span[1]))) is not None:
                yield from self._claims(data.definition, at - data.relocation.addend)

    def _may_share(self, piece: PePiece, _: int, other: PePiece, __: int) -> bool:
        """Read-only COMDATs may be folded (rule icf.folds-equals). Each is still checked at that
        address."""
        return self._plan.command.folds and all(
            isinstance(part, Section) and part.comdat and not part.flags & SCN.MEM_WRITE
            for part in (piece.part, other.part)
        )
