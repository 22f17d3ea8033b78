"""A trial layout: the addresses guessed so far, and what the sites at those addresses hold.

When a unit is placed its sites are read, by inverting each relocation type's formula over a whole
column. A site is read only if its meaning depends on its field alone. The solver gets the others.
"""

from collections.abc import Callable, Container
from enum import IntEnum
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from linkmodel.arch.code import Cpu
from linkmodel.arch.fields import read_words, write_words
from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Arch, Base, BranchStub, Operand, RelocationType
from linkmodel.formats.elf.abi import DT, PF
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.tables import NONE, Flags, Numbers
from linkmodel.link.columns import numbers, of_types
from linkspec.backends.elf.audit.bulk.keys import leaders
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.reading import staged_types
from linkspec.backends.elf.audit.decode.sequences import successors
from linkspec.backends.elf.audit.inputs.confirmed import Shrunk
from linkspec.backends.elf.audit.inputs.units import Units

_LONGEST_OPCODE, _LONGEST_FIELD = 4, 8
FIELD_SIZE = attrgetter("size")


class Form(IntEnum):
    """What is known of a site."""

    UNREAD = 0
    OPERAND = 1
    """Its operand is known, but only the solver can tell whether that is right."""
    HINT = 2
    """It also suggests an address for its goal, by way of a GOT slot or a relaxed instruction."""
    DIRECT = 3
    """Its operand is its symbol's address. It is right exactly if its claim is true."""


UNREAD, OPERAND, HINT, DIRECT = map(int, Form)


class Runs(NamedTuple):
    """Ranges of `Units.data` that are contiguous in the output, each with its file offset."""

    start: Numbers
    end: Numbers
    offset: Numbers


class _Kinds(NamedTuple):
    """Properties of relocation types. A *kind* is a type's index in `types`."""

    types: list[int]
    unread: int
    """One more kind, for the sites that are not read."""
    of_type: np.ndarray
    is_whole: Flags
    """By kind: its field holds the whole operand."""
    high_half: Numbers
    """By kind: for either half of a simple pair, the high half's type. Otherwise NONE."""


@cache
def _kinds(arch: Arch, cpu: Cpu) -> _Kinds:
    staged, rows = staged_types(arch, cpu), arch.relocations
    types = [kind for kind, row in rows.items() if row.size <= _LONGEST_FIELD]
    of_type = np.full(max(rows) + 2, len(types), np.int16)
    of_type[types] = np.arange(len(types))
    is_whole = np.array([*(kind not in staged for kind in types), False])
    high_half = np.full(len(types) + 1, NONE)
    for low, (high, *others) in cpu.follows.items():
        is_pair = not others and high not in cpu.follows and low not in successors(cpu)
        if is_pair and rows[high].is_part and rows[low].is_part and rows[low].base is Base.ZERO:
            high_half[of_type[[low, high]]] = high
    return _Kinds(types, len(types), of_type, is_whole, high_half)


