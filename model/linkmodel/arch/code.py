"""What must be known of a CPU to read the code that a linker wrote.

Each CPU's package has a module `code` that defines `CPU`. The linker needs none of it, so it is
loaded only when asked for.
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
    """The instructions round a field that a linker may rewrite, by offset in their section."""

    start: int
    end: int
    opcodes: int
    """A mask over those bytes. If these bits are as they were, nothing was rewritten."""
    if_undefined: bool = False
    """Only a reference to an undefined name may be rewritten."""
    may_use_pointer: bool = False
    """It is marked as code that runs only once the global pointer is set."""

    def is_rewritten(self, old: bytes, new: bytes) -> bool:
        difference = int.from_bytes(old, "little") ^ int.from_bytes(new, "little")
        return bool(difference & self.opcodes) or len(new) != len(old)


def opcode_bits(start: int, end: int, *fields: tuple[int, int]) -> Window:
    """A window whose bits are all opcodes, but for some fields: each an offset and a mask."""
    opcodes = (1 << 8 * (end - start)) - 1
    for offset, mask in fields:
        opcodes &= ~(mask << 8 * (offset - start))
    return Window(start, end, opcodes)


class Handover(NamedTuple):
    """What the lazy resolver expects. `Here` counts from DT_PLTGOT."""

    stack: tuple[Expression, ...]
    registers: Mapping[int, Expression | None]
    """One that is mapped to None may hold anything."""
    words: str


class LandingPads(NamedTuple):
    """The instructions on which an indirect branch may land, where the CPU enforces that."""

    for_calls: tuple[bytes, ...]
    for_jumps: tuple[bytes, ...]
    """For those of PLT entries and thunks."""


class Linkage(NamedTuple):
    """The rules for code that a linker puts between a caller and its callee."""

    scratch: frozenset[int]
    """The registers that it may change."""
    handover: Callable[[int], Handover]
    """Given the index of the slot's relocation."""
    usual_start: bytes
    """A regular expression for the instruction by which PLT entries commonly find their slot."""
    got_register: int | None = None
    """Where position-independent callers of the PLT keep the GOT's address."""
    has_thunks: bool = False
    """A branch that cannot reach its target is sent by way of code that can."""
    descriptor_handover: Handover | None = None
    """What the code at DT_TLSDESC_PLT gives the lazy resolver of TLS descriptors."""
    landing_pads: LandingPads | None = None


class GlobalPointer(NamedTuple):
    """A register that start-up code sets once, so that a linker may count from it."""

    register: int
    name: str
    load: bytes
    """A regular expression for the instructions that set it."""


class Veneer(NamedTuple):
    """Does the work of one instruction, which a branch has replaced to avoid a CPU's erratum."""

    home: int
    start: int
    """The offsets of that branch and of the veneer."""
    size: int
    original: bytes
    may_be_thunk: bool = False
    """It is a plain jump, as a thunk or a whole function may be."""


@dataclass(frozen=True, eq=False)
class Cpu:
    decode: Callable[[bytes], Instruction | None]
    """The first instruction, or None if the bytes are not one."""
    longest: int
    disassemble: Callable[[bytes, int, str | None], str]
    """Code at a code address. A name, if given, stands in for the address that it refers to."""
    instruction_span: Callable[[Section, int, int], tuple[int, int]]
    """Of the instruction that holds an offset, decoding from an earlier offset."""
    window: Callable[[bytes, Sequence[Relocation], int], Window | None]
    """For the relocation with this index, among a section's in order of offset. It looks at no
    relocations but that one and the two next to it."""
    linkage: Linkage
    result: int
    """The register in which `__tls_get_addr` and a TLS descriptor's function answer."""
    call_clobbers: frozenset[int]
    fill: bytes
    """A regular expression for the no-ops and traps with which linkers fill gaps in code."""
    code_align: int = 1
    """Every instruction starts at a multiple of this."""
    windowed: frozenset[int] | None = None
    """The only types that can have a window, where most cannot."""
    follows: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """For a type that continues an instruction sequence, the types that may precede it."""
    is_branch: Callable[[bytes, Relocation], bool] = lambda code, relocation: False
    """Whether a site is a branch, by the two bytes before its field, if its type does not tell."""
    is_usual: Callable[[bytes, Relocation], bool] = lambda code, relocation: True
    """Whether the code round a site is of a form for which the ABI defines its type."""
    slot_addend: int = 0
    """The addend with which an instruction refers to the start of a GOT slot."""
    plain_address: Callable[[bytes, bytes], int | None] | None = None
    """A short cut for the commonest rewrite: from old and new bytes, to a distance from them."""
    thread_register: int | None = None
    global_pointer: GlobalPointer | None = None
    attributes_segment: int | None = None
    """The type of the program header for the section of attributes."""
    weak_distance_is_free: bool = False
    """The ABI lets a distance to an undefined weak name lead to the site itself."""
    veneers: Callable[[bytes, int], Iterable[Veneer]] | None = None
    """What look like veneers, in the code of a segment at an address."""
    has_one_got: bool = False
    """GNU ld keeps the lazy slots in one table with the others."""
    moves_any_instruction: bool = False
    """A veneer may start with an instruction that `decode` knows nothing of."""
    decode_odd: Callable[[bytes], Instruction | None] | None = None
    """For the second instruction set, whose code addresses are odd: see `states`."""
    for_variant: "Callable[[Arch], Cpu] | None" = None

    def decoder(self, address: int) -> Callable[[bytes], Instruction | None]:
        """For the code at a code address."""
        return self.decode_odd if self.decode_odd and address & 1 else self.decode

    def is_padding(self, code: bytes) -> bool:
        """Control passes through these bytes with no effect."""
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
