"""Checks the relocated fields of the sections that are not loaded.

Such a field holds an address, an offset into another unloaded section, or a sum of such terms. A
*host* is the output section that holds an input section.
"""

from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import read_words, write_values
from linkmodel.arch.table import Base, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import PT, SHF, STT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, is_among, unsigned, wrapped
from linkmodel.link.columns import numbers, owners
from linkmodel.link.plan import Plan
from linkmodel.link.records import position
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.merged import OUTSIDE_ENTRIES, Entries, equal_runs
from linkspec.backends.elf.audit.offsets.sites import (
    Reading,
    Sites,
    by_type,
    for_each,
    target_of,
)
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault

RULE = "table.unloaded"

_NO_MEANING = "their type has no agreed meaning in a section that is not loaded"
_UNPLACED = "their target was dropped or not placed"
_FOLDED = "their target was folded"

_NOWHERE, _ADDRESS, _OFFSET, _ENTRY = range(4)
"""What a reference to a symbol should hold: nothing known, an address, an offset in an unloaded
section, or the offset of a merged entry."""


class _Symbols(NamedTuple):
    """Columns that are indexed by the numbers of the inputs' symbols."""

    kind: Numbers
    value: Numbers
    """The address, or else the offset in the symbol's section."""
    is_thread_local: Flags


