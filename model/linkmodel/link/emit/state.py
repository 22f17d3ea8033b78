"""The state of a link, which each phase adds to and the later phases read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from linkmodel.arch.conventions import Conventions, MappingSymbols, Protection
from linkmodel.arch.table import RelocationType
from linkmodel.formats.elf.abi import SHF, SHT, STT, STV
from linkmodel.formats.elf.file import Section, Symbol
from linkmodel.formats.elf.properties import FEATURES
from linkmodel.formats.elf.records import Relocation, Segment
from linkmodel.formats.elf.tables import NONE, SYMBOL, Flags, Numbers, Table, joined
from linkmodel.formats.elf.write import StringTable
from linkmodel.link.emit.columns import Anchors, Placements, Places, by_label
from linkmodel.link.emit.fold import find_folds
from linkmodel.link.emit.places import Anchor, OutputSection, Place, Placement, Value, constant
from linkmodel.link.emit.references import Reference, References, Rows, TargetTable, rows_of
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.inputs.objects import defined_key
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind, ResolvedSymbol

READ_ONLY = int(SHF.ALLOC)
WRITABLE = SHF.ALLOC | SHF.WRITE
CODE = SHF.ALLOC | SHF.EXECINSTR

# Linker-defined symbols that the phases use themselves, whether or not an input names them.
IMAGE_START = "__ehdr_start"
THREAD_POINTER = "the thread pointer"
DTP_ORIGIN = "where offsets in the TLS block count from"


_NOTHING = np.zeros(0, np.int64)


class Patches(NamedTuple):
    """For each reference: whether the linker fills in its field after the layout, and from what."""

    is_wanted: Flags
    operand: Places
    """The first term of the relocation's formula, such as S, L or G + GOT."""


class Pointers(NamedTuple):
    """The fields that hold an address in this module, and so need a RELATIVE relocation."""

    place: Places = Places(_NOTHING, _NOTHING)
    address: Places = Places(_NOTHING, _NOTHING)
    turn: Numbers = _NOTHING
    """How many of the link's other dynamic relocations come before it."""


class Island(NamedTuple):
    """Room for thunks, at one end of an input section. See `contents/thunks.py`."""

    section: Section
    is_after: bool
    state: int = 0
    """The instruction set of the branches that use it: 1 for Thumb, and otherwise 0."""


class OutputSymbol(NamedTuple):
    name: str
    bind: int
    type: int
    visibility: int = STV.DEFAULT
    place: Place = constant(0)
    size: int = 0
    special_section: int | None = None
    """SHN_UNDEF or SHN_COMMON. If it is None, the place determines the section."""
    version: str | None = None
    hidden_version: bool = False
    library: str | None = None
    """For an import, the DT_NEEDED name of the library that defines its version."""
    cpu_flags: int = 0


SymbolKey = tuple[str, str | None]
"""A name and a version, which together identify one dynamic symbol."""


def key_of(target: ResolvedSymbol) -> SymbolKey:
    return target.name, target.version


class DynamicRelocation(NamedTuple):
    place: Place
    type: int
    symbol: SymbolKey | None
    addend: Value


