"""Cuts a plan into pieces, and ties each relocation to the piece that holds its target."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.arch.code import cpu_of
from linkmodel.arch.table import Effect, Operand
from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, FrameRecord, is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable, split_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.init_arrays import init_sections, is_reversed
from linkmodel.link.resolve.linker_defined import ifunc_bounds
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.pieces import Cutter, Field, Piece, Reference, Role, cut
from linkspec.recover.pattern import Pattern, Span

GOT = "_GLOBAL_OFFSET_TABLE_"
STARTUP_BOUNDS = tuple({name: None for arch in ARCHES.values() for name in ifunc_bounds(arch)})

_CALL, _GOT = Operand.CALL, Operand.GOT


class Unwinding(NamedTuple):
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
    def __init__(self, plan: Plan) -> None:
        self.plan, self.cpu, self.cutter = plan, cpu_of(plan.arch), Cutter(plan)
        self.sections: dict[Section, Piece] = {}
        self.words: dict[Section, list[Piece]] = {}
        """The entries of `.ctors` and `.dtors`, whose order a linker may reverse."""
        self.unwindings: list[Unwinding] = []
        self.names: dict[str, Piece] = {}
        self.frame_starts: dict[Section, Piece] = {}
        """The start of an object's `.eh_frame`, where code refers to it."""
        self.commons: dict[Definition, Piece] = {}
        self.copies: dict[tuple[str, int], Piece] = {}
        self._split: dict[Section, tuple[list[int], list[bytes]]] = {}
        self._entries: dict[tuple[Section, int], Piece] = {}
        self._startup_bounds = ifunc_bounds(plan.arch)
        self._goals: dict[ResolvedSymbol, tuple[Piece | None, int]] = {}

        loaded = [section for section in plan.live if section.is_loaded]
        backwards = {s for a in ("init", "fini") for s in init_sections(plan, a) if is_reversed(s)}
        unlinked: dict[Section, Iterable[Field]] = {}
        for section in loaded:
            if plan.script.is_noload(section):  # It has an address, but may not be loaded.
                self.sections[section] = Piece(Role.SECTION, str(section), section=section)
            elif is_mergeable(section):
                entries = split_mergeable(section)
                self._split[section] = [at for at, _ in entries], [data for _, data in entries]
            elif section not in backwards and not is_eh_frame(section):
                self.sections[section], unlinked[section] = self.cutter.whole(section)
        for section, fields in unlinked.items():
            self._link(self.sections[section], fields)
        for section in loaded:
            if is_eh_frame(section):
                self._add_unwindings(section)
            elif section in backwards:
                size = plan.arch.word_size
                starts = range(0, section.size, size)
                self.words[section] = [self.part(section, at, at + size) for at in starts]
        for target in plan.symbols.values():
            if target.definition.kind is Kind.COMMON:
                self.goal(target)

    @property
    def live(self) -> list[Piece]:
        """What must be in the output whether or not anything refers to it."""
        words = (word for words in self.words.values() for word in words)
        return [*self.sections.values(), *words, *self.commons.values()]

    def part(self, section: Section, start: int, end: int) -> Piece:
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
                goal, distance = self.name(GOT), 0
            else:
                goal, distance = goals.get(target) or self.goal(target, relocation.addend)
            offset = relocation.offset - start if start else relocation.offset  # Shares the int.
            piece.references.append(
                Reference(piece, relocation, row, target, offset, window, is_call, goal, distance)
            )

    def _add_unwindings(self, section: Section) -> None:
        file = self.plan.live[section]
        records = {record.offset: record for record in split_eh_frame(section)}
        cies: dict[int, Piece] = {}
        for record in records.values():
            function = record.function
            code = function and file.section_of(file.symbols[function.symbol])
            if code in self.sections and code and code.size and record.cie is not None:
                if record.cie not in cies:
                    cies[record.cie] = self._frame(section, records[record.cie])
                self.unwindings.append(Unwinding(self._frame(section, record), cies[record.cie]))

    def _frame(self, section: Section, record: FrameRecord) -> Piece:
        """Without the zeros at its end, which are padding that a linker may cut or add to."""
        start, rows = record.offset, self.plan.arch.relocations
        end = start + len(section.data[start : start + record.size].rstrip(b"\0"))
        for relocation in record.relocations:
            end = max(end, relocation.offset + rows[relocation.type].size)
        span = start, max(end, start + PC_BEGIN_OFFSET)
        return self._data_piece(section, span, record.relocations)

    def name(self, name: str) -> Piece:
        if name not in self.names:
            self.names[name] = Piece(Role.NAME, name)
        return self.names[name]

    def goal(self, target: ResolvedSymbol, addend: int = 0) -> tuple[Piece | None, int]:
        """The piece that holds a target, and the distance from its start to the symbol."""
        definition = target.definition
        if definition.section in self._split and definition.type == STT.SECTION:
            return self.entry(definition, addend)  # Here the addend picks the entry.
        if target not in self._goals:
            self._goals[target] = self._goal(target)
        return self._goals[target]

    def _goal(self, target: ResolvedSymbol) -> tuple[Piece | None, int]:
        definition, section = target.definition, target.definition.section
        if self.plan.is_ambiguous(target):
            return None, 0
        if section in self._split:
            return self.entry(definition, 0)
        if section and is_eh_frame(section):
            start = self.frame_starts.setdefault(section, Piece(Role.NAME, str(section)))
            return (None if definition.value else start), 0
        if section:
            return self.sections.get(section), definition.value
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

    def entry(self, definition: Definition, addend: int) -> tuple[Piece | None, int]:
        section, offset = definition.section, definition.value + addend
        if section is None or section not in self._split or not 0 <= offset < section.size:
            return None, 0
        starts, contents = self._split[section]
        index = bisect_right(starts, offset) - 1
        start, data = starts[index], contents[index]
        piece = self._entries.get((section, start))
        if piece is None:
            align = min(section.align, start & -start or section.align)
            piece = self._entries[section, start] = Piece(
                Role.ENTRY, str(section), len(data), align, 0, Pattern(data), section, start
            )
        return piece, definition.value - start
