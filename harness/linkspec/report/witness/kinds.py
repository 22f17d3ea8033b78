"""The three kinds of witness: how a link ends, how the program runs, and what the output holds."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from linkmodel.arch.immediate import signed

NONE = "none"
"""The answer to a query about something that the file does not have."""


class Label(NamedTuple):
    """A local symbol that the script adds to an object, to find that place in the output."""

    object: str
    name: str
    section: str
    offset: int


class Query:
    """A call of a function in elf.awk. `str` gives the call in awk's syntax."""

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
    """The argument in awk's syntax. A name is escaped, so that it cannot inject code."""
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
    """A statement about the contents of the output."""

    says: str
    test: Query
    """Made by `one_of` or `other_than`."""
    rules: tuple[str, ...]
    """Prefixes of rule ids. For a finding of such a rule, this witness is tried first."""
    subjects: tuple[str, ...] = ()
    """The site, symbol or section that it is about. Without one, it is about the whole file."""


Claims = Iterator[tuple[str, Query]]
"""The `says` and the `test` of some file witnesses."""


class Ending(Enum):
    LINKS = "should link"
    IS_REFUSED = "should be refused"
    IS_CLEAN = "should be linked or refused, with no crash, no hang and no huge file"
    NAMES = "may be refused only with a message that names"
    AVOIDS = "should not be refused with"


@dataclass(frozen=True)
class LinkWitness:
    ending: Ending
    words: str = ""
    """The text that the linker's message must have for `NAMES`, or must not have for `AVOIDS`."""


@dataclass(frozen=True)
class RunWitness:
    """The program's exit status and output are those that the spec states."""


Witness = FileWitness | LinkWitness | RunWitness
