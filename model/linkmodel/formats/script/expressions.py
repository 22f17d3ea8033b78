"""Reads a script's expressions, which follow C's grammar, and its assignments and assertions."""

import re

from linkmodel.formats.script.syntax import DOT, Assertion, Assignment, Expression, Operation, Query
from linkmodel.formats.script.tokens import SYMBOL, ScriptTokens

_BY_PRECEDENCE = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_BY_PRECEDENCE) for sign in signs.split()}
_ASSIGNS = r"\s*(?:[-+*/&|^]|<<|>>)?=(?!=)"
_ASSIGNED = rf'(?:"[^"]*"|[^\s(){{}}:;,=<>"]+?)(?={_ASSIGNS})'
_WRAPPERS = ("PROVIDE", "PROVIDE_HIDDEN", "HIDDEN")
_QUERIES = ("ADDR", "SIZEOF", "LOADADDR", "ALIGNOF", "ORIGIN", "LENGTH", "DEFINED", "CONSTANT")
# The arguments of the other functions: `e` is an expression, and `t` is a text.
_ARGUMENTS = {
    **dict.fromkeys(("ABSOLUTE", "LOG2CEIL", "BLOCK", "NEXT", "DATA_SEGMENT_END"), "e"),
    **dict.fromkeys(("ALIGN", "MAX", "MIN", "DATA_SEGMENT_ALIGN", "DATA_SEGMENT_RELRO_END"), "ee"),
    "SEGMENT_START": "te",
    "ASSERT": "et",
}
_EXTENSIONS = ("^", "BLOCK", "NEXT", "LOG2CEIL")
_KEYWORDS_OF_MEMORY = ("o", "org", "l", "len")
# Each form of a number, in lower case, with its base and its scale.
_NUMBERS = {
    r"0x([0-9a-f]+)": (16, 1),
    r"0x([0-9a-f]+)k": (16, 2**10),
    r"0x([0-9a-f]+)m": (16, 2**20),
    r"([0-9]+)d?": (10, 1),
    r"([0-9]+)k": (10, 2**10),
    r"([0-9]+)m": (10, 2**20),
    r"([0-9a-f]+)[hx]": (16, 1),
    r"([0-7]+)o": (8, 1),
    r"([01]+)b": (2, 1),
}
_COMMON_NUMBER = r"0x[0-9a-f]{1,16}|[0-9]{1,19}[km]?"
_LONGEST_NUMBER, _DEEPEST = 1000, 100


def read_statement(tokens: ScriptTokens) -> Assignment | Assertion | None:
    """Reads an assignment or an assertion, which may stand anywhere. None if neither comes next."""
    where, first = tokens.where, tokens.peek()
    is_wrapped = first in _WRAPPERS and tokens.peek(1) == "("
    if is_wrapped:
        tokens.expect(first, "(")
    elif first == "ASSERT":
        return _assertion(where, _call(tokens))
    elif not tokens.is_at(_ASSIGNED):
        return None
    if not tokens.is_at(_ASSIGNED) or (is_wrapped and tokens.peek() == DOT):
        raise tokens.unexpected("an assignment to a symbol")
    if not tokens.is_at(rf'"|{SYMBOL}\s'):
        tokens.note_extension(
            "an assignment to an unusual name, or with no space before its operator"
        )
    name = tokens.take(_ASSIGNED).strip('"')
    operator = tokens.take().removesuffix("=")
    if operator not in ("", "+"):
        tokens.note_extension(f"{operator}=")
    value = read_expression(tokens)
    if is_wrapped:
        tokens.expect(")")
    if name == DOT and isinstance(value, Operation) and value.operator == "ASSERT":
        return _assertion(where, value)  # `. = ASSERT(...)` is an old spelling that Linux uses.
    if not tokens.accept(";"):
        tokens.note_extension("an assignment that does not end in a semicolon")
        tokens.expect(",")
    return Assignment(
        where,
        name,
        Operation(operator, (name, value)) if operator else value,
        is_provided=is_wrapped and "PROVIDE" in first,
        is_hidden=is_wrapped and "HIDDEN" in first,
    )


