"""Divides a plan's live sections into pieces, and finds the goal of each relocation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from linkmodel.arch import ARCHES
from linkmodel.arch.code import cpu_of
from linkmodel.arch.table import Effect, Operand
from linkmodel.formats.elf.abi import DT, SHF, STB, STT
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, FrameRecord, is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import entry_ends, is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.init_arrays import ArrayName, is_reversed
from linkmodel.link.resolve.linker_defined import ifunc_bounds
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.confirmed import Confirmed
from linkspec.backends.elf.audit.inputs.pieces import (
    GOT_SYMBOL,
    Cutter,
    Field,
    FixedSection,
    Piece,
    Reference,
    Role,
    cut,
)
from linkspec.recover.pattern import Pattern, Span

STARTUP_BOUNDS = tuple({name: None for arch in ARCHES.values() for name in ifunc_bounds(arch)})
ARRAY_TAGS: dict[ArrayName, tuple[DT, DT]] = {
    "preinit": (DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ),
    "init": (DT.INIT_ARRAY, DT.INIT_ARRAYSZ),
    "fini": (DT.FINI_ARRAY, DT.FINI_ARRAYSZ),
}
Arrays = Mapping[ArrayName, list[Section]]
"""The input sections of each init or fini array, in order."""

_CALL, _GOT, _COMMON, _SECTION = Operand.CALL, Operand.GOT, Kind.COMMON, STT.SECTION.value


class Unwinding(NamedTuple):
    """An input FDE and its CIE."""

    fde: Piece
    cie: Piece

    @property
    def function(self) -> Reference:
        return self.fde.references[0]


def common_piece(name: str, definition: Definition) -> Piece:
    flags = SHF.WRITE | (SHF.TLS if definition.type == STT.TLS else 0)
    label = f"COMMON {name} in {definition.file}"
    return Piece(Role.COMMON, label, definition.size, definition.align, flags)


def local_targets(plan: Plan, name: str) -> list[ResolvedSymbol]:
    return [
        target
        for targets in plan.targets.values()
        for target in targets
        if target.name == name and target.definition.bind == STB.LOCAL
        if target.definition.type not in (STT.FILE, STT.SECTION)
    ]


class Inventory:
    """All the pieces of a link. A unit that the bulk check has fixed gets a piece on demand."""

    def __init__(self, plan: Plan, arrays: Arrays, confirmed: Confirmed | None) -> None:
        self.plan, self.cpu, self.cutter = plan, cpu_of(plan.arch), Cutter(plan)
        self.confirmed = confirmed
        self.sections: dict[Section, Piece] = {}
        """The sections whose places the solver has to find."""
        self.words: dict[Section, list[Piece]] = {}
        """The entries of `.ctors` and `.dtors`, whose order a linker may reverse."""
        self.unwindings: list[Unwinding] = []
        self.names: dict[str, Piece] = {}
        self.frame_starts: dict[Section, Piece] = {}
        """A piece for the start of each object's `.eh_frame` that code refers to."""
        self.commons: dict[Definition, Piece] = {}
        self.copies: dict[tuple[str, int], Piece] = {}
        self.fixed: dict[int, Piece] = {}
        """The pieces that have been made for fixed units, by unit."""
        self.on_fixed: Callable[[Piece], None] = lambda piece: None
        self.site_numbers: dict[Reference, int] = {}
        """For each reference in a fixed section, the number of its site in the bulk check."""
        self.arrays = arrays
        self._split, self._records = cache(entry_ends), cache(_records_of)
        self._entries: dict[tuple[Section, int], Piece] = {}
        self._startup_bounds = ifunc_bounds(plan.arch)
        self._goals: dict[ResolvedSymbol, tuple[Piece | None, int]] = {}

        loaded = confirmed.other_sections() if confirmed else [s for s in plan.live if s.is_loaded]
        self._backwards = set(filter(is_reversed, (*arrays["init"], *arrays["fini"])))
        unlinked: dict[Section, Iterable[Field]] = {}
        for section in loaded:
            if plan.script.is_noload(section):  # It has an address, but may not be loaded.
                self.sections[section] = Piece(Role.SECTION, str(section), section=section)
            elif (section.size or section.relocations) and self._is_whole(section):
                self.sections[section], unlinked[section] = self.cutter.whole(section)
        for section, fields in unlinked.items():
            self._link(self.sections[section], fields)
        for section in filter(self._backwards.__contains__, loaded):
            size = plan.arch.word_size
            starts = range(0, section.size, size)
            self.words[section] = [self.part(section, at, at + size) for at in starts]
        if confirmed:
            for section, offsets in confirmed.other_fdes().items():
                self._add_unwindings(section, sorted(offsets))
            for site, reference in self._references(confirmed.open_sites):
                reference.piece.references.append(reference)
                self.site_numbers[reference] = site
        else:
            for section in filter(is_eh_frame, loaded):
                self._add_unwindings(section, self._records(section))
        for target in plan.symbols.values():
            if target.definition.kind is _COMMON:
                self.goal(target)

    @property
    def live(self) -> list[Piece]:
        """The pieces that must be in the output, whether or not anything refers to them."""
        words = (word for words in self.words.values() for word in words)
        return [*self.sections.values(), *words, *self.commons.values()]

    def count_sites(self) -> int:
        records = {record for unwinding in self.unwindings for record in unwinding}
        count = sum(len(piece.references) for piece in (*self.live, *records))
        if self.confirmed:
            count += len(self.confirmed.open_sites) + int(self.confirmed.is_settled.sum())
        return count

    def whole(self, section: Section) -> Piece | None:
        """The piece for a whole section. None if it is not live, or is not loaded in one piece."""
        if piece := self.sections.get(section):
            return piece
        if self.confirmed and (unit := self.confirmed.unit_of(section)) is not None:
            return self.unit(unit)
        if not section.size and section in self.plan.live and self._is_whole(section):
            # Most objects have empty sections, which matter only if something refers to them.
            piece = self.sections[section] = self.cutter.whole(section)[0]
        return piece

    def _is_whole(self, section: Section) -> bool:
        is_split = section in self._backwards or is_eh_frame(section)
        return section.is_loaded and not (is_split or (section.size and is_mergeable(section)))

    def unit(self, unit: int) -> Piece:
        """The piece for a fixed unit."""
        if piece := self.fixed.get(unit):
            return piece
        assert self.confirmed
        units = self.confirmed.units
        section = self.plan.inputs.all_sections[units.section[unit]]
        offset = int(units.offset[unit])
        if unit < units.first_record:
            piece = FixedSection(section, self.cutter)
            if self.confirmed.shrunk:
                piece.relaxable = self.confirmed.shrunk.relaxables.get(unit)
        elif unit < units.first_entry:
            piece = self._frame(section, self._records(section)[offset])
        else:
            piece = _entry(section, offset, section.data[offset : offset + int(units.size[unit])])
        piece.unit, self.fixed[unit] = unit, piece
        self.on_fixed(piece)
        return piece

    def _references(self, sites: Numbers) -> Iterator[tuple[int, Reference]]:
        """Make the references for these sites of fixed sections, and yield each with its number."""
        assert self.confirmed
        units = self.confirmed.units
        rows = zip(units.unit[sites].tolist(), sites.tolist(), units.fields(sites), strict=True)
        for unit, own in groupby(rows, key=itemgetter(0)):
            _, numbers, fields = zip(*own, strict=True)
            yield from zip(numbers, self._linked(self.unit(unit), fields), strict=True)

    def all_references(self, piece: Piece) -> list[Reference]:
        """The piece's references, including those that the bulk check has settled."""
        if not (self.confirmed and piece.unit is not None and piece.role is Role.SECTION):
            return piece.references
        known = {self.site_numbers[reference]: reference for reference in piece.references}
        for site, made in self._references(self.confirmed.units.sites_of(np.array([piece.unit]))):
            self.site_numbers[known.setdefault(site, made)] = site
        return [known[site] for site in sorted(known)]

    def settled_references(self, to: Piece | ResolvedSymbol) -> Iterator[Reference]:
        """The sites in sections that refer to a piece or a name, and were settled in bulk."""
        if self.confirmed is None:
            return
        targets, number_of = self.plan.target_columns, self.plan.inputs.number_of
        if isinstance(to, ResolvedSymbol):
            symbols = np.append([name is to for name in targets.names], False)[targets.name]
        elif to.section in number_of and to.section:
            symbols = targets.section == number_of[to.section]
        elif to.role is Role.COMMON:
            is_own = [self.commons.get(name.definition) is to for name in targets.names]
            symbols = np.append(is_own, False)[targets.name]
        else:
            return
        for _, reference in self._references(self.confirmed.settled_to(symbols.astype(bool))):
            target = reference.target
            if target is to or (reference.goal is to and not target.preemptible):
                yield reference

    def part(self, section: Section, start: int, end: int) -> Piece:
        """Make a piece of a range of a data section."""
        relocations = [r for r in section.relocations if start <= r.offset < end]
        return self._data_piece(section, (start, end), relocations)

    def _data_piece(self, section: Section, span: Span, relocations: Sequence[Relocation]) -> Piece:
        rows, in_order = self.plan.arch.relocations, relocations
        if len(relocations) > 1:
            last = Effect.SUBTRACT
            in_order = sorted(relocations, key=lambda r: (r.offset, rows[r.type].effect is last))
        piece = cut(self.plan.arch, section, span, in_order, [])
        self._link(piece, ((relocation, None) for relocation in in_order))
        return piece

    def _link(self, piece: Piece, fields: Iterable[Field]) -> None:
        piece.references = list(self._linked(piece, fields))

    def _linked(self, piece: Piece, fields: Iterable[Field]) -> Iterator[Reference]:
        """Make a reference for each relocation, with its goal."""
        section = piece.section
        assert section
        targets, rows = self.plan.targets[self.plan.live[section]], self.plan.arch.relocations
        is_code, is_frame = section.is_code, is_eh_frame(section)
        data, start, is_branch, goals = section.data, piece.offset, self.cpu.is_branch, self._goals
        goal: Piece | None
        for relocation, window in fields:
            row, target = rows[relocation.type], targets[relocation.symbol]
            operand = row.operand
            is_call = (
                operand is _CALL
                or (is_code and is_branch(data, relocation))
                or (is_frame and target.preemptible)  # A personality routine.
            )
            if operand is _GOT:
                goal, distance = self.name(GOT_SYMBOL), 0
            else:
                goal, distance = goals.get(target) or self.goal(target, relocation.addend)
            if row.states:
                distance = row.states.symbol(distance, target.definition.type, relocation.addend)
            offset = relocation.offset - start if start else relocation.offset  # Avoids a new int.
            yield Reference(piece, relocation, row, target, offset, window, is_call, goal, distance)

    def _add_unwindings(self, section: Section, offsets: Iterable[int]) -> None:
        file, records = self.plan.live[section], self._records(section)
        cies: dict[int, Piece] = {}
        for record in map(records.__getitem__, offsets):
            function = record.function
            code = function and file.section_of(file.symbols[function.symbol])
            if code and code.size and self.whole(code) and record.cie is not None:
                if record.cie not in cies:
                    cies[record.cie] = self._frame(section, records[record.cie])
                self.unwindings.append(Unwinding(self._frame(section, record), cies[record.cie]))

    def _frame(self, section: Section, record: FrameRecord) -> Piece:
        """Make a piece of a CIE or FDE, without trailing zeros, which a linker may cut or add."""
        start, rows = record.offset, self.plan.arch.relocations
        end = start + len(section.data[start : start + record.size].rstrip(b"\0"))
        for relocation in record.relocations:
            end = max(end, relocation.offset + rows[relocation.type].size)
        span = start, max(end, start + PC_BEGIN_OFFSET)
        return self._data_piece(section, span, record.relocations)

    def name(self, name: str) -> Piece:
        """The piece that stands for a linker-defined symbol."""
        if name not in self.names:
            self.names[name] = Piece(Role.NAME, name)
        return self.names[name]

    def goal(self, target: ResolvedSymbol, addend: int = 0) -> tuple[Piece | None, int]:
        """The piece that holds a target, and the distance from its start to the symbol."""
        definition = target.definition
        if definition.type == _SECTION and self._is_merged(definition.section):
            return self.entry(definition, addend)  # Here the addend picks the entry.
        if target not in self._goals:
            self._goals[target] = self._goal(target)
        return self._goals[target]

    def _goal(self, target: ResolvedSymbol) -> tuple[Piece | None, int]:
        definition, section = target.definition, target.definition.section
        if self.plan.is_ambiguous(target):
            return None, 0
        if self._is_merged(section):
            return self.entry(definition, 0)
        if section and is_eh_frame(section):
            start = self.frame_starts.setdefault(section, Piece(Role.NAME, str(section)))
            return (None if definition.value else start), 0
        if section:
            return self.whole(section), definition.value
        if definition.anchor or target.name in self._startup_bounds:
            return self.name(definition.anchor or target.name), definition.value
        if self.plan.script.is_noload(definition):
            return self.commons.setdefault(definition, Piece(Role.COMMON, target.name)), 0
        if definition.kind is Kind.COMMON:
            return self.commons.setdefault(definition, common_piece(target.name, definition)), 0
        is_variable = definition.type not in (STT.FUNC, STT.GNU_IFUNC, STT.TLS)
        if definition.kind is Kind.SHARED and is_variable and self.plan.command.is_program:
            label = f"the copy of {target.name} in {definition.file}"
            copy = Piece(Role.COPY, label, definition.size)
            return self.copies.setdefault((definition.file, definition.value), copy), 0
        return None, 0

    def _is_merged(self, section: Section | None) -> bool:
        if section is None or not (is_mergeable(section) and section.is_loaded and section.size):
            return False
        return section in self.plan.live and section not in self.sections

    def entry(self, definition: Definition, addend: int) -> tuple[Piece | None, int]:
        """The merged string or constant at a symbol plus an addend, and the symbol's offset."""
        section, offset = definition.section, definition.value + addend
        if section is None or not self._is_merged(section) or not 0 <= offset < section.size:
            return None, 0
        ends = self._split(section)
        start = ends.rfind(1, 0, offset) + 1
        if (piece := self._entries.get((section, start))) is None:
            unit = self.confirmed.unit_of(section, start) if self.confirmed else None
            if unit is None:
                piece = _entry(section, start, section.data[start : ends.find(1, offset) + 1])
            else:
                piece = self.unit(unit)
            self._entries[section, start] = piece
        return piece, definition.value - start


def _entry(section: Section, start: int, data: bytes) -> Piece:
    align = min(section.align, start & -start or section.align)
    return Piece(Role.ENTRY, str(section), len(data), align, 0, Pattern(data), section, start)


def _records_of(section: Section) -> dict[int, FrameRecord]:
    return {record.offset: record for record in split_eh_frame(section)}
