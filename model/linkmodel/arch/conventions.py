"""What `ld.linkspec` must know of a CPU to write code: its PLT, its thunks and its relaxations.

Each CPU's package has a module `conventions`, which defines `CONVENTIONS`.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation


class Rewrite(NamedTuple):
    """New code and its relocations. They replace code of the same length, and its relocations."""

    start: int
    code: bytes
    relocations: tuple[Relocation, ...] = ()


Rewriter = Callable[[bytes, Relocation], Rewrite | None]
"""Relaxes a site, given its section's bytes. It gives None if the code has no known form."""


def never(code: bytes, relocation: Relocation) -> None:
    """The Rewriter of a CPU that leaves the code as it is."""


class PltAddresses(NamedTuple):
    """The addresses that a piece of the PLT needs to have its fields filled in."""

    address: int
    """The address of the piece itself."""
    slot: int
    got: int
    """DT_PLTGOT."""
    header: int = 0
    number: int = 0
    """The index of the slot's relocation in DT_JMPREL."""


MappingSymbols = tuple[tuple[int, str], ...]
"""Offsets and names. They tell a disassembler where Arm code, Thumb code or data starts."""


class Code(NamedTuple):
    """A piece of the PLT. Its size is known at once, and its bytes once there are addresses."""

    size: int
    write: Callable[[PltAddresses], bytes]
    state: int = 0
    """1 for Thumb code, and otherwise 0: see `states`."""
    marks: MappingSymbols = ()

    def then(self, rest: "Code") -> "Code":
        def write(at: PltAddresses) -> bytes:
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
    """The code that passes a function's first call on to the loader."""
    entry: Code
    lazy_offset: int | None
    """The offset in its entry to which a slot leads until it is bound. None means the header."""
    stub: Code
    """A jump through a slot that is never lazy."""
    unprepared_stub: Code | None = None
    """A stub that works for any caller, if the usual ones need the GOT's address in a register."""


class Protection(NamedTuple):
    """The PLT for an output that claims IBT or BTI, where indirect branches need landing pads."""

    plt: PltCode
    pic_plt: PltCode
    pads: tuple[bytes, ...] = ()
    """The instructions on which a thunk may land. The linker writes the first."""
    tag: int | None = None
    """The dynamic tag that says that the PLT has pads."""


class Thunks(NamedTuple):
    """The code by which a branch reaches a target that is too far for it.

    The functions take code addresses (see `states`). They raise OverflowError if the target is
    too far even for them."""

    size: int
    align: int
    jump: Callable[[int, int], bytes]
    """Writes a plain branch, given its address and its target."""
    far_jump: Callable[[int, int, bool], bytes]
    """Writes a thunk, given its address, its target, and whether the module's address is fixed."""
    marks: tuple[MappingSymbols, MappingSymbols] = (), ()
    """The mapping symbols of a thunk for an Arm branch, and of one for a Thumb branch."""


class Erratum(NamedTuple):
    """A sequence that some processors get wrong at some addresses. It starts at a relocation."""

    option: str
    length: int
    period: int
    earliest: int
    """The sequence is harmful only if its address, modulo `period`, is at least this."""
    find: Callable[[bytes, int], int | None]
    """Given the code and its address, finds the offset of the instruction that must be moved."""
    avoid: Callable[[bytes, int], bytes | None]
    """Gives a harmless replacement for the first instruction, if any. Then nothing is moved."""


class Conventions(NamedTuple):
    image_base: int
    reach: int
    """The greatest distance from an instruction to the data that it can address."""
    nops: Callable[[int], bytes]
    """Gives so many bytes of no-ops. Control runs through the gaps between the parts of `.init`."""
    plt: PltCode
    pic_plt: PltCode
    protection: Protection | None = None
    got_start: str = ".got.plt"
    """The table at whose start `_GLOBAL_OFFSET_TABLE_` is."""
    large_flag: int = 0
    """The flag of the sections that may lie beyond `reach`."""

    bypass_got: Rewriter = never
    """Relaxes a load from the GOT. It is given only the field and the four bytes before it."""
    to_local_exec: Rewriter = never
    to_initial_exec: Rewriter = never
    without_target: Rewriter = never
    """Rewrites code that refers to an undefined weak name, as address zero may be out of reach."""

    dynamic_distance: int | None = None
    """The type, if there is one, by which the loader stores a distance to a name."""
    padding_type: int | None = None
    """The type that marks the no-ops of an alignment, of which the linker deletes the excess."""
    thunks: Thunks | None = None
    erratum: Erratum | None = None
    merge_attributes: Callable[[Sequence[tuple[str, bytes]]], bytes] | None = None
    """Merges the attributes, given each file's name and section. A conflict raises FormatError."""
    compare_attributes: Callable[[Sequence[tuple[str, bytes]], bytes, bool], list[str]] | None = (
        None
    )
    """Lists what is wrong with an output's attributes. Its arguments are the inputs' sections,
    the output's section, and whether the link has shared libraries."""
    for_variant: "Callable[[Arch], Conventions] | None" = None
    """Makes this record for the tables that `Arch.variant` has chosen."""


def conventions_of(arch: Arch) -> Conventions:
    conventions: Conventions = import_module(f"{__package__}.{arch.name}.conventions").CONVENTIONS
    return (
        conventions.for_variant(arch) if conventions.for_variant and arch.profile else conventions
    )
