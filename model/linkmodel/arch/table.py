"""Relocation types as rows of a table, and all else that the model knows of a CPU.

A compiler does not know where anything will be in memory. So wherever code or data needs an
address, it leaves a *field* to be filled in, and writes a *relocation* that says how. For
`call f` on x86-64, the object has:

    0x10: e8 00 00 00 00      R_X86_64_PLT32 at 0x11, symbol f, addend -4

The relocation's type stands for a formula. In the notation of the ABIs, S is the address of the
symbol, A is the addend, and P is the address of the field, which is called the place. This type's
formula is L + A - P, where L is any address that leads to `f`. Suppose that the linker puts the
field at 0x401011 and `f` at 0x401100. It then stores 0x401100 - 4 - 0x401011 = 0xeb. The CPU adds
that to the address of the next instruction, 0x401015, and arrives at `f`. That is why the addend
is -4: the CPU counts from the end of the field, and the formula counts from its start.

Nearly every type of every CPU has this shape, `operand + addend - base`. So a type is one row, a
`RelocationType`, which answers four questions:

1. What is wanted of the symbol: its address, its GOT slot, its size? That is the `Operand`.
2. From where does the value count: from zero, from the place, from the GOT? That is the `Base`.
3. Which values fit? That is the `Range`. The linker must refuse a value that does not.
4. Which bits hold the value? Either whole bytes do, or an `Immediate` within an instruction.

The linker runs a row forwards, from addresses to bytes. The audit runs the same row backwards.
`x86_64/__init__.py` has the simplest table of rows. A row's methods take the numbers of one site,
or arrays with those of many sites: see `immediate.Number`.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

from linkmodel.arch.immediate import Immediate, Number, signed, unsigned
from linkmodel.arch.states import States
from linkmodel.formats.elf.elf_class import (
    ElfClass,
    ImplicitAddends,
    RelocationEncoding,
    RelocationFormat,
)

if TYPE_CHECKING:
    from linkmodel.formats.elf.file import ElfFile
    from linkmodel.formats.elf.tables import Flags, Numbers

_PAGE = ~0xFFF


class Operand(Enum):
    """What a formula needs to know of the symbol. The values are in the psABI's notation."""

    NONE = "0"
    SYMBOL = "S"
    CALL = "L"  # Any address from which control reaches the symbol, such as its PLT entry.
    GOT_SLOT = "G + GOT"  # A GOT slot that holds the symbol's address at run time.
    GOT = "GOT"
    SIZE = "Z"
    SEGMENT_OFFSET = "S - B(S)"  # From the start of the segment that holds the symbol.
    TP_OFFSET = "tpoff(S)"  # From the thread pointer.
    DTP_OFFSET = "dtpoff(S)"  # Within its module's TLS block.
    TP_OFFSET_SLOT = "gottpoff(S)"  # A GOT slot that holds the TP_OFFSET: initial exec.
    TP_DISTANCE = "-tpoff(S)"  # To the thread pointer, for code that subtracts it.
    TP_DISTANCE_SLOT = "gottpdist(S)"  # A GOT slot that holds the TP_DISTANCE.
    TLS_INDEX_SLOTS = "tlsgd(S)"  # Two slots, module and DTP_OFFSET: general dynamic.
    TLS_MODULE_SLOTS = "tlsld(S)"  # Two slots, module and zero: local dynamic.
    TLS_DESCRIPTOR = "tlsdesc(S)"  # Two slots, a function and its argument.
    TLS_DESCRIPTOR_CALL = "tlscall(S)"  # Marks an instruction, and has no field.
    PAIRED = "result(S)"  # The low bits of what the relocation at the label S computes.

    @cached_property
    def is_thread_local(self) -> bool:
        return self._name_.startswith(("TP_", "DTP_", "TLS_"))


class Base(Enum):
    """What a formula subtracts, and so the address from which its value counts."""

    ZERO = ""
    PLACE = "P"
    GOT = "GOT"
    PAGE = "Page(P)"  # The operand is rounded down to 4 KiB too.
    GOT_PAGE = "Page(GOT)"


