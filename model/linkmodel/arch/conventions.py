"""What a linker that writes code must know of a CPU, beyond its relocations' arithmetic.

Each CPU's package has a module `conventions`, which defines `CONVENTIONS`.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation


class Rewrite(NamedTuple):
    """Code to put in place of other code of the same length, and of all the relocations in it."""

    start: int
    code: bytes
    relocations: tuple[Relocation, ...] = ()


Rewriter = Callable[[bytes, Relocation], Rewrite | None]
"""From a section's bytes and a relocation in it. None if the code is not of a known form."""


def never(code: bytes, relocation: Relocation) -> None:
    """The Rewriter of a CPU that leaves the code as it is."""


class Jump(NamedTuple):
    """The addresses that a piece of the PLT may need."""

    address: int
    """Its own."""
    slot: int
    got: int
    """DT_PLTGOT."""
    header: int = 0
    number: int = 0
    """Of the slot's relocation, among those of the PLT."""


Marks = tuple[tuple[int, str], ...]
"""Mapping symbols, by offset. They tell a disassembler where each kind of code, or data, starts."""


class Code(NamedTuple):
    size: int
    write: Callable[[Jump], bytes]
    state: int = 0
    """Added to its address, it gives its code address: see `states`."""
    marks: Marks = ()

    def then(self, rest: "Code") -> "Code":
        def write(at: Jump) -> bytes:
            return self.write(at) + rest.write(at._replace(address=at.address + self.size))

        return Code(self.size + rest.size, write)

    def after(self, pad: bytes) -> "Code":
        return fixed(pad).then(self)

    def filled(self, size: int, nop: bytes) -> "Code":
        return self.then(fixed(nop * ((size - self.size) // len(nop))))


def fixed(code: bytes) -> Code:
    return Code(len(code), lambda at: code)


class PltCode(NamedTuple):
    header: Code
    """Hands an unbound call to the loader."""
    entry: Code
    lazy_offset: int | None
    """Where, within its entry, a slot leads until it is bound. None is to the header."""
    stub: Code
    """A jump through a slot that is never lazy."""
    unprepared_stub: Code | None = None
    """If the others count on a register that their callers set up: a stub that does not."""


class Protection(NamedTuple):
    """For an output that claims IBT or BTI, where an indirect branch must land on a pad."""

    plt: PltCode
    pic_plt: PltCode
    pads: tuple[bytes, ...] = ()
    """The instructions on which a thunk may land. The linker writes the first."""
    tag: int | None = None
    """The dynamic tag that says that the PLT has pads."""


class Thunks(NamedTuple):
    """For branches that do not reach. The code raises OverflowError if it does not either.

    All the addresses are code addresses."""

    size: int
    align: int
    jump: Callable[[int, int], bytes]
    """A plain branch, from its address and its target."""
    far_jump: Callable[[int, int, bool], bytes]
    """From its address, its target, and whether the module's address is fixed."""
    marks: tuple[Marks, Marks] = (), ()
    """By the state of the branch."""


class Erratum(NamedTuple):
    """A sequence that some processors get wrong at some addresses. It starts at a relocation."""

    option: str
    length: int
    period: int
    earliest: int
    """The sequence is harmful only if its address, modulo `period`, is at least this."""
    find: Callable[[bytes, int], int | None]
    """From the code and its address: the offset of an instruction that must move elsewhere."""
    avoid: Callable[[bytes, int], bytes | None]
    """Another first instruction that does the same, if there is one. Then nothing need move."""


class Conventions(NamedTuple):
    image_base: int
    reach: int
    """How far an instruction can refer, relative to itself."""
    nops: Callable[[int], bytes]
    """That many bytes that do nothing: the pieces of `.init` run on into each other."""
    plt: PltCode
    pic_plt: PltCode
    protection: Protection | None = None
    got_start: str = ".got.plt"
    """The table at whose start `_GLOBAL_OFFSET_TABLE_` is."""
    large_flag: int = 0
    """Marks the sections that may lie beyond `reach`."""

    bypass_got: Rewriter = never
    """It is given only the field and the four bytes before it, once for each form of those."""
    to_local_exec: Rewriter = never
    to_initial_exec: Rewriter = never
    without_target: Rewriter = never
    """For code that refers to an undefined weak name, and may not reach address zero."""

    dynamic_distance: int | None = None
    """The type, if there is one, by which the loader stores a distance to a name."""
    padding_type: int | None = None
    """Marks more no-ops than an alignment can need. The linker must delete the rest."""
    thunks: Thunks | None = None
    erratum: Erratum | None = None
    merge_attributes: Callable[[Sequence[tuple[str, bytes]]], bytes] | None = None
    """From each file's name and section. Raises FormatError if they are at odds."""
    compare_attributes: Callable[[Sequence[tuple[str, bytes]], bytes, bool], list[str]] | None = (
        None
    )
    """From those, an output's section and whether libraries were linked, to what is wrong."""
    for_variant: "Callable[[Arch], Conventions] | None" = None


def conventions_of(arch: Arch) -> Conventions:
    conventions: Conventions = import_module(f"{__package__}.{arch.name}.conventions").CONVENTIONS
    return (
        conventions.for_variant(arch) if conventions.for_variant and arch.profile else conventions
    )
