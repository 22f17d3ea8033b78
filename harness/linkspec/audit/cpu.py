"""What the audit must be told about a CPU's instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from linkmodel.formats.elf import Section
from linkmodel.formats.records import Relocation
from linkspec.audit.memory import Memory
from linkspec.audit.pieces import Reference, Window
from linkspec.audit.values import Value


class Reading(NamedTuple):
    """What a site takes its symbol to be."""

    value: Value
    slot: int | None = None
    """The GOT slot that it was read from."""
    is_rewritten: bool = False


class Stub(NamedTuple):
    """Code that only jumps through a slot."""

    slot: int
    is_understood: bool
    """False if on the way there is an instruction whose effect is not known."""


class Cpu(NamedTuple):
    window: Callable[[bytes, Sequence[Relocation], int], Window | None]
    """For the relocation with this index, among a section's in order of offset."""
    is_branch: Callable[[bytes, Relocation], bool]
    read_rewritten: Callable[[Memory, Reference, int], Reading]
    """Given the address of the reference's window. Raises Unreadable or Broken."""
    stub_at: Callable[[Memory, int], Stub | None]
    jump_slots: Callable[[Memory], frozenset[int]]
    """Every word that something which looks like a stub jumps through."""
    check_lazy_path: Callable[[Memory, int, int], None]
    """Given a stub's address and its relocation's index. Raises Unreadable or Broken."""
    is_padding: Callable[[bytes], bool]
    """Control passes through these bytes with no effect."""
    instruction_span: Callable[[Section, int, int], tuple[int, int]]
    """Of the instruction that holds an offset, decoding from an earlier offset."""
    disassemble: Callable[[bytes, int, str | None], str]
    """Code at an address. A name, if given, stands in for the address that it refers to."""