class Effect(Enum):
    """Whether a value replaces what its field holds, or is one term of a sum.

    If a linker may delete code, the assembler cannot know the distance between two labels. It then
    writes two relocations for one field: one adds the first label, and one subtracts the second.
    """

    SET = ""
    START = "0 + "  # The first term, in place of what the field held.
    ADD = "V + "
    SUBTRACT = "V - "


class Range(Enum):
    """The values that fit a field. For one of eight bits, they are as the comments say."""

    SIGNED = "signed"  # -128 to 127
    UNSIGNED = "unsigned"  # 0 to 255
    EITHER = "signed or unsigned"  # -128 to 255
    BITFIELD = "within the field's modulus of zero"  # -256 to 255
    WRAPS = "any"  # The field takes the low bits of any value.


class BranchStub(Enum):
    """What a linker may put between a branch and its target."""

    PLT = "a PLT entry"
    THUNK = "a PLT entry, or a thunk that reaches further"
    FIXED_PLT = (
        "a PLT entry at a fixed address"  # i386's other PLT needs the GOT's address in %ebx.
    )


class RelocationType(NamedTuple):
    """One row of a CPU's table: how to compute a value, and where to store it."""

    name: str
    size: int
    """The size in bytes of the field, or of the instructions that hold it."""
    operand: Operand
    base: Base
    range: Range
    immediate: Immediate | None = None
    """The bits of an instruction that hold the value. None if the value fills all the bytes."""
    effect: Effect = Effect.SET
    branch_stub: BranchStub = BranchStub.PLT
    tolerated: Range | None = None
    """A wider range that some linkers accept, by storing only the low bits of the value."""
    states: States | None = None
    """How the type treats the Thumb bit, on Arm."""
    addend_field: Immediate | None = None
    """The bits in which an object stores the addend, if they are encoded unlike the value."""

    @property
    def in_object(self) -> "RelocationType":
        """The row by which to read and write an addend that is stored in the field."""
        return self._replace(immediate=self.addend_field) if self.addend_field else self

    @property
    def state(self) -> int:
        """1 if the field is in a Thumb instruction, and otherwise 0: see `states`."""
        return self.states.own if self.states else 0

    @property
    def ahead(self) -> int:
        """On Arm, the number of bytes by which a branch arrives past `operand + addend`."""
        return self.states.ahead if self.states else 0

    @property
    def formula(self) -> str:
        total = f"{self.operand.value} + A"
        if self.base is Base.PAGE or self.effect is Effect.SUBTRACT:
            total = f"Page({total})" if self.base is Base.PAGE else f"({total})"
        return f"{self.effect.value}{total} - {self.base.value}".removesuffix(" - ")

    @property
    def width(self) -> int:
        return self.immediate.width if self.immediate else 8 * self.size

    @property
    def mask(self) -> bytes:
        """The bits that the linker writes."""
        bits = self.immediate.mask if self.immediate else (1 << 8 * self.size) - 1
        return bits.to_bytes(self.size, "little")

    @property
    def is_part(self) -> bool:
        """Whether the field holds only part of a value, and other relocations supply the rest."""
        return self.effect is not Effect.SET or bool(self.immediate and self.immediate.is_part)

    @property
    def is_high_part(self) -> bool:
        """Whether another instruction supplies the low bits, and takes them as signed."""
        return bool(self.immediate and self.immediate.is_part and self.immediate.rounding)

    @property
    def is_page_offset(self) -> bool:
        """Whether it holds an offset within a page, which no choice of load base changes."""
        runs = self.immediate.runs if self.immediate else ()
        is_low = bool(runs) and all(r.low + r.width <= 12 and not r.is_signed for r in runs)
        return is_low and self.base is Base.ZERO and self.effect is Effect.SET

    @property
    def is_absolute(self) -> bool:
        """Whether the field must change if the module moves. A distance need not."""
        return self.base is Base.ZERO and self.effect is Effect.SET and not self.is_page_offset

    @property
    def is_sum(self) -> bool:
        """Whether the value is added to what the field holds, or subtracted from it."""
        return self.effect is Effect.ADD or self.effect is Effect.SUBTRACT

    def origin(self, place: Number, got: int, value: Number | int = 0) -> Number | int:
        """The address from which the value counts. Of `value`, only the Thumb bit can matter."""
        base = self.base
        if self.states and base is Base.PLACE:
            return self.states.origin(place, value)
        if base is Base.PLACE or base is Base.PAGE:
            return place if base is Base.PLACE else place & _PAGE
        return 0 if base is Base.ZERO else got if base is Base.GOT else got & _PAGE

    def compute(self, operand: Number, addend: Number | int, place: Number, got: int) -> Number:
        """The value to store. If any argument is an array, each int must fit in 64 signed bits."""
        total = (operand + addend) & _PAGE if self.base is Base.PAGE else operand + addend
        return total - self.origin(place, got, total)

    @overload
    def is_aligned(self, value: int) -> bool: ...
    @overload
    def is_aligned(self, value: "Numbers") -> "Flags": ...
    def is_aligned(self, value: "int | Numbers") -> "bool | Flags":
        own = self.immediate
        align, remainders = (own.align, own.remainders) if own else (1, 1)
        return remainders >> (value & (align - 1)) & 1 == 1

    @overload
    def fits(self, value: int) -> bool: ...
    @overload
    def fits(self, value: "Numbers") -> "Flags": ...
    def fits(self, value: Any) -> Any:
        if self.range is Range.WRAPS:
            return value == value  # True, for each value if there are several.
        if self.immediate and self.immediate.coding and self.immediate.coding.fits:
            return self.immediate.coding.fits(value) != 0
        value = signed(value + self.immediate.rounding if self.immediate else value, 64)
        half = 1 << (self.width - 1)
        lowest = 0 if self.range is Range.UNSIGNED else -half
        if self.range is Range.BITFIELD:
            lowest *= 2
        return (lowest <= value) & (value < (half if self.range is Range.SIGNED else 2 * half))

    def tolerates(self, value: int) -> bool:
        return self.tolerated is not None and self._replace(range=self.tolerated).fits(value)

    def insert(self, value: Number, word: Number) -> Number:
        """Stores a value in a word, and returns the new word.

        A word is the `size` bytes at the site, read as an unsigned little-endian number. The old
        word supplies an instruction's opcode, or the earlier terms of a sum.
        """
        if self.is_sum:
            value = self.extract(word) + (value if self.effect is Effect.ADD else -value)
        if self.immediate:
            value = self.immediate.insert(signed(value, 64), word)
        return unsigned(value, 8 * self.size)

    def extract(self, word: Number) -> Number:
        """The value that a word holds, or the part of the value that it holds."""
        if self.immediate:
            return self.immediate.extract(word)
        return signed(word, 8 * self.size) if self.range is Range.SIGNED else word

    def encode(self, value: int, old: bytes = b"") -> bytes:
        return self.insert(value, int.from_bytes(old, "little")).to_bytes(self.size, "little")

    def decode(self, field: bytes) -> int:
        return self.extract(int.from_bytes(field, "little"))


