"""What the audit must know of a CPU to read the code that a linker rewrote or added.

Each CPU's package has a module `code` that defines `CPU`. `ld.linkspec` needs none of it, so
`cpu_of` imports that module only when it is first asked for.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import NamedTuple

from linkmodel.arch.operations import Expression, Instruction
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation


class Window(NamedTuple):
    """The instructions around a field that a linker may rewrite, by offset in their section."""

    start: int
    end: int
    opcodes: int
    """A mask of the bits outside the fields. If none of them changed, nothing was rewritten."""
    if_undefined: bool = False
    """The linker may rewrite them only if the symbol is undefined."""
    may_use_pointer: bool = False
    """The linker may make them count from the global pointer, as R_RISCV_RELAX marks them."""

    def is_rewritten(self, old: bytes, new: bytes) -> bool:
        difference = int.from_bytes(old, "little") ^ int.from_bytes(new, "little")
        return bool(difference & self.opcodes) or len(new) != len(old)


def opcode_bits(start: int, end: int, *fields: tuple[int, int]) -> Window:
    """A window in which all bits are opcodes but for the fields, each an offset and a mask."""
    opcodes = (1 << 8 * (end - start)) - 1
    for offset, mask in fields:
        opcodes &= ~(mask << 8 * (offset - start))
    return Window(start, end, opcodes)


class Handover(NamedTuple):
    """The arguments that the PLT must pass to the lazy resolver. `Here` counts from DT_PLTGOT."""

    stack: tuple[Expression, ...]
    registers: Mapping[int, Expression | None]
    """A register that is mapped to None may hold anything."""
    words: str
    """The arguments as a finding describes them."""


class LandingPads(NamedTuple):
    """The instructions on which an indirect branch may land, where the CPU enforces that."""

    for_calls: tuple[bytes, ...]
    for_jumps: tuple[bytes, ...]
    """For the indirect jumps of PLT entries and thunks."""


class Linkage(NamedTuple):
    """The rules for PLT entries and thunks, which lie between a caller and its callee."""

    scratch: frozenset[int]
    """The registers that such code may change."""
    handover: Callable[[int], Handover]
    """Gives the resolver's arguments from the index of the slot's relocation."""
    usual_start: bytes
    """A regular expression for the instruction by which PLT entries commonly find their slot."""
    got_register: int | None = None
    """The register in which position-independent callers of the PLT keep the GOT's address."""
    descriptor_handover: Handover | None = None
    """What the code at DT_TLSDESC_PLT gives the lazy resolver of TLS descriptors."""
    landing_pads: LandingPads | None = None


class GlobalPointer(NamedTuple):
    """A register that start-up code sets once, so that a linker may address data from it."""

    register: int
    name: str
    load: bytes
    """A regular expression for the instructions that set it."""


class Veneer(NamedTuple):
    """Code that does the work of an instruction which a branch replaced, to avoid an erratum."""

    home: int
    """The offset of that branch."""
    start: int
    size: int
    original: bytes
    """The instruction that was replaced."""
    may_be_thunk: bool = False
    """The veneer is only a jump, so it might as well be a thunk or a whole function."""


@dataclass(frozen=True, eq=False)
class Cpu:
    decode: Callable[[bytes], Instruction | None]
    """Decodes the first instruction of some bytes. None if they do not start with one."""
    longest: int
    """The size of the longest instruction."""
    disassemble: Callable[[bytes, int, str | None], str]
    """From code and its address to text. A name, if given, replaces the address that it uses."""
    instruction_span: Callable[[Section, int, int], tuple[int, int]]
    """Decodes from the first offset on, and gives the span of the instruction at the second."""
    window: Callable[[bytes, Sequence[Relocation], int], Window | None]
    """From a section's bytes, its relocations in order of offset and an index among those, to
    that relocation's window. It may look only at that relocation and its two neighbours."""
    linkage: Linkage
    result: int
    """The register in which `__tls_get_addr` and a TLS descriptor's function return a value."""
    call_clobbers: frozenset[int]
    fill: bytes
    """A regular expression for the no-ops and traps with which linkers fill gaps in code."""
    code_align: int = 1
    """Every instruction starts at a multiple of this."""
    windowed: frozenset[int] | None = None
    """The only types that can have a window. None if any type may."""
    follows: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """For a type that continues an instruction sequence, the types that may precede it."""
    is_branch: Callable[[bytes, Relocation], bool] = lambda code, relocation: False
    """Whether a site is a branch though its type does not say so. It may read two bytes back."""
    is_usual: Callable[[bytes, Relocation], bool] = lambda code, relocation: True
    """Whether the code around a site has one of the forms that the ABI allows for its type."""
    slot_addend: int = 0
    """The addend with which an instruction refers to the start of a GOT slot."""
    plain_address: Callable[[bytes, bytes], int | None] | None = None
    """A fast path for `mov` relaxed to `lea`: from the old and new bytes, to the distance from
    the instruction to its target. None if they are anything else."""
    thread_register: int | None = None
    global_pointer: GlobalPointer | None = None
    attributes_segment: int | None = None
    """The type of the program header for the section of attributes."""
    weak_distance_is_free: bool = False
    """The ABI lets a distance to an undefined weak name lead to the site itself."""
    veneers: Callable[[bytes, int], Iterable[Veneer]] | None = None
    """Finds what look like veneers, given a segment's code and its address."""
    has_one_got: bool = False
    """GNU ld has no `.got.plt` for this CPU, and keeps the lazy slots in `.got`."""
    moves_any_instruction: bool = False
    """A veneer may start with an instruction that `decode` knows nothing of."""
    decode_odd: Callable[[bytes], Instruction | None] | None = None
    """The decoder for Thumb, whose code addresses are odd: see `states`."""
    for_variant: "Callable[[Arch], Cpu] | None" = None
    """Makes this record for the tables that `Arch.variant` has chosen."""

    def decoder(self, address: int) -> Callable[[bytes], Instruction | None]:
        """The decoder for the instruction set that a code address chooses."""
        return self.decode_odd if self.decode_odd and address & 1 else self.decode

    def is_padding(self, code: bytes) -> bool:
        """Whether these bytes are all no-ops."""
        offset = 0
        while offset < len(code):
            instruction = self.decode(code[offset : offset + self.longest])
            if instruction is None or instruction.operations != ():
                return False
            offset += instruction.size
        return True


@cache
def cpu_of(arch: Arch) -> Cpu:
    cpu: Cpu = import_module(f"{__package__}.{arch.name}.code").CPU
    return cpu.for_variant(arch) if cpu.for_variant and arch.profile else cpu
