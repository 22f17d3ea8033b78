"""Range-extension thunks, and the workaround for a CPU erratum.

A branch instruction has a limited range, such as 128 MiB either way on AArch64. If its target is
further away, the linker sends it to a *thunk* nearby: a few instructions that can jump anywhere.

Which branches need one is known only after the layout, and making room for thunks changes the
layout. So an attempt that finds too little room records how much it needs, and the link is done
again. The room never shrinks from one attempt to the next, so this ends.

The room is an *island* at one end of the branch's input section. An island starts with a jump over
itself, because code may fall through from one section into the next.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import BranchStub
from linkmodel.formats.elf.abi import STT
from linkmodel.formats.elf.file import Section
from linkmodel.link.columns import numbers
from linkmodel.link.emit.places import OutputSection, Place
from linkmodel.link.emit.references import Reference
from linkmodel.link.emit.state import Island, Link
from linkmodel.link.errors import ErrorKind, LinkFailed

_TIGHT_ATTEMPTS = 3
"""Making room for an erratum fix moves the code after it, which can trigger the erratum elsewhere.
A large program could need an attempt for each case. After this many attempts, such room is
therefore made of whole pages."""


def reserve_island(link: Link, output: OutputSection, section: Section, is_after: bool) -> None:
    """Makes the room before or after this section that an earlier attempt asked for."""
    if not (link.island_sizes and (thunks := link.cpu.thunks)):
        return
    for state in range(1 + link.plan.arch.state_bit):
        island = Island(section, is_after, state)
        if not (count := link.island_sizes.get(island)):
            continue
        size = thunks.size * (1 + count)
        if link.cpu.erratum and island in link.padded_islands:
            gap = -output.size % thunks.align
            size += -(gap + size) % link.cpu.erratum.period
        link.islands[island] = start = output.append(link.cpu.nops(size), thunks.align)
        start.write(thunks.jump(state, size + state))
        link.add_mapping_symbols(start, thunks.marks[state][:1])
        for number in range(1, 1 + count):
            link.add_mapping_symbols(start.plus(number * thunks.size), thunks.marks[state])


def _island_near(link: Link, reference: Reference) -> Island:
    state = link.plan.arch.relocations[reference.relocation.type].state
    return _island_at(reference.section, reference.relocation.offset)._replace(state=state)


def _island_at(section: Section, offset: int) -> Island:
    """The island at the nearer end of the section."""
    return Island(section, is_after=2 * offset >= section.size)


class Islands:
    """Hands out the room in the islands, and counts how much is asked for."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._taken: dict[Island, dict[Hashable, int]] = defaultdict(dict)

    def room_near(self, reference: Reference, purpose: Hashable) -> Place | None:
        return self.room_on(_island_near(self._link, reference), purpose)

    def room_on(self, island: Island, purpose: Hashable) -> Place | None:
        """Returns the place for a thunk, or None if this attempt has too little room. Requests with
        an equal `purpose`, such as the same destination, share one thunk."""
        link, taken = self._link, self._taken[island]
        number = taken.setdefault(purpose, 1 + len(taken))
        if link.cpu.thunks is None or number > link.island_sizes.get(island, 0):
            return None
        return link.islands[island].plus(number * link.cpu.thunks.size)

    def sizes(self) -> dict[Island, int]:
        """The most thunks that any attempt so far has asked of each island."""
        had = self._link.island_sizes
        return {**had, **{i: max(len(own), had.get(i, 0)) for i, own in self._taken.items()}}


def add_thunks(link: Link, islands: Islands) -> None:
    """Redirects each branch that is out of range to a thunk."""
    if link.cpu.thunks is None:
        return
    far_jump, command = link.cpu.thunks.far_jump, link.plan.command
    is_fixed = not (command.is_position_independent or "pic-veneer" in command.layout_words)
    diverted = {}
    for number, destination in sorted(_far_branches(link)):
        reference = link.reference(number)
        if not _may_take_thunk(reference):
            continue
        if thunk := islands.room_near(reference, destination):
            row = link.plan.arch.relocations[reference.relocation.type]
            diverted[number] = thunk.plus(row.state - row.ahead - reference.relocation.addend)
            try:
                landing = _landing_place(link, islands, reference, destination)
                thunk.write(far_jump(thunk.value + row.state, landing, is_fixed))
            except OverflowError:
                raise _out_of_reach(link, reference) from None
        else:
            link.patches.is_wanted[number] = False
    link.patch(numbers(diverted), link.anchors.column(list(diverted.values())))


