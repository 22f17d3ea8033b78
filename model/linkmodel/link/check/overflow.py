"""Values that do not fit their fields, as far as that can be told without addresses.

A constant either fits or does not. For the rest there is a bound that no sensible layout exceeds:
if the field holds that much, a linker has no excuse to refuse.
"""

from collections.abc import Collection, Iterator

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, BranchStub, Operand, Range
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import LARGE_ADDEND, Use
from linkmodel.link.symbols import Kind

# The small code model: a program lies in the low 2 GiB, unless an option moves it.
_REACH = 2**31
_ROOM_PER_NAME = 0x80
"""In the PLT, the GOT and the loader's tables together."""
_SEGMENT_GAPS = 8
_ADDRESSES = (Operand.SYMBOL, Operand.CALL)


def check_overflow(plan: Plan, uses: Collection[Use], scripted_end: int) -> Iterator[LinkError]:
    """relocation.overflow. `scripted_end` is as high as a linker script puts anything."""
    bounds = _Bounds(plan, uses, scripted_end)
    for use in uses:
        if use.row.immediate and use.row.immediate.align > 1 and use.row.operand in _ADDRESSES:
            yield from _check_alignment(use, use.row.immediate.align)
        if use.row.range is Range.WRAPS:
            continue
        if use.target.is_constant and use.row.operand in _ADDRESSES:
            yield from _check_constant(plan, use, bounds)
        elif not bounds.surely_fits(use):
            yield _may_not_fit(use)


def _may_not_fit(use: Use) -> LinkError:
    return use.permitted_error(ErrorKind.OVERFLOW, "may not fit, depending on the layout")


def _check_alignment(use: Use, align: int) -> Iterator[LinkError]:
    """A field that counts in words cannot name an address between two."""
    definition = use.target.definition
    if use.row.operand is Operand.CALL and (use.target.preemptible or not use.target.is_constant):
        is_promised = True  # Code is aligned, whatever its section says.
    elif definition.section:
        is_promised = definition.section.align >= align
    else:
        is_promised = definition.kind is not Kind.COMMON or definition.align >= align
    if not is_promised or (definition.value + use.addend) % align:
        why = f"overflows: the field can only hold a multiple of {align}"
        is_absolute = use.row.base is Base.ZERO
        is_certain = is_promised and is_absolute and definition.kind is not Kind.LINKER
        yield use.error(ErrorKind.OVERFLOW, why, certain=is_certain)


def _check_constant(plan: Plan, use: Use, bounds: "_Bounds") -> Iterator[LinkError]:
    row = use.row
    value = use.target.definition.value + use.addend
    number = signed(value, 8 * plan.arch.word_size)
    if row.base is Base.ZERO:
        if not row.fits(number):
            yield use.error(ErrorKind.OVERFLOW, f"overflows: {value:#x} does not fit")
    elif row.branch_stub is BranchStub.THUNK:
        return
    elif row.width >= 32 and not (row.fits(value) or row.fits(value - _REACH)):
        if not plan.command.is_position_independent:
            why = f"overflows: {value:#x} is out of reach"
            yield use.error(ErrorKind.OVERFLOW, why, certain=bounds.extent < _REACH)
    elif not (row.fits(bounds.extent + abs(number)) and row.fits(-bounds.extent - abs(number))):
        yield _may_not_fit(use)


class _Bounds:
    def __init__(self, plan: Plan, uses: Collection[Use], scripted_end: int) -> None:
        command, arch = plan.command, plan.arch
        is_moved = bool(command.section_starts)
        loaded = [section for section in plan.live if section.is_loaded]
        commons = [t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON]
        size = sum(s.size + s.align for s in loaded) + sum(c.size + c.align for c in commons)
        tables = _ROOM_PER_NAME * len({use.target for use in uses if not use.target.is_local})
        gaps = _SEGMENT_GAPS * (command.max_page_size or arch.max_page_size)

        starts = (address for _, address in command.section_starts)
        base = max([command.image_base or scripted_end, *starts])
        self.extent = size + base + LARGE_ADDEND
        """The highest address."""
        self.span = size + tables + gaps
        """The longest distance."""
        self.code = sum(s.size + s.align for s in loaded if s.is_code) + tables
        if is_moved or plan.script.lays_out:
            self.span = self.code = self.extent
        self.tls = sum(s.size + 2 * s.align for s in loaded if s.flags & SHF.TLS) + arch.tls.gap
        self.tls += sum(common.size + common.align for common in commons if common.is_thread_local)
        slots = {(u.row.operand, u.target) for u in uses if u.row.operand not in _ADDRESSES}
        self.got = arch.word_size * len(slots) + arch.page_size

    def surely_fits(self, use: Use) -> bool:
        row, definition = use.row, use.target.definition
        offset = definition.value + use.addend
        is_plain = not use.target.preemptible and definition.type != STT.GNU_IFUNC
        is_distance = row.base is Base.PLACE and row.operand in _ADDRESSES
        if is_distance and is_plain and definition.section is use.section:
            return row.fits(offset - use.offset)  # Relaxation only brings the two closer.
        if row.branch_stub is BranchStub.THUNK:
            return row.fits(use.section.size + use.section.size // 16)  # There is room for thunks.
        if row.operand in (Operand.TP_OFFSET, Operand.DTP_OFFSET):
            return row.fits(self.tls + abs(use.addend))
        if row.base is Base.GOT_PAGE:
            return row.fits(self.got)
        if row.width >= 32:
            return self.extent + abs(offset) < 1 << (row.width - 1)
        if row.base is Base.ZERO:
            return False
        is_code = use.section.is_code and definition.section and definition.section.is_code
        return row.fits((self.code if is_distance and is_code else self.span) + abs(use.addend))
