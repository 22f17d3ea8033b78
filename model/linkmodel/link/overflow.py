"""Values that do not fit their fields, as far as that can be told without addresses."""

from collections.abc import Iterable, Iterator

from linkmodel.arch.table import Base, Operand
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkmodel.link.uses import LARGE_ADDEND, Use

# The small code model: a program lies in the low 2 GiB, unless an option moves it.
_REACH = 2**31


def check_overflow(plan: Plan, uses: Iterable[Use], scripted_end: int) -> Iterator[LinkError]:
    """relocation.overflow. `scripted_end` is as high as a linker script puts anything."""
    command = plan.command
    is_moved = any("-T" in option or "section-start" in option for option in command.layout_options)
    base = command.image_base or scripted_end
    extent = _REACH if is_moved else _size(plan) + base + LARGE_ADDEND
    for use in (use for use in uses if 0 < use.row.size < plan.arch.word_size):
        row, target = use.row, use.target
        value = target.definition.value + use.addend
        is_known = target.is_constant and row.operand in (Operand.SYMBOL, Operand.CALL)
        if is_known and row.base is Base.ZERO:
            if not row.fits(value):
                yield use.error(ErrorKind.OVERFLOW, f"overflows: {value:#x} does not fit")
        elif is_known and row.size == 4 and not (row.fits(value) or row.fits(value - _REACH)):
            if not command.is_position_independent:
                why = f"overflows: {value:#x} is out of reach"
                yield use.error(ErrorKind.OVERFLOW, why, certain=extent < _REACH)
        elif row.size < 4 or extent + abs(value) >= _REACH:
            yield use.doubt(ErrorKind.OVERFLOW, "may not fit, depending on the layout")


def _size(plan: Plan) -> int:
    commons = (t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON)
    size = sum(common.size + common.align for common in commons)
    return size + sum(section.size + section.align for section in plan.live if section.is_loaded)