@dataclass(eq=False, repr=False)
class Link:
    """One attempt at writing the output of a plan. Most links take only one."""

    plan: Plan
    cpu: Conventions
    island_sizes: Mapping[Island, int] = field(default_factory=dict)
    """How many thunks each island must hold, as earlier attempts have shown."""
    padded_islands: set[Island] = field(default_factory=set)
    """The islands that take whole pages, so that later code keeps its offset in its page."""
    attempt: int = 1
    index_size: int | None = None
    """How many entries the unwind index has, as far as is known."""

    sections: list[OutputSection] = field(default_factory=list)
    tables: dict[str, OutputSection] = field(default_factory=dict)
    """The synthetic sections, which the linker creates itself, by name."""
    placements: dict[Section, Placement] = field(default_factory=dict)
    allocated: dict[ResolvedSymbol, Place] = field(default_factory=dict)
    """The symbols that the linker gives a place: COMMON, copies and canonical PLT entries."""
    islands: dict[Island, Place] = field(default_factory=dict)
    mapping_symbols: list[tuple[Place, str]] = field(default_factory=list)
    """Symbols such as `$a` and `$d`, which tell code from data in what the linker writes."""
    linker_defined_symbols: dict[str, Anchor] = field(default_factory=dict)
    parts: dict[Member, OutputSection] = field(default_factory=dict)
    """Under a script, each input that it places is at first a section of its own."""
    script_symbols: dict[str, Place] = field(default_factory=dict)
    script_choices: dict[str, str] = field(default_factory=dict)
    """The dialect choices on which the script depends, each with a place."""

    relocated: list[Section] = field(default_factory=list)
    """The input sections whose relocations are to be applied, in the order they were placed."""
    frames: Numbers = field(default_factory=_NOTHING.copy)
    """The records of `.eh_frame` that were kept, by their numbers in the plan's `frames`."""
    anchors: Anchors = field(default_factory=Anchors)
    references: References = field(init=False)
    patches: Patches = field(init=False)
    late_writes: list[tuple[Place, Callable[[], bytes]]] = field(default_factory=list)
    """Contents that depend on addresses. Each function is called after the layout."""

    imports: dict[ResolvedSymbol, None] = field(default_factory=dict)
    """An ordered set: the targets that dynamic relocations name."""
    dynamic_symbols: dict[SymbolKey, OutputSymbol] = field(default_factory=dict)
    dynamic_strings: StringTable = field(default_factory=StringTable)
    dynamic_relocations: list[DynamicRelocation] = field(default_factory=list)
    pointers: Pointers = field(default_factory=Pointers)
    has_text_relocations: bool = False
    uses_gnu_symbols: bool = False
    jumps_by_returning: bool = False
    """Whether a stub jumps with a `ret` that no call matches, which a shadow stack forbids."""

    segments: list[Segment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def protection(self) -> Protection | None:
        """The PLT code to use if the output claims IBT or BTI (rule plt.landing-pads)."""
        features = FEATURES[self.plan.arch.machine]
        is_claimed = self.plan.properties.merged.get(features.type, 0) & features.landing_pads
        return self.cpu.protection if is_claimed else None

    @cached_property
    def folds(self) -> dict[Section, Section]:
        """Under `--icf`: for each section that is left out, the equal one that is kept."""
        return {} if self.plan.script.lays_out else find_folds(self.plan)

    @cached_property
    def kept_sections(self) -> dict[Section, Section]:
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
        """The CPU's own bits of st_other, by name. Any reference or definition may set them."""
        entries = self.symbol_entries
        flagged = (
            # Symbols that are not local, and have bits above those of the visibility.
            (entries["other"] > STV.PROTECTED.value) & (entries["info"] >> 4 != 0)
        ).nonzero()[0]
        symbols = (self.input_symbols[number] for number in flagged.tolist())
        return {defined_key(symbol.name): symbol.cpu_flags for symbol in symbols}

    @cached_property
    def input_symbols(self) -> list[Symbol]:
        return list(chain.from_iterable(file.symbols for file in self.plan.objects))

    @cached_property
    def symbol_entries(self) -> Table:
        """The objects' symbol tables, end to end."""
        return joined((file.tables.symbols for file in self.plan.objects), SYMBOL)

    @cached_property
    def targets(self) -> TargetTable:
        return TargetTable(self.plan)

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.plan.arch)

    @cached_property
    def placed(self) -> Placements:
        """`placements` as columns. It may be used only once every section has been placed."""
        return Placements(self.plan.inputs, self.placements, self.anchors)

    @cached_property
    def is_plain(self) -> Flags:
        """For each target, whether its address is simply its place in a section of this module.

        That excludes preemptible symbols, IFUNCs and symbols in sections that were dropped."""
        targets = self.targets
        is_placed = (targets.section != NONE) & ~self.placed.is_dropped[targets.section]
        is_preemptible = targets.names_where(attrgetter("preemptible"))
        is_plain: Flags = is_placed & ~is_preemptible & (targets.type != STT.GNU_IFUNC.value)
        return is_plain

    @property
    def is_scripted(self) -> bool:
        """Whether a script gives the layout: the user's, or a built-in one for `-Ttext` or `-N`."""
        command = self.plan.command
        is_plain = command.is_paged and not (command.section_starts or command.is_flat)
        return self.plan.script.lays_out or not is_plain

    @property
    def page_size(self) -> int:
        """The largest page size with which the output must be able to run."""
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
        """Returns the synthetic section of this name, and creates it on first use."""
        if name not in self.tables:
            self.tables[name] = self.add_section(name, type, flags, entsize)
        return self.tables[name]

    def section_named(self, name: str) -> OutputSection | None:
        return next((section for section in self.sections if section.name == name), None)

    def linker_symbol(self, name: str) -> Place:
        """A linker-defined symbol. It gets its address after the layout."""
        if name in self.script_symbols and self.plan.command.output is Output.RELOCATABLE:
            return self.script_symbols[name]
        return Place(self.linker_defined_symbols.setdefault(name, Anchor(name)))

    def append_later(
        self, section: OutputSection, size: int, align: int, contents: Callable[[], bytes]
    ) -> Place:
        """Reserves the room now, and calls `contents` to fill it after the layout."""
        place = section.reserve(size, align)
        self.late_writes.append((place, contents))
        return place

    def add_mapping_symbols(self, start: Place, marks: MappingSymbols) -> None:
        self.mapping_symbols += ((start.plus(offset), name) for offset, name in marks)

    def store_later(self, place: Place, word: Value) -> None:
        """Stores a word at the place after the layout."""
        elf = self.plan.arch.elf
        self.late_writes.append((place, lambda: elf.addr.pack(elf.wrap(word.value))))

    def store_offset_later(self, place: Place, offset: Value) -> None:
        """Stores a signed offset in a whole GOT slot. On x32 a slot is wider than a word."""
        size = self.plan.arch.slot_size
        self.late_writes.append(
            (place, lambda: (offset.value % 256**size).to_bytes(size, "little"))
        )

    def add_dynamic_relocation(
        self, place: Place, type: int, addend: Value, symbol: SymbolKey | None = None
    ) -> None:
        self.dynamic_relocations.append(DynamicRelocation(place, type, symbol, addend))

    def is_dropped(self, target: ResolvedSymbol) -> bool:
        """Whether the target's section was left out of the output."""
        section = target.definition.section
        return section is not None and section not in self.placements

    def address_of(self, target: ResolvedSymbol) -> Place:
        """The symbol's address, which the psABI calls S (rule relocation.one-address)."""
        return self.allocated.get(target) or self.definition_of(target)

    def definition_of(self, target: ResolvedSymbol) -> Place:
        """The place of the symbol's own definition, ignoring any copy or canonical PLT entry."""
        definition = target.definition
        if definition.section is not None:
            placement = self.placements.get(definition.section)
            if placement is None:
                message = f"`{target.name}` is needed, but {definition.section} was dropped"
                rule = "comdat.no-reference-to-dropped"
                raise LinkFailed(LinkError(ErrorKind.DISCARDED, rule, message, target.name))
            return placement.locate(definition.value)
        if definition.anchor is not None:
            return self.linker_symbol(definition.anchor).plus(definition.value)
        # Rules relocation.absolute-stays and resolution.weak-undefined-is-zero.
        return constant(definition.value if definition.kind is Kind.ABSOLUTE else 0)

    def definitions_of(self, targets: Numbers, addends: Numbers | int = 0) -> Places:
        """`definition_of` for many targets, each of which is local or lies in a kept section.

        A reference to a merged string may be written as the section's symbol plus an addend. Only
        their sum tells which string is meant. So for a section symbol the addend is added before
        the look-up, and subtracted after it (rule layout.merged)."""
        known = self.targets
        ahead = np.where(known.type[targets] == STT.SECTION.value, addends, 0)
        return self.placed.locate(known.section[targets], known.value[targets] + ahead).plus(-ahead)

    def reference(self, number: int) -> Reference:
        """Returns one row of `references` as a `Reference`."""
        fields = (column.item(number) for column in self.references)
        section, offset, row, target, addend, anchor, position = fields
        return Reference(
            self.plan.inputs.all_sections[section],
            Relocation(offset, self.rows.types.item(row), target, addend),
            self.targets[target],
            Place(self.anchors.section(anchor), position),
        )

    def has_row(self, test: Callable[[RelocationType], bool]) -> Flags:
        """For each reference, whether its relocation type passes the test."""
        return self.rows.where(test)[self.references.row]

    def by_row(self, chosen: Numbers) -> Iterator[tuple[RelocationType, Numbers]]:
        """Groups these references by relocation type."""
        for row, own in by_label(self.references.row[chosen]):
            yield self.rows.listed[row], chosen[own]

    def patch(self, chosen: Numbers, operands: Places) -> None:
        """Records that these references' fields are to be computed from these operands."""
        self.patches.is_wanted[chosen] = True
        self.patches.operand.anchor[chosen], self.patches.operand.offset[chosen] = operands

    def patch_from_definitions(self, chosen: Numbers) -> None:
        references = self.references
        self.patch(
            chosen, self.definitions_of(references.target[chosen], references.addend[chosen])
        )

    def size_of(self, target: ResolvedSymbol) -> int:
        """The symbol's size, less any padding that was deleted from it."""
        definition = target.definition
        section, start, size = definition.section, definition.value, definition.size
        if section is None or not section.may_shrink or section not in self.placements:
            return size
        locate = self.placements[section].locate
        return locate(start + size).offset - locate(start).offset

    def refusal(self, reference: Reference, kind: ErrorKind, rule: str, why: str) -> LinkError:
        """Makes an error that names the reference's section, offset, type and symbol."""
        section, relocation, target, _ = reference
        origin = f" (defined in {target.definition.file})" if target.definition.file else ""
        message = (
            f"{section}+{relocation.offset:#x}: {self.plan.arch.relocation_name(relocation.type)} "
            f"against `{target.name}`{origin} {why}"
        )
        return LinkError(kind, rule, message, target.name)
