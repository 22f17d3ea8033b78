"""The value of an expression (rule script.expression), which is None if a term's is not known."""

import operator
from collections.abc import Callable

from linkmodel.formats.elf.records import align_up
from linkmodel.formats.script.syntax import Expression, Operation, Query
from linkmodel.link.errors import Unsupported

Number = int | None
Lookup = Callable[[str | Query], Number]

_OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "~": operator.invert,
    "!": operator.not_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "ALIGN": align_up,
    "MAX": max,
    "MIN": min,
    "ABSOLUTE": int,
}


def evaluate(expression: Expression, lookup: Lookup) -> Number:
    expression = chosen_branch(expression, lookup)
    if isinstance(expression, int):
        return expression
    if not isinstance(expression, Operation):
        return lookup(expression)
    if expression.operator == "?":
        return None
    return apply(expression.operator, *(evaluate(term, lookup) for term in expression.operands))


def chosen_branch(expression: Expression, lookup: Lookup) -> Expression:
    """The other branch of `a ? b : c` is never looked at, so it may use what is undefined."""
    if isinstance(expression, Operation) and expression.operator == "?":
        condition, if_true, if_false = expression.operands
        if (holds := evaluate(condition, lookup)) is not None:
            return chosen_branch(if_true if holds else if_false, lookup)
    return expression


def apply(sign: str, *operands: Number) -> Number:
    """Arithmetic is unsigned, in 64 bits."""
    known = [operand for operand in operands if operand is not None]
    if len(known) < len(operands):
        return None
    right = known[-1]
    if sign in ("/", "%") and (not right or max(known) >> 63):
        raise Unsupported("a script's division by zero, or with a negative number")
    if sign in ("<<", ">>") and right >= 64:
        raise Unsupported(f"a script's shift by {right}")
    if sign == "ALIGN" and right.bit_count() != 1:
        raise Unsupported(f"a script's alignment of {right}, which is no power of two")
    return _OPERATORS[sign](*known) % 2**64
