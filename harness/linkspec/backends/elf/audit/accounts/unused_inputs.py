"""Recognises input data that the linker kept, although nothing in the output refers to it.

`unused_cie_end` and the two `read` methods are recognisers for `leftovers`, which describes their
arguments.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD, align_down, align_up
from linkmodel.formats.elf.tables import Numbers, distinct
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.records import entry_columns
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.recover import Recovery

_HEAD = 4
_LONGEST_OPCODE = 4
_MOST_TRIALS = 200_000


def unused_cie_end(recovery: Recovery, start: int, byte: int, end: int) -> int | None:
    """Recognise a copy of an input CIE that has no relocations. Only its length may differ."""
    inputs, read, place = recovery.plan.inputs, recovery.memory.read, align_down(byte, WORD.size)
    length = int.from_bytes(read(place, WORD.size), "little")
    if place < start or place + WORD.size + length > end:
        return None
    body = read(place + WORD.size, length).rstrip(b"\0")
    if not body.startswith(bytes(WORD.size)):
        return None
    for section in inputs.listed(np.flatnonzero(inputs.is_eh_frame)):
        with suppress(FormatError, UnsupportedFormat):
            for at, size, cie, sites in split_eh_frame(section):
                own = section.data[at + WORD.size : at + size]
                if cie is None and not sites and len(own) <= length and own.rstrip(b"\0") == body:
                    return place + WORD.size + length
    return None


class UnusedEntries:
    """Recognises merged strings and constants. The tail of an unused string may be one in use."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery, self._memory = recovery, recovery.memory

    def read(self, start: int, byte: int, end: int) -> int | None:
        for (zeros, length), entries in self._by_head.get(self._memory.read(byte, 1), {}).items():
            if self._memory.stored(byte - zeros, length) in entries:
                return byte - zeros + length
        return None

    @cached_property
    def _by_head(self) -> dict[bytes, dict[tuple[int, int], set[bytes]]]:
        """The entries, keyed by their first non-zero byte, and then by the number of leading zeros
        and the length. The longest come first."""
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
    """Recognises whole input sections. These are sections that could have been garbage-collected,
    duplicates from COMDAT groups, the exception tables of folded code, and live sections that
    nothing refers to and whose place was guessed wrongly."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery, self._solver, self._plan = recovery, recovery.solver, recovery.plan
        self._piece, self._trials = cache(self._cut), 0

    def read(self, start: int, byte: int, end: int) -> int | None:
        solver, ends = self._solver, []
        for section, place in self._candidates(start, byte):
            self._trials += 1
            if self._trials > _MOST_TRIALS:
                return None
            if place + section.size > end and not section.may_shrink:
                continue
            # A section with no fixed bytes would match anything.
            piece = self._piece(section) if section.data.strip(b"\0") else None
            if piece and piece.pattern.weight and solver.fits(piece, place):
                ends.append(place + solver.size_at(piece, place))
        return max((after for after in ends if after <= end), default=None)

    def _candidates(self, start: int, byte: int) -> Iterator[tuple[Section, int]]:
        """Yield each section whose first bytes match at the first or the last aligned address
        between `start` and `byte`, with that address."""
        inputs, (sections, heads, masks) = self._plan.inputs, self._heads
        aligns = inputs.sections.align[sections]
        for align in distinct(aligns).tolist():
            for place in {align_up(start, align), align_down(byte, align)}:
                if start <= place <= byte:
                    word = int.from_bytes(self._solver.memory.read(place, _HEAD), "little")
                    is_alike = (aligns == align) & ((heads ^ word) & masks == 0)
                    yield from ((section, place) for section in inputs.listed(sections[is_alike]))

    def _cut(self, section: Section) -> Piece | None:
        """Make a piece of the section, or return None if it has an invalid relocation. The plan has
        validated only the relocations of live sections."""
        rows = self._plan.arch.relocations
        for relocation in section.relocations:
            row = rows.get(relocation.type)
            if row is None or relocation.offset + row.size > section.size:
                return None
        return self._solver.inventory.cutter.whole(section)[0]

    @cached_property
    def _heads(self) -> tuple[Numbers, Numbers, Numbers]:
        """The candidates' numbers, their first four bytes, and masks of the bytes among those that
        no relocation or relaxation can change."""
        inputs, solver = self._plan.inputs, self._solver
        is_unused = inputs.is_loaded & ~self._plan.is_live & ~inputs.is_eh_frame
        listed = {piece for run in self._recovery.runs for piece in run.pieces}
        is_unused |= inputs.among(
            section
            for section, piece in solver.inventory.sections.items()
            if piece not in listed and not solver.is_certain(piece)
            if piece in solver.guessed or not self._recovery.is_sought(piece)
        )
        sections = np.flatnonzero(is_unused & (inputs.sections.align > 0))
        heads = b"".join(
            [each.data[:_HEAD].ljust(_HEAD, b"\0") for each in inputs.listed(sections)]
        )

        fixed, sites = np.minimum(inputs.sections.size, _HEAD), inputs.sites_of(sections)
        sites = sites[inputs.sites.offset[sites] < _HEAD + _LONGEST_OPCODE]
        hosts = inputs.sites.section[sites]
        is_code = inputs.sections.flags[hosts] & SHF.EXECINSTR.value != 0
        np.minimum.at(fixed, hosts, inputs.sites.offset[sites] - _LONGEST_OPCODE * is_code)
        masks = (1 << 8 * fixed[sections].clip(0)) - 1
        return sections, np.frombuffer(heads, f"<u{_HEAD}").astype(np.int64), masks
