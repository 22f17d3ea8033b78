"""The bulk check's trial layout, for a CPU whose linkers delete bytes of code, such as RISC-V.

Such a CPU's objects differ from others in three ways.

- An offset in a section moves by the number of bytes deleted before it. See `shapes`.
- A call may become a shorter jump. It is then read as that jump's own relocation type.
- Sites work together by way of labels. A low half names its high half, and a label difference is
  two sites at one field. The first site of such a pair is the *lead*, and the other its *follower*.
"""

from functools import cached_property

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.arch.immediate import signed, unsigned
from linkmodel.arch.shrinking import Shrinking
from linkmodel.arch.table import Base, Effect, Operand, RelocationType
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, is_among, positions
from linkmodel.link.columns import of_types, spans
from linkspec.backends.elf.audit.bulk.keys import leaders
from linkspec.backends.elf.audit.bulk.shapes import Shapes
from linkspec.backends.elf.audit.bulk.trial import FIELD_SIZE, OPERAND, UNREAD, Runs, Trial
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.confirmed import Shrunk
from linkspec.backends.elf.audit.inputs.units import Units

_SHORTEST_POINTER = 32
"""A label difference with fewer bits is too narrow to locate its label."""


def _is_labelled_high(row: RelocationType) -> bool:
    """A TLS descriptor's sequence has more steps, and is left to the solver."""
    return row.base is Base.PLACE and row.is_part and row.operand is not Operand.TLS_DESCRIPTOR


def _is_labelled_low(row: RelocationType) -> bool:
    return row.operand is Operand.PAIRED and row.size > 0


def _is_plus(row: RelocationType) -> bool:
    return row.effect is Effect.ADD or row.effect is Effect.START


def _is_minus(row: RelocationType) -> bool:
    return row.effect is Effect.SUBTRACT


def _width(row: RelocationType) -> int:
    return row.width


