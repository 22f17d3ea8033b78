"""Runs the bulk check: guesses a layout, and confirms the parts of it that have no fault.

It never reports a fault. Whatever it cannot confirm goes to the solver, which finds its place or
says what is wrong, just as it does for the whole of a small link.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from linkmodel.arch.shrinking import shrinking_of
from linkmodel.arch.table import Base, RelocationType
from linkmodel.formats.elf.abi import PF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, distinct, is_among
from linkmodel.link.columns import numbers, spans
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.bulk.contents import Rewrites, compare_contents
from linkspec.backends.elf.audit.bulk.evidence import misleading_guesses, weigh_evidence
from linkspec.backends.elf.audit.bulk.groups import (
    group_plain_sites,
    group_rewritten_sites,
    group_short_jumps,
)
from linkspec.backends.elf.audit.bulk.guess import Guesser, cie_addresses
from linkspec.backends.elf.audit.bulk.keys import leaders
from linkspec.backends.elf.audit.bulk.records import OutputFrames
from linkspec.backends.elf.audit.bulk.trial import DIRECT, UNREAD, Trial
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage, gives_got
from linkspec.backends.elf.audit.inputs.confirmed import Confirmed, Doubts, Spans
from linkspec.backends.elf.audit.inputs.inventory import Arrays
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL
from linkspec.backends.elf.audit.inputs.units import Units

_ORDERED = (".preinit_array", ".init", ".fini", ".tm_clone_table")


def can_check_in_bulk(memory: LoadedImage) -> bool:
    """Whether the segments do not overlap, and are too low to overflow 64-bit columns."""
    loads = sorted(memory.image.loads, key=lambda load: load.vaddr)
    is_apart = all(low.end <= high.vaddr for low, high in pairwise(loads))
    is_low = all(max(load.end, load.offset) < 1 << 61 for load in loads)
    return bool(loads) and is_apart and is_low


def _counts_from_got(row: RelocationType) -> bool:
    return row.base is Base.GOT


def _trial(units: Units, memory: LoadedImage) -> Trial:
    if (shrinking := shrinking_of(memory.arch)) is None:
        return Trial(units, memory)
    from linkspec.backends.elf.audit.bulk.relaxed import RelaxedTrial

    return RelaxedTrial(units, memory, shrinking)


class BulkCheck:
    def __init__(
        self,
        plan: Plan,
        memory: LoadedImage,
        seeds: Iterable[tuple[ResolvedSymbol, int]],
        arrays: Arrays,
    ) -> None:
        self.units = units = Units(plan)
        self.trial = trial = _trial(units, memory)
        self.frames = OutputFrames(units, memory)
        guess = Guesser(trial, self.frames, seeds, arrays)
        fits, self.rewrites = compare_contents(trial)
        trial.lift(np.flatnonzero(trial.is_placed & ~fits))
        self._mark_unreadable_sites()
        is_faultless = fits & ~self._faults()
        self.evidence = weigh_evidence(trial, fits, is_faultless, guess.named, guess.listed)
        self._is_fixed = is_faultless & (self.evidence.is_certain | self.evidence.is_guess)
        # In these sections the order is prescribed, so the solver can tell identical ones apart.
        is_ordered = np.array([name.startswith(_ORDERED) for name in units.family_names], bool)
        ordered = np.flatnonzero(is_ordered[units.family])
        self._is_fixed[ordered] &= self.evidence.is_certain[ordered]
        self._rests_on_order = guess.rests_on_order
        self._is_doubted = np.zeros(len(units.unit), bool)
        """By site: the solver must check it, even if it is in a group."""
        self._leader = np.full(len(units.unit), NONE, np.int32)

    def _mark_unreadable_sites(self) -> None:
        """Mark as unread the sites that were rewritten, or that disagree with their partners."""
        trial, units, rewrites = self.trial, self.units, self.rewrites
        # A rewritten sequence may cover later sites too, such as a TLS sequence's call.
        stop = units.position.searchsorted(rewrites.end).clip(rewrites.site + 1)
        self._covered = spans(rewrites.site + 1, stop)
        self._covering = rewrites.site.repeat(stop - rewrites.site - 1)
        trial.form[rewrites.site] = trial.form[self._covered] = UNREAD
        operands = trial.operand[trial.halves]
        trial.form[trial.halves[operands != operands[trial.bundle]]] = UNREAD
        # The high half of the GOT's address is shared with the loads from its slots.
        if got := units.plan.symbols.get(GOT_SYMBOL):
            name = units.plan.target_columns.names.index(got)
            trial.form[trial.halves[units.targets(trial.halves) == name]] = UNREAD
        trial.form[self._whole_bundles(trial.form[trial.halves] == UNREAD)] = UNREAD
        if trial.got is not None:
            claims = trial.operand[trial.having(gives_got, units.type) & (trial.form != UNREAD)]
            if 2 * np.count_nonzero(claims == trial.got) <= max(len(claims), 2):
                trial.form[trial.having(_counts_from_got, units.type)] = UNREAD
                trial.got = None

    def _whole_bundles(self, is_chosen: Flags) -> Numbers:
        """The halves that are in a bundle with a chosen half."""
        bundle = self.trial.bundle
        return np.compress(np.bincount(bundle, is_chosen)[bundle] > 0, self.trial.halves)

    def _faults(self) -> Flags:
        """Whether each unit is involved in a fault. It need not be the cause of that fault."""
        trial, units = self.trial, self.units
        is_faulty = np.zeros(units.count + 1, bool)
        is_faulty[:-1] = trial.address[:-1] % units.align != 0
        is_faulty[:-1] |= (units.permissions & ~trial.flags[:-1] != 0) & (trial.size > 0)
        wrong = np.append(trial.refuting(np.flatnonzero(trial.form == DIRECT)), trial.wrong_sums())
        is_faulty[units.unit[wrong]] = is_faulty[units.goal[wrong]] = True
        placed = np.flatnonzero(trial.is_placed)
        is_faulty[self._overlapping(placed)] = True

        is_stray = np.ones(len(trial.patch_place) + 1, bool)
        is_stray[trial.patch[trial.form != UNREAD]] = False
        strays = np.sort(trial.patch_place[is_stray[:-1]])
        start = trial.address[placed]
        is_patched = strays.searchsorted(start) < strays.searchsorted(start + trial.size[placed])
        is_faulty[placed[is_patched]] = True

        paired = np.flatnonzero(trial.is_placed[units.fdes])
        fdes, cies = units.fdes[paired], units.cies[paired]
        is_contradicted = ~trial.is_placed[cies] | (
            cie_addresses(trial, fdes) != trial.address[cies]
        )
        is_faulty[fdes[is_contradicted | is_faulty[cies]]] = True
        return is_faulty

    def _overlapping(self, placed: Numbers) -> Numbers:
        """The units that overlap another in a way that merging and ICF do not allow."""
        trial, units = self.trial, self.units
        is_written = units.permissions & PF.W.value != 0
        sections = placed[(placed < units.first_record) & (trial.size[placed] > 0)]
        twin = np.arange(len(sections))
        if units.plan.command.icf != "none":
            own = np.where(is_written[sections], sections, NONE)
            twin = leaders(trial.address[sections], trial.size[sections], own)
        self._folded = sections[np.bincount(twin)[twin] > 1]
        laid = Spans.of(sections[twin == np.arange(len(twin))], trial.address, trial.size)
        overlaps = np.zeros(units.count, bool)
        overlaps[laid.unit[1:]] = laid.start[1:] < laid.reach[:-1]
        overlaps[laid.unit[:-1]] |= laid.start[1:] < laid.end[:-1]
        # Merged entries and unwind records may share the bytes of anything that is constant.
        shared = placed[placed >= units.first_record]
        written = Spans.of(sections[is_written[sections]], trial.address, trial.size)
        start = trial.address[shared]
        shared = shared[written.meet(start, start + trial.size[shared])]
        return np.concatenate((sections[overlaps[sections[twin]]], shared))

    def confirmed(self) -> Confirmed:
        """The fixed units and settled sites, without those that have been withdrawn."""
        trial, units, is_guess = self.trial, self.units, self.evidence.is_guess
        is_fixed = self._is_fixed & ~misleading_guesses(
            trial, self.evidence, self._rests_on_order, self._is_fixed
        )
        is_settled = (trial.form == DIRECT) & is_fixed[units.goal] & trial.agrees(slice(None))
        is_settled[trial.implied(is_fixed)] = True
        first = int(units.first_site[units.first_record])
        self._release_unwind_records(is_fixed, first + np.flatnonzero(~is_settled[first:]))
        is_in_fixed = is_fixed[units.unit]
        is_settled &= is_in_fixed

        rest = np.flatnonzero(is_in_fixed[:first] & ~is_settled[:first])
        is_leading = ~is_among(self.rewrites.site, self._covered)
        leading = Rewrites(*(column[is_leading] for column in self.rewrites))
        self._leader[:] = NONE
        for groups in (
            group_short_jumps(trial, np.flatnonzero(is_settled & (trial.variant != 0)), is_guess),
            group_plain_sites(trial, rest[trial.form[rest] != UNREAD], is_guess),
            group_rewritten_sites(trial, leading, is_fixed, is_guess),
        ):
            self._leader[groups.site], is_settled[groups.site] = groups.leader, True
            is_settled[groups.judged] = False
        is_settled &= ~self._is_doubted
        if units.plan.command.icf == "safe":  # The solver checks whose address is taken.
            is_settled[:first] &= ~is_among(units.goal[:first], self._folded)
        is_settled[self._whole_bundles(~is_settled[trial.halves])] = False
        is_settled[self._covered] = is_settled[self._covering]

        is_explained = np.zeros(len(trial.patch_place) + 1, bool)
        is_explained[trial.patch[is_settled]] = True
        return Confirmed(
            units=units,
            address=trial.address,
            offset=trial.offset,
            size=trial.size,
            fits=trial.is_placed,
            is_fixed=is_fixed[:-1],
            is_guess=is_guess,
            has_lookalike=self.evidence.has_lookalike,
            is_settled=is_settled,
            open_sites=np.flatnonzero(is_in_fixed[:first] & ~is_settled[:first]),
            unexplained=np.flatnonzero(~is_explained[:-1]),
            got=trial.got,
            describing=self.frames.describing,
            targets=trial.targets,
            shrunk=trial.shrunk(),
        )

    def _release_unwind_records(self, is_fixed: Flags, unsettled: Numbers) -> None:
        """Leave to the solver each unwind record that has an unsettled site.

        The solver checks an FDE together with its CIE. So it gets the CIE of each such FDE, and one
        FDE of each such CIE."""
        units = self.units
        is_fixed[units.unit[unsettled]] = False
        wanted = np.flatnonzero(~is_fixed[units.cies])
        is_fixed[units.fdes[wanted[leaders(units.cies[wanted])]]] = False
        is_fixed[units.cies[~is_fixed[units.fdes]]] = False

    def withdraw(self, doubts: Doubts) -> bool:
        """Stop confirming whatever depends on the solver's doubts. Return whether any did."""
        sites, units = np.array(doubts.sites, np.int64), np.array(doubts.units, np.int64)
        is_leader = np.zeros(len(self._leader) + 1, bool)
        is_leader[self._leader[sites]] = True
        is_leader[NONE] = False
        members = np.flatnonzero(is_leader[self._leader] & ~self._is_doubted)
        has_more = not is_among(members, sites).all()
        self._is_doubted[members] = True
        # A section that no reference leads to may have been put where an identical one belongs.
        hosts = self.units.unit[np.array(doubts.wrong_sites, np.int64)]
        units = np.concatenate((units, hosts[~self.evidence.is_reached[hosts]]))
        has_more |= bool(self._is_fixed[units].any())
        self._is_fixed[units] = False
        return self._distrust_order(doubts.sections) or has_more

    def _distrust_order(self, troubled: list[Section]) -> bool:
        """Stop trusting the order of the objects that hold these sections or their targets.

        Returns whether that leaves more units to the solver."""
        units, inputs = self.units, self.units.plan.inputs
        if not troubled:
            return False
        sections = numbers(map(inputs.number_of.__getitem__, troubled))
        homes = units.plan.target_columns.section[inputs.sites.symbol[inputs.sites_of(sections)]]
        files = inputs.sections.file[np.append(sections, homes[homes != NONE])]
        before = misleading_guesses(self.trial, self.evidence, self._rests_on_order, self._is_fixed)
        self._rests_on_order[:-1] |= is_among(inputs.sections.file[units.section], distinct(files))
        after = misleading_guesses(self.trial, self.evidence, self._rests_on_order, self._is_fixed)
        return bool((after & ~before).any())
