"""Reads a script's expressions, which are C's, and the statements that are made of them."""

import re

from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.formats.script.syntax import DOT, Assertion, Assignment, Expression, Operation, Query
from linkmodel.formats.script.tokens import Tokens, run_of

_SYMBOL = r"[A-Za-z_.$](?:[\w.$]|[-/](?=[\w.$]))*"
WORD = rf"{_SYMBOL}|\w+|<<=?|>>=?|[-+*/&|<>=!]=|&&|\|\|"
NAME = run_of(r'[^\s(){}:;,=<>"]')
"""Of an output section or a region."""

SECTION_TYPES = ("NOLOAD", "READONLY", "DSECT", "COPY", "INFO", "OVERLAY", "TYPE")

_LOOSEST_FIRST = ("||", "&&", "|", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_BINDING = {sign: level for level, signs in enumerate(_LOOSEST_FIRST) for sign in signs.split()}
_ASSIGNS = ("=", "+=", "-=", "*=", "/=", "<<=", ">>=", "&=", "|=")
_QUERIES = ("ADDR", "SIZEOF", "LOADADDR", "ORIGIN", "LENGTH", "DEFINED", "CONSTANT")
_OPERAND_COUNTS = {"ALIGN": 2, "MAX": 2, "MIN": 2, "ABSOLUTE": 1}
_WRAPPERS = ("PROVIDE", "PROVIDE_HIDDEN", "HIDDEN")
_KEYWORDS_OF_MEMORY = ("o", "org", "l", "len")
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]+|[1-9][0-9]{0,19}|0)([KkMm]?)")
_DEEPEST = 100
_SCALES = {"": 1, "k": 2**10, "m": 2**20}


def unsupported(tokens: Tokens, what: str) -> UnsupportedFormat:
    return UnsupportedFormat(f"{what} in a linker script ({tokens.where})")


def note(tokens: Tokens, what: str) -> None:
    tokens.skipped.setdefault(what, str(unsupported(tokens, what)))


def skip(tokens: Tokens, what: str = "") -> int:
    """Passes over a word and its arguments, which affect only the layout. Any value will do."""
    note(tokens, what or tokens.peek())
    tokens.take()
    tokens.skip_group()
    return 0


def read_statement(tokens: Tokens) -> Assignment | Assertion | None:
    """The statements that may stand anywhere. None if another comes next."""
    where, first = tokens.where, tokens.peek()
    if tokens.accept("ASSERT"):
        tokens.expect("(")
        condition = read_expression(tokens)
        tokens.expect(",")
        message = tokens.take().strip('"')
        tokens.expect(")")
        return Assertion(where, condition, message)
    is_wrapped = first in _WRAPPERS
    if is_wrapped:
        tokens.expect(first, "(")
    elif tokens.peek(1) not in _ASSIGNS:
        return None
    name = _symbol(tokens)
    if tokens.peek() not in _ASSIGNS or (is_wrapped and name == DOT):
        raise tokens.unexpected("an assignment to a symbol")
    operator = tokens.take().removesuffix("=")
    value = read_expression(tokens)
    tokens.expect(*(");" if is_wrapped else ";"))
    return Assignment(
        where,
        name,
        Operation(operator, (name, value)) if operator else value,
        is_provided=is_wrapped and "PROVIDE" in first,
        is_hidden=is_wrapped and "HIDDEN" in first,
    )


def read_expression(tokens: Tokens) -> Expression:
    condition = _binary(tokens, 0)
    if not tokens.accept("?"):
        return condition
    if_true = read_expression(tokens)
    tokens.expect(":")
    return Operation("?", (condition, if_true, read_expression(tokens)))


def read_parenthesised(tokens: Tokens) -> Expression:
    tokens.expect("(")
    expression = read_expression(tokens)
    tokens.expect(")")
    return expression


def _binary(tokens: Tokens, loosest: int) -> Expression:
    left = _primary(tokens)
    while (level := _BINDING.get(tokens.peek(), -1)) >= loosest:
        left = Operation(tokens.take(), (left, _binary(tokens, level + 1)))
        if _depth(left) > _DEEPEST:
            raise unsupported(tokens, "an expression this deep")
    return left


def _depth(expression: Expression) -> int:
    return 1 + max(map(_depth, expression.operands)) if isinstance(expression, Operation) else 0


def _primary(tokens: Tokens) -> Expression:
    word = tokens.peek()
    if word == "(":
        return read_parenthesised(tokens)
    if tokens.accept("-"):
        return Operation("-", (0, _primary(tokens)))
    if word in ("~", "!"):
        return Operation(tokens.take(), (_primary(tokens),))
    if word[:1].isdigit():
        # To GNU ld `010` is eight, and to others it is ten.
        if not (number := _NUMBER.fullmatch(word)):
            return skip(tokens, f"the number {word}")
        tokens.take()
        return int(number[1], 0) * _SCALES[number[2].lower()] % 2**64
    if tokens.accept("SIZEOF_HEADERS"):
        return Query(word)
    if word.isidentifier() and tokens.peek(1) == "(" and tokens.peek(2) not in SECTION_TYPES:
        return _call(tokens, word)
    return _symbol(tokens)


def _call(tokens: Tokens, function: str) -> Expression:
    if function not in (*_QUERIES, *_OPERAND_COUNTS):
        return skip(tokens)
    tokens.expect(function, "(")
    if function in _QUERIES:
        query = Query(function, tokens.take(NAME).strip('"'))
        tokens.expect(")")
        return query
    operands = [read_expression(tokens)]
    if function == "ALIGN" and tokens.peek() == ")":
        operands.insert(0, DOT)
    while len(operands) < _OPERAND_COUNTS[function]:
        tokens.expect(",")
        operands.append(read_expression(tokens))
    tokens.expect(")")
    return Operation(function, tuple(operands))


def _symbol(tokens: Tokens) -> str:
    word = tokens.peek()
    if not re.fullmatch(rf'"[^"]+"|{_SYMBOL}', word):
        raise tokens.unexpected("a symbol or a number")
    # To GNU ld `a-b` is one name, and to others it is a difference.
    if word in _KEYWORDS_OF_MEMORY or re.match(r'[^"]*[-/]', word):
        note(tokens, f"the unquoted name {word}")
    return tokens.take().strip('"')