def _assertion(where: str, call: Expression) -> Assertion:
    assert isinstance(call, Operation)
    condition, message = call.operands
    assert isinstance(message, Query)
    return Assertion(where, condition, message.name)


def read_expression(tokens: ScriptTokens) -> Expression:
    condition = _binary(tokens, 0)
    if not tokens.accept("?"):
        return condition
    if_true = read_expression(tokens)
    tokens.expect(":")
    return Operation("?", (condition, if_true, read_expression(tokens)))


def read_parenthesised(tokens: ScriptTokens) -> Expression:
    tokens.expect("(")
    expression = read_expression(tokens)
    tokens.expect(")")
    return expression


def _binary(tokens: ScriptTokens, lowest: int) -> Expression:
    """Reads operands joined by operators of at least this precedence."""
    left = _primary(tokens)
    while (level := _PRECEDENCE.get(tokens.peek(), -1)) >= lowest:
        left = Operation(_keyword(tokens), (left, _binary(tokens, level + 1)))
        if _depth(left) > _DEEPEST:
            raise tokens.unsupported("an expression this deep")
    return left


def _depth(expression: Expression) -> int:
    return 1 + max(map(_depth, expression.operands)) if isinstance(expression, Operation) else 0


def _keyword(tokens: ScriptTokens) -> str:
    """Takes an operator or a function's name, and notes it if only some linkers have it."""
    if tokens.peek() in _EXTENSIONS:
        tokens.note_extension(tokens.peek())
    return tokens.take()


def _primary(tokens: ScriptTokens) -> Expression:
    word = tokens.peek()
    if word == "(":
        return read_parenthesised(tokens)
    if tokens.accept("+"):
        tokens.note_extension("a plus sign before a value")
        return _primary(tokens)
    if word in ("-", "~", "!"):
        return Operation(tokens.take(), (_primary(tokens),))
    if word[:1].isdigit():
        return _number(tokens)
    if word in ("SIZEOF_HEADERS", "sizeof_headers"):
        return Query(tokens.take().upper())
    if word in (*_QUERIES, *_ARGUMENTS) and tokens.peek(1) == "(":
        return _call(tokens)
    if not re.fullmatch(rf'"[^"]+"|{SYMBOL}', word):
        raise tokens.unexpected("a symbol or a number")
    if re.fullmatch(r"\$[0-9a-fA-F]+", word):
        raise tokens.unsupported(f"{word}, which is a number only to GNU ld,")
    if word in _KEYWORDS_OF_MEMORY or tokens.is_at(rf"{SYMBOL}[-/][\w.$]"):
        tokens.note_extension(f"the unquoted name {word}")  # To some linkers `a/b` is one name.
    return tokens.take().strip('"')


def _number(tokens: ScriptTokens) -> Expression:
    word = tokens.peek().lower()
    if not re.fullmatch(_COMMON_NUMBER, word):
        tokens.note_extension(f"the number {word}")
    for form, (base, scale) in _NUMBERS.items():
        if len(word) < _LONGEST_NUMBER and (digits := re.fullmatch(form, word)):
            if re.fullmatch("0[0-9]+[km]?", word):
                if not re.fullmatch("[0-7]+", digits[1]):
                    raise tokens.unsupported(f"the number {word}")
                tokens.take()
                return Operation("*", (Query("OCTAL", digits[1]), scale))
            tokens.take()
            return int(digits[1], base) * scale % 2**64
    raise tokens.unexpected("a number")


def _call(tokens: ScriptTokens) -> Expression:
    function = _keyword(tokens)
    if function in _QUERIES:
        name = tokens.take_argument()
        if function in ("ORIGIN", "LENGTH") and name not in tokens.script.regions:
            tokens.note_extension(f"{function}({name}) before the region is declared")
        return Query(function, name)
    operands: list[Expression] = []
    for kind in _ARGUMENTS[function]:
        if function == "ALIGN" and operands and tokens.peek() == ")":
            break
        tokens.expect("," if operands else "(")
        operands.append(
            read_expression(tokens) if kind == "e" else Query("TEXT", tokens.take_name())
        )
    tokens.expect(")")
    # With one operand, ALIGN, BLOCK and NEXT all align the location counter.
    return Operation("ALIGN" if function in ("BLOCK", "NEXT") else function, tuple(operands))
