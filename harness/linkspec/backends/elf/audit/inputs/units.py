"""The inputs as NumPy columns, for the bulk check.

A *unit* is the bulk check's form of a piece. The sections are numbered first, then the unwind
records, and then the merged entries. Thread-local sections, COMMON variables and `.ctors` are rare,
so they have no units and are always left to the solver.
"""

import re
from operator import attrgetter

import numpy as np

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.abi import PF, SHF, SHT, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation, as_records
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, distinct, is_among
from linkmodel.link.columns import numbers, owners, spans
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.inputs.pieces import Cutter, Field, permissions_of

MARGIN = 8
"""The padding at each end of `Units.data`, so that a whole word can be read at any unit's edge."""

_LARGEST, _NOBITS = 1 << 48, SHT.NOBITS.value
_FAMILY = re.compile(
    r"\.text\.(?:unlikely|startup|exit|hot)(?![^.])|\.data\.rel\.ro(?:\.local)?"
    r"|\.(?:text|s?rodata|s?data|s?bss|gcc_except_table)(?![^.])|.*",
    re.DOTALL,
)
_MAY_SHRINK, _PREEMPTIBLE = attrgetter("may_shrink"), attrgetter("preemptible")


class Units:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.cutter = plan, Cutter(plan)
        inputs, frames, entries = plan.inputs, plan.frames, plan.entries
        wholes = self._whole_sections()
        self.sections = inputs.listed(wholes)
        self.of_section = np.full(len(inputs.all_sections) + 1, NONE)
        """The unit of each section, or NONE. The extra last element lets NONE be an index."""
        self.of_section[wholes] = np.arange(len(wholes))
        # Entries and records that a script places are left to the solver, for the script's check.
        is_scripted = inputs.among(m for m in plan.script.homes if isinstance(m, Section))
        self.records = self._unwind_records(is_scripted)
        """The indexes in `plan.frames` of the unwind records that are units."""
        self.first_record, self.first_entry = len(wholes), len(wholes) + len(self.records)
        self.count = self.first_entry + len(entries.size)

        def column(of_sections: Numbers, of_records: Numbers | int, rest: Numbers | int) -> Numbers:
            found = np.empty(self.count, np.int64)
            found[: self.first_record], found[self.first_entry :] = of_sections, rest
            found[self.first_record : self.first_entry] = of_records
            return found

        self.section = column(wholes, frames.section[self.records], entries.section)
        self.offset = column(wholes * 0, frames.offset[self.records], entries.offset)
        self.size = column(inputs.sections.size[wholes], frames.size[self.records], entries.size)
        self.align = column(inputs.sections.align[wholes], 1, self._entry_alignments())
        self.is_zeros: Flags = inputs.sections.type[self.section] == _NOBITS
        """Whether the unit is SHT_NOBITS."""
        self._sort_into_families()
        self.permissions = column(
            self._permissions(inputs.sections.flags[wholes]), PF.R.value, PF.R.value
        )
        self._join_contents()
        self._list_sites(wholes)
        self._find_goals(is_scripted)

    def _whole_sections(self) -> Numbers:
        plan, inputs = self.plan, self.plan.inputs
        columns = inputs.sections
        is_whole = plan.is_live & inputs.is_loaded & ~inputs.is_eh_frame & ~inputs.is_mergeable
        is_whole &= columns.flags & (SHF.TLS | SHF.COMPRESSED) == 0
        is_whole &= (columns.size >= 0) & (columns.size < _LARGEST)
        is_whole &= (columns.align > 0) & (columns.align < _LARGEST)
        has_sites = np.diff(columns.first_site) != 0
        is_whole &= (columns.type != SHT.NULL.value) & ~(has_sites & (columns.type == _NOBITS))
        wholes = np.flatnonzero(is_whole)
        is_whole[wholes] = [
            not section.name.startswith((".ctors", ".dtors", ".zdebug"))
            for section in inputs.listed(wholes)
        ]
        if plan.script.homes:
            is_whole &= ~inputs.among(filter(plan.script.is_noload, plan.live))
        return np.flatnonzero(is_whole)

    def _unwind_records(self, is_scripted: Flags) -> Numbers:
        """The FDEs whose code is a unit, and their CIEs."""
        inputs, frames = self.plan.inputs, self.plan.frames
        hosts = np.flatnonzero(inputs.is_eh_frame)
        is_usual = inputs.is_loaded & ~inputs.is_mergeable & ~is_scripted
        is_usual[hosts] &= ~np.fromiter(map(_MAY_SHRINK, inputs.listed(hosts)), bool)
        fdes = np.flatnonzero((self.of_section[frames.code] != NONE) & is_usual[frames.section])
        code = frames.code[fdes]
        winner = self.plan.target_columns.section[inputs.sites.symbol[frames.function[fdes]]]
        fdes = fdes[(inputs.sections.size[code] != 0) & (winner == code)]
        is_unit = np.zeros(len(frames.size), bool)
        is_unit[fdes] = is_unit[frames.cie[fdes]] = True
        records = np.flatnonzero(is_unit)
        unit = is_unit.cumsum() - 1 + len(self.sections)
        self.fdes, self.cies = unit[fdes], unit[frames.cie[fdes]]
        """The unit of each FDE, and that of its CIE."""
        self.code = self.of_section[frames.code[fdes]]
        """The unit of the code that each FDE describes."""
        return records

    def _entry_alignments(self) -> Numbers:
        entries = self.plan.entries
        align = self.plan.inputs.sections.align[entries.section].clip(1, _LARGEST)
        own = entries.offset & -entries.offset
        return np.where(own == 0, align, np.minimum(align, own))

    def _sort_into_families(self) -> None:
        """Group the sections into families, such as `.text.*`, that linkers keep in link order."""
        known: dict[str, int] = {}
        matches = filter(None, map(_FAMILY.match, [section.name for section in self.sections]))
        self.family = numbers(known.setdefault(match[0], len(known)) for match in matches)
        self.family_names = list(known)

    def _permissions(self, flags: Numbers) -> Numbers:
        kind = self.family << 3 | flags & (SHF.WRITE | SHF.EXECINSTR)
        kinds = distinct(kind)
        each = (permissions_of(self.family_names[n >> 3], n & 7) for n in kinds.tolist())
        return numbers(each)[kinds.searchsorted(kind)]

    def _join_contents(self) -> None:
        inputs, entries = self.plan.inputs, self.plan.entries
        hosts = distinct(self.section[self.first_record : self.first_entry])
        parts = [section.data for section in (*self.sections, *inputs.listed(hosts))]
        starts = numbers(map(len, (bytes(MARGIN), *parts))).cumsum()
        length = int(starts[-1]) + len(entries.data)
        self.data = b"".join((bytes(MARGIN), *parts, entries.data, bytes(MARGIN + -length % 8)))
        """The contents of all units, in order, and padded to whole words."""
        host = hosts.searchsorted(self.section[self.first_record : self.first_entry])
        records = (
            starts[self.first_record + host] + self.offset[self.first_record : self.first_entry]
        )
        self.source = np.concatenate(
            (starts[: self.first_record], records, starts[-1] + entries.start)
        )
        """The offset of each unit in `data`."""

    def _list_sites(self, wholes: Numbers) -> None:
        """Make the columns of the sites, in order of unit and offset."""
        inputs, frames = self.plan.inputs, self.plan.frames
        counts = np.zeros(self.count + 1, np.int64)
        counts[1 : self.first_record + 1] = np.diff(inputs.sections.first_site)[wholes]
        counts[self.first_record + 1 : self.first_entry + 1] = np.diff(frames.first_site)[
            self.records
        ]
        self.first_site = counts.cumsum()
        """The first site of each unit, followed by the number of sites."""
        self.unit = owners(self.first_site)
        listed = np.concatenate((inputs.sites_of(wholes), frames.sites_of(self.records)))
        position = (self.source - self.offset)[self.unit] + inputs.sites.offset[listed]
        order = (position + self.unit).argsort(kind="stable")
        listed, self.position = listed[order], position[order]
        """The offset of each site's field in `data`."""
        self._listed, self._rows = listed, np.arange(len(listed))
        """The relocations' indexes in `plan.inputs.sites`, and each site's index among those."""
        # These relocations have no field, so they are not sites.
        if marks := self.plan.arch.encoding.deletion_marks:
            self._rows = rows = np.flatnonzero(~is_among(inputs.sites.type[listed], numbers(marks)))
            listed, self.unit, self.position = listed[rows], self.unit[rows], self.position[rows]
            self.first_site = rows.searchsorted(self.first_site)
        self.type, self.addend = inputs.sites.type[listed], inputs.sites.addend[listed]
        self.symbol = inputs.sites.symbol[listed]

    def _find_goals(self, is_scripted: Flags) -> None:
        plan, targets = self.plan, self.plan.target_columns
        is_foreign = np.fromiter(map(_PREEMPTIBLE, targets.names), bool)
        if plan.ambiguous:
            is_foreign |= np.fromiter(map(plan.is_ambiguous, targets.names), bool)
        is_own = ~np.append(is_foreign, False)[targets.name] & (targets.type != STT.GNU_IFUNC.value)
        is_merged = np.append(plan.inputs.is_mergeable & plan.is_live & ~is_scripted, False)
        self.goal = np.where(is_own, self.of_section[targets.section], NONE)[self.symbol]
        """The unit that holds each site's target. NONE if the site may not refer to it directly."""
        self.distance = targets.value[self.symbol]
        """The offset of each site's target in its goal."""
        for kind, row in plan.arch.relocations.items():
            if row.states and len(own := np.flatnonzero(self.type == kind)):
                types = targets.type[self.symbol[own]]
                self.distance[own] = row.states.symbol(self.distance[own], types, self.addend[own])
        merged = np.flatnonzero((is_own & is_merged[targets.section])[self.symbol])
        symbols = self.symbol[merged]
        # With a section's symbol, the addend picks the entry.
        picks = np.where(targets.type[symbols] == STT.SECTION.value, self.addend[merged], 0)
        entry = plan.entries.at(targets.section[symbols], self.distance[merged] + picks)
        merged, entry = merged[entry != NONE], entry[entry != NONE]
        self.goal[merged] = self.first_entry + entry
        self.distance[merged] -= plan.entries.offset[entry]

    def sites_of(self, units: Numbers) -> Numbers:
        return spans(self.first_site[units], self.first_site[units + 1])

    def targets(self, sites: Numbers) -> Numbers:
        """A number for each site's target, which is equal for sites with the same target."""
        symbols = self.symbol[sites]
        names = self.plan.target_columns.name[symbols]
        targets: Numbers = np.where(names == NONE, ~symbols, names)
        return targets

    def at(self, section: int, offset: int) -> int:
        """The unwind record or merged entry that starts at this offset of a section, or NONE."""
        is_entry = self.plan.inputs.is_mergeable[section]
        first, stop = (
            (self.first_entry, self.count) if is_entry else (self.first_record, self.first_entry)
        )
        low, high = (first + self.section[first:stop].searchsorted((section, section + 1))).tolist()
        unit = low + int(self.offset[low:high].searchsorted(offset))
        return unit if unit < high and self.offset[unit] == offset else NONE

    def fields(self, sites: Numbers) -> list[Field]:
        """The relocation and window of each of these sites, which must be in whole sections."""
        listed, section = self._listed, self.plan.inputs.sites.section
        relocations = self._relocations(listed[self._rows[sites]])
        fields: list[Field] = [(relocation, None) for relocation in relocations]
        chosen = np.flatnonzero(self.may_be_rewritten(sites))
        own, units = self._rows[sites[chosen]], self.unit[sites[chosen]]
        earlier, later = listed.take(own - 1, mode="clip"), listed.take(own + 1, mode="clip")
        has_earlier = (own > 0) & (section[earlier] == self.section[units])
        has_later = (own + 1 < len(listed)) & (section[later] == self.section[units])
        neighbours = self._relocations(earlier), self._relocations(later)
        rows = zip(*map(np.ndarray.tolist, (chosen, units, has_earlier, has_later)), strict=True)
        for (n, unit, has_before, has_after), before, after in zip(rows, *neighbours, strict=True):
            near = (before, relocations[n], after)[1 - has_before : 2 + has_after]
            fields[n] = relocations[n], self.cutter.window(self.sections[unit], near, has_before)
        return fields

    def may_be_rewritten(self, sites: Numbers) -> Flags:
        windowed = cpu_of(self.plan.arch).windowed
        is_in_section: Flags = self.unit[sites] < self.first_record
        if windowed is None:
            return is_in_section
        return is_in_section & is_among(self.type[sites], numbers(windowed))

    def _relocations(self, listed: Numbers) -> list[Relocation]:
        inputs, sites = self.plan.inputs, self.plan.inputs.sites
        first_symbol = inputs.first_symbol[inputs.sections.file[sites.section[listed]]]
        symbol = sites.symbol[listed] - first_symbol
        columns = sites.offset[listed], sites.type[listed], symbol, sites.addend[listed]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return list(as_records(Relocation, rows))
