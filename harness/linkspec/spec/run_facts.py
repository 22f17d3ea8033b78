"""What a spec can state about running its last output: the keys under `run`."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

from typing import Annotated, Literal

from pydantic import AfterValidator

from linkspec.spec.page_facts import PageMoment, StatedMoment
from linkspec.spec.values import (
    NOT_EMPTY,
    Byte,
    Count,
    Flag,
    Name,
    Record,
    Text,
    Word,
    enum_schema,
    one_of,
)
from linkspec.spec.vocabulary import SIGNALS


def _check_variable(name: str) -> str:
    if "=" in name:
        raise ValueError("the name of an environment variable cannot hold `=`")
    return name


class GotMoment(StatedMoment):
    STATES_ONE_OF = ("slots", "reserved")

    slots: Annotated[dict[Name, Name], NOT_EMPTY] = {}
    """Name to `lazy`, `zero` or the file whose definition the slot holds."""
    reserved: Annotated[
        tuple[Literal["dynamic", "link-map", "resolver", "zero"], ...], NOT_EMPTY
    ] = ()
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
    signal: Annotated[str, one_of("signal", SIGNALS), enum_schema(SIGNALS)] | None = None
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
