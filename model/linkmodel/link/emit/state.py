"""The state of a link: what each phase leaves for the ones that follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkmodel.arch.conventions import Conventions
from linkmodel.arch.table import RelocationType
from linkmodel.formats.elf.abi import SHF, SHT, STT, STV
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation, Segment
from linkmodel.formats.elf.write import StringTable
from linkmodel.link.emit.fold import find_folds
from linkmodel.link.emit.places import Anchor, OutputSection, Place, Placement, Value, constant
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.inputs.objects import defined_key, global_symbols
from linkmodel.link.plan import Plan
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind, ResolvedSymbol

READ_ONLY = int(SHF.ALLOC)
WRITABLE = SHF.ALLOC | SHF.WRITE
CODE = SHF.ALLOC | SHF.EXECINSTR

# Linker-defined symbols that the phases use themselves, whether or not an input names them.
IMAGE_START = "__ehdr_start"
TLS_START = "_TLS_MODULE_BASE_"
THREAD_POINTER = "the thread pointer"
DTP_ORIGIN = "where offsets in the TLS block count from"


class Reference(NamedTuple):
    """An input's relocation, with what it denotes and where its field now lies."""

    section: Section
    relocation: Relocation
    target: ResolvedSymbol
    place: Place


class Patch(NamedTuple):
    """A field that can be filled in as soon as the layout is done."""

    reference: Reference
    row: RelocationType
    operand: Value


class Island(NamedTuple):
    """Room for the linker's own code, at one end of an input section."""

    section: Section
    is_after: bool


class Frame(NamedTuple):
    """An FDE that was kept."""

    place: Place
    function: Reference


class OutputSymbol(NamedTuple):
    name: str
    bind: int
    type: int
    visibility: int = STV.DEFAULT
    place: Place = constant(0)
    size: int = 0
    special_section: int | None = None
    """SHN_UNDEF or SHN_COMMON. Otherwise the place says which section."""
    version: str | None = None
    hidden_version: bool = False
    library: str | None = None
    """The DT_NEEDED name of the library whose version that is."""
    cpu_flags: int = 0


SymbolKey = tuple[str, str | None]
"""A name and a version, which together pick one dynamic symbol."""


def key_of(target: ResolvedSymbol) -> SymbolKey:
    return target.name, target.version


class DynamicRelocation(NamedTuple):
    place: Place
    type: int
    symbol: SymbolKey | None
    addend: Value