class RelocationTable(IntEnum):
    """A CPU's relocation types, as `NAME = number, size, operand, base, range, immediate, effect`.

    A type that only loaders see, or that the model does not understand, has only its number.
    """

    row: tuple[Any, ...]

    def __new__(cls, number: int, *row: Any) -> Self:
        member = int.__new__(cls, number)
        member._value_, member.row = number, row
        return member

    @classmethod
    def rows(cls, names: Mapping[int, str]) -> dict[int, RelocationType]:
        return {int(r): RelocationType(names[r], *r.row) for r in cls if r.row}


class DynamicTypes(NamedTuple):
    """The type numbers of the dynamic relocations, which the loader applies, by their purpose."""

    word: int
    copy: int
    glob_dat: int
    jump_slot: int
    relative: int
    irelative: int
    tls_module: int
    tls_dtp_offset: int
    tls_tp_offset: int
    tls_descriptor: int


class ReservedWords(NamedTuple):
    """The GOT entries at DT_PLTGOT that lazy binding uses: their count, and the index of each."""

    total: int
    link_map: int
    resolver: int
    dynamic: int | None
    """The entry in which the linker must put the address of the dynamic section, if any."""


class TlsLayout(NamedTuple):
    """Where a thread's blocks of thread-local variables lie, relative to its thread pointer."""

    is_above: bool
    """Blocks follow the thread pointer (variant I), or end where it points (variant II)."""
    gap: int = 0
    """The bytes between the thread pointer and the first block, before that is aligned."""
    dtp_bias: int = 0
    """It is subtracted from every DTP offset, so that a signed immediate reaches further."""

    def thread_pointer(self, size: int, align: int) -> int:
        """The offset of the thread pointer from the start of the program's block."""
        align = max(align, 1)
        return -(self.gap + -self.gap % align) if self.is_above else size + -size % align


