"""Reads the output's Arm unwind index, which `linkmodel/link/unwind_index.py` explains.

Linkers merge its entries and add their own, so its input sections cannot be searched for as other
sections are.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD, align_up
from linkmodel.formats.elf.tables import is_among, wrapped
from linkmodel.link.plan import Plan
from linkmodel.link.unwind_index import (
    ENTRY,
    IS_INLINE,
    Description,
    index_entries,
    index_parts,
    is_self_contained,
)
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.solver import PlacementSolver

_VOTER = "the unwind index"


class Row(NamedTuple):
    """An entry of the output."""

    function: int
    word: int
    description: int | None
    """The address of its unwinding instructions in `.ARM.extab`. None if `word` holds them."""
    address: int


def without_index(plan: Plan) -> Plan:
    parts = index_parts(plan.arch, plan.live)
    return replace(plan, live={s: file for s, file in plan.live.items() if s not in parts})


def start_of(solver: PlacementSolver, section: Section) -> int | None:
    piece = solver.inventory.whole(section)
    return solver.places.get(piece) if piece else None


def _overlaid_code(memory: LoadedImage) -> set[Section]:
    code = [each for each in Hints(memory.image).sections if each.is_code and each.is_loaded]
    pairs = permutations((each for each in code if each.size), 2)
    return {s for a, b in pairs if 0 <= b.address - a.address < a.size for s in (a, b)}


class UnwindTable:
    def __init__(self, plan: Plan, memory: LoadedImage) -> None:
        assert plan.arch.unwind_index
        self.memory, self.index = memory, plan.arch.unwind_index
        self.entries = index_entries(plan)
        self.code = [s for s in plan.live if s.is_code and s.is_loaded and s.size]
        self.segment = segment = memory.image.segment(self.index.segment_type)
        self.is_scripted = plan.script.source.has_sections
        self.span = self._span_of(segment.vaddr, segment.filesz) if segment else range(0)
        """The address range of the entries that a program header or section header describes."""
        # GNU ld writes the program header only for a section with the usual name.
        if self.is_scripted and not segment:
            headers = [s for s in Hints(memory.image).sections if s.type == self.index.section_type]
            if len(headers) == 1:
                self.span = self._span_of(headers[0].address, headers[0].size)
        self._overlays = _overlaid_code(memory) if plan.script.unmapped_outputs else set()
        self._listed = list(map(self._read, self.span[: len(self.span) & -ENTRY.size : ENTRY.size]))

    def is_overlaid(self, address: int) -> bool:
        """Whether overlays share this address, so that one index cannot describe them all."""
        return any(0 <= address - each.address < each.size for each in self._overlays)

    def _span_of(self, start: int, size: int) -> range:
        """The range of the entries, without any zeros with which a script padded the section.

        No word of an entry is zero."""
        data = self.memory.stored(start, size) or b""
        if self.is_scripted:
            padding = len(data) - len(data.lstrip(b"\0")) & -WORD.size
            size = align_up(len(data[padding:].rstrip(b"\0")), WORD.size)
            return range(start + padding, start + min(padding + size, len(data)))
        return range(start, start + len(data))

    def _read(self, address: int) -> Row:
        def target(field: int, word: int) -> int:
            return field + signed(word, 31) & self.memory.mask

        first, second = ENTRY.unpack(self.memory.read(address, ENTRY.size))
        description = None if is_self_contained(second) else target(address + WORD.size, second)
        return Row(target(address, first), second, description, address)

    def rows(self, solver: PlacementSolver) -> list[Row]:
        """The output's entries, in order of their functions' addresses."""
        others = self._unlisted(solver) if self.is_scripted and self.entries else ()
        return sorted((*self._listed, *others), key=lambda row: (row.function, row.address))

    def vote(self, solver: PlacementSolver) -> None:
        """Vote for the places of the `.ARM.extab` sections, which only the index refers to."""
        described = [
            (code, offset, how)
            for code, entries in self.entries.items()
            for offset, how in entries
            if isinstance(how, Description)
        ]
        found = {row.function: row.description for row in self.rows(solver)} if described else {}
        for code, offset, (section, distance) in described:
            start, goal = start_of(solver, code), solver.inventory.whole(section)
            if goal is None or start is None or (address := found.get(start + offset)) is None:
                continue
            if goal not in solver.places or solver.inventory.whole(code) not in solver.guessed:
                solver.vote(goal, address - distance, _VOTER, _VOTER)

    def _unlisted(self, solver: PlacementSolver) -> Iterator[Row]:
        """Find the entries that no header covers, as a script may put them anywhere.

        Such an entry is recognised by starting with a function's address, and by being in no
        input."""
        edges = [
            start + offset
            for code in self.code
            if (start := start_of(solver, code)) is not None
            for offset in (0, code.size, *(entry.offset for entry in self.entries.get(code, ())))
        ]
        free_from = 0
        for address in self._words_leading_to(edges):
            is_listed = address in self.span
            if address < free_from or is_listed or solver.occupancy.within(address, ENTRY.size):
                continue
            row = self._read(address)
            if row.description is None or (row.word and self.memory.load_at(row.description)):
                free_from = address + ENTRY.size
                yield row

    def _words_leading_to(self, targets: list[int]) -> Iterator[int]:
        for load in sorted(self.memory.image.loads, key=lambda load: load.vaddr):
            first = align_up(load.vaddr, WORD.size)
            data = self.memory.read(first, max(load.vaddr + load.filesz - first, 0))
            words = np.frombuffer(data, "<u4", len(data) // WORD.size).astype(np.int64)[:-1]
            places = first + WORD.size * np.arange(len(words))
            reached = places + signed(words, 31) & self.memory.mask
            is_offset = (words != 0) & (words < IS_INLINE)
            yield from places[is_offset & is_among(reached, wrapped(targets))].tolist()
