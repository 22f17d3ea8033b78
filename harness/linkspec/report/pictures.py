"""What the page draws of a case. It is plain data, so that a stored report can be drawn later."""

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
    """Their states when the program ends."""


class SlotHistory(NamedTuple):
    module: str
    name: str
    relocation: str
    holds: tuple[str, ...]
    """At each time. Empty while its module is not loaded, or where that is not known."""


@dataclass(frozen=True)
class GotHistory:
    times: tuple[str, ...]
    slots: tuple[SlotHistory, ...]
    bindings: tuple[str, ...] = ()
    """The lazy resolver's visits, in order."""


@dataclass(frozen=True)
class Pictures:
    maps: tuple[MemoryMap, ...] = ()
    got: GotHistory | None = None
