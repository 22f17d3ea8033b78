"""Guesses the address of each unit from the loaded image alone. A wrong guess costs only time.

The headers give the first addresses, and the sites of the units placed so far give more. A unit
that nothing refers to is found by its FDE, or next to its neighbours in its object, whose order
linkers keep. The order of the objects differs between linkers, so it is the last and weakest hint.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Effect, Operand, RelocationType
from linkmodel.formats.elf.records import WORD, align_down, align_up
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, distinct, positions, wrapped
from linkmodel.link.columns import numbers
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.bulk.records import KEY_OFFSET, OutputFrames, fde_keys
from linkspec.backends.elf.audit.bulk.trial import DIRECT, HINT, OPERAND, Trial
from linkspec.backends.elf.audit.inputs.confirmed import Spans
from linkspec.backends.elf.audit.inputs.inventory import ARRAY_TAGS, Arrays
from linkspec.recover.pattern import Span

_MOST_ROUNDS = 12


class Guesser:
    def __init__(
        self,
        trial: Trial,
        frames: OutputFrames,
        seeds: Iterable[tuple[ResolvedSymbol, int]],
        arrays: Arrays,
    ) -> None:
        """`seeds` are the symbols whose addresses the headers give."""
        self.trial, self.units, self.frames = trial, trial.units, frames
        self._arrays = arrays
        self._has_sought_fde = np.zeros(len(self.units.fdes), bool)
        self._chosen = np.zeros(self.units.count, np.int64)

        named = self._seeded(seeds)
        self._follow(trial.place(*named))
        self._propose(*self._by_unique_fde())
        listed = self._by_array_order()
        files = self.units.plan.inputs.sections.file[self.units.section[: self.units.first_record]]
        # GNU ld and gold keep `.text.startup` and its like apart, and other linkers do not.
        outputs = [_output_section(name) for name in self.units.family_names]
        number = {name: position for position, name in enumerate(outputs)}
        joined = numbers(map(number.__getitem__, outputs))[self.units.family]
        families = self.units.family, joined
        self._by_neighbours([family << 32 | files for family in families])
        is_placed = trial.is_placed.copy()
        self._propose(*listed)
        self._by_neighbours(families)
        self.named, self.listed = self._placed_as(*named), self._placed_as(*listed)
        """The units that lie where the headers say, and those that lie where an init array says."""
        self.rests_on_order: Flags = trial.is_placed & ~is_placed
        """Whether each unit's guessed place depends on the order of the objects."""

    def _by_neighbours(self, groupings: Sequence[Numbers]) -> None:
        for _ in range(_MOST_ROUNDS):
            count = sum(self._propose(*self._by_link_order(each, True)) for each in groupings)
            count += sum(self._propose(*self._by_link_order(each, False)) for each in groupings)
            count = count or self._propose(*self._by_fde_order())
            if not count:
                return

    def _placed_as(self, units: Numbers, addresses: Numbers) -> Numbers:
        is_there = self.trial.is_placed[units] & (self.trial.address[units] == addresses)
        return units.compress(is_there)

    def _seeded(self, seeds: Iterable[tuple[ResolvedSymbol, int]]) -> tuple[Numbers, Numbers]:
        number_of = self.units.plan.inputs.number_of
        labels = {
            number_of[target.definition.section]: (target.definition.value, address)
            for target, address in seeds
            if target.definition.section
        }
        units = self.units.of_section[list(labels)]
        rows = wrapped(chain.from_iterable(labels.values())).reshape(-1, 2)
        units, (offsets, addresses) = units[units != NONE], rows[units != NONE].T
        return units, self.trial.starts(units, offsets, addresses - offsets)

    def _follow(self, placed: Numbers) -> None:
        """Place everything that these units refer to, directly or not."""
        trial, units = self.trial, self.units
        for _ in range(_MOST_ROUNDS):
            while len(placed):
                sites = units.sites_of(placed)
                sites = sites[~trial.is_placed[units.goal[sites]]]
                sites = sites[trial.form[sites] >= HINT]
                goals, sites = self._one_each(units.goal[sites], sites)
                starts = trial.starts(goals, units.distance[sites], trial.claim[sites])
                placed = trial.place(goals, starts)
            placed = self._place_unwind_records()
            if not len(placed):
                return

    def _one_each(self, units: Numbers, addresses: Numbers) -> tuple[Numbers, Numbers]:
        """Keep only one address for each unit."""
        self._chosen[units] = rows = np.arange(len(units))
        is_chosen = self._chosen[units] == rows
        return units[is_chosen], addresses[is_chosen]

    def _place_unwind_records(self) -> Numbers:
        """Place the FDEs and CIEs of the code that was placed since the last call."""
        trial, units, frames = self.trial, self.units, self.frames
        new = np.flatnonzero(trial.is_placed[units.code] & ~self._has_sought_fde)
        self._has_sought_fde[new] = True
        functions = trial.address[units.code[new]] + self._function_offsets(new)
        found = frames.first_describing(functions)
        new, found = new[found != NONE], found[found != NONE]
        fdes = trial.place_records(units.fdes[new], frames.address[found])
        new = new[trial.is_placed[units.fdes[new]] & ~trial.is_placed[units.cies[new]]]
        cies = self._one_each(units.cies[new], cie_addresses(trial, units.fdes[new]))
        return np.concatenate((fdes, trial.place_records(*cies)))

    def _function_offsets(self, fdes: Numbers) -> Numbers:
        """The offset of each FDE's function in its section, in the output."""
        units = self.units
        site = units.first_site[units.fdes[fdes]]
        offsets: Numbers = units.distance[site] + units.addend[site]
        return offsets - self.trial.deleted(units.code[fdes], units.distance[site])

    def _propose(self, chosen: Numbers, addresses: Numbers) -> int:
        """Place the units at these addresses unless something contradicts that, and count them."""
        trial, units = self.trial, self.units
        is_new = ~trial.is_placed[chosen]
        if not is_new.any():
            return 0
        chosen, addresses = self._one_each(chosen[is_new], addresses[is_new])
        is_likely = trial.fit(chosen, addresses)
        is_likely &= self._has_its_fdes(chosen, addresses)
        if units.plan.command.icf == "none":
            others = np.flatnonzero(trial.is_placed[: units.first_record])
            taken = Spans.of(others, trial.address, trial.size)
            is_likely &= ~taken.meet(addresses, addresses + trial.size[chosen])
        placed = trial.place(chosen[is_likely], addresses[is_likely])
        sites = units.sites_of(placed)
        # A site contradicts the place if it is an unrelocated pointer, or leads out of the image.
        is_contradicted = (trial.form[sites] == OPERAND) & (units.goal[sites] != NONE)
        is_contradicted &= trial.having(_gives_symbol, units.type[sites])
        direct = np.flatnonzero(trial.form[sites] == DIRECT)
        is_contradicted[direct] = trial.locate(trial.claimed(sites[direct]))[2] < 0
        trial.lift(distinct(units.unit[np.append(trial.refuting(sites), sites[is_contradicted])]))
        placed = placed[trial.is_placed[placed]]
        if len(placed):
            self._follow(placed)
        return len(placed)

    def _has_its_fdes(self, chosen: Numbers, addresses: Numbers) -> Flags:
        """Whether the output has matching FDEs for each section at that address, if it has any."""
        units, frames = self.units, self.frames
        row = np.full(units.first_record, NONE)
        row[chosen] = np.arange(len(chosen))
        is_likely = np.ones(len(chosen), bool)
        if len(frames.address):
            own = np.flatnonzero(row[units.code] != NONE)
            rows = row[units.code[own]]
            found = frames.first_describing(addresses[rows] + self._function_offsets(own))
            is_likely[rows[(found == NONE) | ~self._are_alike(own, found)]] = False
        return is_likely

    def _are_alike(self, fdes: Numbers, found: Numbers) -> Flags:
        source = self.units.source[self.units.fdes[fdes]]
        new = fde_keys(self.trial.memory.data, self.frames.offset[found])
        changes = fde_keys(self.units.data, source) ^ new
        are_alike: Flags = changes & self.trial.fixed_bits(source + KEY_OFFSET) == 0
        return are_alike

    def _described(self, fdes: Numbers, found: Numbers) -> tuple[Numbers, Numbers]:
        """The code units and their addresses, if these input FDEs are the output's FDEs `found`."""
        units = self.units
        site = units.first_site[units.fdes[fdes]]
        claims = self.frames.function[found] - units.distance[site] - units.addend[site]
        code, rows = self._one_each(units.code[fdes], np.arange(len(fdes)))
        return code, self.trial.starts(code, units.distance[site[rows]], claims[rows])

    def _by_unique_fde(self) -> tuple[Numbers, Numbers]:
        """Propose addresses for the unplaced code whose FDE looks like no other."""
        trial, units, frames = self.trial, self.units, self.frames
        wanted = np.flatnonzero(~trial.is_placed[units.code])
        is_spare = np.ones(len(frames.address), bool)
        taken = trial.address[units.fdes[trial.is_placed[units.fdes]]]
        is_spare[frames.address.searchsorted(taken)] = False
        spare = np.flatnonzero(is_spare)
        old = fde_keys(units.data, units.source[units.fdes[wanted]])
        new = fde_keys(trial.memory.data, frames.offset[spare])
        found = positions(old, new)
        is_unique = _is_unique(old) & np.append(_is_unique(new), False)[found]
        return self._described(wanted[is_unique], spare[found[is_unique]])

    def _by_fde_order(self) -> tuple[Numbers, Numbers]:
        """Propose addresses by the order of FDEs: an object's FDEs with one CIE stay in order."""
        trial, units, frames = self.trial, self.units, self.frames
        order = units.cies.argsort(kind="stable")
        wanted = np.flatnonzero(~trial.is_placed[units.code[order]])
        known = np.flatnonzero(trial.is_placed[units.fdes[order]])
        if not (len(wanted) and len(known)):
            return wanted[:0], wanted[:0]
        after = known.searchsorted(wanted)
        earlier, later = known.take(after - 1, mode="clip"), known.take(after, mode="clip")
        cies = units.cies[order]
        near = np.where(cies[earlier] == cies[wanted], earlier, later)
        anchors = frames.address.searchsorted(trial.address[units.fdes[order[near]]])
        found, fdes = frames.next_with_cie(anchors, wanted - near), order[wanted]
        is_alike = (cies[near] == cies[wanted]) & self._are_alike(fdes, found)
        return self._described(fdes[is_alike], found[is_alike])

    def _by_array_order(self) -> tuple[Numbers, Numbers]:
        plan, tags = self.units.plan, self.trial.memory.image.tags
        starts = {}
        for array, (tag, _) in ARRAY_TAGS.items():
            if (address := tags.get(tag)) is None:
                continue
            for section in self._arrays[array]:
                starts[plan.inputs.number_of[section]] = address = align_up(address, section.align)
                address += section.size
        units = self.units.of_section[list(starts)]
        return units[units != NONE], wrapped(starts.values())[units != NONE]

    def _by_link_order(self, groups: Numbers, is_forward: bool) -> tuple[Numbers, Numbers]:
        """Propose that each unplaced section directly follows or precedes its neighbour."""
        trial, units = self.trial, self.units
        order = groups.argsort(kind="stable")[:: 1 if is_forward else -1]
        is_wanted = ~trial.is_placed[order[1:]] & (groups[order[:-1]] == groups[order[1:]])
        others, own = order[:-1][is_wanted], order[1:][is_wanted]
        edges = trial.address[others] + trial.size[others] * is_forward
        edges[~trial.is_placed[others]] = NONE
        starts: dict[int, int] = {}
        edge = 0
        rows = np.stack((others, own, edges, units.align[own], units.size[own]), axis=1)
        for other, unit, known_edge, align, size in rows.tolist():
            if known_edge != NONE:
                edge = known_edge
            elif other not in starts:
                continue
            if unit in trial.relaxables:
                if (span := self._span_beside(unit, edge, is_forward)) is not None:
                    starts[unit], edge = span[0], span[is_forward]
            elif is_forward:
                starts[unit] = align_up(edge, align)
                edge = starts[unit] + size
            else:
                starts[unit] = edge = align_down(edge - size, align)
        return numbers(starts), wrapped(starts.values())

    def _span_beside(self, unit: int, edge: int, is_forward: bool) -> Span | None:
        """The range of a relaxable section that lies right after `edge`, or right before it."""
        start = align_up(edge, int(self.units.align[unit]))
        if not is_forward:
            size = self.units.size[unit : unit + 1]
            start = int(self.trial.starts(numbers((unit,)), size, wrapped((edge,)) - size)[0])
        size_there = self.trial.size_at(unit, start)
        return None if size_there is None else (start, start + size_there)


def _gives_symbol(row: RelocationType) -> bool:
    return row.operand is Operand.SYMBOL and row.effect is not Effect.SUBTRACT


def _is_unique(keys: Numbers) -> Flags:
    first = positions(keys, keys)
    return np.equal(np.bincount(first).take(first), 1)


def cie_addresses(trial: Trial, fdes: Numbers) -> Numbers:
    """The address that each placed FDE gives for its CIE."""
    back = read_words(trial.memory.data, trial.offset[fdes] + WORD.size, WORD.size)
    addresses: Numbers = trial.address[fdes] + WORD.size - back
    return addresses


def _output_section(family: str) -> str:
    return ".text" if family.startswith(".text.") else family.removesuffix(".local")