def _landing_place(link: Link, islands: Islands, reference: Reference, destination: int) -> int:
    """Returns the address to which a thunk jumps (rule plt.landing-pads).

    A thunk jumps indirectly, so under BTI it must arrive at a landing pad. A function that is only
    ever called directly may have none. The linker then adds a pad near it, followed by a direct
    branch."""
    target, protection, thunks = reference.target, link.protection, link.cpu.thunks
    section, offset = target.definition.section, target.definition.value
    if not (protection and thunks and section and section.is_code):
        return destination
    offset += reference.relocation.addend
    is_in_plt = target.preemptible or target.definition.type == STT.GNU_IFUNC
    if is_in_plt or link.is_dropped(target) or section.data.startswith(protection.pads, offset):
        return destination
    pad = protection.pads[0]
    place = islands.room_on(
        _island_at(link.folds.get(section, section), offset), (pad, destination)
    )
    if place is None:
        return destination
    place.write(pad + thunks.jump(place.value + len(pad), destination))
    return place.value


def _far_branches(link: Link) -> Iterator[tuple[int, int]]:
    """Yields each reference that is out of range and may use a thunk, with its destination."""
    references, patches, values = link.references, link.patches, link.anchors.values
    branches = patches.is_wanted & link.has_row(lambda row: row.branch_stub is BranchStub.THUNK)
    for row, own in link.by_row(branches.nonzero()[0]):
        aims = values(patches.operand.take(own)) + references.addend[own]
        distances = row.compute(aims, 0, values(references.place.take(own)), 0)
        is_far = ~row.fits(signed(distances, 8 * link.plan.arch.word_size))
        if row.states:  # A branch also needs a thunk if it cannot switch between Arm and Thumb.
            is_far |= ~row.is_aligned(distances)
        far = map(link.plan.arch.elf.wrap, (aims[is_far] + row.ahead).tolist())
        yield from zip(own[is_far].tolist(), far, strict=True)


def _may_take_thunk(reference: Reference) -> bool:
    """A thunk clobbers registers, which the ABI allows only in a call to another function."""
    section, _, target, _ = reference
    is_function = target.definition.type in (STT.FUNC, STT.GNU_IFUNC) or target.preemptible
    return section.is_code and (is_function or target.definition.section is not section)


def fix_errata(link: Link, islands: Islands) -> None:
    """Works around a CPU erratum, such as Cortex-A53's 843419, if an option asks for it.

    The erratum depends on the code's addresses and final bytes, so relocations are applied
    first."""
    erratum, thunks = link.cpu.erratum, link.cpu.thunks
    if not (erratum and thunks and erratum.option in link.plan.command.layout_options):
        return
    patched = link.patches.is_wanted.nonzero()[0]
    addresses = link.anchors.values(link.references.place.take(patched))
    at_risk = patched[addresses % erratum.period >= erratum.earliest]
    for reference in map(link.reference, at_risk.tolist()):
        place = reference.place
        code = place.read(erratum.length) if reference.section.is_code else b""
        if (offset := erratum.find(code, place.value)) is None:
            continue
        if harmless := erratum.avoid(code, place.value):
            place.write(harmless)
        elif thunk := islands.room_near(reference, place):
            # Move the instruction to a thunk that ends in a jump back, and put a jump in its place.
            old = place.plus(offset)
            try:
                jump = thunks.jump(old.value, thunk.value)
                back = thunks.jump(thunk.value + len(jump), old.value + len(jump))
            except OverflowError:
                raise _out_of_reach(link, reference) from None
            thunk.write(old.read(len(jump)) + back)
            old.write(jump)
        elif link.attempt > _TIGHT_ATTEMPTS:
            link.padded_islands.add(_island_near(link, reference))


def _out_of_reach(link: Link, reference: Reference) -> LinkFailed:
    why = "overflows: it is too far even for a thunk"
    return LinkFailed(link.refusal(reference, ErrorKind.OVERFLOW, "relocation.overflow", why))
