"""What the model must know of a CPU, as data.

Nearly every relocation computes `operand + addend - base` and stores it in a field that it must
fit. One row says so for one type, and serves the linker, the audit and `explain` alike. Its
formulas take one site's numbers, or arrays with those of many sites: see `immediate.Number`.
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
    """What is asked of the symbol. The values are the psABI's notation."""

    NONE = "0"
    SYMBOL = "S"
    CALL = "L"  # Any address from which control reaches the symbol, such as its PLT entry.
    GOT_SLOT = "G + GOT"  # A word that holds the symbol's address at run time.
    GOT = "GOT"
    SIZE = "Z"
    SEGMENT_OFFSET = "S - B(S)"  # From the start of the segment that holds the symbol.
    TP_OFFSET = "tpoff(S)"  # From the thread pointer.
    DTP_OFFSET = "dtpoff(S)"  # Within its module's TLS block.
    TP_OFFSET_SLOT = "gottpoff(S)"  # A word that holds the TP_OFFSET: initial exec.
    TP_DISTANCE = "-tpoff(S)"  # To the thread pointer, for code that subtracts it.
    TP_DISTANCE_SLOT = "gottpdist(S)"  # A word that holds the TP_DISTANCE.
    TLS_INDEX_SLOTS = "tlsgd(S)"  # Two words, module and DTP_OFFSET: general dynamic.
    TLS_MODULE_SLOTS = "tlsld(S)"  # Two words, module and zero: local dynamic.
    TLS_DESCRIPTOR = "tlsdesc(S)"
    TLS_DESCRIPTOR_CALL = "tlscall(S)"  # Marks an instruction, and has no field.
    PAIRED = "result(S)"  # What the relocation at S computes. This one holds its low bits.

    @cached_property
    def is_thread_local(self) -> bool:
        return self._name_.startswith(("TP_", "DTP_", "TLS_"))


class Base(Enum):
    ZERO = ""
    PLACE = "P"
    GOT = "GOT"
    PAGE = "Page(P)"  # And the operand, too, is rounded down to 4 KiB.
    GOT_PAGE = "Page(GOT)"


class Effect(Enum):
    """Where code can shrink, even a distance within a section is left to the linker, as a sum."""

    SET = ""
    START = "0 + "  # The first term, in place of what the field held.
    ADD = "V + "
    SUBTRACT = "V - "


class Range(Enum):
    SIGNED = "signed"
    UNSIGNED = "unsigned"
    EITHER = "signed or unsigned"
    BITFIELD = "within the field's modulus of zero"
    WRAPS = "any"


class BranchStub(Enum):
    """What a linker may put between a branch and its target."""

    PLT = "a PLT entry"
    THUNK = "a PLT entry, or a thunk that reaches further"
    FIXED_PLT = "a PLT entry at a fixed address"  # The others count on a register being set up.


class RelocationType(NamedTuple):
    name: str
    size: int
    """Of the field, or of the instructions that hold it, in bytes."""
    operand: Operand
    base: Base
    range: Range
    immediate: Immediate | None = None
    """None if the value takes all of those bytes."""
    effect: Effect = Effect.SET
    branch_stub: BranchStub = BranchStub.PLT
    tolerated: Range | None = None
    """A wider range that some linkers allow, for code that counts on the field wrapping round."""
    states: States | None = None
    addend_field: Immediate | None = None
    """How an object keeps the addend in the field, if not as the value is kept."""

    @property
    def in_object(self) -> "RelocationType":
        """The row by which to read and write such an addend."""
        return self._replace(immediate=self.addend_field) if self.addend_field else self

    @property
    def state(self) -> int:
        """Added to an instruction's address, it gives its code address."""
        return self.states.own if self.states else 0

    @property
    def ahead(self) -> int:
        """From `operand + addend` to where a branch arrives."""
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
        """The field does not tell the value without that of another relocation."""
        return self.effect is not Effect.SET or bool(self.immediate and self.immediate.is_part)

    @property
    def is_high_part(self) -> bool:
        """It leaves the low bits to an instruction that takes them as signed."""
        return bool(self.immediate and self.immediate.is_part and self.immediate.rounding)

    @property
    def is_page_offset(self) -> bool:
        """An address's place in its page, which is the same wherever the module is loaded."""
        runs = self.immediate.runs if self.immediate else ()
        is_low = bool(runs) and all(r.low + r.width <= 12 and not r.is_signed for r in runs)
        return is_low and self.base is Base.ZERO and self.effect is Effect.SET

    @property
    def is_absolute(self) -> bool:
        """The field changes if the module moves. A distance, or a term of one, does not."""
        return self.base is Base.ZERO and self.effect is Effect.SET and not self.is_page_offset

    @property
    def is_sum(self) -> bool:
        """The value is added to what the field holds, or taken from it."""
        return self.effect is Effect.ADD or self.effect is Effect.SUBTRACT

    def origin(self, place: Number, got: int, value: Number | int = 0) -> Number | int:
        """What the value counts from. That depends on the value only through its state."""
        base = self.base
        if self.states and base is Base.PLACE:
            return self.states.origin(place, value)
        if base is Base.PLACE or base is Base.PAGE:
            return place if base is Base.PLACE else place & _PAGE
        return 0 if base is Base.ZERO else got if base is Base.GOT else got & _PAGE

    def compute(self, operand: Number, addend: Number | int, place: Number, got: int) -> Number:
        """With arrays, a plain int among the arguments must be one that `signed(n, 64)` gives."""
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
        """The word to put in place of the old one, which matters to an instruction and to a sum.

        A word is the `size` bytes at the site, read as an unsigned little-endian number.
        """
        if self.is_sum:
            value = self.extract(word) + (value if self.effect is Effect.ADD else -value)
        if self.immediate:
            value = self.immediate.insert(signed(value, 64), word)
        return unsigned(value, 8 * self.size)

    def extract(self, word: Number) -> Number:
        """The value that a word holds, or its share of it."""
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
    """The numbers of the relocations that are left to the loader, by what they ask of it."""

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
    """The words at DT_PLTGOT that come before the first function's slot, by index."""

    total: int
    link_map: int
    resolver: int
    dynamic: int | None
    """The one in which the linker must put the address of the dynamic section."""


