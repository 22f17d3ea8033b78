"""What the scripts of a link decide, before there are any addresses."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.frozen import frozen_by_type
from linkmodel.formats.script.syntax import (
    Assignment,
    InputRule,
    OutputRule,
    Query,
    Script,
    SectionPattern,
    terms,
)
from linkmodel.link.symbols import Definition, ResolvedSymbol

Member = Section | Definition
"""What a pattern can match: an input section, or a COMMON variable."""

SYMBOL_RULES = ("script.assignment", "script.provide")


def anchor_of(name: str) -> str:
    """The anchor of a script's symbol. A script's `_end` is not the linker's own `_end`."""
    return f"the script's {name}"


class Match(NamedTuple):
    output: OutputRule
    rule: InputRule
    pattern: SectionPattern


class Contents(NamedTuple):
    """The input sections and COMMON symbols that one input rule matches."""

    members: tuple[Member, ...] = ()
    """The live ones, in order."""
    candidates: tuple[Member, ...] = ()
    """The same, together with those that `--gc-sections` may drop."""
    in_order: tuple[Member, ...] = ()
    """The candidates that every linker must keep in this order."""
    tables: tuple[str, ...] = ()
    """The linker's own sections that may go here too."""

    @property
    def is_ordered(self) -> bool:
        return len(self.in_order) == len(self.candidates) or len(self.candidates) == 1


class ScriptSymbols(NamedTuple):
    in_force: frozenset[Assignment] = frozenset()
    """Every assignment to a symbol, except a PROVIDE of a name that is not needed."""
    final: Mapping[str, Assignment] = {}
    """The last assignment to each name, which gives the value that the program sees."""
    before: Mapping[str, ResolvedSymbol] = {}
    """The names that expressions use, as the objects and the linker define them."""
    roots: tuple[ResolvedSymbol, ...] = ()
    """Those of `before` whose values the layout needs."""
    numbers: frozenset[str] = frozenset()
    """The names that some linkers treat as plain numbers, and not as addresses in the module."""


@frozen_by_type
class ScriptPlan:
    """Which output section each input goes to, and which assignments are in force."""

    source: Script = field(default_factory=Script)
    is_present: bool = False
    """Whether the link has a script that does more than list inputs."""
    lays_out: bool = False
    """Whether the script must be run for the layout: it describes sections, or needs addresses."""
    replaces_default: bool = False
    """Whether it was given with `-T`, so that GNU ld does not use its built-in script."""
    symbols: ScriptSymbols = field(default_factory=ScriptSymbols)
    contents: Mapping[InputRule, Contents] = field(default_factory=dict)
    homes: Mapping[Member, OutputRule] = field(default_factory=dict)
    """The output section of each live input that the script places."""
    spills: Mapping[Member, Mapping[OutputRule, int]] = field(default_factory=dict)
    """The output sections among which the linker chooses, for an input that may spill, each with
    the alignment that the input has there."""
    orphans: tuple[Member, ...] = ()
    """The inputs that no rule matches, live or not."""
    joiners: Mapping[OutputRule, tuple[Member, ...]] = field(default_factory=dict)
    """For each output section, the orphans that a linker may add at its end."""
    tables: Mapping[str, Match] = field(default_factory=dict)
    """Where the linker's own sections go, if it makes them."""
    orphan_tables: tuple[str, ...] = ()
    lost_tables: tuple[str, ...] = ()
    """The linker's own sections that the link may need, and that the script does not load."""
    discarded: frozenset[Section] = frozenset()
    unmapped: frozenset[Member] = frozenset()
    """The inputs that have an address but are not loaded there, as under NOLOAD."""
    unmapped_outputs: frozenset[str] = frozenset()
    """The names of the output sections that hold those."""
    segments: Mapping[OutputRule, tuple[str, ...]] = field(default_factory=dict)
    """Under `PHDRS`, each section's segments. Absent until the first section that names any."""
    other_aligns: Mapping[Member, int] = field(default_factory=dict)
    """Another alignment that some linkers use: for `-b binary`, or under `SUBALIGN`."""
    own_aligns: Mapping[Member, int] = field(default_factory=dict)
    """Each input's original alignment, where `SUBALIGN` has replaced it."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The dialect choices that have mattered so far, each with its place in the script."""

    @property
    def leaves_room_for_headers(self) -> bool:
        return any(Query("SIZEOF_HEADERS") in terms(s) for s, _ in self.source.flattened())

    def members(self, output: OutputRule) -> list[Member]:
        return [member for rule in output.input_rules for member in self.contents[rule].members]

    def rules_by_member(self) -> dict[Member, InputRule]:
        return {member: rule for rule, each in self.contents.items() for member in each.members}

    def places(self, name: str) -> bool:
        """Whether the script decides what the output section of this name holds."""
        is_described = self.source.is_complete or any(o.name == name for o in self.source.outputs)
        return self.lays_out and is_described

    def joining_tables(self, output: OutputRule) -> list[str]:
        """The linker's own sections that may be added at the end of this output section.

        They include the room for copy relocations, which lld adds only after it has read the
        script."""
        late = [
            n for n in (".bss", ".bss.rel.ro") if n in self.tables and self.tables[n][0] is output
        ]
        return late + [n for n in self.orphan_tables if f"{n}.".startswith(f"{output.name}.")]

    def discards_table(self, name: str) -> bool:
        return name in self.tables and self.tables[name].output.discards

    def is_noload(self, member: Member) -> bool:
        return member in self.unmapped
