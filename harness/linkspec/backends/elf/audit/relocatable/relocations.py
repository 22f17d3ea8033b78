"""Checks that each relocation in an output of `-r` has the same target as the input's.

A global symbol must still be referred to by name, because a later link may replace its definition.
A local one may be replaced by any symbol and addend that lead to the same place.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.shrinking import shrinking_of
from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, wrapped
from linkmodel.link.columns import InputColumns, numbers, spans
from linkmodel.link.plan import Plan
from linkmodel.link.records import position
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.merged import OUTSIDE_ENTRIES, Entries
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.offsets.sites import Describe, Reading, Sites, abi_types, for_each
from linkspec.backends.elf.audit.tally import Fault, Faults

RULE = "partial.keeps-meaning"

_LOCAL, _SECTION, _IFUNC = STB.LOCAL.value, STT.SECTION.value, STT.GNU_IFUNC.value
_UNREADABLE, _WHOLE = -1, 0
"""The results of `_splitting` for a section that cannot be read, and for one that is not merged."""
_MORE_THAN_ANY_TYPE = 2053


class Pointers(NamedTuple):
    """Symbols with addends. `section` numbers an input's sections, or indexes the output's."""

    section: Numbers
    value: Numbers
    addend: Numbers
    is_label: Flags
    """The symbol is not a section symbol."""

    def entry_and_rest(self) -> tuple[Numbers, Numbers]:
        """Split each pointer into the offset that picks a merged entry, and what is added to it.

        A section symbol's addend picks the entry. A label's addend is added after merging."""
        rest = self.addend * self.is_label
        return self.value + self.addend - rest, rest


class PartialReader:
    def __init__(self, plan: Plan, finder: Finder) -> None:
        self.plan, self.finder, self.output = plan, finder, finder.hosts.file
        self.columns = InputColumns([self.output])
        """The output's sections, symbols and relocations."""
        self._has_slack = cache(self._find_slack)
        new = self.columns.sites
        self._new_types = abi_types(plan.arch, new.type)
        keys = _key(new.section, new.offset, self._new_types)
        self._order = keys.argsort(kind="stable")
        self._keys = keys[self._order]

    def read(self, sites: Sites) -> Reading:
        plan, old, new = self.plan, self.plan.inputs.symbols, self.columns.symbols
        reading, homes = Reading(len(sites.symbol)), old.section[sites.symbol]
        is_local = old.bind[sites.symbol] == _LOCAL
        if (is_dropped := is_local & (homes != NONE) & ~plan.is_live[homes]).any():
            # Debug data may describe what was dropped, and must then refer to nothing.
            is_loaded = np.array([section.is_loaded for section, _ in sites.placed])[sites.owner]
            is_patched = np.isin(position(sites.host, sites.position), self._patched)
            reading.accept(is_dropped & ~is_loaded & ~is_patched)
            # Or it refers to the kept copy, as gcc's `.debug_macro` has to.
            twins = for_each(np.where(is_dropped & ~is_loaded, homes, NONE), self._kept_copy)
            reading.leave(is_dropped & (twins == 0), "their target was dropped")
            homes = np.where(twins != 0, twins, homes)
        kept = self._counterparts(sites)
        details = ("the output has no such relocation there",)
        reading.reject(kept == NONE, lambda n: Fault(RULE, "lost", sites.name(plan, n), details))
        if not reading.is_open.any():
            return reading
        if self._records is not None:
            reading.entries.append(tuple(self._records[:, kept[reading.is_open]]))
        became, addends = self.columns.sites.symbol[kept], self.columns.sites.addend[kept]

        def changed(site: int) -> Fault:
            shown = f"{self.output.symbol_name(became[site])}{addends[site]:+#x}"
            details = (f"became {shown}, which is something else",)
            return Fault(RULE, "target", sites.name(plan, site), details)

        old_names, new_names = self._names
        is_same = (old_names[sites.symbol] == new_names[became]) & (addends == sites.addend)
        reading.accept(~is_local & is_same)
        old_types, new_types = old.type[sites.symbol], new.type[became]
        is_alike = (old_types == _IFUNC) == (new_types == _IFUNC)
        reading.reject(~is_local | (new.bind[became] != _LOCAL) | ~is_alike, changed)

        before = Pointers(homes, old.value[sites.symbol], sites.addend, old_types != _SECTION)
        hosts = np.maximum(new.section[became], 0)
        after = Pointers(hosts, new.value[became], addends, new_types != _SECTION)
        if (reading.is_open & (homes == NONE)).any():
            is_same = after.value + after.addend == before.value + before.addend
            is_same |= np.isin(sites.type, self._markers)
            is_same &= (new.shndx[became] == SHN.UNDEF) | (new.shndx[became] == SHN.ABS)
            reading.accept((homes == NONE) & is_same)
            reading.reject(homes == NONE, changed)
        self.compare(reading, before, after, changed)
        return reading

    @cached_property
    def _markers(self) -> list[int]:
        """The types that have no field, and whose addend means nothing."""
        rows, padding = self.plan.arch.relocations, conventions_of(self.plan.arch).padding_type
        return [kind for kind, row in rows.items() if not row.size and kind != padding]

    def _kept_copy(self, number: int) -> int:
        """For an unloaded section of a dropped COMDAT group, return the number of the equal section
        in the group that was kept. Otherwise return 0."""
        inputs = self.plan.inputs
        section, file = inputs.all_sections[number], inputs.objects[inputs.sections.file[number]]
        signatures = {group.signature for group in file.groups if section in group.sections}
        groups = (g for each in inputs.objects for g in each.groups if g.signature in signatures)
        twins = (
            inputs.number_of[other]
            for group in groups
            for other in group.sections
            if other in self.plan.live and (other.name, other.data) == (section.name, section.data)
        )
        return 0 if section.is_loaded else next(twins, 0)

    @cached_property
    def _patched(self) -> Numbers:
        """The places of the output's relocations that use a symbol's value."""
        new = self.columns.sites
        has_value = (new.type != 0) & (new.symbol != 0)
        return position(new.section[has_value], new.offset[has_value])

    @cached_property
    def _records(self) -> Numbers | None:
        """The file offset and the size of each of the output's relocation entries."""
        elf = self.plan.arch.elf
        size_of = {SHT.REL.value: elf.rel.record.size, SHT.RELA.value: elf.rela.record.size}
        tables = sorted(
            (s for s in self.output.sections if s.type in size_of), key=lambda s: s.info
        )
        sizes = numbers(size_of[table.type] for table in tables)
        counts = numbers(table.size for table in tables) // sizes
        if counts.sum() != len(self.columns.sites.type):
            return None  # Some are in another format.
        starts = numbers(table.offset for table in tables).repeat(counts)
        sizes = sizes.repeat(counts)
        return np.array((starts + spans(0 * counts, counts) * sizes, sizes))

    def _counterparts(self, sites: Sites) -> Numbers:
        """For each site, the output's relocation of the same type at the same place, or NONE."""
        if not len(self._keys):
            return np.full(len(sites.host), NONE)
        new, types = self.columns.sites, abi_types(self.plan.arch, sites.type)
        keys = _key(sites.host, sites.position, types)
        first, past = self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")
        if (past - first > 1).any():  # Several of one type at one place keep their order.
            order = keys.argsort(kind="stable")
            first[order] += np.arange(len(keys)) - keys[order].searchsorted(keys[order])
            first = np.minimum(first, past - 1)
        found = self._order.take(first, mode="clip")
        is_same = (new.section[found] == sites.host) & (new.offset[found] == sites.position)
        is_same &= self._new_types[found] == types
        return np.where(is_same, found, NONE)

    @cached_property
    def _names(self) -> tuple[Numbers, Numbers]:
        """Number the global names, and return each input symbol's number and each output
        symbol's."""
        targets = self.plan.target_columns
        ids = {target.name: n for n, target in enumerate(targets.names)}
        old = numbers((*(ids[target.name] for target in targets.names), NONE))[targets.name]
        new = numbers(
            NONE if symbol.bind == _LOCAL else ids.get(symbol.name.partition("@")[0], NONE)
            for symbol in self.output.symbols
        )
        return old, new

    def compare(self, reading: Reading, before: Pointers, after: Pointers, wrong: Describe) -> None:
        """For each site that is still undecided, check that both pointers lead to the same
        place."""
        finder, sections = self.finder, self.plan.inputs.all_sections

        def explained(why: str) -> Describe:
            return lambda site: wrong(site)._replace(details=(*wrong(site).details, why))

        def split_differently(site: int) -> Fault:
            host = self.output.sections[after.section[site]]
            why = f"a later link would split {host.name} differently"
            return wrong(site)._replace(details=(why,))

        reading.reject(after.section == 0, wrong)
        homes = np.where(reading.is_open, before.section, NONE)
        own = for_each(homes, lambda number: _splitting(finder.expand(sections[number])))
        new = for_each(after.section, lambda index: _splitting(finder.hosts.plain[index]))
        why = "their target cannot be decompressed"
        reading.leave((own == _UNREADABLE) | (new == _UNREADABLE), why)
        if shrinking_of(self.plan.arch):
            has_new_addend = before.is_label & (before.addend != after.addend)
            has_slack = for_each(np.where(has_new_addend, homes, NONE), self._has_slack)
            why = "a later link moves a label as it deletes bytes, and leaves an addend as it is"
            reading.reject(has_slack != 0, explained(why))
        starts = after.value + after.addend - before.value - before.addend
        reading.require(own == _WHOLE, homes, after.section, starts, wrong)
        reading.reject((new != _WHOLE) & (new != own), split_differently)
        if not len(merged := reading.is_open.nonzero()[0]):
            return

        (offsets, rest), (new_offsets, new_rest) = before.entry_and_rest(), after.entry_and_rest()
        new_offsets += (new_rest - rest) * (new == _WHOLE)
        entries = Entries(finder, homes[merged], offsets[merged])
        is_outside, is_there = np.zeros((2, len(homes)), bool)
        is_outside[merged] = entries.sizes <= 0
        is_there[merged] = entries.are_at(
            np.arange(len(merged)), after.section[merged], new_offsets[merged]
        )
        reading.leave(is_outside, OUTSIDE_ENTRIES)
        reading.reject(~is_there | ((new != _WHOLE) & (rest != new_rest)), wrong)
        is_right = reading.is_open[merged]
        starts = finder.hosts.origin[after.section[merged]] + new_offsets[merged]
        reading.entries.append((starts[is_right], entries.sizes[is_right]))

        aligns = self.plan.inputs.sections.align[homes[merged]]
        is_loaded = self.plan.inputs.is_loaded[homes[merged]]
        host_aligns = self.columns.sections.align[after.section[merged]]
        is_misaligned = np.zeros(len(homes), bool)
        is_misaligned[merged] = is_loaded & (
            np.gcd(new_offsets[merged], host_aligns) < entries.alignments(aligns)
        )
        why = "the entry there is less aligned than the input's"
        reading.reject(is_misaligned, lambda n: wrong(n)._replace(kind="align", details=(why,)))

    def _find_slack(self, number: int) -> bool:
        shrinking, section = shrinking_of(self.plan.arch), self.plan.inputs.all_sections[number]
        return bool(shrinking and shrinking.slacks(section.data, section.relocations, 0))

    def strays(self, search: Search) -> Faults:
        """Report extra relocations in the sections whose places are certain."""
        inputs, new = self.plan.inputs, self.columns.sites
        sections, places = list(search.firm), search.firm.values()
        hosts = numbers(place.section.number for place in places)
        starts = wrapped(place.offset for place in places)
        ends = starts + wrapped(self.finder.plain(section).size for section in sections)
        patched = np.sort(position(new.section, new.offset)[new.type != 0], kind="stable")
        first, past = (patched.searchsorted(position(hosts, bound)) for bound in (starts, ends))
        past = np.maximum(first, past)
        owners = np.arange(len(sections)).repeat(past - first)
        offsets = patched[spans(first, past)] - position(hosts, starts)[owners]
        found = position(owners, offsets)

        rows = inputs.sites_of(numbers(map(inputs.number_of.__getitem__, sections)))
        counts = [len(section.relocations) for section in sections]
        own = position(np.arange(len(sections)).repeat(counts), inputs.sites.offset[rows])
        own.sort(kind="stable")
        if np.array_equal(own, found):
            return
        earlier = np.arange(len(found)) - found.searchsorted(found)
        expected = own.searchsorted(found, "right") - own.searchsorted(found)
        for at in np.flatnonzero(earlier >= expected):
            section = sections[owners[at]]
            message = f"{section}+{offsets[at]:#x} has gained a relocation"
            yield search.blame(Fault(RULE, "stray", message), section)


def _key(sections: Numbers, offsets: Numbers, types: Numbers) -> Numbers:
    """Combine a place and a type. The product may wrap, but an odd factor keeps places distinct."""
    return position(sections, offsets) * _MORE_THAN_ANY_TYPE + types


def _splitting(section: Section | None) -> int:
    """Return a number that is equal for sections which a link splits into entries in the same
    way."""
    if section is None:
        return _UNREADABLE
    if not is_mergeable(section):
        return _WHOLE
    return 2 * min(section.entsize or 1, 1 << 60) + bool(section.flags & SHF.STRINGS)
