"""The value of an expression (rule script.expression).

To lld a value is just a number. To GNU ld it is a plain number or an offset from a section, and an
operator works on the offset: inside a section, `. & 15` counts from the section's start. A plain
number that is assigned there becomes such an offset, so `. = 0x40` is 0x40 bytes into the section.
Each expression is worked out both ways, and the dialect is asked only if the results differ.
"""

from typing import NamedTuple

from linkmodel.arch.immediate import signed
from linkmodel.formats.script.syntax import DOT, Expression, Operation, Query, Script
from linkmodel.link.errors import ErrorKind, LinkError, Unsupported
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.ranges import ANY, COMPARISONS, LARGEST, Number, any_of, apply, truth


class Base(NamedTuple):
    """The output section that an address counts from."""

    section: str
    start: Number


ABSOLUTE = Base("", 0)


class Value(NamedTuple):
    number: Number
    """For an address, this includes the start of its section."""
    base: Base | None = None
    """None for a plain number."""


class Evaluator:
    """Evaluates operators and regions. A subclass supplies the symbols and the sections."""

    def __init__(self, script: Script, choices: Choices) -> None:
        self.script, self.choices = script, choices
        self.where = ""
        self.section = ABSOLUTE
        """The output section that the statement stands in."""
        self.dot: Number = ANY
        self.errors: dict[LinkError, None] = {}
        self._is_sane = "LD_FEATURE" in script.settings
        self._uses_offsets = self._has_used_offsets = False
        self._open_regions: list[str] = []

    def symbol(self, name: str) -> Value:
        return Value(ANY)

    def answer(self, query: Query) -> Value:
        return Value(ANY)

    def call(self, function: str, arguments: tuple[Expression, ...]) -> Value:
        """Evaluates `ASSERT`, and the functions that depend on how a linker lays out segments."""
        return Value(ANY)

    def fail(self, kind: ErrorKind, rule: str, message: str, is_sure: bool | None = True) -> None:
        """Records an error, which is only permitted unless `is_sure` is True."""
        error = LinkError(kind, rule, f"{self.where}: {message}")
        self.errors[error if is_sure else error.permitted()] = None

    def number(self, expression: Expression) -> Number:
        """Evaluates as if outside any output section, as for all but assignments and assertions."""
        saved = self.section, self._uses_offsets, self._has_used_offsets
        self.section = ABSOLUTE
        value = self.value(expression)
        self.section, self._uses_offsets, self._has_used_offsets = saved
        return value.number

    def value(self, expression: Expression) -> Value:
        """Evaluates both as GNU ld and as lld would, and lets the dialect choose if they differ."""
        self._uses_offsets, self._has_used_offsets = True, False
        by_offset = self._evaluate(expression)
        if not self._has_used_offsets:
            return by_offset
        self._uses_offsets = False
        flat = by_offset._replace(number=self._evaluate(expression).number)
        if not (isinstance(flat.number, int) and isinstance(by_offset.number, int)):
            return flat._replace(number=any_of(flat.number, by_offset.number))
        return self.choices.choose("script-address-arithmetic", self.where, by_offset, flat)

    def assigned(self, name: str, expression: Expression) -> Value:
        """The value that an assignment gives to the symbol, or to the location counter."""
        value = self.value(expression)
        if value.base or self.section is ABSOLUTE:
            return Value(value.number, value.base or ABSOLUTE)
        counted = apply("+", value.number, self.section.start)
        choice = "script-dot-number" if name == DOT else "script-symbol-number"
        if self.choices.choose(choice, self.where, counted, value.number) == counted:
            return Value(counted, self.section)
        return Value(value.number, ABSOLUTE)

    def chosen_branch(self, expression: Expression) -> Expression:
        """The branch of `a ? b : c` that is taken, if known. The other may use undefined
        symbols."""
        if isinstance(expression, Operation) and expression.operator == "?":
            condition, if_true, if_false = expression.operands
            if (holds := truth(self._evaluate(condition).number)) is not None:
                return self.chosen_branch(if_true if holds else if_false)
        return expression

    def bounds(self, name: str) -> tuple[Number, Number]:
        """A region's origin and length."""
        region = self.script.regions.get(self.script.region_aliases.get(name, name))
        if region is None:  # GNU ld only warns.
            raise Unsupported(f"{self.where} names the region {name}, which is not declared")
        if name in self._open_regions:
            raise Unsupported(f"the region {name}, whose bounds depend on themselves")
        self._open_regions.append(name)
        bounds = self.number(region.origin), self.number(region.length)
        self._open_regions.pop()
        return bounds

    def _evaluate(self, expression: Expression) -> Value:
        if isinstance(expression, int):
            return self._plain(expression)
        if isinstance(expression, Query):
            return self._query(expression)
        if isinstance(expression, Operation):
            return self._operation(*expression)
        if expression == DOT:
            return Value(self.dot, self.section)
        value = self.symbol(expression)
        return self._plain(value.number) if value.base is ABSOLUTE else value

    def _plain(self, number: Number) -> Value:
        """Outside output sections a number is an absolute address."""
        return Value(number, ABSOLUTE if self.section is ABSOLUTE and not self._is_sane else None)

    def _query(self, query: Query) -> Value:
        function, name = query
        if function == "OCTAL":
            readings = int(name, 8) & LARGEST, int(name) & LARGEST
            return self._plain(self.choices.choose("script-leading-zero", self.where, *readings))
        if function == "ORIGIN":
            return Value(self.bounds(name)[0], self.section)
        return Value(self.bounds(name)[1]) if function == "LENGTH" else self.answer(query)

    def _operation(self, sign: str, operands: tuple[Expression, ...]) -> Value:
        if sign.startswith(("SEGMENT", "DATA_SEGMENT", "ASSERT")):
            return self.call(sign, operands)
        first = self._evaluate(operands[0])
        if sign == "?":
            holds = truth(first.number)
            return Value(ANY) if holds is None else self._evaluate(operands[1 if holds else 2])
        if len(operands) == 2:
            return self._binary(sign, first, self._evaluate(operands[1]))
        if sign == "ABSOLUTE":
            return Value(first.number, ABSOLUTE)
        if sign == "ALIGN":
            return Value(self._compute(sign, self.dot, first.number), self.section)
        return self._on_offsets(
            sign, [first], first.base, None if sign == "LOG2CEIL" else first.base
        )

    def _binary(self, sign: str, left: Value, right: Value) -> Value:
        base, is_mixed = left.base or right.base, (left.base is None) != (right.base is None)
        if left.base and right.base and left.base.section != right.base.section:
            base = ABSOLUTE
        if sign in COMPARISONS:
            result = None
        elif is_mixed or sign in ("MAX", "MIN", "ALIGN"):
            result = base
        else:
            result = self._plain(0).base
        is_a_move = (sign == "+" and is_mixed) or (sign == "-" and left.base)
        if is_a_move or (not is_mixed and sign in ("MAX", "MIN", *COMPARISONS[:6])):
            base = None  # The result is the same for offsets as for addresses.
        return self._on_offsets(sign, [left, right], base, result)

    def _on_offsets(
        self, sign: str, operands: list[Value], base: Base | None, result: Base | None
    ) -> Value:
        """Applies an operator as GNU ld does: to the offsets from `base`, giving one from
        `result`."""
        if not (self._uses_offsets and base and base.start != 0):
            return Value(self._compute(sign, *(each.number for each in operands)), result)
        self._has_used_offsets = True
        offsets = (apply("-", each.number, base.start if each.base else 0) for each in operands)
        return Value(
            apply("+", self._compute(sign, *offsets), result.start if result else 0), result
        )

    def _compute(self, sign: str, *operands: Number) -> Number:
        result, (left, right) = apply(sign, *operands), (operands[0], operands[-1])
        if sign == "ALIGN" and isinstance(right, int) and right.bit_count() > 1:
            message = f"the alignment {right} is no power of two"
            self.fail(ErrorKind.BAD_INPUT, "script.expression", message, is_sure=False)
        if sign not in ("/", "%"):
            return result
        if right == 0:
            self.fail(ErrorKind.BAD_INPUT, "script.expression", "division by zero")
        elif isinstance(left, int) and isinstance(right, int):
            as_signed = _divide(sign, signed(left, 64), signed(right, 64)) & LARGEST
            return self.choices.choose("script-division", self.where, as_signed, result)
        return ANY if right else result


def _divide(sign: str, left: int, right: int) -> int:
    """Signed division or remainder, rounded towards zero as in C."""
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if sign == "/" else left - quotient * right