class RelaxedTrial(Trial):
    def __init__(self, units: Units, memory: LoadedImage, shrinking: Shrinking) -> None:
        super().__init__(units, memory)
        self._fixed_bits = np.full(len(units.data), 0xFF, np.uint8)
        self.clear_fields(self._fixed_bits)
        self.shapes = Shapes(units, memory, shrinking, self._fixed_bits)
        self.relaxables = self.shapes.relaxables
        self._head_mask[self.shapes.may_shrink[:-1]] = 0  # `fit` compares these.
        self._own_kind = self.kind.copy()
        self._variants: dict[object, int] = {}
        self._site_size = of_types(memory.arch, FIELD_SIZE, units.type)

        self._leave_lone_halves()
        self._lead = np.full(len(units.unit), NONE)
        """The lead of each site that is a follower, or NONE."""
        self._follower = np.full(len(units.unit), NONE)
        """One follower of each site that is a lead, or NONE."""
        self._pair_by_label()
        self._sums = self._pair_terms()
        """The first terms of the label differences that can only be checked once all is placed."""
        self._followers = np.flatnonzero(self._lead != NONE)
        self._bundle_followers()

    def _bundle_followers(self) -> None:
        """Bundle each lead with its followers, so that they must agree and are settled together."""
        followers = self._followers
        self._follower[self._lead[followers]] = followers
        leads = np.flatnonzero(self._follower != NONE)
        bundle = np.append(np.arange(len(leads)), leads.searchsorted(self._lead[followers]))
        self.bundle = np.append(self.bundle, len(self.halves) + bundle)
        self.halves = np.concatenate((self.halves, leads, followers))

    def _leave_lone_halves(self) -> None:
        """Leave all of a section's halves for a target to the solver, if one has no partner.

        Such a low half may share a high half with another addend, which may have been deleted."""
        units, halves = self.units, self.halves
        group = leaders(units.unit[halves], units.targets(halves))
        self._partner[halves[is_among(group, group[self._partner[halves] == NONE])]] = NONE

    def _pair_by_label(self) -> None:
        units = self.units
        highs = np.flatnonzero(self.having(_is_labelled_high, units.type))
        is_low = self.having(_is_labelled_low, units.type) & (units.addend == 0)
        lows = np.flatnonzero(is_low & (units.goal == units.unit))
        labels = units.source[units.unit[lows]] + units.distance[lows]
        high = np.append(highs, NONE)[positions(labels, units.position[highs])]
        is_paired = (high != NONE) & (units.unit[high] == units.unit[lows])
        self._lead[lows[is_paired]] = high[is_paired]

    def _pair_terms(self) -> Numbers:
        """Pair the terms of each `A - B` that locates A, as B is in the site's own unit.

        Returns the first terms of the other label differences."""
        units, arch = self.units, self.memory.arch
        is_joined = np.zeros(len(units.unit) + 1, bool)
        is_joined[1:-1] = (np.diff(units.position) == 0) & (np.diff(units.unit) == 0)
        plus = np.flatnonzero(~is_joined[:-2] & is_joined[1:-1] & ~is_joined[2:])
        first, second = units.type[plus], units.type[plus + 1]
        width = of_types(arch, _width, first)
        is_pair = self.having(_is_plus, first) & self.having(_is_minus, second)
        is_pair &= (width == of_types(arch, _width, second)) & (width <= 64)
        is_pair &= (units.goal[plus] != NONE) & (units.goal[plus + 1] != NONE)
        is_pointer = is_pair & (units.goal[plus + 1] == units.unit[plus])
        is_pointer &= width >= _SHORTEST_POINTER
        self._lead[plus[is_pointer] + 1] = plus[is_pointer]
        return plus.compress(is_pair & ~is_pointer)

    def deleted(self, units: Numbers, offsets: Numbers) -> Numbers:
        return self.shapes.deleted(units, offsets)

    def fit(self, chosen: Numbers, addresses: Numbers) -> Flags:
        fits = self.shapes.fit(chosen, addresses)
        sizes = self.units.size[chosen := chosen[self.shapes.may_shrink[chosen]]]
        self.size[chosen] = sizes - self.deleted(chosen, sizes)
        return fits

    def starts(self, units: Numbers, offsets: Numbers, claims: Numbers) -> Numbers:
        starts, labels = claims.copy(), claims + offsets & self._mask
        rows = np.flatnonzero(self.shapes.may_shrink[units] & (offsets != 0))
        wanted = np.stack((units[rows], offsets[rows], labels[rows]), 1).tolist()
        starts[rows] = [signed(self.shapes.start_of(*each), 64) for each in wanted]
        return starts

    def size_at(self, unit: int, address: int) -> int | None:
        return self.shapes.size_at(unit, address)

    def fixed_bits(self, positions: Numbers) -> Numbers:
        return read_words(self._fixed_bits, positions, 8)

    def place(self, chosen: Numbers, addresses: Numbers) -> Numbers:
        fits = self.fit(chosen, addresses)
        return super().place(chosen[fits], addresses[fits])

    def _read(self, sites: Numbers) -> None:
        self._retype(sites)
        super()._read(sites)
        sites = sites[(self._lead[sites] != NONE) | (self._follower[sites] != NONE)]
        groups, rows = self.by_type(sites), self.memory.arch.relocations
        for kind, own in groups:
            self.operand[own] = self._share(kind, own)
        is_following = self._lead[sites] != NONE
        lead = np.where(is_following, self._lead[sites], sites)
        follower = np.where(is_following, sites, self._follower[sites])
        totals = self.operand[lead] + self.operand[follower] - self.units.addend[lead]
        self.operand[sites] = totals & self._mask
        self.form[sites[(self.form[lead] == UNREAD) | (self.form[follower] == UNREAD)]] = UNREAD
        for kind, own in groups:
            if not _is_minus(rows[kind]):
                self._claim(kind, own, self.operand[own], is_here=True)

    def _share(self, kind: int, sites: Numbers) -> Numbers:
        """Each site's share of its value. The shares of a lead and a follower add up to it."""
        row = self.memory.arch.relocations[kind]
        if row.effect is Effect.SET:
            return self._shares(kind, sites)[0]
        self.form[sites] = OPERAND
        return self.targets(sites) if _is_minus(row) else signed(self._added(row, sites), row.width)

    def _added(self, row: RelocationType, sites: Numbers) -> Numbers:
        """What the linker has added to the fields of these first terms."""
        units = self.units
        new = row.extract(read_words(self.memory.data, self.offsets(sites), row.size))
        if row.effect is Effect.START:
            return new
        return new - row.extract(read_words(units.data, units.position[sites], row.size))

    def _retype(self, sites: Numbers) -> None:
        """Mark the sites that have lost bytes as unread, unless they are now known short jumps."""
        units, shapes = self.units, self.shapes
        sites = sites[shapes.may_shrink[units.unit[sites]]]
        self.kind[sites], self.variant[sites] = self._own_kind[sites], 0
        start = units.position[sites]
        slacks = shapes.end.searchsorted(start, "right").clip(max=len(shapes.end) - 1)
        is_cut = shapes.start[slacks] + shapes.length[slacks] < shapes.end[slacks]
        is_cut &= shapes.start[slacks] < start + self._site_size[sites].clip(1)
        is_cut &= start < shapes.end[slacks]
        sites, slacks = sites[is_cut], slacks[is_cut]
        self.kind[sites] = self.kinds.unread
        is_alone = np.bincount(slacks)[slacks] == 1
        is_alone &= (units.position[sites] == shapes.start[slacks]) & self.is_whole[sites]
        self._find_jumps(sites[is_alone], slacks[is_alone])

    def _find_jumps(self, sites: Numbers, slacks: Numbers) -> None:
        """Give each short jump its new type, and a variant for its old and new opcodes."""
        units, shapes, rows = self.units, self.shapes, self.memory.arch.relocations
        data, lengths = self.memory.data, shapes.length[slacks]
        new = read_words(data, self.offsets(sites).clip(max=len(data) - 8), 8)
        old = read_words(units.data, shapes.start[slacks], 8)
        while len(sites):
            slack, length, code = shapes.slacks[slacks[0]], int(lengths[0]), int(new[0])
            is_alike = (old == old[0]) & (lengths == length)
            is_alike &= units.type[sites] == units.type[sites[0]]
            forms = (f for f in slack.forms if f.length == length and code & f.mask == f.bits)
            if form := next(forms, None):
                is_alike &= new & form.mask == form.bits
            if form and form.type is not None and _is_all_of(rows[form.type], form.mask):
                key = int(old[0]), int(units.type[sites[0]]), form
                variant = self._variants.setdefault(key, len(self._variants) + 1)
                self.variant[sites[is_alike]] = variant
                self.kind[sites[is_alike]] = self.kinds.of_type[form.type]
            sites, slacks, lengths, old, new = (
                column[~is_alike] for column in (sites, slacks, lengths, old, new)
            )

    def runs(self, placed: Numbers) -> Runs:
        shapes = self.shapes
        start = self.units.source[placed]
        end = start + np.where(shapes.may_shrink[:-1], self.units.size, self.size)[placed]
        slacks = shapes.shortened(shapes.slacks_of(placed))
        kept = shapes.length[slacks]
        after = self.offset[shapes.unit[slacks]] + shapes.kept_offsets(slacks) + kept
        start, offset = np.append(shapes.end[slacks], start), np.append(after, self.offset[placed])
        # Stable, so that an empty last run stays with its unit.
        order = start.argsort(kind="stable")
        return Runs(start[order], np.sort(np.append(end, shapes.start[slacks])), offset[order])

    def mark_deletions(self, differences: np.ndarray) -> None:
        shapes = self.shapes
        slacks = np.flatnonzero(self.is_placed[shapes.unit])
        cut = shapes.shortened(slacks)
        is_jump = is_among(shapes.start[cut], self.units.position[self.variant != 0])
        is_cut = ~(is_jump | shapes.is_padding[cut])
        differences[spans(shapes.start[cut[is_cut]], shapes.end[cut[is_cut]])] = 0xFF
        padding = slacks[shapes.is_padding[slacks]]
        offsets = self.offset[shapes.unit[padding]] + shapes.kept_offsets(padding)
        columns = shapes.start[padding], shapes.end[padding], offsets, shapes.length[padding]
        for start, end, offset, length in np.stack(columns, 1).tolist():
            kept = self.memory.data[offset : offset + length]
            is_right = kept == self.units.data[start:end] or self.memory.cpu.is_padding(kept)
            differences[start:end] = 0 if is_right else 0xFF

    @cached_property
    def _is_right_sum(self) -> Flags:
        """Whether each label difference is right. Use it only once the guess is complete."""
        is_right = np.zeros(len(self.units.unit), bool)
        sums = self._sums[self.is_placed[self.units.unit[self._sums]]]
        for kind, own in self.by_type(sums):
            row = self.memory.arch.relocations[kind]
            error = self._added(row, own) - self.targets(own) + self.targets(own + 1)
            is_right[own] = unsigned(error, row.width) == 0
        return is_right[self._sums]

    def _have_all(self, flags: Flags) -> Flags:
        """For each label difference, whether its unit and those of both labels have this flag."""
        unit, goal, sums = self.units.unit, self.units.goal, self._sums
        have: Flags = flags[unit[sums]] & flags[goal[sums]] & flags[goal[sums + 1]]
        return have

    def wrong_sums(self) -> Numbers:
        wrong = self._sums[self._have_all(self.is_placed) & ~self._is_right_sum]
        return np.append(wrong, wrong + 1)

    def implied(self, is_fixed: Flags) -> Numbers:
        right = self._sums[self._have_all(is_fixed) & self._is_right_sum]
        followers = self._followers[self.form[self._followers] != UNREAD]
        return np.concatenate((right, right + 1, followers))

    def shrunk(self) -> Shrunk:
        shapes = self.shapes
        start = shapes.start + shapes.length
        offset, size = start - self.units.source[shapes.unit], shapes.end - start
        return Shrunk(shapes.shaper, shapes.relaxables, shapes.unit, offset, size)


def _is_all_of(row: RelocationType, opcode: int) -> bool:
    """Whether the bits of `opcode` and the relocated field make up the whole instruction."""
    return int.from_bytes(row.mask, "little") | opcode == (1 << 8 * row.size) - 1