class UnloadedReader:
    def __init__(self, plan: Plan, image: Image, layout: Layout, finder: Finder) -> None:
        self.plan, self.layout, self.finder = plan, layout, finder
        tls = image.segment(PT.TLS)
        self._tls_origin = wrapped([(tls.vaddr if tls else 0) + plan.arch.tls.dtp_bias])

    @cached_property
    def _symbols(self) -> _Symbols:
        inputs, targets, layout = self.plan.inputs, self.plan.target_columns, self.layout
        homes, values = targets.section, targets.value.copy()
        has_home = homes != NONE
        is_unloaded = has_home & ~inputs.is_loaded[homes]
        kinds = for_each(np.where(is_unloaded, homes, NONE), self._kind_in)
        is_placed = has_home & layout.is_placed[homes]
        values[is_placed] = layout.addresses(homes[is_placed], values[is_placed])
        kinds[is_placed] = _ADDRESS

        is_global = targets.name != NONE
        others = ~is_placed & ~is_unloaded & (is_global | ~has_home) & (targets.type != STT.FILE)
        rows = others.nonzero()[0]
        addresses = [
            layout.address_of(target_of(self.plan, row) if name == NONE else targets.names[name])
            for row, name in zip(rows.tolist(), targets.name[rows].tolist(), strict=True)
        ]
        kinds[rows] = [_NOWHERE if address is None else _ADDRESS for address in addresses]
        values[rows] = wrapped(address or 0 for address in addresses)
        kinds[has_home & ~is_unloaded & (inputs.sections.size[homes] == 0)] = _NOWHERE
        is_in_tls = has_home & (inputs.sections.flags[homes] & SHF.TLS.value != 0)
        return _Symbols(kinds, values, is_in_tls | (targets.type == STT.TLS))

    def _kind_in(self, number: int) -> int:
        """Return the kind of the symbols that lie in this unloaded section."""
        section = self.plan.inputs.all_sections[number]
        if not (self.plan.is_live[number] and self.finder.hosts.named[section.name]):
            return _NOWHERE
        plain = self.finder.expand(section)
        return _NOWHERE if plain is None else _ENTRY if is_mergeable(plain) else _OFFSET

    def read(self, sites: Sites) -> Reading:
        hosts, count = self.finder.hosts, len(sites.type)
        reading = Reading(count)
        room = np.where(sites.position < 0, 0, hosts.stored[sites.host] - sites.position)
        fields = hosts.origin[sites.host] + sites.position
        values = self._symbols.value[sites.symbol] + sites.addend
        # With a section symbol, the addend chooses the merged entry. With any other symbol, the
        # symbol chooses the entry and the addend is added afterwards.
        is_section = self.plan.target_columns.type[sites.symbol] == STT.SECTION.value
        beyond = np.where(is_section, 0, sites.addend)
        stored, wanted, entries = np.zeros((3, count), np.int64)
        is_idle, is_plain, is_dtp_offset = np.zeros((3, count), bool)
        terms = []
        for row, own in by_type(self.plan.arch, sites.type):
            if row is None:
                continue
            is_idle[own] = row.operand is Operand.NONE
            own = own[room[own] >= row.size]
            if row.size:
                terms.append((row, own))
            if _is_plain(row):
                is_plain[own], is_dtp_offset[own] = True, row.operand is Operand.DTP_OFFSET
                origin = self._tls_origin if row.operand is Operand.DTP_OFFSET else 0
                stored[own] = words = read_words(hosts.data, fields[own], row.size)
                wanted[own] = row.insert(values[own] - origin, words)
                entries[own] = row.insert(words - beyond[own], words)
        reading.accept(is_idle)
        if any(row.effect is not Effect.SET for row, _ in terms):
            self._read_sums(sites, reading, terms, fields)
        reading.leave(~is_plain, _NO_MEANING)

        kinds, homes = (
            self._symbols.kind[sites.symbol],
            self.plan.target_columns.section[sites.symbol],
        )
        self._read_offsets(sites, reading, kinds == _OFFSET, homes, values, stored)
        self._read_entries(sites, reading, kinds == _ENTRY, homes, values - beyond, entries)
        is_ifunc = self.plan.target_columns.type[sites.symbol] == STT.GNU_IFUNC.value
        if self.plan.command.requested("z:dead-reloc-in-nonalloc"):
            from linkspec.backends.elf.audit.effects.debug import read_dead_sites

            read_dead_sites(self.plan, self.layout, hosts, sites, stored, reading)
        reading.leave((kinds == _NOWHERE) | is_ifunc, _UNPLACED)
        reading.leave(is_dtp_offset != self._symbols.is_thread_local[sites.symbol], _NO_MEANING)
        reading.accept(stored == wanted)
        if reading.is_open.any():

            def wrong_address(site: int) -> Fault:
                holds, should = unsigned(stored[site]), unsigned(wanted[site])
                details = f"holds   {holds:#x}", f"should  {should:#x}"
                return Fault(RULE, "address", sites.name(self.plan, site), details)

            reading.leave(self._is_folded[homes], _FOLDED)
            reading.reject(reading.is_open, wrong_address)
        return reading

    @cached_property
    def _is_folded(self) -> Flags:
        """For each section, whether it shares its address. The extra entry is for the index
        NONE."""
        layout = self.layout
        starts = np.sort(layout.starts[layout.is_placed & (self.plan.inputs.sections.size != 0)])
        shared = starts[1:][starts[1:] == starts[:-1]]
        return np.append(layout.is_placed & is_among(layout.starts, shared), False)

    def _read_offsets(
        self,
        sites: Sites,
        reading: Reading,
        flags: Flags,
        homes: Numbers,
        offsets: Numbers,
        stored: Numbers,
    ) -> None:
        """Check references to unloaded sections. A host has address zero, so each is an offset."""

        def wrong_offset(site: int) -> Fault:
            goal = f"{self.plan.inputs.all_sections[homes[site]]}+{offsets[site]:#x}"
            details = (f"holds {unsigned(stored[site]):#x}, which is not where {goal} is",)
            return Fault(RULE, "offset", sites.name(self.plan, site), details)

        reading.require(flags, homes, np.full(len(homes), NONE), stored - offsets, wrong_offset)

    def _read_entries(
        self,
        sites: Sites,
        reading: Reading,
        flags: Flags,
        homes: Numbers,
        offsets: Numbers,
        stored: Numbers,
    ) -> None:
        """Check that each reference to a merged entry leads to an entry with the same bytes."""
        if not len(own := (flags & reading.is_open).nonzero()[0]):
            return
        hosts, sections = self.finder.hosts, self.plan.inputs.all_sections
        entries = Entries(self.finder, homes[own], offsets[own])
        # An entry may be in any host that has its section's name.
        tried = for_each(homes[own], lambda number: hosts.named[sections[number].name][0].number)
        missing = np.arange(len(own))
        is_outside, is_missing = np.zeros((2, len(flags)), bool)
        is_outside[own] = entries.sizes <= 0
        while len(missing):
            is_absent = ~entries.are_at(missing, tried, stored[own[missing]])
            starts = hosts.origin[tried] + stored[own[missing]]
            reading.entries.append((starts[~is_absent], entries.sizes[missing[~is_absent]]))
            missing, tried = missing[is_absent], hosts.namesake[tried[is_absent]]
            is_missing[own[missing[tried == NONE]]] = True
            missing, tried = missing[tried != NONE], tried[tried != NONE]

        def wrong_entry(site: int) -> Fault:
            wanted, at = entries.entry(int(own.searchsorted(site))), unsigned(stored[site])
            found = hosts.named[sections[homes[site]].name][0].data[at : at + len(wanted)]
            details = f"reaches {found[:60]!r}", f"should  {wanted[:60]!r}"
            return Fault(RULE, "merged", sites.name(self.plan, site), details)

        reading.leave(is_outside, OUTSIDE_ENTRIES)
        reading.reject(is_missing, wrong_entry)
        reading.accept(flags)

    def _read_sums(
        self,
        sites: Sites,
        reading: Reading,
        rows: list[tuple[RelocationType, Numbers]],
        fields: Numbers,
    ) -> None:
        """Check the fields that several relocations add up, such as RISC-V's label differences.

        The relocations are applied to a copy of the input's bytes, which is then compared with the
        output."""
        sizes = np.zeros(len(fields), np.int64)
        is_term, is_added = np.zeros((2, len(fields)), bool)
        for row, own in rows:
            sizes[own], is_term[own], is_added[own] = (
                row.size,
                row.effect is not Effect.SET,
                row.is_sum,
            )
        contents = [self.finder.plain(section).data for section, _ in sites.placed]
        bounds = numbers(accumulate(map(len, contents), initial=0))
        copies = bounds[sites.owner] + sites.offset
        is_inside = (sites.offset >= 0) & (copies <= bounds[sites.owner + 1] - sizes)
        is_term &= is_inside
        keys = position(sites.owner, sites.offset)
        terms = ((sizes > 0) & is_inside & is_among(keys, keys[is_term])).nonzero()[0]
        if not len(terms):
            return
        terms = terms[keys[terms].argsort(kind="stable")]
        firsts = np.diff(keys[terms], prepend=NONE, append=NONE).nonzero()[0]
        sums, firsts, counts = owners(firsts), firsts[:-1], np.diff(firsts)

        # The difference of two labels in one unloaded section does not depend on where it lies.
        symbols, columns = sites.symbol[terms], self.plan.inputs.sections
        homes = self.plan.target_columns.section[symbols]
        is_pair = (counts == 2) & (homes[firsts] == homes[firsts + counts - 1])
        is_unloaded = (
            (homes != NONE) & ~self.plan.inputs.is_loaded[homes] & (columns.size[homes] != 0)
        )
        is_known = (self._symbols.kind[symbols] == _ADDRESS) | (is_pair[sums] & is_unloaded)
        heads = terms[firsts]
        is_sure = np.logical_and.reduceat(is_known & (sizes[terms] == sizes[heads][sums]), firsts)

        # A term that is not added to the field replaces those before it.
        positions = np.arange(len(terms))
        restarts = np.maximum.reduceat(np.where(is_added[terms], 0, positions), firsts)
        applied = terms[(positions >= restarts[sums]) & is_sure[sums]]
        values = self._symbols.value[sites.symbol[applied]] + sites.addend[applied]
        wanted, data = bytearray().join(contents), self.finder.hosts.data
        by_row = [(row, own) for row, own in by_type(self.plan.arch, sites.type[applied]) if row]
        for row, own in sorted(by_row, key=lambda pair: pair[0].is_sum):
            write_values(row, wanted, copies[applied[own]], values[own])
        is_right = equal_runs(wanted, copies[heads], data, fields[heads], sizes[heads])

        sum_of = np.zeros(len(fields), np.int64)
        sum_of[terms] = sums

        def wrong_difference(site: int) -> Fault:
            number = sum_of[site]
            head, own = heads[number], symbols[firsts[number] :][: counts[number]].tolist()
            row = self.plan.arch.relocations[int(sites.type[head])]
            labels = " - ".join(target_of(self.plan, symbol).name.strip() for symbol in own)
            holds = row.decode(data[fields[head] : fields[head] + row.size])
            should = row.decode(bytes(wanted[copies[head] : copies[head] + row.size]))
            details = f"holds   {holds:#x}", f"should  {should:#x}"
            message = f"{sites.place_name(site)}  {labels}  ({row.name})"
            return Fault(RULE, "difference", message, details)

        reading.leave(is_term & ~is_sure[sum_of], _UNPLACED)
        reading.accept(is_term & is_right[sum_of])
        if (is_term & reading.is_open).any():
            is_folded = np.logical_or.reduceat(self._is_folded[homes], firsts)
            reading.leave(is_term & is_folded[sum_of], _FOLDED)
            reading.reject(is_term, wrong_difference)


def _is_plain(row: RelocationType) -> bool:
    """Whether the type simply stores S + A, or a DTP offset, in a whole field."""
    is_whole = row.effect is Effect.SET and row.base is Base.ZERO and not row.immediate
    return is_whole and row.operand in (Operand.SYMBOL, Operand.DTP_OFFSET)
