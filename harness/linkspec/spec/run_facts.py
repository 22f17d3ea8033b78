"""What a spec can state about running its last output: the keys under `run`."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from linkspec.spec import values
from linkspec.spec.board import Board
from linkspec.spec.values import NOT_EMPTY, Byte, Count, Flag, Name, Ordinal, Record, Text, Word
from linkspec.spec.vocabulary import SIGNALS

PageWord = Literal["shared", "copied", "untouched", "zero-page", "zero-filled"]
"""Only what the kernel decides the same way every time. There is no word for a file's page that
"has not been read yet": on a fault the kernel also maps the neighbours that it has at hand, so
that is a matter of luck."""
ReservedWord = Literal["dynamic", "link-map", "resolver", "zero"]


def split_place(place: str) -> tuple[str, int]:
    """A symbol, and an offset from it."""
    found = re.fullmatch(r"([^\s+]+)(?:\+(0x[0-9a-fA-F]{1,16}|0|[1-9][0-9]{0,19}))?", place)
    if not found:
        raise ValueError("a place is `SYMBOL` or `SYMBOL+OFFSET`, such as `table+0x1000`")
    return found[1], int(found[2] or "0", 0)


def _check_place(place: str) -> str:
    split_place(place)
    return place


def _check_moment(at: str) -> str:
    if not re.fullmatch(r"(enter|leave) +\S+", at):
        raise ValueError("a moment is `enter FUNCTION` or `leave FUNCTION`")
    return " ".join(at.split())


class StatedMoment(Record):
    at: Annotated[str, AfterValidator(_check_moment)]
    """`enter FUNCTION` or `leave FUNCTION`."""
    nth: Ordinal = 1
    of: Name | None = None
    """The module that is meant. By default the program."""

    @property
    def event(self) -> Literal["enter", "leave"]:
        return "enter" if self.at.startswith("enter") else "leave"

    @property
    def function(self) -> str:
        return self.at.split()[1]


class PageMoment(StatedMoment):
    """The state of some pages at one moment of the run."""

    STATES_ONE_OF = ("holding", "got")

    holding: Annotated[dict[Annotated[str, AfterValidator(_check_place)], PageWord], NOT_EMPTY] = {}
    """A symbol, or `symbol+offset`, to the state of its page. `shared`: still the file's page, one
    for all processes. `copied`: the file's page was written, so this process has its own copy.
    `untouched`: a page of zeros that has no memory yet. `zero-page`: one that was only read, and
    is the kernel's one page of zeros. `zero-filled`: one that was written, and has memory."""
    got: PageWord | None = None
    """The state of every page that holds a GOT slot."""


def _check_variable(name: str) -> str:
    if "=" in name:
        raise ValueError("the name of an environment variable cannot hold `=`")
    return name


class GotMoment(StatedMoment):
    STATES_ONE_OF = ("slots", "reserved")

    slots: Annotated[dict[Name, Name], NOT_EMPTY] = {}
    """Name to `lazy`, `zero` or the file whose definition the slot holds."""
    reserved: Annotated[tuple[ReservedWord, ...], NOT_EMPTY] = ()
    """The first words at DT_PLTGOT."""


class Rebind(StatedMoment):
    """At one moment, a module's slots for an imported function are pointed at another."""

    slot: Name
    to: Name
    """The function that takes its place. The program's, if several modules have one."""
    keep: Name | None = None
    """A pointer variable, which is given the original's address."""
    refused: Flag = False
    """The slot is read-only by then, so nothing is written."""


class Run(Record):
    STATES_ONE_OF = ("exit", "signal", "stdout", "got", "binds", "pages", "rebind")

    exit: Byte | None = None
    signal: Annotated[str, *values.keyword("signal", SIGNALS)] | None = None
    stdout: Text | None = None
    """Exactly what the program writes."""
    env: dict[Annotated[Name, AfterValidator(_check_variable)], Word] = {}
    got: Annotated[tuple[GotMoment, ...], NOT_EMPTY] = ()
    binds: Annotated[dict[Name, Count], NOT_EMPTY] = {}
    """How often the lazy resolver is visited for a name."""
    rebind: Annotated[tuple[Rebind, ...], NOT_EMPTY] = ()
    replace: dict[Name, Name] = {}
    """A library to the file that stands in for it at run time."""
    pages: Annotated[list[PageMoment], NOT_EMPTY] = []
    board: Board | None = None
