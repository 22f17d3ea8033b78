"""What a linker that writes code must know of a CPU, beyond its relocations' arithmetic."""

from collections.abc import Callable
from typing import NamedTuple

from linkmodel.formats.records import Relocation


class Rewrite(NamedTuple):
    """Code to put in place of other code of the same length, and of all the relocations in it."""

    start: int
    code: bytes
    relocation: Relocation | None


Rewriter = Callable[[bytes, Relocation], Rewrite | None]
"""From a section's bytes and a relocation in it. None if the code is not of a known form."""


class PltCode(NamedTuple):
    reserved_slots: int
    """The words at DT_PLTGOT that come before the first function's slot."""
    align: int
    header_size: int
    header: Callable[[int, int], bytes]
    """From its own address and DT_PLTGOT."""
    entry_size: int
    entry: Callable[[int, int, int, int], bytes]
    """From its own address, its slot's, the header's, and its relocation's index."""
    lazy_offset: int
    """Where, within its entry, a slot leads until it is bound."""
    stub_size: int
    stub: Callable[[int, int], bytes]
    """A jump through a slot that is never lazy. From its own address and the slot's."""


class Conventions(NamedTuple):
    image_base: int
    reach: int
    """How far an instruction can refer, relative to itself."""
    code_fill: bytes
    """One byte that does nothing: the pieces of `.init` run on into each other."""
    large_flag: int
    """Marks the sections that may lie beyond `reach`."""
    plt: PltCode
    thread_pointer: Callable[[int, int], int]
    """Its offset from a program's TLS block, given the block's size and alignment."""
    bypass_got: Rewriter
    to_local_exec: Rewriter
    to_initial_exec: Rewriter
