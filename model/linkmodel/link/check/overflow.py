"""Relocated values that do not fit their fields, as far as that is known without addresses.

A constant has one value in every layout. So has a distance within one section, or between addresses
that options fix. If such a value does not fit, the link must be refused. Any other value has a
bound that no reasonable layout exceeds. If the field can hold that bound, a linker may not refuse
the link.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, BranchStub, Effect, Operand, Range
from linkmodel.formats.elf.abi import SHF, SHT, STT
from linkmodel.formats.elf.file import Section
from linkmodel.link.columns import NONE
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.use_kinds import Extremes
from linkmodel.link.resolve.uses import LARGE_ADDEND, Alike, Use, Uses
from linkmodel.link.symbols import Kind

# The small code model: a program lies in the low 2 GiB, unless an option moves it.
_REACH = 2**31
_ROOM_PER_NAME = 0x80
"""An upper bound on the bytes that one symbol takes in the PLT, the GOT and the dynamic tables."""
_SEGMENT_GAPS = 8
_ADDRESSES = (Operand.SYMBOL, Operand.CALL)
_TLS = SHF.TLS.value


def check_overflow(plan: Plan, uses: Uses, scripted_end: int) -> Iterator[LinkError]:
    """Rule relocation.overflow. `scripted_end` is the highest address that a linker script may
    give."""
    bounds = _Bounds(plan, uses, scripted_end)
    to_check = [kind for kind in uses.kinds if _needs_checking(kind, bounds)]
    for use in Uses(plan, to_check):
        yield from _check_alignment(use)
        if use.row.range is Range.WRAPS:
            continue
        if (best := _best_that_overflows(plan, use)) is not None:
            if use.row.is_absolute and use.row.operand is Operand.SYMBOL:
                best %= 1 << 8 * plan.arch.word_size  # Show it as an unsigned address.
            why = f"overflows in any layout: {best:#x} does not fit in {use.row.width} bits"
            yield use.error(ErrorKind.OVERFLOW, why)
        elif _is_constant(use):
            yield from _check_constant(plan, use, bounds)
        elif not bounds.surely_fits(use, _extremes_of(use)):
            yield _may_not_fit(use)


def _needs_checking(kind: Alike, bounds: "_Bounds") -> bool:
    """Whether the uses of a kind must be checked one by one."""
    use = kind.example
    if any(_check_alignment(use)):
        return True
    if use.row.range is Range.WRAPS:
        return False
    return _is_constant(use) or not bounds.surely_fits(use, kind.extremes)


def _is_constant(use: Use) -> bool:
    return use.target.is_constant and use.row.operand in _ADDRESSES


def _extremes_of(use: Use) -> Extremes:
    offset = use.target.definition.value + use.addend
    distance = offset - use.offset
    return Extremes(abs(offset), abs(use.addend), use.section.size, distance, distance)


def _may_not_fit(use: Use) -> LinkError:
    return use.permitted_error(ErrorKind.OVERFLOW, "may not fit, depending on the layout")


def _is_direct(use: Use) -> bool:
    """Whether the field holds the target's own address, and never that of a PLT entry or a
    thunk."""
    row, target = use.row, use.target
    is_stubbed = target.preemptible or target.definition.type == STT.GNU_IFUNC
    is_plain = row.effect is Effect.SET and not row.states
    return is_plain and not is_stubbed and row.branch_stub is not BranchStub.THUNK


def _best_that_overflows(plan: Plan, use: Use) -> int | None:
    """The value nearest to zero that any layout gives, if even that does not fit. Otherwise
    None."""
    row = use.row
    limits = _limits(plan, use) if _is_direct(use) and not use.section.may_shrink else None
    if limits is None or (row.immediate and row.immediate.coding):
        return None
    least = min(max(0, limits[0]), limits[1])
    # A pair of instructions that cannot reach back to a low address could build it from zero.
    is_pair = row.immediate and row.width >= 32 and row.base is Base.PLACE
    could_be_rewritten = is_pair and least < 0 and not plan.command.is_position_independent
    return None if row.fits(least) or row.tolerates(least) or could_be_rewritten else least


def _limits(plan: Plan, use: Use) -> tuple[int, int] | None:
    """The least and the greatest value in any layout, if the inputs and options determine them."""
    row, own, bits = use.row, use.target.definition, 8 * plan.arch.slot_size
    offset, home = signed(own.value + use.addend, bits), own.section
    if row.operand is Operand.TP_OFFSET and home and own.is_thread_local:
        return (offset, 1 << bits) if plan.arch.tls.is_above else (-1 << bits, offset - home.size)
    if row.operand not in _ADDRESSES or row.base not in (Base.PLACE, Base.ZERO):
        return None
    is_distance, is_fixed = row.base is Base.PLACE, not plan.command.is_position_independent
    if is_distance and home is use.section:
        distance = signed(offset - use.offset, bits)
        return distance, distance
    origins = _starts(plan, use.section) if is_distance else range(1)
    if home and (is_distance or is_fixed):
        starts = _starts(plan, home) or (range(0) if is_distance else _above_base(plan, home))
    elif own.kind is Kind.ABSOLUTE and is_distance and is_fixed:
        starts = range(1)
    else:
        return None
    if not (starts and origins):
        return None
    least = signed(starts[0] + offset - origins[-1] - (use.offset if is_distance else 0), bits)
    return least, least + starts[-1] - starts[0] + origins[-1] - origins[0]


def _starts(plan: Plan, section: Section) -> range:
    """The addresses at which the section may start, if an option fixes its output section's address
    and that holds only input sections. Otherwise the range is empty."""
    start = dict(plan.command.section_starts).get(section.name)
    if start is None or plan.script.lays_out or plan.command.icf != "none":
        return range(0)
    has_thunks = plan.arch.has_thunks
    is_moved = section.may_shrink or section.flags & SHF.MERGE or (has_thunks and section.is_code)
    if is_moved or section.type == SHT.NOBITS:
        return range(0)
    others = (s for s in plan.live if f"{s.name}.".startswith(f"{section.name}."))
    room = sum(s.size + s.align + section.align for s in others if s is not section)
    return range(start, start + room + -start % section.align + 1)


def _above_base(plan: Plan, section: Section) -> range:
    """The addresses at which the section may start, if it must lie above a stated image base."""
    base, is_moved = plan.command.image_base, plan.command.section_starts or plan.script.lays_out
    if (
        not base
        or is_moved
        or not section.is_loaded
        or section.may_shrink
        or section.flags & SHF.MERGE
    ):
        return range(0)
    return range(base, 1 << 8 * plan.arch.word_size)


def _check_alignment(use: Use) -> Iterator[LinkError]:
    """A field that counts in units of several bytes can hold only an aligned value."""
    definition, align = use.target.definition, use.row.immediate.align if use.row.immediate else 1
    if align == 1 or use.row.operand not in _ADDRESSES or use.row.ahead:
        return
    if use.row.operand is Operand.CALL and (use.target.preemptible or not use.target.is_constant):
        is_promised = True  # Code is aligned, whatever its section says.
    elif definition.section:
        is_promised = definition.section.align >= align
    else:
        is_promised = definition.kind is not Kind.COMMON or definition.align >= align
    if not is_promised or (definition.value + use.addend) % align:
        why = f"overflows: the field can only hold a multiple of {align}"
        is_certain = is_promised and definition.kind is not Kind.LINKER
        if use.row.base is not Base.ZERO:  # The site must be aligned in any layout, too.
            least = min(use.section.align, definition.section.align if definition.section else 1)
            is_certain = _is_direct(use) and least >= align and not use.offset % align
        yield use.error(ErrorKind.OVERFLOW, why, certain=is_certain)


def _check_constant(plan: Plan, use: Use, bounds: "_Bounds") -> Iterator[LinkError]:
    row = use.row
    value = use.target.definition.value + use.addend
    number = signed(value, 8 * plan.arch.slot_size)
    if row.base is Base.ZERO:
        if not row.fits(number):
            why = f"overflows: {value:#x} does not fit"
            yield use.error(ErrorKind.OVERFLOW, why, certain=not row.tolerates(number))
        elif row.tolerated is Range.WRAPS and (value | use.target.definition.value) >> row.width:
            # Its ABI states no range, so a linker may want the symbol and the sum to be unsigned.
            yield use.permitted_error(ErrorKind.OVERFLOW, "does not fit for every linker")
    elif row.branch_stub is BranchStub.THUNK:
        return
    elif row.width >= 32 and not (row.fits(value) or row.fits(value - _REACH)):
        if not plan.command.is_position_independent:
            why = f"overflows: {value:#x} is out of reach"
            may_wrap = row.tolerates(value) or row.tolerates(value - _REACH)
            is_certain = bounds.extent < _REACH and not may_wrap
            yield use.error(ErrorKind.OVERFLOW, why, certain=is_certain)
    elif not (row.fits(bounds.extent + abs(number)) and row.fits(-bounds.extent - abs(number))):
        yield _may_not_fit(use)


class _Bounds:
    """Upper bounds on the addresses and distances in any reasonable layout."""

    def __init__(self, plan: Plan, uses: Uses, scripted_end: int) -> None:
        self._plan, self._uses, command, common = plan, uses, plan.command, Kind.COMMON
        self._loaded = [section for section in plan.live if section.is_loaded]
        self._commons = [t.definition for t in plan.symbols.values() if t.definition.kind is common]
        self._size = sum([s.size + s.align for s in self._loaded])
        self._size += sum(common.size + common.align for common in self._commons)
        self._is_moved = bool(command.section_starts) or plan.script.lays_out

        starts = (address for _, address in command.section_starts)
        base = max([command.image_base or scripted_end, *starts])
        self.extent = self._size + base + LARGE_ADDEND
        """The highest address."""

    @cached_property
    def span(self) -> int:
        """The longest distance."""
        gaps = _SEGMENT_GAPS * (self._plan.command.max_page_size or self._plan.arch.max_page_size)
        return self.extent if self._is_moved else self._size + self._tables + gaps

    @cached_property
    def code(self) -> int:
        size = sum(s.size + s.align for s in self._loaded if s.is_code)
        return self.extent if self._is_moved else size + self._tables

    @cached_property
    def tls(self) -> int:
        size = sum(s.size + 2 * s.align for s in self._loaded if s.flags & _TLS)
        size += sum(c.size + c.align for c in self._commons if c.is_thread_local)
        return size + self._plan.arch.tls.gap

    @cached_property
    def got(self) -> int:
        operands = {use.row.operand for use in self._uses.examples}.difference(_ADDRESSES)
        slots = 0
        for operand in operands:
            kinds = [kind for kind in self._uses.kinds if kind.example.row.operand is operand]
            slots += sum(map(len, _targets(Uses(self._plan, kinds))))
        return self._plan.arch.slot_size * slots + self._plan.arch.page_size

    @cached_property
    def _tables(self) -> int:
        names = self._plan.target_columns.names
        return _ROOM_PER_NAME * sum(not names[n].is_local for n in _targets(self._uses)[0])

    def surely_fits(self, use: Use, extremes: Extremes) -> bool:
        """Whether this use fits in any layout, as does any of its kind within the extremes."""
        row, definition = use.row, use.target.definition
        is_distance = row.base is Base.PLACE and row.operand in _ADDRESSES
        is_near = is_distance and definition.section is use.section
        if is_near and not use.target.preemptible and definition.type != STT.GNU_IFUNC:
            # Relaxation only brings the two closer.
            return row.fits(extremes.least_distance) and row.fits(extremes.greatest_distance)
        if row.branch_stub is BranchStub.THUNK:  # There must be room for thunks.
            return row.fits(extremes.section_size + extremes.section_size // 16)
        if row.operand in (Operand.TP_OFFSET, Operand.DTP_OFFSET):
            return row.fits(self.tls + extremes.addend)
        if row.base is Base.GOT_PAGE:
            return row.fits(self.got)
        if row.width >= 32:
            return self.extent + extremes.offset < 1 << (row.width - 1)
        if row.base is Base.ZERO:
            return False
        is_code = use.section.is_code and definition.section and definition.section.is_code
        return row.fits((self.code if is_distance and is_code else self.span) + extremes.addend)


def _targets(uses: Uses) -> tuple[set[int], list[int]]:
    """The positions of the global names that are used, and the numbers of the local symbols."""
    name = uses.plan.target_columns.name
    is_used = np.zeros(len(name), bool)
    is_used[uses.plan.inputs.sites.symbol[uses.sites]] = True
    return set(name[is_used].tolist()) - {NONE}, (is_used & (name == NONE)).nonzero()[0].tolist()
