"""Seeded variation, so that a linker cannot know a case's inputs or its answer beforehand.

A spec's `vary` key lists words. Wherever one stands whole in the rest of the spec, it is replaced,
much as by the C preprocessor. So sources stay plain C, there is no syntax to clash with YAML or
assembly, and nothing that a spec says is ever run as Python.
"""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import ast
import hashlib
import operator
import re
from collections.abc import Callable, Mapping
from typing import Annotated

from pydantic import AfterValidator

from linkspec.spec.document import MAX_SIZE, Document, Where
from linkspec.spec.values import NOT_EMPTY, Misstated, Name, Record, Words, unknown

_WORD = re.compile(r"\w+", re.ASCII)
_LEFT_ALONE = ("title", "rule", "vary")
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


class Vary(Record):
    """Words of the spec that a seed replaces."""

    STATES_ONE_OF = ("names", "numbers", "orders")

    names: Annotated[tuple[Identifier, ...], NOT_EMPTY] = ()
    """Each gains a random ending: `level` becomes `level_3f9a2c`."""
    numbers: Annotated[dict[Identifier, Name], NOT_EMPTY] = {}
    """Word to a range such as `1..99`, or to C's arithmetic on earlier ones: `(A + B) % 256`."""
    orders: Annotated[dict[Identifier, Words], NOT_EMPTY] = {}
    """Word to the inputs that it stands for, shuffled."""


def varied(document: Document, vary: Vary, seed: str) -> Document:
    """The same seed gives the same document on every machine. Raises Misstated."""
    assert isinstance(document.data, dict)
    places = _places(vary)
    values = _draw_values(vary, seed)
    unused = set(places) - {
        word
        for text in (*vary.numbers.values(), *map(" ".join, vary.orders.values()))
        for word in _WORD.findall(text)
    }
    room = MAX_SIZE

    def value_of(match: re.Match[str]) -> str:
        nonlocal room
        unused.discard(match[0])
        room -= len(values.get(match[0], ""))
        if room < 0:
            raise Misstated("the spec is too large, with these words replaced", "vary")
        return values.get(match[0], match[0])

    lines = dict(document.lines)

    def replace(value: object, old: Where, new: Where) -> object:
        if old in document.lines:
            lines[new] = document.lines[old]
        is_path = len(old) == 3 and (old[0], old[2]) == ("sources", "file")
        if is_path or (old and old[0] in _LEFT_ALONE):
            return value
        if isinstance(value, list):
            return [replace(item, (*old, n), (*new, n)) for n, item in enumerate(value)]
        if isinstance(value, dict):
            keys = {key: _WORD.sub(value_of, key) if old else key for key in value}
            if len(set(keys.values())) < len(keys):
                raise Misstated("two of its keys are the same once they are varied", *old)
            return {to: replace(value[key], (*old, key), (*new, to)) for key, to in keys.items()}
        return _WORD.sub(value_of, str(value))

    data = replace(document.data, (), ())
    for word in sorted(unused):
        raise Misstated(f"`{word}` stands nowhere in the spec, so it varies nothing", *places[word])
    return Document(data, lines)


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
        values[word] = _WORD.sub(lambda match: values.get(match[0], match[0]), text)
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
