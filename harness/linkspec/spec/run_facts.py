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
"""The page states that the kernel decides in the same way on every run.

There is no state for a file's page that has not been read yet. On a fault the kernel also maps
neighbouring pages that happen to be cached, so that state is not repeatable."""
ReservedWord = Literal["dynamic", "link-map", "resolver", "zero"]


def split_place(place: str) -> tuple[str, int]:
    """Split `SYMBOL+OFFSET` into the symbol and the offset."""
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
    """The moment of the run: `enter FUNCTION` or `leave FUNCTION`."""
    nth: Ordinal = 1
    of: Name | None = None
    """The module whose state is meant. Default: the program."""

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
    """Maps a symbol, or `symbol+offset`, to the state of its page. `shared`: the file's page, which
    all processes share. `copied`: the page was written, so this process has its own copy.
    `untouched`: a page of zeros that has no memory yet. `zero-page`: such a page that was only
    read, and so maps the kernel's zero page. `zero-filled`: such a page that was written, and has
    its own memory."""
    got: PageWord | None = None
    """The state of every page that holds a GOT slot."""


def _check_variable(name: str) -> str:
    if "=" in name:
        raise ValueError("the name of an environment variable cannot hold `=`")
    return name


class GotMoment(StatedMoment):
    STATES_ONE_OF = ("slots", "reserved")

    slots: Annotated[dict[Name, Name], NOT_EMPTY] = {}
    """Maps a symbol to what its GOT entry holds: `lazy`, `zero`, or the file whose definition it
    points to."""
    reserved: Annotated[tuple[ReservedWord, ...], NOT_EMPTY] = ()
    """What the first words at DT_PLTGOT hold."""


class Rebind(StatedMoment):
    """At one moment, redirect a module's GOT entries for an imported function to another
    function."""

    slot: Name
    to: Name
    """The replacement function. If several modules define it, the program's is used."""
    keep: Name | None = None
    """A pointer variable that receives the address of the original function."""
    refused: Flag = False
    """If true, the entry must be read-only by then, so that nothing is written."""


class Run(Record):
    STATES_ONE_OF = ("exit", "signal", "stdout", "got", "binds", "pages", "rebind")

    exit: Byte | None = None
    signal: Annotated[str, *values.keyword("signal", SIGNALS)] | None = None
    stdout: Text | None = None
    """The exact text that the program writes."""
    env: dict[Annotated[Name, AfterValidator(_check_variable)], Word] = {}
    got: Annotated[tuple[GotMoment, ...], NOT_EMPTY] = ()
    binds: Annotated[dict[Name, Count], NOT_EMPTY] = {}
    """Maps a symbol to the number of times that the lazy resolver is called for it."""
    rebind: Annotated[tuple[Rebind, ...], NOT_EMPTY] = ()
    replace: dict[Name, Name] = {}
    """Maps a library to the file that replaces it at run time."""
    pages: Annotated[list[PageMoment], NOT_EMPTY] = []
    board: Board | None = None
