"""What a spec can state about running its last output: the keys under `run`."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from linkspec.spec.page_facts import PageMoment
from linkspec.spec.values import (
    NOT_EMPTY,
    Count,
    Name,
    Record,
    Text,
    Word,
    enum_schema,
    one_of,
)
from linkspec.spec.vocabulary import SIGNALS


def _check_moment(at: str) -> str:
    if not re.fullmatch(r"(enter|leave) +\S+", at):
        raise ValueError("a moment is `enter FUNCTION` or `leave FUNCTION`")
    return " ".join(at.split())


def _check_variable(name: str) -> str:
    if "=" in name:
        raise ValueError("the name of an environment variable cannot hold `=`")
    return name


class GotMoment(Record):
    STATES_ONE_OF = ("slots", "reserved")

    at: Annotated[str, AfterValidator(_check_moment)]
    """`enter FUNCTION` or `leave FUNCTION`."""
    nth: Annotated[Count, Field(gt=0)] = 1
    of: Name | None = None
    """The module whose GOT is meant. By default the program."""
    slots: Annotated[dict[Name, Name], NOT_EMPTY] = {}
    """Name to `lazy`, `zero` or the file whose definition the slot holds."""
    reserved: Annotated[
        tuple[Literal["dynamic", "link-map", "resolver", "zero"], ...], NOT_EMPTY
    ] = ()
    """The first words at DT_PLTGOT."""

    @property
    def event(self) -> Literal["enter", "leave"]:
        return "enter" if self.at.startswith("enter") else "leave"

    @property
    def function(self) -> str:
        return self.at.split()[1]


class Run(Record):
    STATES_ONE_OF = ("exit", "signal", "stdout", "got", "binds", "pages")

    exit: Annotated[Count, Field(le=255)] | None = None
    signal: Annotated[str, one_of("signal", SIGNALS), enum_schema(SIGNALS)] | None = None
    stdout: Text | None = None
    """Exactly what the program writes."""
    env: dict[Annotated[Name, AfterValidator(_check_variable)], Word] = {}
    got: Annotated[tuple[GotMoment, ...], NOT_EMPTY] = ()
    binds: Annotated[dict[Name, Count], NOT_EMPTY] = {}
    """How often the lazy resolver is visited for a name."""
    replace: dict[Name, Name] = {}
    """A library to the file that stands in for it at run time."""
    pages: Annotated[list[PageMoment], NOT_EMPTY] = []