class VariantCalls(NamedTuple):
    """The marks of a function that takes arguments in registers which lazy binding overwrites."""

    symbol_flag: int
    """The bit of st_other that marks such a function."""
    tag: int
    """The dynamic tag that tells the loader to look for that bit."""
    tag_name: str


class Loading(NamedTuple):
    """What loaders do differently from one CPU to the next."""

    first_base: int
    """Where Linux puts a position-independent program when it does not randomise."""
    own_pages: int
    """Where the model's loader keeps its entry points and its data, out of any program's way."""
    field_types: Mapping[str, frozenset[int]] = {}
    """For each loader, the types of objects' relocations that it accepts as dynamic ones too."""
    unmodelled_types: Mapping[str, frozenset[int]] = {}
    """For each loader, the types that some of its versions apply and others refuse."""
    negated_tp_offset: int | None = None
    """The relocation for the distance from a variable to the thread pointer."""
    always_reserves: bool = False
    """The loader fills in the reserved GOT entries even if it binds nothing lazily."""
    may_drop_addend: bool = False
    """For an undefined weak name, glibc 2.36 stores zero and ignores the addend."""
    arrays_only: frozenset[str] = frozenset()
    """The loaders that call neither DT_INIT nor DT_FINI: their ports came after the arrays."""
    lazy_table_takes_ifuncs: bool = True
    """glibc allows IRELATIVE in DT_JMPREL even when it binds lazily."""
    foreign_flags: int = 0
    """glibc passes over a library with these bits in e_flags, as it is for another ABI."""
    block_vector: int | None = None
    """Where glibc points to its vector of TLS blocks, in words from the thread pointer. A program
    that brings its own `__tls_get_addr` looks there."""


class UnwindIndex(NamedTuple):
    """For a CPU that unwinds by one sorted table of all functions: see `link/unwind_index.py`."""

    name: str
    section_type: int
    segment_type: int
    offset_type: int
    """The type by which an entry refers to its function, and to its part of `.ARM.extab`."""
    bounds: tuple[str, str]
    """The linker's names for its start and its end."""


class LinkFacts(NamedTuple):
    """The facts of one link by which `Arch.variant` chooses the CPU's tables."""

    objects: "Sequence[ElfFile]"
    options: Sequence[str]
    """The options that only some CPUs have, as they were typed."""
    emulation: str | None
    is_partial: bool
    dialect: Callable[[str], str]
    is_position_independent: bool = False


