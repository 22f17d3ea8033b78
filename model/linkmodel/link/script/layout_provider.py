"""What a walk of a script asks of whoever takes it, and what the walk gives back."""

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
    NONE = auto()
    PER_THREAD = auto()
    """Thread-local zeros. Only the threads' copies exist, and they are elsewhere."""
    IN_MEMORY = auto()
    IN_FILE = auto()


def room_of(kinds: Iterable[tuple[int, int]]) -> Room:
    """For sections with these types and flags."""

    def room(type: int, flags: int) -> Room:
        if type != SHT.NOBITS:
            return Room.IN_FILE
        return Room.PER_THREAD if flags & SHF.TLS else Room.IN_MEMORY

    return max((room(*kind) for kind in kinds), default=Room.NONE)


class Shape(NamedTuple):
    """What an output section's inputs make of it."""

    align: Number
    room: Room
    flags: int
    least_size: int = 0


class Extent(NamedTuple):
    """Where an output section went."""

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
    """Where there are assertions whose truth is not known."""
    choices: dict[str, str] = field(default_factory=dict)


class LayoutProvider(Protocol):
    """A method that is told what the script implies returns the value to go on with.

    By default nothing is left open, and what is implied is so."""

    unknown: Number = 0
    """Stands for what the walk has yet to come to."""

    @property
    def gives_addresses(self) -> bool:
        """It is a linker, to which nothing stays unknown."""
        return self.unknown == 0

    def shape(self, output: OutputRule) -> Shape: ...

    def lay(self, rule: InputRule, dot: Number, fill: bytes | None) -> Number:
        """Lays the rule's inputs from `dot` on, with `fill` between them. Returns their end."""

    def address_of(self, target: ResolvedSymbol) -> Number:
        """Of a symbol that the script does not define."""

    def headers_size(self) -> Number:
        """Of the ELF header and the program headers."""

    def begin(self) -> None:
        """A pass starts, and what the last one found no longer counts."""
        return

    def either(self, ours: Number, *others: Number) -> Number:
        """A sound linker may take any of these, and the model's takes the first."""
        return ours

    def region(self, output: OutputRule, regions: dict[str, tuple[Number, Number]]) -> str:
        """Likewise, of regions with their origins and lengths."""
        return next(iter(regions))

    def after_orphans(self, dot: Number, is_load_address: bool = False) -> Number:
        """Between two output sections, where a linker may put others."""
        return dot

    def orphan(self, name: str) -> Extent | None:
        """Where a section that the script does not describe is, if that is known."""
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
        """The location counter leaves a gap in a section."""
        return

    def store(self, data: Data, address: Number, value: Number) -> Number:
        """Returns the address to go on with."""
        return address
