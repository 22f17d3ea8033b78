"""The assembly that scenarios use on one CPU, from `snippets.yaml` in its runtime folder.

Code is for GNU `as`, with `;` between statements. It works on two registers: the *result*, in which
a function returns, and the *cursor*, which calls leave alone and which points into main's buffer.
"""

import re
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache, cached_property
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkspec.generate.scenario import Sort
from linkspec.generate.themes import THEMES, Theme
from linkspec.shipped import CORPUS

Place = tuple[str, str, str]
"""A section's name, flags and type. {name} is the symbol's, and {align} its alignment."""

_PLACED = (Sort.FUNCTION, Sort.VARIABLE, Sort.LINKER_DEFINED)
_SORTS = {
    "function": (Sort.FUNCTION,),
    "variable": (Sort.VARIABLE,),
    "tls": (Sort.THREAD_LOCAL,),
    "number": (Sort.ABSOLUTE,),
    "placed": _PLACED,
    "plain": (*_PLACED, Sort.ABSOLUTE),
}


class Reach(StrEnum):
    """Where a symbol must be, and in what kind of module, for a code sequence to be linkable."""

    ANY = auto()
    NEAR = auto()
    """The symbol is, or can be put, in the same module."""
    FIXED = auto()
    """The module is a program that does not move."""
    PROGRAM = auto()
    """The symbol is the program's own."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Way(_Record):
    """A code sequence that refers to a symbol."""

    to: Literal["function", "variable", "tls", "number", "placed", "plain"]
    """A `placed` symbol has an address in a module. A `plain` one may also be absolute."""
    reach: Reach = Reach.ANY
    code: str
    """{s} is the symbol, and {sa} the symbol with the addend. The code must not use the label 3."""
    gives: Literal["address", "tag", "nothing"] = "address"
    """What it leaves in the result."""
    odds: Literal["usual", "even", "rare"] = "even"
    """Some linkers refuse a `rare` one, and the rest of the scenario then goes untested."""
    for_local: str = ""
    """The way to take instead, if the assembler cannot write this one for a local symbol."""

    @property
    def sorts(self) -> tuple[Sort, ...]:
        return _SORTS[self.to]


class Showing(_Record):
    """How a program writes its tags. The macro `show` appends the result's low byte, or a space."""

    open: str
    """Starts main: makes room for the buffer, and points the cursor at it."""
    close: tuple[str, ...]
    """Ends main: writes the buffer out, and returns 0."""
    subtract: str
    """Subtracts {addend} from the result."""
    call: str
    """Calls the function whose address is in the result."""
    load: str
    """Loads the byte whose address is in the result."""
    digit: str
    """Turns the result's low three bits into a digit."""
    unless_zero: str
    """Does {read} if the result is not zero."""


class Function(_Record):
    enter: tuple[str, ...] = ()
    """Starts a function that may make calls."""
    leave: tuple[str, ...] = ("ret",)
    align: int = 1
    """The alignment that code needs, if the assembler does not apply it."""
    returning: str
    """A whole function that returns {tag}."""
    tag_bit: int
    """The bit of `returning` at which the tag starts."""
    resolver: str
    """An IFUNC resolver that returns the address just after itself."""
    resolver_size: int


class Idle(_Record):
    """Statements for code that is only there to be linked."""

    number: str
    """Holds {n} in its bytes."""
    slot: str
    """Needs a GOT slot for {s}, even if the linker relaxes."""
    read: str
    """Refers to the byte at {s}, in any kind of module."""


class Snippets(_Record):
    name: str
    assembler_options: tuple[str, ...] = ()
    """Those that gcc passes on."""
    preamble: str = ""
    """Starts every source."""
    macros: dict[str, str]
    """Each source defines only those that it uses."""
    word: str
    """The directive for an address."""
    function: Function
    showing: Showing
    idle: Idle
    tls_get_addr: str
    """The body of that function, since glibc's would bring in all of libc."""
    ways: dict[str, Way]
    """The first for each sort is the default."""
    addends: tuple[int, ...]
    numbers: tuple[int, ...]
    """Absolute values, at the limits of the fields."""
    places: dict[str, Place] = {}
    """For variables, besides those of every CPU."""
    fragments: dict[str, str] = {}
    """Besides those of every CPU."""
    themes: dict[str, Theme] = {}
    """What it adds to the pools of a theme, or a theme of its own."""

    @cached_property
    def arch(self) -> Arch:
        return ARCHES[self.name]

    @cached_property
    def all_themes(self) -> dict[str, Theme]:
        own = {n: THEMES[n].plus(more) if n in THEMES else more for n, more in self.themes.items()}
        return THEMES | own

    @cached_property
    def weighted_themes(self) -> list[str]:
        return [name for name, theme in self.all_themes.items() for _ in range(theme.weight)]

    def way(self, name: str, sort: Sort) -> Way:
        return self.ways[name] if name else next(w for w in self.ways.values() if sort in w.sorts)


@cache
def snippets_of(arch: str) -> Snippets:
    if arch not in ARCHES:
        raise ValueError(f"the CPU must be one of {', '.join(ARCHES)}, not {arch}")
    return Snippets(name=arch, **_read(arch, {}))


def _read(arch: str, replacing: Mapping[str, str]) -> dict[str, Any]:
    """A file may be `like` another CPU's, `replacing` some words. Its own keys overrule those."""
    text = (CORPUS / "runtime" / arch / "snippets.yaml").read_text()
    text = re.sub(r"[.\w]+", lambda word: replacing.get(word[0], word[0]), text)
    keys: dict[str, Any] = yaml.load(text, yaml.CSafeLoader)
    if like := keys.pop("like", None):
        return _read(like, keys.pop("replacing", {})) | keys
    return keys
