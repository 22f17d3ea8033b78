"""The record of a run, which is the same for the emulator, a native run and qemu.

Addresses differ between linkers, loaders and runs. So a trace records what a GOT slot's value
means: `lazy`, `zero` or `greet in libgreet.so`. Two traces of one program can then be compared.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol


class _Versioned(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str | None: ...


def is_named(symbol: _Versioned, name: str) -> bool:
    """A spec may name a symbol or its slot as `name` or as `name@VERSION`."""
    return name in (symbol.name, f"{symbol.name}@{symbol.version}")


class Ending(NamedTuple):
    kind: Literal["exit", "signal", "refused", "stopped", "abstained"]
    """`refused`: it could not be started. `stopped`: it passed one of the `RunLimits`. `abstained`:
    this way of running cannot tell how it would end."""
    value: int | str
    """The exit status, the signal's name, or else the reason as a phrase."""

    @property
    def is_cut_short(self) -> bool:
        return self.kind not in ("exit", "signal")

    def __str__(self) -> str:
        lead = {"exit": "exited with ", "signal": "died of ", "refused": "cannot be started: "}
        return f"{lead.get(self.kind, '')}{self.value}"


class Ended(Exception):
    """The program will run no further."""

    def __init__(self, ending: Ending, cause: str = "", address: int | None = None) -> None:
        self.ending = ending
        self.cause = cause
        self.address = address


class Meaning(NamedTuple):
    """What the value in a slot stands for."""

    kind: Literal["lazy", "zero", "definition", "other"]
    name: str = ""
    file: str = ""
    """The module with the definition. For `other`, the one that the word points into, if any."""
    version: str | None = None

    def __str__(self) -> str:
        if self.kind == "definition":
            return f"{self.name} in {self.file}"
        if self.kind == "other":
            return f"a stray address in {self.file}" if self.file else "an address in no module"
        return self.kind


LAZY = Meaning("lazy")
ZERO = Meaning("zero")


SlotKind = Literal["plt", "got", "ifunc", "word"]
"""The slot's relocation: JUMP_SLOT, GLOB_DAT or IRELATIVE. A CPU without GLOB_DAT relocates its GOT
like any other data, so a `word` may also be a pointer variable."""


class Slot(NamedTuple):
    name: str
    """Empty for an IFUNC's slot whose name is not known: its relocation has no symbol."""
    version: str | None
    kind: SlotKind
    offset: int
    """Its link-time address, which is the same in every run."""
    holds: Meaning


class SlotTable(NamedTuple):
    """One module's GOT at one time."""

    slots: tuple[Slot, ...]
    reserved: tuple[str, ...]
    """The first words at DT_PLTGOT: `dynamic`, `link-map`, `resolver`, `zero` or `other`."""
    binds_now: bool
    """The file asks for every slot to be bound at load time."""

    def named(self, name: str) -> tuple[Slot, ...]:
        """The slots for `name` or `name@VERSION`: the PLT's, if it has any."""
        slots = [s for s in self.slots if is_named(s, name)]
        return tuple([s for s in slots if s.kind == "plt"] or slots)


Snapshot = Mapping[str, SlotTable]
"""The tables of the watched modules, by module."""


class Moment(NamedTuple):
    """A point in a run: the nth time that a function is entered or left."""

    edge: Literal["enter", "leave"]
    function: str
    nth: int = 1

    def __str__(self) -> str:
        return f"{self.edge} {self.function}" + (f" (time {self.nth})" if self.nth > 1 else "")


class Visit(NamedTuple):
    """One call of the lazy resolver."""

    module: str
    slot: Slot
    """As it was when the resolver was entered."""
    after: Meaning


Rebound = Literal[
    "done", "refused", "no module", "no slot", "no replacement", "no variable", "no original"
]


@dataclass(frozen=True)
class Trace:
    ending: Ending
    stdout: bytes = b""
    stderr: bytes = b""
    cause: str = ""
    """What raised the signal, where that is known: `a write to read-only memory in app`."""
    modules: tuple[str, ...] = ()
    """Every module that was loaded at some time."""
    start: Snapshot | None = None
    """At the program's entry point, so it shows every binding that was made at load time."""
    end: Snapshot | None = None
    moments: Mapping[Moment, Snapshot] = field(default_factory=dict)
    """The moments of the spec that were reached, in the order in which that happened."""
    passed: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """How often each function was entered and left, counted up to the last moment asked for."""
    visits: tuple[Visit, ...] = ()
    untraced: str | None = None
    """Why the tables were not watched to the end. What was recorded until then is true."""
    rebound: Mapping[int, Rebound] = field(default_factory=dict)
    """The outcome of each rebinding whose moment was reached, by its position in the spec."""
    stand_in: str = ""
    """The name of qemu-user, if the program ran under that and not on a real CPU."""

    @classmethod
    def not_run(cls, ending: Ending) -> "Trace":
        return cls(ending, untraced=str(ending))

    @property
    def abstained(self) -> bool:
        return self.ending.kind == "abstained"

    def binds(self, name: str) -> int:
        """How often the lazy resolver was called for a symbol."""
        return sum(is_named(visit.slot, name) for visit in self.visits)
