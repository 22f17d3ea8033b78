"""The data for the HTML page's pictures. It is stored in JSON reports, to be drawn later too."""

from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    """A link-time address."""
    size: int
    label: str


@dataclass(frozen=True)
class MemoryMap:
    file: str
    segments: tuple[Span, ...]
    """Each is labelled with its permissions."""
    contents: tuple[Span, ...] = ()
    """The spec's own sections and variables, the GOT's slots, RELRO and the zero-filled part."""
    pages: tuple[Span, ...] = ()
    """The state of each range of pages when the program ends."""


class SlotHistory(NamedTuple):
    module: str
    name: str
    relocation: str
    holds: tuple[str, ...]
    """The slot's value at each of `GotHistory.times`. Empty if it is unknown or not yet loaded."""


@dataclass(frozen=True)
class GotHistory:
    times: tuple[str, ...]
    slots: tuple[SlotHistory, ...]
    bindings: tuple[str, ...] = ()
    """The symbols that the lazy resolver bound, in order."""


@dataclass(frozen=True)
class Pictures:
    maps: tuple[MemoryMap, ...] = ()
    got: GotHistory | None = None
