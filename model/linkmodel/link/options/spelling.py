"""Finds the option that a word of the command line names, and the option's value.

A long option takes one dash or two, and GNU ld also takes any prefix that only one option has. So
`-e` with the value `xp` looks like a shortened `-export-dynamic`. A word that linkers would read
differently is treated as an unknown option.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum

from linkmodel.link.errors import LinkFailed, bad_input
from linkmodel.link.options.rows import Given, Row
from linkmodel.link.options.table import TOPICS


class Arity(Enum):
    """How an option takes its value. Each member's value is the ending of a spelling in the
    table."""

    OPTIONAL = "[=]"
    DISPUTED = "[?]"
    JOINED = "*"
    REQUIRED = "="
    NONE = ""


# With one dash these are `-o` and its value.
_OUTPUT_NAMES = ("omagic", "output", "oformat")
# With one dash these are `-e` or `-u` and its value to some linkers, and long options to others.
_NEED_TWO_DASHES = ("export-dynamic-symbol", "execute-only", "undefined-version", "undefined-glob")


def spellings_of(row: Row) -> Iterator[str]:
    for spelling in row.spellings.split():
        if "[no" in spelling:
            before, _, rest = spelling.partition("[")
            negation, _, after = rest.partition("]")
            yield from (before + after, before + negation + after)
        else:
            yield spelling


def _index() -> tuple[dict[str, Row], dict[str, Arity]]:
    """The rows by `name`, or by `name=value` for a row of one value, and the arities by name."""
    rows: dict[str, Row] = {}
    arities, by_ending = {"z": Arity.REQUIRED}, {arity.value: arity for arity in Arity}
    for row in (row for topic in TOPICS.values() for row in topic):
        for spelling in spellings_of(row):
            name = spelling.rstrip("[=?]*")
            ending = spelling[len(name) :]
            rows[name] = row
            if "=" in name:
                arities.setdefault(name.partition("=")[0], Arity.REQUIRED)
            else:
                arities[name] = by_ending[ending]
    return rows, arities


ROWS, ARITIES = _index()


def row_of(given: Given) -> Row | None:
    literal = f"{given.name}={(given.value or '').partition('=')[0]}"
    return ROWS.get(literal) or ROWS.get(given.name)


def longer_names(prefix: str) -> list[str]:
    """The options for which GNU ld might take this abbreviation."""
    return [name for name in ARITIES if name.startswith(prefix) and not name.startswith("z:")]


def take_option(word: str, rest: deque[str], is_input: Callable[[str], bool]) -> Given:
    """Takes the option's value from `rest`, if it is a word of its own."""
    name, value = _split(word)
    arity, words = ARITIES.get(name, Arity.DISPUTED), [word]
    if value is None and arity is Arity.REQUIRED and not rest:
        raise LinkFailed(bad_input(f"{word} needs a value"))
    if value is None and rest:
        may_be_value = arity is Arity.DISPUTED and not rest[0].startswith("-")
        if arity is Arity.REQUIRED or (may_be_value and not is_input(rest[0])):
            value = rest.popleft()
            words.append(value)
    if name == "z":
        keyword, equals, value = (value or "").partition("=")
        name, value = f"z:{keyword}", value if equals else None
        arity = ARITIES.get(name, Arity.DISPUTED)
    is_malformed = arity is (Arity.REQUIRED if value is None else Arity.NONE)
    return Given(name if name in ARITIES and not is_malformed else "", value, (*words,))


def _split(word: str) -> tuple[str, str | None]:
    """The option's name, which is empty if it is unknown, and the value within the word."""
    has_two_dashes, letter = word.startswith("--"), word[1]
    name, equals, rest = word[2 if has_two_dashes else 1 :].partition("=")
    value = rest if equals else None
    is_short = not has_two_dashes and ARITIES.get(letter) in (Arity.REQUIRED, Arity.DISPUTED)
    if len(word) == 2 and not has_two_dashes:
        return letter, None
    if is_short and (letter in "lLz" or name in _OUTPUT_NAMES):
        return letter, word[2:]
    if (is_short and name.startswith(_NEED_TWO_DASHES)) or name.startswith("z:"):
        return "", None
    if len(name) > 1 and name in ARITIES:
        return name, value
    for start, arity in ARITIES.items():
        if arity is Arity.JOINED and name.startswith(start):
            return start, word.partition(start)[2]
    candidates = longer_names(name) if len(name) > 1 else []
    if not is_short:
        return _only_one(candidates), value
    # `-ego` is `-e go`, but `-emit-foo` is more likely a long option that is not in the table.
    is_doubtful = re.match(r"-[efu][a-z]+[-=]|-T[a-z-]+=", word) or (candidates and letter != "o")
    return ("", None) if is_doubtful else (letter, word[2:])


def _only_one(candidates: list[str]) -> str:
    """The option that an abbreviation stands for, or nothing if it is ambiguous.

    A candidate that only extends a shorter one is ignored, since GNU ld usually lacks it."""
    shortest = min(candidates, key=len, default="")
    others = (name for name in candidates if not name.startswith(shortest))
    return shortest if all(ROWS.get(name) is ROWS.get(shortest) for name in others) else ""
