"""Recognises what a linker has kept of the inputs, though nothing in the output refers to it."""

from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.formats.errors import FormatError
from linkmodel.link.records import entry_columns
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.recover import Recovery

_KEY = 4
_LONGEST_OPCODE = 4
_MOST_TRIALS = 200_000


class UnusedEntries:
    """Merged strings and constants. A string's tail may be another string, which is in use."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery, self._memory = recovery, recovery.memory

    def read(self, start: int, byte: int, end: int) -> int | None:
        for (zeros, length), entries in self._by_head.get(self._memory.read(byte, 1), {}).items():
            if self._memory.stored(byte - zeros, length) in entries:
                return byte - zeros + length
        return None

    @cached_property
    def _by_head(self) -> dict[bytes, dict[tuple[int, int], set[bytes]]]:
        """By their first byte that is not zero, then by how many zeros come before it and by their
        length. The longest come first."""
        found: dict[bytes, dict[tuple[int, int], set[bytes]]] = defaultdict(dict)
        for entry in sorted(self._unplaced(), key=len, reverse=True):
            text = entry.lstrip(b"\0")
            size = len(entry) - len(text), len(entry)
            found[text[:1]].setdefault(size, set()).add(entry)
        return found

    def _unplaced(self) -> set[bytes]:
        plan, confirmed = self._recovery.plan, self._recovery.confirmed
        live = plan.entries
        if confirmed:
            is_open = ~confirmed.is_fixed[confirmed.units.first_entry :]
            live = live._replace(start=live.start[is_open], size=live.size[is_open])
        entries = set(live.contents())
        is_dead = plan.inputs.is_loaded & plan.inputs.is_mergeable & ~plan.is_live
        if is_dead.any():
            with suppress(FormatError):
                entries.update(entry_columns(plan.inputs, is_dead).contents())
        return entries


class UnusedSections:
    """Those that were collected or lost their COMDAT group, folded code's exception tables, and
    live sections that nothing leads to, if the place guessed for them was not the true one."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery, self._solver, self._plan = recovery, recovery.solver, recovery.plan
        self._piece, self._trials = cache(self._cut), 0

    def read(self, start: int, byte: int, end: int) -> int | None:
        solver, ends = self._solver, []
        head = solver.memory.read(byte, _KEY)
        for section in (*self._by_head.get(head, ()), *self._by_head.get(b"", ())):
            self._trials += 1
            if self._trials > _MOST_TRIALS:
                return None
            if section.size > end - start and not section.may_shrink:
                continue
            piece = self._piece(section)
            if piece is None or not piece.pattern.weight:
                continue  # With no fixed bytes, it would fit anything.
            zeros = len(section.data) - len(section.data.lstrip(b"\0"))
            places = {align_up(start, piece.align), align_down(byte, piece.align), byte - zeros}
            for place in places:
                if start <= place <= byte and solver.fits(piece, place):
                    ends.append(place + solver.size_at(piece, place))
        return max((after for after in ends if after <= end), default=None)

    def _cut(self, section: Section) -> Piece | None:
        """The plan has not checked the relocations of what is not live."""
        rows = self._plan.arch.relocations
        for relocation in section.relocations:
            row = rows.get(relocation.type)
            if row is None or relocation.offset + row.size > section.size:
                return None
        return self._solver.inventory.cutter.whole(section)[0]

    @cached_property
    def _by_head(self) -> dict[bytes, list[Section]]:
        """By their first bytes, or under no bytes if those are zeros or may be relocated."""
        inputs, solver = self._plan.inputs, self._solver
        is_dead = inputs.is_loaded & ~self._plan.is_live & ~inputs.is_eh_frame
        listed = {piece for run in self._recovery.runs for piece in run.pieces}
        live = (
            section
            for section, piece in solver.inventory.sections.items()
            if piece not in listed and not solver.is_certain(piece)
            if piece in solver.guessed or not self._recovery.is_sought(piece)
        )
        found = defaultdict(list)
        for section in (*inputs.listed(np.flatnonzero(is_dead)), *live):
            if section.data:
                first = min((r.offset for r in section.relocations), default=section.size + _KEY)
                is_fixed = first >= _KEY + _LONGEST_OPCODE and section.data[0]
                found[section.data[:_KEY] if is_fixed else b""].append(section)
        return found