@dataclass(eq=False, repr=False)
class Link:
    plan: Plan
    cpu: Conventions
    island_sizes: Mapping[Island, int] = field(default_factory=dict)
    """How many thunks each must hold, as earlier attempts at this link have shown."""

    sections: list[OutputSection] = field(default_factory=list)
    tables: dict[str, OutputSection] = field(default_factory=dict)
    """The sections that the linker makes up itself."""
    placements: dict[Section, Placement] = field(default_factory=dict)
    homes: dict[ResolvedSymbol, Place] = field(default_factory=dict)
    """Symbols whose one address the linker provides: COMMON, copies, and PLT entries."""
    islands: dict[Island, Place] = field(default_factory=dict)
    linker_defined_symbols: dict[str, Anchor] = field(default_factory=dict)
    parts: dict[Member, OutputSection] = field(default_factory=dict)
    """Under a script, each input that it places is at first a section of its own."""
    script_symbols: dict[str, Place] = field(default_factory=dict)

    references: list[Reference] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    late_writes: list[tuple[Place, Callable[[], bytes]]] = field(default_factory=list)

    imports: dict[ResolvedSymbol, None] = field(default_factory=dict)
    """An ordered set: the targets that dynamic relocations name."""
    dynamic_symbols: dict[SymbolKey, OutputSymbol] = field(default_factory=dict)
    dynamic_strings: StringTable = field(default_factory=StringTable)
    dynamic_relocations: list[DynamicRelocation] = field(default_factory=list)
    has_text_relocations: bool = False
    uses_gnu_symbols: bool = False

    segments: list[Segment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def folds(self) -> dict[Section, Section]:
        return {} if self.plan.script.lays_out else find_folds(self.plan)

    @cached_property
    def twins(self) -> dict[Section, Section]:
        """For a section of a COMDAT group, the section of that name in the group that was kept."""
        members = [
            ((group.signature, section.name), section)
            for file in self.plan.objects
            for group in file.groups
            for section in group.sections
        ]
        kept = {key: section for key, section in members if section in self.plan.live}
        return {section: kept[key] for key, section in members if key in kept}

    @cached_property
    def cpu_flags(self) -> dict[str, int]:
        """A name has a flag if any of its references or definitions has."""
        flagged = (s for file in self.plan.objects for s in global_symbols(file) if s.cpu_flags)
        return {defined_key(symbol.name): symbol.cpu_flags for symbol in flagged}

    @property
    def page_size(self) -> int:
        """The largest with which the output may be run."""
        return self.plan.command.max_page_size or self.plan.arch.max_page_size

    @property
    def got(self) -> Place:
        """The psABI's GOT, which `_GLOBAL_OFFSET_TABLE_` names."""
        return Place(self.tables.get(self.cpu.got_start) or self.tables[".got.plt"])

    def relocation_table(self, kind: str) -> str:
        """`.rela.dyn` for `dyn`, or `.rel.dyn` where relocations have no addends."""
        return f"{self.plan.arch.relocation_format.prefix}.{kind}"

    def add_section(self, name: str, type: int, flags: int, entsize: int = 0) -> OutputSection:
        fill = self.cpu.nops if flags & SHF.EXECINSTR else bytes
        section = OutputSection(name, type=type, flags=flags, entsize=entsize, fill=fill)
        self.sections.append(section)
        return section

    def table(
        self, name: str, type: int = SHT.PROGBITS, flags: int = READ_ONLY, entsize: int = 0
    ) -> OutputSection:
        """A synthetic section, which is created on first use."""
        if name not in self.tables:
            self.tables[name] = self.add_section(name, type, flags, entsize)
        return self.tables[name]

    def section_named(self, name: str) -> OutputSection | None:
        return next((section for section in self.sections if section.name == name), None)

    def linker_symbol(self, name: str) -> Place:
        """A linker-defined symbol. It gets its address after the layout."""
        return Place(self.linker_defined_symbols.setdefault(name, Anchor(name)))

    def append_later(
        self, section: OutputSection, size: int, align: int, contents: Callable[[], bytes]
    ) -> Place:
        """Takes the room now, and asks for the contents when there are addresses."""
        place = section.reserve(size, align)
        self.late_writes.append((place, contents))
        return place

    def store_later(self, place: Place, word: Value) -> None:
        elf = self.plan.arch.elf
        self.late_writes.append((place, lambda: elf.addr.pack(elf.wrap(word.value))))

    def ask_loader(
        self, place: Place, type: int, addend: Value, symbol: SymbolKey | None = None
    ) -> None:
        self.dynamic_relocations.append(DynamicRelocation(place, type, symbol, addend))

    def is_dropped(self, target: ResolvedSymbol) -> bool:
        section = target.definition.section
        return section is not None and section not in self.placements

    def address_of(self, target: ResolvedSymbol, addend: int = 0) -> Place:
        """The psABI's S (rule relocation.one-address)."""
        return self.homes.get(target) or self.definition_of(target, addend)

    def definition_of(self, target: ResolvedSymbol, addend: int = 0) -> Place:
        definition = target.definition
        if definition.section is not None:
            placement = self.placements.get(definition.section)
            if placement is None:
                message = f"`{target.name}` is needed, but {definition.section} was dropped"
                rule = "comdat.no-reference-to-dropped"
                raise LinkFailed(LinkError(ErrorKind.DISCARDED, rule, message, target.name))
            if definition.type == STT.SECTION and len(placement.starts) > 1:
                # Only the addend tells which piece is meant (rule layout.merged).
                return placement.locate(definition.value + addend).plus(-addend)
            return placement.locate(definition.value)
        if definition.anchor is not None:
            return self.linker_symbol(definition.anchor).plus(definition.value)
        # Rules relocation.absolute-stays and resolution.weak-undefined-is-zero.
        return constant(definition.value if definition.kind is Kind.ABSOLUTE else 0)

    def size_of(self, target: ResolvedSymbol) -> int:
        """The symbol's size, less any padding that was deleted from it."""
        definition = target.definition
        section, start, size = definition.section, definition.value, definition.size
        if section is None or not section.may_shrink or section not in self.placements:
            return size
        locate = self.placements[section].locate
        return locate(start + size).offset - locate(start).offset

    def refusal(self, reference: Reference, kind: ErrorKind, rule: str, why: str) -> LinkError:
        section, relocation, target, _ = reference
        origin = f" (defined in {target.definition.file})" if target.definition.file else ""
        message = (
            f"{section}+{relocation.offset:#x}: {self.plan.arch.relocation_name(relocation.type)} "
            f"against `{target.name}`{origin} {why}"
        )
        return LinkError(kind, rule, message, target.name)
