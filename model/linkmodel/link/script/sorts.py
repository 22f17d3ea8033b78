"""Whether an expression is a number or an address, and where that makes linkers differ.

Inside an output section GNU ld counts from the section's start, and lld from zero. They agree as
long as an address is only moved by a number, so anything else there is refused by name.
"""

from enum import Enum, auto

from linkmodel.formats.script import syntax
from linkmodel.link.errors import Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


class Sort(Enum):
    NUMBER = auto()
    FIXED_ADDRESS = auto()
    ADDRESS = auto()
    """In a section, with which it moves."""


_ANSWERS = {"ADDR": Sort.ADDRESS, "LOADADDR": Sort.FIXED_ADDRESS, "ORIGIN": Sort.FIXED_ADDRESS}
_MOVES = ("+", "-", "ALIGN", "MAX", "MIN")
_DIFFERS = "inside an output section, where linkers count from different places"


def check_sorts(plan: Plan) -> None:
    symbols = plan.script.symbols
    sorts = {
        name: Sort.NUMBER if target.definition.kind is Kind.ABSOLUTE else Sort.ADDRESS
        for name, target in symbols.before.items()
    }
    for is_last_pass in (False, True):  # A name may be used before it is assigned.
        for statement, output in plan.script.source.flattened():
            name = statement.name if isinstance(statement, syntax.Assignment) else None
            if name not in (None, syntax.DOT) and statement not in symbols.in_force:
                continue
            inside = statement.where if output and is_last_pass else None
            for sort in [_sort(value, sorts, inside) for value in syntax.expressions(statement)]:
                if name and inside and sort is Sort.NUMBER:
                    raise Unsupported(f"{inside} assigns a plain number to {name} {_DIFFERS}")
                if name and name != syntax.DOT:
                    sorts[name] = sort if output or sort is Sort.ADDRESS else Sort.NUMBER
    for name, assignment in symbols.final.items():
        waits = plan.symbols[name].definition.kind is Kind.LINKER
        if waits and not plan.script.lays_out:
            raise Unsupported(f"{assignment.where} needs addresses for {name}, without SECTIONS")
        if waits and plan.command.is_position_independent and sorts[name] is not Sort.ADDRESS:
            raise Unsupported(f"{assignment.where} makes {name} a number in an output that moves")


def _sort(expression: syntax.Expression, sorts: dict[str, Sort], inside: str | None) -> Sort:
    if isinstance(expression, syntax.Query):
        return _ANSWERS.get(expression.function, Sort.NUMBER)
    if not isinstance(expression, syntax.Operation):
        return sorts.get(expression, Sort.ADDRESS) if isinstance(expression, str) else Sort.NUMBER
    operator = expression.operator
    operands = [_sort(operand, sorts, inside) for operand in expression.operands]
    if operator == "ABSOLUTE":
        return Sort.FIXED_ADDRESS
    if operator == "?":
        return min(operands[1:], key=lambda sort: sort.value)
    addresses = operands.count(Sort.ADDRESS)
    if inside and addresses and Sort.NUMBER in operands and operator not in _MOVES[:3]:
        raise Unsupported(f"{inside} applies {operator} to an address {_DIFFERS}")
    if operator == "-" and operands[1] is Sort.ADDRESS:
        return Sort.NUMBER
    if addresses and operator in _MOVES:
        return Sort.ADDRESS
    return Sort.FIXED_ADDRESS if Sort.FIXED_ADDRESS in operands else Sort.NUMBER