@dataclass(frozen=True, eq=False)
class Arch:
    """What the planner must know of a CPU. `conventions` and `code` have the rest."""

    name: str
    machine: int
    triple: str
    """The prefix of the names of GNU's cross tools."""
    multiarch: str
    """The name of Debian's library folders for the CPU."""
    emulation: str
    """What `ld -m` calls it."""
    output_format: str
    """What a script's OUTPUT_FORMAT calls it."""
    elf: ElfClass
    interpreter: str
    relocations: Mapping[int, RelocationType]
    """The types that an object may hold."""
    dynamic: DynamicTypes
    relocation_names: Mapping[int, str]
    """The name of every type, including the dynamic ones."""
    reserved_words: ReservedWords
    tls: TlsLayout
    loading: Loading
    compiler_options: tuple[str, ...] = ()
    """The options that choose this CPU, if the compiler of its triple has another by default."""
    tls_get_addr: str = "__tls_get_addr"
    page_size: int = 0x1000
    max_page_size: int = 0x1000
    """The largest page size with which Linux may run a program."""
    encoding: RelocationEncoding = RelocationEncoding()  # noqa: RUF009
    without_addend: frozenset[int] = frozenset()
    """The types whose addend must be zero. Linkers disagree on what any other addend means."""
    recent_types: frozenset[int] = frozenset()
    """The types that some linker in use does not know. So any linker may refuse them."""
    variant_calls: VariantCalls | None = None
    copies_in_pie: bool = False
    """Compilers rely on copy relocations even in a PIE."""
    other_emulations: tuple[str, ...] = ()
    abi_flags: int = 0
    """The bits of e_flags on which all objects with code must agree. The others are ORed."""
    attributes: str | None = None
    """The section in which each object says what it needs of the CPU. The linker merges these."""
    global_pointer: str | None = None
    """The linker's name for an address that a program keeps in a register, near its data."""
    gnu_names: tuple[str, ...] = ()
    """Names that GNU ld's built-in script defines for this CPU alone, and other linkers do not."""
    gnu_aliases: Mapping[str, str] = field(default_factory=dict)
    """The `gnu_names` that start-up code uses, each with the usual name that means the same."""
    state_bit: int = 0
    """The bit of a code address that picks an instruction set: see `states`."""
    unwind_index: UnwindIndex | None = None
    variant: "Callable[[LinkFacts], Arch] | None" = None
    """Makes the tables for one link, if they depend on its objects. `Plan.arch` is the result."""
    profile: Hashable = None
    """In a variant: which instructions the linker may use, in the CPU's own terms."""
    advisory_flags: int = 0
    """The bits of e_flags that no loader needs, so that it does no harm to leave them out."""
    output_flags: tuple[int, ...] = ()
    """In a variant: each right value of e_flags, if that is not the union of the objects'."""
    has_wide_registers: bool = False
    """Registers and GOT entries have twice the size of a pointer, as on x32."""
    wide_types: Mapping[int, int] = field(default_factory=dict)
    """On such a CPU, the dynamic relocations that write eight bytes. Each is mapped to the type
    in `dynamic` that computes the same value."""

    @property
    def linker_options(self) -> tuple[str, ...]:
        """GNU ld does not take the CPU from its inputs, so a CPU that is no default needs `-m`."""
        return ("-m", self.emulation) if self.compiler_options else ()

    @property
    def word_size(self) -> int:
        """The size of a pointer, in bytes."""
        return self.elf.addr.size

    @property
    def slot_size(self) -> int:
        """The size of a GOT entry, of a general register and of a word on the stack, in bytes."""
        return 2 * self.word_size if self.has_wide_registers else self.word_size

    @property
    def implicit_addends(self) -> ImplicitAddends | None:
        return self.encoding.implicit_addends

    @property
    def relocation_format(self) -> RelocationFormat:
        return self.elf.rel if self.implicit_addends else self.elf.rela

    @property
    def static_tls_types(self) -> list[int]:
        """The dynamic relocations that need a variable to lie near the thread pointer."""
        negated = self.loading.negated_tp_offset
        return [self.dynamic.tls_tp_offset, *([] if negated is None else [negated])]

    @cached_property
    def has_thunks(self) -> bool:
        """Whether a branch that cannot reach its target is sent there by way of a thunk."""
        return any(row.branch_stub is BranchStub.THUNK for row in self.relocations.values())

    def holds_address(self, row: RelocationType) -> bool:
        """Whether the field is a whole pointer, which is all that every loader can patch."""
        if self.has_wide_registers:  # A field that the CPU extends with its sign is no pointer.
            return row.is_absolute and row.size >= self.word_size and row.range is not Range.SIGNED
        return row.is_absolute and not row.immediate and row.size == self.word_size

    def patch_size(self, kind: int) -> int:
        """How many bytes the loader fills for a dynamic relocation of this type."""
        if kind == self.dynamic.tls_descriptor:
            return 2 * self.slot_size
        return self.slot_size if kind in self.wide_types else self.word_size

    def relocation_name(self, number: int) -> str:
        return self.relocation_names.get(number, f"relocation type {number}")
