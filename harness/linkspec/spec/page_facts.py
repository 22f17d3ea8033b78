"""What a spec can say about the pages of a running program (`run.pages`).

The vocabulary holds only what the kernel decides the same way every time. It has no word for a
file's page that "has not been read yet": on a fault the kernel also maps the neighbours that it
has at hand, so that is a matter of luck.
"""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from linkspec.spec.values import NOT_EMPTY, Name, Ordinal, Record

PageWord = Literal["shared", "copied", "untouched", "zero-page", "zero-filled"]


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
