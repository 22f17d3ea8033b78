"""Expands a spec's `matrix` into cases: one for each way to pick a variant from every axis.

A variant gives the text that replaces certain words, and may override keys of the spec. A case's id
is made of its variants' names, not their positions, so adding a variant renames no other case.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Annotated, Any, NamedTuple

from pydantic import WithJsonSchema

from linkspec.spec.address import JOIN, VARIANT
from linkspec.spec.document import Document, Where
from linkspec.spec.substitute import WORD, substitute
from linkspec.spec.values import CAPITALS, SCALAR, SCALARS, Misstated, unknown

MAX_CASES = 1000
KEYS = (
    "rule",
    "arch",
    "needs",
    "needs_cflags",
    "runtime",
    "loader",
    "lto",
    "sources",
    "link",
    "expect",
    "run",
    "when",
)
"""The keys of a spec that a variant may override."""
_FILTERS = ("only", "unless")

Matrix = Annotated[tuple[Any, ...], WithJsonSchema({"type": "array", "minItems": 1})]


def axis_schema(spec_keys: Collection[str]) -> dict[str, object]:
    variant = {
        "type": "object",
        "properties": {key: {"$ref": f"#/properties/{key}"} for key in KEYS if key in spec_keys}
        | dict.fromkeys(_FILTERS, SCALARS.json_schema),
        "patternProperties": {f"^{CAPITALS}$": SCALAR},
        "additionalProperties": False,
    }
    return {"type": "object", "minProperties": 1, "additionalProperties": variant}


class _Variant(NamedTuple):
    name: str
    where: Where
    words: dict[str, str]
    """The text for every word of its axis. A word that only other variants give has empty text."""
    keys: dict[str, object]
    only: list[str]
    unless: list[str]

    def goes_with(self, names: set[str]) -> bool:
        return (not self.only or not names.isdisjoint(self.only)) and names.isdisjoint(self.unless)


def has_matrix(document: Document) -> bool:
    return isinstance(document.data, dict) and "matrix" in document.data


def cases_of(document: Document, wanted: Sequence[str] = ()) -> list[tuple[str, ...]]:
    """Return the variant names of each case that has all the wanted variants. Raises Misstated."""
    return [tuple(variant.name for variant in case) for case in _select(document, wanted)]


def pick_case(document: Document, wanted: Sequence[str]) -> Document:
    """Return the one case that has these variants, as a spec with no matrix. Raises Misstated."""
    case, *others = _select(document, wanted)
    if others:
        example = "".join(JOIN + variant.name for variant in case)
        advice = f"to choose one, add its variants to the file's name, such as {example}"
        raise Misstated(f"this is {len(others) + 1} cases; {advice}", "matrix")
    assert isinstance(document.data, dict)
    data = {key: value for key, value in document.data.items() if key != "matrix"}
    lines = dict(document.lines)
    for variant in case:
        for key, value in variant.keys.items():
            old = data.get(key)
            adds = key == "sources" and isinstance(old, dict) and isinstance(value, dict)
            data[key] = old | value if adds else value  # type: ignore[operator]
            inside = (*variant.where, key)
            lines |= {w[3:]: line for w, line in document.lines.items() if w[:4] == inside}
    if isinstance(data.get("title"), str) and data["title"]:
        data["title"] += f" ({', '.join(variant.name for variant in case)})"
    picked = Document(data, lines)
    for variant in case:  # In order, so that an axis's text may hold the words of later ones.
        picked, _ = substitute(picked, variant.words, "matrix")
    return picked


def _select(document: Document, wanted: Sequence[str]) -> list[tuple[_Variant, ...]]:
    axes = _read_axes(document)
    variants = {variant.name: variant for axis in axes for variant in axis}
    cases = [
        case
        for case in product(*axes)
        if all(variant.goes_with({other.name for other in case}) for variant in case)
    ]
    used = {variant.name for case in cases for variant in case}
    for name, variant in variants.items():
        if name not in used:
            raise Misstated("`only` and `unless` leave this variant in no case", *variant.where)
    for name in wanted:
        if name not in variants:
            raise Misstated(unknown("variant", name, variants), "matrix")
    cases = [case for case in cases if {variant.name for variant in case}.issuperset(wanted)]
    if not cases:
        raise Misstated(f"no case has all of {', '.join(wanted)}", "matrix")
    return cases


def _read_axes(document: Document) -> list[list[_Variant]]:
    assert isinstance(document.data, dict)
    given = document.data["matrix"]
    if not (isinstance(given, list) and given and all(isinstance(a, dict) and a for a in given)):
        raise Misstated("expected a list of axes, each a map of `name: variant`", "matrix")
    if math.prod(map(len, given)) > MAX_CASES:
        raise Misstated(f"its axes may multiply to at most {MAX_CASES} cases", "matrix")
    axes = [list(_read_axis(axis, number)) for number, axis in enumerate(given)]
    names: set[str] = set()
    rest = {key: value for key, value in document.data.items() if key not in ("matrix", "title")}
    used_words = set(_words_in([rest, *(variant.keys for axis in axes for variant in axis)]))
    taken: set[str] = set()
    for axis in axes:
        others = [v.name for other in axes if other is not axis for v in other]
        for variant in axis:
            if variant.name in names:
                raise Misstated("an earlier axis has a variant of this name", *variant.where)
            names.add(variant.name)
            for key, listed in zip(_FILTERS, (variant.only, variant.unless), strict=True):
                if missing := [name for name in listed if name not in others]:
                    raise Misstated(unknown("variant", missing[0], others), *variant.where, key)
        for word in axis[0].words:
            places = [(*variant.where, word) for variant in axis]
            where = next((place for place in places if place in document.lines), places[-1])
            if word in taken:
                raise Misstated("an earlier axis gives this word", *where)
            if word not in used_words:
                raise Misstated(f"`{word}` is not used in the spec or an earlier axis", *where)
        taken.update(axis[0].words)
        used_words.update(word for v in axis for word in _words_in([*v.words.values()]))
    return axes


def _read_axis(axis: dict[str, Any], number: int) -> Iterator[_Variant]:
    for name, given in axis.items():
        where = ("matrix", number, name)
        if not re.fullmatch(VARIANT, name):
            raise Misstated("a variant's name is lower-case letters, digits and dashes", *where)
        if not isinstance(given, dict):
            raise Misstated("expected a map of `WORD: text`, which may be `{}`", *where)
        for key, value in given.items():
            if re.fullmatch(CAPITALS, key):
                if not isinstance(value, str):
                    raise Misstated("expected text, not a list or a map", *where, key)
            elif key not in (*KEYS, *_FILTERS):
                complaint = unknown("key", key, (*KEYS, *_FILTERS))
                raise Misstated(f"{complaint} (a word to replace is in capitals)", *where, key)
    words = {key: "" for given in axis.values() for key in given if re.fullmatch(CAPITALS, key)}
    for name, given in axis.items():
        only, unless = (given.get(key, []) for key in _FILTERS)
        yield _Variant(
            name,
            ("matrix", number, name),
            words | {key: value for key, value in given.items() if key in words},
            {key: value for key, value in given.items() if key in KEYS},
            *([*map(str, x)] if isinstance(x, list) else [str(x)] for x in (only, unless)),
        )


def _words_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _words_in(item)
    else:
        yield from WORD.findall(str(value))
