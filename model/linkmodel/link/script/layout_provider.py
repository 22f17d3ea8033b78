"""What a walk of a script asks of whoever takes it, and what the walk gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple, Protocol

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import Assignment, Data, InputRule, OutputRule
from linkmodel.link.errors import LinkError
from linkmodel.link.script.evaluate import Number
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import ResolvedSymbol


class Room(IntEnum):
    NONE = auto()
    PER_THREAD = auto()
    """Thread-local zeros. Only the threads' copies exist, and they are elsewhere."""
    IN_MEMORY = auto()
    IN_FILE = auto()


def room_of(members: Iterable[Member]) -> Room:
    def room(member: Member) -> Room:
        if isinstance(member, Section) and member.type != SHT.NOBITS:
            return Room.IN_FILE
        is_per_thread = isinstance(member, Section) and member.flags & SHF.TLS
        return Room.PER_THREAD if is_per_thread else Room.IN_MEMORY

    return max((room(member) for member in members if member.size), default=Room.NONE)


class Extent(NamedTuple):
    """Where an output section went."""

    start: Number = None
    size: Number = None
    load_address: Number = None


@dataclass
class Outcome:
    sections: dict[str, Extent] = field(default_factory=dict)
    symbols: dict[str, Number] = field(default_factory=dict)
    errors: list[LinkError] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    """Where there are assertions whose truth is not known."""


class LayoutProvider(Protocol):
    """A method that is told what the script implies returns the value to go on with.

    By default nothing is left open, and what is implied is so."""

    def fill(self, rule: InputRule, dot: Number) -> Number:
        """Lays the rule's inputs from `dot` on. Returns where they end."""

    def alignment(self, output: OutputRule) -> Number:
        """The strictest of its inputs'."""

    def room(self, output: OutputRule) -> Room:
        """What room its inputs take."""

    def address_of(self, target: ResolvedSymbol) -> Number:
        """Of a symbol that an object defines."""

    def headers_size(self) -> Number:
        """Of the ELF header and the program headers."""

    def choice(self, ours: Number) -> Number:
        """Linkers differ here, and this is what the model does."""
        return ours

    def after_orphans(self, dot: Number) -> Number:
        """Between two output sections, where a linker may put others."""
        return dot

    def start(self, output: OutputRule, implied: Number) -> Number:
        return implied

    def end(self, output: OutputRule, implied: Number) -> Number:
        return implied

    def load_address(self, output: OutputRule, implied: Number) -> Number:
        return implied

    def symbol(self, assignment: Assignment, implied: Number) -> Number:
        return implied

    def store(self, data: Data, address: Number, value: Number) -> None:
        return None
