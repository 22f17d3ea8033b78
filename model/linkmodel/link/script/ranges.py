"""Arithmetic on numbers that may be known only within bounds.

A script does not fix every address. The size of merged strings depends on the linker, so the next
section lies somewhere in a range. After `. = ALIGN(8)` it lies at every eighth address of a range.
Each result here includes every value that its operands could give.
"""

import operator
from collections.abc import Callable
from itertools import product
from math import gcd, prod
from typing import NamedTuple

from linkmodel.formats.elf.records import align_up

LARGEST = 2**64 - 1


class Range(NamedTuple):
    low: int
    high: int
    step: int = 1

    def __str__(self) -> str:
        if self.low + self.step == self.high:
            return f"{self.low:#x} or {self.high:#x}"
        bounds = (
            f"{self.low:#x} or later" if _is_unbounded(self) else f"{self.low:#x} to {self.high:#x}"
        )
        return f"{bounds}, in steps of {self.step:#x}" if self.step > 1 else bounds


Number = int | Range
ANY = Range(0, LARGEST)
_MAYBE = Range(0, 1)
_MOST_TRIED = 8


def low(number: Number) -> int:
    return number if isinstance(number, int) else number.low


def high(number: Number) -> int:
    return number if isinstance(number, int) else number.high


def between(first: int, last: int, step: int = 1) -> Number:
    last = min(last, LARGEST)
    if last - first < max(step, 1):
        return first
    return Range(first, last - (last - first) % step, step)


def any_of(*numbers: Number) -> Number:
    """The smallest range that holds them all."""
    first = min(map(low, numbers))
    step = gcd(*map(_step, numbers), *(low(number) - first for number in numbers))
    return between(first, max(map(high, numbers)), step)


def widened(number: Number, slack: int) -> Number:
    """The number, plus anything from zero to `slack`."""
    return between(low(number), high(number) + slack) if slack else number


def distance(start: Number, end: Number) -> Number:
    """`end - start`, where the end is known not to come before the start."""
    if low(end) >= high(start):
        return apply("-", end, start)
    return between(0, high(end) - low(start))


def admits(number: Number, value: int) -> bool:
    return low(number) <= value <= high(number) and not (value - low(number)) % (_step(number) or 1)


def truth(number: Number) -> bool | None:
    """Whether the number is not zero. None if that is not known."""
    return bool(low(number)) if low(number) or not high(number) else None


def spelled(number: Number) -> str:
    return f"{number:#x}" if isinstance(number, int) else str(number)


def _is_unbounded(number: Number) -> bool:
    """Whether it is a range with no upper bound."""
    return isinstance(number, Range) and number.high + number.step > LARGEST


def _step(number: Number) -> int:
    return 0 if isinstance(number, int) else number.step


_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "<<": lambda a, b: a << b % 64,
    ">>": lambda a, b: a >> b % 64,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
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
}
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
    "LOG2CEIL": lambda a: max(a - 1, 0).bit_length(),
}
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")


def apply(sign: str, *operands: Number) -> Number:
    """Arithmetic is unsigned, in 64 bits (rule script.expression)."""
    exact: Callable[..., int] = _BINARY[sign] if len(operands) == 2 else _UNARY[sign]
    if all(isinstance(operand, int) for operand in operands):
        return exact(*operands) & LARGEST
    values = [range(low(each), high(each) + 1, _step(each) or 1) for each in operands]
    if prod((each.stop - 1 - each.start) // each.step + 1 for each in values) <= _MOST_TRIED:
        return any_of(*(exact(*chosen) & LARGEST for chosen in product(*values)))
    if sign == "!":
        return apply("==", operands[0], 0)
    return _bound(sign, *operands) if len(operands) == 2 else ANY


def _bound(sign: str, a: Number, b: Number) -> Number:
    """A range that includes every result of a binary operator, without trying each pair."""
    step = gcd(_step(a), _step(b))
    match sign:
        case "+":
            # A range with no upper bound keeps its lower one, unless a negative number is added.
            is_negative = any(isinstance(each, int) and each >> 63 for each in (a, b))
            first, last = low(a) + low(b), high(a) + high(b)
            is_unbounded = (
                (_is_unbounded(a) or _is_unbounded(b)) and first <= LARGEST and not is_negative
            )
            return _wrapped(first, min(last, LARGEST) if is_unbounded else last, step)
        case "-":
            return _wrapped(low(a) - high(b), high(a) - low(b), step)
        case "ALIGN":
            return _aligned(a, b)
        case "MAX" | "MIN":
            return between(_BINARY[sign](low(a), low(b)), _BINARY[sign](high(a), high(b)))
        case "&" if isinstance(b, int):
            unit = LARGEST - b + 1
            is_alignment_mask = unit.bit_count() == 1
            return between(low(a) & b, high(a) & b, unit) if is_alignment_mask else between(0, b)
        case "<" | ">" | "<=" | ">=":
            return any_of(apply(sign, low(a), high(b)), apply(sign, high(a), low(b)))
        case "==" | "!=":
            return int(sign == "!=") if high(a) < low(b) or high(b) < low(a) else _MAYBE
        case "&&" | "||":
            return apply(sign, apply("!=", a, 0), apply("!=", b, 0))
    return ANY


def _wrapped(first: int, last: int, step: int) -> Number:
    return between(first & LARGEST, last & LARGEST, step) if first >> 64 == last >> 64 else ANY


def _aligned(value: Number, align: Number) -> Number:
    least, most = max(low(align), 1), max(high(align), 1)
    first = align_up(low(value), least)
    if first > LARGEST:
        return ANY
    if least != most:
        return between(first, high(value) + most, least if least.bit_count() == 1 else 1)
    step = _step(value) if _step(value) % least == 0 else least
    return between(first, align_up(high(value), least), step)