class Trial:
    """A trial layout. `RelaxedTrial` extends it for CPUs whose linkers delete bytes of code."""

    relaxables: Container[int] = ()
    """The units that may shrink."""

    def __init__(self, units: Units, memory: LoadedImage) -> None:
        """The loadable segments must not overlap, and must lie below 2**62."""
        self.units, self.memory = units, memory
        self.address, self.offset, self.flags = np.zeros((3, units.count + 1), np.int64)
        """Each unit's place in memory and in the file, and its segment's permissions."""
        self.is_placed = np.zeros(units.count + 1, bool)
        """These four columns have an extra last element, so that NONE can be used as an index."""
        self.size = units.size.copy()
        """Each unit's size in the output. Unwind records and relaxed code may have shrunk."""
        self.form = np.zeros(len(units.unit), np.int8)
        self.operand, self.claim = np.empty((2, len(units.unit)), np.int64)
        self.patch = np.full(len(units.unit), NONE, np.int32)
        """The index of the dynamic relocation that fills each site, or NONE."""
        self.variant = np.zeros(len(units.unit), np.int32)
        """For a site that became a shorter jump, a number for its old and new opcodes, or 0."""
        self.got: int | None = None

        self._mask = signed(memory.mask, 64)
        loads = sorted(memory.image.loads, key=lambda load: load.vaddr)
        fields = ((s.vaddr, s.offset, s.filesz, s.memsz, s.flags) for s in loads)
        self._loads = np.array(list(fields), np.int64).T
        self._index_patches()
        self._pair_halves()
        self._head, self._head_mask = self._heads()

    def _index_patches(self) -> None:
        table = self.memory.relocation_table
        self.patch_place = table["offset"].astype(np.int64)
        self.patch_addend = table["addend"].copy()
        self.patch_info = table["symbol"].astype(np.int64) << 32 | table["type"]
        self._patch_order = self.patch_place.argsort(kind="stable")
        self._patched = self.patch_place[self._patch_order]

    def _pair_halves(self) -> None:
        """Bundle the halves of a unit that have the same target and addend, as they must agree."""
        units = self.units
        self.kinds = kinds = _kinds(self.memory.arch, self.memory.cpu)
        self.kind = kinds.of_type.take(units.type, mode="clip")
        self.is_whole = kinds.is_whole[self.kind]
        halves = np.flatnonzero(~self.is_whole)
        self.halves = halves = halves[kinds.high_half[self.kind[halves]] != NONE]
        high = kinds.high_half[self.kind[halves]]
        self.bundle = leaders(units.unit[halves], units.targets(halves), units.addend[halves], high)
        """For each of `halves`, the index in `halves` of the first of its bundle."""
        self._partner = np.full(len(units.unit) if len(halves) else 0, NONE)
        is_high = high == units.type[halves]
        for own, other in ((is_high, ~is_high), (~is_high, is_high)):
            one = np.full(len(halves), NONE)
            one[self.bundle[other]] = halves[other]
            self._partner[halves[own]] = one[self.bundle[own]]

    def _heads(self) -> tuple[Numbers, Numbers]:
        """The first word of each unit, and a mask of the bytes in it that a linker leaves alone."""
        units = self.units
        length = np.where(units.is_zeros, 0, np.minimum(units.size, 8))
        length[units.first_record : units.first_entry] = 0
        patched = np.flatnonzero(np.diff(units.first_site[: units.first_record + 1]))
        first = units.first_site[patched]
        fixed = units.position[first] - units.source[patched]
        fixed -= _LONGEST_OPCODE * units.may_be_rewritten(first)
        length[patched] = np.minimum(length[patched], fixed.clip(0))
        masks = numbers(signed((1 << 8 * size) - 1, 64) for size in range(9))
        return read_words(units.data, units.source, 8), masks[length]

    def locate(self, addresses: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        """For each address: its offset in the file, how many bytes from there on are in the file
        and how many in memory, and its permissions."""
        load = self._loads[0].searchsorted(addresses, "right") - 1
        start, offset, stored, size, flags = self._loads[:, load]
        inside = np.where(load == NONE, 1 << 62, addresses - start)
        return offset + inside, stored - inside, size - inside, flags

    def place(self, chosen: Numbers, addresses: Numbers) -> Numbers:
        """Place those of the units whose first bytes are at these addresses, and return them."""
        units, data = self.units, self.memory.data
        offset, stored, room, flags = self.locate(addresses)
        is_there = np.where(units.is_zeros[chosen], room, stored) >= self.size[chosen]
        head = read_words(data, offset.clip(0, len(data) - 8), 8)
        is_alike = (head ^ self._head[chosen]) & self._head_mask[chosen] == 0
        is_there &= is_alike | (offset > len(data) - 8)
        chosen = chosen[is_there]
        self.is_placed[chosen], self.address[chosen] = True, addresses[is_there]
        self.offset[chosen], self.flags[chosen] = offset[is_there], flags[is_there]
        self._read(units.sites_of(chosen))
        return chosen

    def place_records(self, records: Numbers, addresses: Numbers) -> Numbers:
        """Place unwind records. A linker may add zeros to the end of one, or take some away."""
        units, data = self.units, self.memory.data
        offset, stored, _, _ = self.locate(addresses)
        offset = offset.clip(0, len(data) - 8)
        old, new = units.size[records], read_words(data, offset, 4) + 4
        size, spare = np.minimum(old, new), abs(new - old)
        is_there = (new <= stored) & (size >= PC_BEGIN_OFFSET) & (spare < 8)
        last = units.first_site[records + 1] - 1
        patched = np.flatnonzero(last >= units.first_site[records])
        last = last[patched]
        fields_end = units.position[last] + of_types(self.memory.arch, FIELD_SIZE, units.type[last])
        is_there[patched] &= fields_end <= (units.source[records] + size)[patched]
        old_end = read_words(units.data, units.source[records] + old - 8, 8)
        new_end = read_words(data, (offset + new - 8).clip(0, len(data) - 8), 8)
        padding = np.where(old > new, old_end, new_end) >> (64 - 8 * spare.clip(1, 7))
        is_there &= (spare == 0) | (padding == 0)
        self.size[records[is_there]] = size[is_there]
        return self.place(records[is_there], addresses[is_there])

    def having(self, trait: Callable[[RelocationType], bool], types: Numbers) -> Flags:
        """Whether each of these relocation types has a trait."""
        return of_types(self.memory.arch, trait, types).view(bool)

    def lift(self, chosen: Numbers) -> None:
        self.is_placed[chosen] = False
        self.form[self.units.sites_of(chosen)] = UNREAD

    def inside(self, sites: Numbers) -> Numbers:
        """How far each field is from the start of its unit, in the output."""
        unit = self.units.unit[sites]
        inside: Numbers = self.units.position[sites] - self.units.source[unit]
        return inside - self.deleted(unit, inside)

    def places(self, sites: Numbers) -> Numbers:
        starts: Numbers = self.address[self.units.unit[sites]]
        return starts + self.inside(sites)

    def offsets(self, sites: Numbers) -> Numbers:
        """The file offsets of the sites' fields."""
        starts: Numbers = self.offset[self.units.unit[sites]]
        return starts + self.inside(sites)

    def targets(self, sites: Numbers) -> Numbers:
        """Each site's symbol plus its addend, if its goal is placed."""
        goal, distance = self.units.goal[sites], self.units.distance[sites]
        targets: Numbers = self.address[goal] + distance + self.units.addend[sites]
        return targets - self.deleted(goal, distance)

    def clear_fields(self, bits: np.ndarray) -> None:
        """Clear the bits of every relocated field, in an array laid out like `Units.data`."""
        for kind, sites in self.by_type(np.arange(len(self.kind))):
            row, positions = self.memory.arch.relocations[kind], self.units.position[sites]
            kept = np.zeros(1, np.int64)
            if row.immediate:
                kept = read_words(bits, positions, row.size) & signed(~row.immediate.mask, 64)
            write_words(bits, positions, row.size, kept)

    def by_type(self, sites: Numbers) -> list[tuple[int, Numbers]]:
        kinds = self.kind[sites]
        present = np.flatnonzero(np.bincount(kinds)).tolist()
        types, unread = self.kinds.types, self.kinds.unread
        return [(types[kind], sites[kinds == kind]) for kind in present if kind != unread]

    def _read(self, sites: Numbers) -> None:
        rows, halves = self.memory.arch.relocations, []
        groups = self.by_type(sites)
        for kind, own in sorted(groups, key=lambda group: rows[group[0]].base is Base.GOT):
            if self.is_whole[own[0]]:
                self._read_whole(kind, own)
            elif self.kinds.high_half[self.kind[own[0]]] != NONE:
                halves.append((kind, own))
        if halves:
            self._read_pairs(halves)

    def _shares(self, kind: int, sites: Numbers) -> tuple[Numbers, Numbers]:
        """Return each field's value with its origin (P or the GOT) added back, and its address.

        A site whose instruction was changed is marked as unread."""
        units, row = self.units, self.memory.arch.relocations[kind]
        unit, inside = units.unit[sites], self.inside(sites)
        words = read_words(self.memory.data, self.offset[unit] + inside, row.size)
        self.form[sites] = OPERAND
        if row.immediate:
            changes = words ^ read_words(units.data, units.position[sites], row.size)
            is_changed = changes & signed(~row.immediate.mask, 64) != 0
            self.form[sites[is_changed & (self.variant[sites] == 0)]] = UNREAD
        places = self.address[unit] + inside
        values = row.extract(words)
        return values + row.origin(places, signed(self.got or 0, 64), values), places

    def _read_whole(self, kind: int, sites: Numbers) -> None:
        memory, row = self.memory, self.memory.arch.relocations[kind]
        if row.base is Base.GOT and self.got is None:
            self.got = memory.image.tags.get(DT.PLTGOT)
        has_got = self.got is not None and 0 <= self.got < 1 << 62
        is_wide = row.size > memory.word_size and not row.immediate
        if is_wide or row.base is Base.GOT_PAGE or (row.base is Base.GOT and not has_got):
            return
        shares, places = self._shares(kind, sites)
        is_here: Flags | bool = row.base is not Base.ZERO or not memory.here
        if memory.arch.holds_address(row) and len(self._patched):
            self.patch[sites] = patch = self._patches_at(places)
            shares = np.where(patch == NONE, shares, self.patch_addend[patch])
            is_here = self._is_own_address(patch)
            is_fixed = self.flags[self.units.unit[sites]] & PF.W.value == 0
            self.form[sites[is_fixed & (patch != NONE)]] = UNREAD
        if memory.slot_size > memory.word_size:  # On x32, addresses do not wrap at 32 bits.
            self.form[sites[shares - self.units.addend[sites] >> 32 != 0]] = UNREAD
        self.operand[sites] = operands = shares - self.units.addend[sites] & self._mask
        if row.operand is Operand.GOT and self.got is None:
            self.got = int(operands[0])
        self._claim(kind, sites, operands, is_here)

    def _read_pairs(self, halves: list[tuple[int, Numbers]]) -> None:
        for kind, sites in halves:
            self.claim[sites] = self._shares(kind, sites)[0]
        every = np.concatenate([sites for _, sites in halves])
        partner = self._partner[every]
        totals = self.claim[every] + self.claim[partner] - self.units.addend[every]
        self.operand[every] = totals & self._mask
        self.form[every[(partner == NONE) | (self.form[partner] == UNREAD)]] = UNREAD
        for _, sites in halves:
            high = int(self.kinds.high_half[self.kind[sites[0]]])
            is_here = self.memory.arch.relocations[high].base is not Base.ZERO
            self._claim(high, sites, self.operand[sites], is_here or not self.memory.here)

    def _claim(self, kind: int, sites: Numbers, operands: Numbers, is_here: Flags | bool) -> None:
        """Record where each site says that its goal starts.

        `is_here` says whether an operand is an address in this module."""
        units, row = self.units, self.memory.arch.relocations[kind]
        if row.operand not in (Operand.SYMBOL, Operand.CALL, Operand.GOT_SLOT):
            return
        has_claim = (units.goal[sites] != NONE) & (self.form[sites] != UNREAD) & is_here
        if not has_claim.all():
            sites, operands = sites[has_claim], operands[has_claim]
        if row.operand is Operand.GOT_SLOT:
            is_bypassed = False if row.immediate else self._has_new_opcode(sites)
            operands = np.where(is_bypassed, operands, self._slot_contents(operands))
        self.form[sites] = HINT if row.operand is Operand.GOT_SLOT else DIRECT
        self.claim[sites] = operands - units.distance[sites] & self._mask

    def _has_new_opcode(self, sites: Numbers) -> Flags:
        units = self.units
        offsets = (self.offsets(sites) - 2).clip(0)
        old = read_words(units.data, units.position[sites] - 2, 2)
        return np.not_equal(read_words(self.memory.data, offsets, 2), old)

    def _slot_contents(self, slots: Numbers) -> Numbers:
        data, size = self.memory.data, self.memory.word_size
        held = read_words(data, self.locate(slots)[0].clip(0, len(data) - size), size)
        if not len(self._patched):
            return held
        patch = self._patches_at(slots)
        return np.where(patch == NONE, held, self.patch_addend[patch])

    def _patches_at(self, places: Numbers) -> Numbers:
        found = self._patched.searchsorted(places).clip(max=len(self._patched) - 1)
        return np.where(self._patched[found] == places, self._patch_order[found], NONE)

    def _is_own_address(self, patch: Numbers) -> Flags:
        if not self.memory.here:
            return np.equal(patch, NONE)
        is_relative: Flags = self.patch_info[patch] == int(self.memory.arch.dynamic.relative)
        is_relative[patch == NONE] = False
        return is_relative

    def agrees(self, sites: Numbers | slice) -> Flags:
        """Whether each site claims the place that its goal has."""
        goal = self.units.goal[sites]
        has_claim = (self.form[sites] >= HINT) & self.is_placed[goal]
        agrees: Flags = has_claim & (self.claimed(sites) == self.address[goal])
        return agrees

    def claimed(self, sites: Numbers | slice) -> Numbers:
        """Where each site says that its goal starts, allowing for bytes deleted from the goal."""
        claims: Numbers = self.claim[sites]
        if not self.relaxables:
            return claims
        deleted = self.deleted(self.units.goal[sites], self.units.distance[sites])
        return claims + deleted & self._mask

    def refuting(self, sites: Numbers) -> Numbers:
        """Those of the sites that are wrong if their goals are where they have been placed."""
        units, rows = self.units, self.memory.arch.relocations
        is_judged = (self.form[sites] == DIRECT) & self.is_placed[units.goal[sites]]
        sites = sites[is_judged & ~self.agrees(sites)]
        wrong = [sites[:0]]
        for kind, own in self.by_type(sites):
            if rows[kind].branch_stub is BranchStub.THUNK:
                distances = rows[kind].compute(self.targets(own), 0, self.places(own), 0)
                own = own[rows[kind].fits(distances) & rows[kind].is_aligned(distances)]
            wrong.append(own)
        return np.concatenate(wrong)

    # The methods below matter only where code may shrink, and `RelaxedTrial` overrides them.

    def deleted(self, units: Numbers, offsets: Numbers) -> Numbers | int:
        """How many bytes of each unit were deleted before an offset."""
        return 0

    def fit(self, chosen: Numbers, addresses: Numbers) -> Flags:
        """Give unplaced units the shapes that they have at these addresses. Return which fit."""
        return np.ones(len(chosen), bool)

    def size_at(self, unit: int, address: int) -> int | None:
        """The unit's size at an address, or None if it does not fit there."""
        return int(self.size[unit])

    def starts(self, units: Numbers, offsets: Numbers, claims: Numbers) -> Numbers:
        """Where units start, given claims that were made for labels at these offsets."""
        return claims

    def fixed_bits(self, positions: Numbers) -> Numbers | int:
        """A mask for the words at these offsets of `Units.data`, with label differences cleared."""
        return -1

    def runs(self, placed: Numbers) -> Runs:
        start = self.units.source[placed]
        return Runs(start, start + self.size[placed], self.offset[placed])

    def mark_deletions(self, differences: np.ndarray) -> None:
        """Mark shortened slacks as changed, except for valid padding and jumps that were read."""

    def wrong_sums(self) -> Numbers:
        """The sites of the label differences that are wrong under this layout."""
        return numbers(())

    def implied(self, is_fixed: Flags) -> Numbers:
        """The label differences that are right, and the followers, which go with their leads."""
        return numbers(())

    def shrunk(self) -> Shrunk | None:
        return None
