"""The interface between a walk of a script and its caller: the `LayoutProvider` that the walk
consults, and the `Outcome` that it returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple, Protocol

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.script.syntax import Assignment, Data, InputRule, OutputRule
from linkmodel.link.errors import LinkError
from linkmodel.link.script.evaluate import Value
from linkmodel.link.script.ranges import Number
from linkmodel.link.symbols import ResolvedSymbol


class Room(IntEnum):
    """Where a section takes up space. Each kind takes more than the one before it."""

    NONE = auto()
    PER_THREAD = auto()
    """As for `.tbss`, which takes room only in each thread's block, and not in the image."""
    IN_MEMORY = auto()
    IN_FILE = auto()


def room_of(kinds: Iterable[tuple[int, int]]) -> Room:
    """The most room that any of these sections takes, given the type and flags of each."""

    def room(type: int, flags: int) -> Room:
        if type != SHT.NOBITS:
            return Room.IN_FILE
        return Room.PER_THREAD if flags & SHF.TLS else Room.IN_MEMORY

    return max((room(*kind) for kind in kinds), default=Room.NONE)


class Shape(NamedTuple):
    """The alignment, room and flags that an output section gets from its inputs."""

    align: Number
    room: Room
    flags: int
    least_size: int = 0


class Extent(NamedTuple):
    """The addresses and size of an output section that has been placed."""

    start: Number
    size: Number
    load_address: Number
    align: Number
    room: Room = Room.NONE
    is_allocated: bool = True


@dataclass
class Outcome:
    sections: dict[OutputRule, Extent] = field(default_factory=dict)
    symbols: dict[str, Value] = field(default_factory=dict)
    segments: dict[str, tuple[Number | None, Number | None]] = field(default_factory=dict)
    """The flags and the load address that `PHDRS` states for each."""
    relro: list[OutputRule] = field(default_factory=list)
    """The sections from `DATA_SEGMENT_ALIGN` to `DATA_SEGMENT_RELRO_END`."""
    errors: list[LinkError] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    """The file and line of each assertion that may or may not hold."""
    choices: dict[str, str] = field(default_factory=dict)


class LayoutProvider(Protocol):
    """Supplies what a script leaves to the linker. The planner, the linker and the audit have one
    each.

    A method that is given the value `implied` by the script returns the value with which the walk
    continues. By default that is the implied value."""

    unknown: Number = 0
    """The value of a forward reference in the first pass."""

    @property
    def gives_addresses(self) -> bool:
        """Whether the provider is a linker, so that every value is exact."""
        return self.unknown == 0

    def shape(self, output: OutputRule) -> Shape: ...

    def lay(self, rule: InputRule, dot: Number, fill: bytes | None) -> Number:
        """Places the rule's inputs from `dot` on, with `fill` between them. Returns their end."""

    def address_of(self, target: ResolvedSymbol) -> Number:
        """The address of a symbol that the script does not define."""

    def headers_size(self) -> Number:
        """The size of the ELF header and the program headers."""

    def begin(self) -> None:
        """Called at the start of each pass, to forget the results of the last."""
        return

    def either(self, ours: Number, *others: Number) -> Number:
        """Chooses among values that correct linkers may give. `ld.linkspec` takes the first."""
        return ours

    def region(self, output: OutputRule, regions: dict[str, tuple[Number, Number]]) -> str:
        """Chooses among regions in the same way. Each comes with its origin and length."""
        return next(iter(regions))

    def after_orphans(self, dot: Number, is_load_address: bool = False) -> Number:
        """The location counter after any orphans that a linker may put between two output
        sections."""
        return dot

    def orphan(self, name: str) -> Extent | None:
        """The extent of an output section that the script does not describe, if it is known."""
        return None

    def start(self, output: OutputRule, implied: Number) -> Number:
        return implied

    def end(self, output: OutputRule, implied: Number, fill: bytes | None) -> Number:
        return implied

    def load_address(self, output: OutputRule, implied: Number) -> Number:
        return implied

    def symbol(self, assignment: Assignment, implied: Number) -> Number:
        return implied

    def pad(self, start: Number, end: Number, fill: bytes | None) -> None:
        """Called when an assignment to the location counter leaves a gap in a section."""
        return

    def store(self, data: Data, address: Number, value: Number) -> Number:
        """Called for `BYTE`, `LONG` and the like. Returns the address at which the data lies."""
        return address
