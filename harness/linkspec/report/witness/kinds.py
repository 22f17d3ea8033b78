"""A witness is one statement that is true of any right linker's work, and that a script can test.

The audit cannot be sent with a bug report, but one of the things that it demanded can. A witness
is made from the plan, which has no addresses, so it holds under any layout. There are three kinds:
how a link ends, how the program runs, and the answer to a query about the output.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from linkmodel.arch.immediate import signed

NONE = "none"
"""The answer to a query about something that the file does not have."""


class Label(NamedTuple):
    """A local symbol that the script adds to an object, so the linker says where a place went."""

    object: str
    name: str
    section: str
    offset: int


class Query:
    """A call of a function in elf.awk. As text it is that call."""

    def __init__(self, function: str, *arguments: "Argument") -> None:
        self.function, self.arguments = function, arguments

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(_awk, self.arguments))})"

    def labels(self) -> Iterator[Label]:
        for argument in self.arguments:
            if isinstance(argument, Label):
                yield argument
            elif isinstance(argument, Query):
                yield from argument.labels()


Argument = Query | Label | str | int


def _awk(argument: Argument) -> str:
    """A name stays text, whatever characters it has."""
    if isinstance(argument, Query):
        return str(argument)
    if isinstance(argument, int):
        return str(signed(int(argument), 64))
    data = os.fsencode(argument.name if isinstance(argument, Label) else argument)
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def one_of(actual: Query, *allowed: Argument) -> Query:
    choices = allowed[0]
    for other in allowed[1:]:
        choices = Query("either", choices, other)
    return Query("is", actual, choices)


def other_than(actual: Query, forbidden: Argument) -> Query:
    return Query("is_not", actual, forbidden)


@dataclass(frozen=True)
class FileWitness:
    says: str
    test: Query
    """Made by `one_of` or `other_than`."""
    rules: tuple[str, ...]
    """How the ids start of the rules for which it is the most direct evidence."""
    subjects: tuple[str, ...] = ()
    """The site, symbol or section that it is about. Without one, it is about the whole file."""


class Ending(Enum):
    LINKS = "should link"
    IS_REFUSED = "should be refused"
    IS_CLEAN = "should be linked or refused, with no crash, no hang and no huge file"
    NAMES = "may be refused only in words that name"
    AVOIDS = "should not be refused with"


@dataclass(frozen=True)
class LinkWitness:
    ending: Ending
    words: str = ""
    """What the linker must say, or must not."""


@dataclass(frozen=True)
class RunWitness:
    """The program ends, and writes, as the spec states."""


Witness = FileWitness | LinkWitness | RunWitness
