"""Varies a spec by a seed, so that a linker cannot know a case's inputs or result in advance.

A spec's `vary` key lists words. Each is replaced wherever it occurs as a whole word in the rest of
the spec.
"""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import ast
import hashlib
import operator
from collections.abc import Callable, Mapping
from typing import Annotated

from pydantic import AfterValidator

from linkspec.spec.document import Document, Where
from linkspec.spec.substitute import WORD, substitute
from linkspec.spec.values import NOT_EMPTY, Misstated, Name, Statement, Words, unknown

_LARGEST = 1 << 64
_LONGEST_FORMULA = 200
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1),
    ast.Mod: lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}


def _check_identifier(word: str) -> str:
    if not (word.isascii() and word.isidentifier()):
        raise ValueError(f"`{word}` is not a word such as `level` or `SIZE`")
    return word


Identifier = Annotated[Name, AfterValidator(_check_identifier)]


class Vary(Statement):
    """Words of the spec that are replaced according to the seed."""

    names: Annotated[tuple[Identifier, ...], NOT_EMPTY] = ()
    """Names that get a random suffix: `level` becomes `level_3f9a2c`."""
    numbers: Annotated[dict[Identifier, Name], NOT_EMPTY] = {}
    """Maps a word to a range such as `1..99`, or to a C expression of earlier words, such as `(A +
    B) % 256`."""
    orders: Annotated[dict[Identifier, Words], NOT_EMPTY] = {}
    """Maps a word to a list of inputs, which replace it in a random order."""


def varied(document: Document, vary: Vary, seed: str) -> Document:
    """Apply `vary`. The same seed gives the same document on every machine. Raises Misstated."""
    places = _places(vary)
    values = _draw_values(vary, seed)
    document, met = substitute(document, values, "vary")
    for text in (*vary.numbers.values(), *map(" ".join, vary.orders.values())):
        met.update(WORD.findall(text))
    if word := min(places.keys() - met, default=None):
        raise Misstated(f"`{word}` is not used in the spec, so it varies nothing", *places[word])
    return document


def _places(vary: Vary) -> dict[str, Where]:
    listed: list[tuple[str, Where]] = [(word, ("names", n)) for n, word in enumerate(vary.names)]
    listed += [(word, ("numbers", word)) for word in vary.numbers]
    listed += [(word, ("orders", word)) for word in vary.orders]
    places: dict[str, Where] = {}
    for word, where in listed:
        if word in places:
            raise Misstated(f"`{word}` is varied twice", "vary", *where)
        places[word] = ("vary", *where)
    return places


def _draw_values(vary: Vary, seed: str) -> dict[str, str]:
    def draw(*what: object) -> int:
        return int.from_bytes(hashlib.sha256(ascii((seed, *what)).encode()).digest())

    values = {name: f"{name}_{draw(name) % (1 << 24):06x}" for name in vary.names}
    numbers: dict[str, int] = {}
    for word, text in vary.numbers.items():
        try:
            ends = [_evaluate(end, numbers) for end in text.split("..", 1)]
            if ends[0] > ends[-1]:
                raise ValueError(f"the range {text} is empty")
        except ValueError as error:
            raise Misstated(str(error), "vary", "numbers", word) from None
        numbers[word] = ends[0] + draw(word) % (ends[-1] - ends[0] + 1)
        values[word] = str(numbers[word])
    for word, inputs in vary.orders.items():
        order = sorted((draw(word, n), item) for n, item in enumerate(inputs))
        text = " ".join(item for _, item in order)
        values[word] = WORD.sub(lambda match: values.get(match[0], match[0]), text)
    return values


def _evaluate(formula: str, numbers: Mapping[str, int]) -> int:
    complaint = f"`{formula[:40]}` is not made of numbers, earlier words and + - * / % & | ^"

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)) if not isinstance(number, bool):
                return number
            case ast.Name(id=word) if word in numbers:
                return numbers[word]
            case ast.Name(id=word):
                raise ValueError(unknown("earlier number", word, numbers))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise ValueError(complaint)

    if len(formula) > _LONGEST_FORMULA:
        raise ValueError(f"a formula has at most {_LONGEST_FORMULA} characters")
    try:
        result = value(ast.parse(formula.strip(), mode="eval").body)
    except SyntaxError:
        raise ValueError(complaint) from None
    except ZeroDivisionError:
        raise ValueError(f"`{formula}` divides by zero") from None
    if abs(result) >= _LARGEST:
        raise ValueError(f"`{formula}` does not fit in 64 bits")
    return result