class TlsLayout(NamedTuple):
    is_above: bool
    """Blocks follow the thread pointer (variant I), or end where it points (variant II)."""
    gap: int = 0
    """From the thread pointer to the first block, before alignment."""
    dtp_bias: int = 0
    """Taken off every DTP offset, so that a signed immediate reaches further."""

    def thread_pointer(self, size: int, align: int) -> int:
        """Its offset from the start of the program's block."""
        align = max(align, 1)
        return -(self.gap + -self.gap % align) if self.is_above else size + -size % align


class VariantCalls(NamedTuple):
    """Functions that take arguments in registers which lazy binding would spoil."""

    symbol_flag: int
    """In st_other."""
    tag: int
    """Tells the loader to look for that flag."""
    tag_name: str


class Loading(NamedTuple):
    """What loaders do differently from one CPU to the next."""

    first_base: int
    """Where Linux puts a position-independent program when it does not randomise."""
    own_pages: int
    """Where the model's loader keeps its entry points and its data, out of any program's way."""
    field_types: Mapping[str, frozenset[int]] = {}
    """By loader: an object's relocations that it will apply too, beside the dynamic ones."""
    unmodelled_types: Mapping[str, frozenset[int]] = {}
    """By loader: the relocations that it cannot be relied on either to apply or to refuse."""
    negated_tp_offset: int | None = None
    """The relocation for the distance from a variable to the thread pointer."""
    always_reserves: bool = False
    """The resolver's words are filled in even where nothing is lazy."""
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
    """The relocation by which an entry refers to its function, and to a longer description."""
    bounds: tuple[str, str]
    """The linker's names for its start and its end."""


class LinkFacts(NamedTuple):
    """What a CPU's tables may depend on."""

    objects: "Sequence[ElfFile]"
    options: Sequence[str]
    """Those that only some CPUs have, as they were typed."""
    emulation: str | None
    is_partial: bool
    dialect: Callable[[str], str]
    is_position_independent: bool = False


@dataclass(frozen=True, eq=False)
class Arch:
    name: str
    machine: int
    triple: str
    """As in the names of GNU's cross tools."""
    multiarch: str
    """As in the names of Debian's library folders."""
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
    """Of every type, dynamic ones too."""
    reserved_words: ReservedWords
    tls: TlsLayout
    loading: Loading
    compiler_options: tuple[str, ...] = ()
    """They choose this CPU, where the tools of its triple serve another by default."""
    tls_get_addr: str = "__tls_get_addr"
    page_size: int = 0x1000
    max_page_size: int = 0x1000
    """The largest with which Linux may run a program."""
    encoding: RelocationEncoding = RelocationEncoding()  # noqa: RUF009
    without_addend: frozenset[int] = frozenset()
    """The types whose addend must be zero. Linkers make different things of any other."""
    recent_types: frozenset[int] = frozenset()
    """The types that linkers still in use do not know, and so may refuse."""
    variant_calls: VariantCalls | None = None
    copies_in_pie: bool = False
    """Compilers count on copy relocations in a PIE too."""
    other_emulations: tuple[str, ...] = ()
    abi_flags: int = 0
    """The bits of e_flags on which all objects with code must agree. Any other is passed on."""
    attributes: str | None = None
    """The section in which each object says what it needs of the CPU. They are merged."""
    global_pointer: str | None = None
    """The linker's name for an address that a program keeps in a register, near its data."""
    gnu_names: tuple[str, ...] = ()
    """Names that GNU ld's built-in script defines for this CPU alone, and other linkers do not."""
    gnu_aliases: Mapping[str, str] = field(default_factory=dict)
    """Those of them that start-up code uses, each with the usual name that means the same."""
    state_bit: int = 0
    """The bit of a code address that picks an instruction set: see `states`."""
    unwind_index: UnwindIndex | None = None
    variant: "Callable[[LinkFacts], Arch] | None" = None
    """Gives the tables for one link, where they are not the same for all. A plan has those."""
    profile: Hashable = None
    """In a variant: which instructions the linker may use, in the CPU's own terms."""
    advisory_flags: int = 0
    """The bits of e_flags that no loader misses."""
    output_flags: tuple[int, ...] = ()
    """In a variant: each right value of e_flags, if that is not the union of the objects'."""
    has_wide_registers: bool = False
    """Registers and GOT entries have twice the size of a pointer, as on x32."""
    wide_types: Mapping[int, int] = field(default_factory=dict)
    """On such a CPU, the dynamic relocations that write eight bytes. Each is mapped to the type
    in `dynamic` that computes the same value."""

    @property
    def linker_options(self) -> tuple[str, ...]:
        """GNU ld does not go by its inputs, so it must be told whatever its compiler must."""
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

    @property
    def has_thunks(self) -> bool:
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
