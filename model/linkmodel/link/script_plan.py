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
    """A script's `_end` is what the script says, and not the linker's own mark of that name."""
    return f"the script's {name}"


class Match(NamedTuple):
    output: OutputRule
    rule: InputRule
    pattern: SectionPattern


class Contents(NamedTuple):
    """What one input rule takes."""

    members: tuple[Member, ...] = ()
    """Those that are live, in order."""
    candidates: tuple[Member, ...] = ()
    """With those that `--gc-sections` may drop."""
    in_order: tuple[Member, ...] = ()
    """The candidates that every linker must keep in this order."""
    tables: tuple[str, ...] = ()
    """The linker's own sections that may go here too."""

    @property
    def is_ordered(self) -> bool:
        return len(self.in_order) == len(self.candidates) or len(self.candidates) == 1


class ScriptSymbols(NamedTuple):
    in_force: frozenset[Assignment] = frozenset()
    """Every assignment to a symbol, but for each PROVIDE that nothing calls for."""
    final: Mapping[str, Assignment] = {}
    """The last for each name, whose value the program sees."""
    before: Mapping[str, ResolvedSymbol] = {}
    """The names that expressions use, as the objects and the linker define them."""
    roots: tuple[ResolvedSymbol, ...] = ()
    """Those of them whose values the layout needs."""
    numbers: frozenset[str] = frozenset()
    """The names whose values not every linker takes for places in the module."""


@frozen_by_type
class ScriptPlan:
    """Which output section each input goes to, and which assignments are in force."""

    source: Script = field(default_factory=Script)
    is_present: bool = False
    """The link has a script that does more than list inputs."""
    lays_out: bool = False
    """It has to be walked: it describes sections, or needs addresses for something."""
    replaces_default: bool = False
    """It came with `-T`, so GNU ld has put its built-in script aside."""
    symbols: ScriptSymbols = field(default_factory=ScriptSymbols)
    contents: Mapping[InputRule, Contents] = field(default_factory=dict)
    homes: Mapping[Member, OutputRule] = field(default_factory=dict)
    """Of what is live."""
    spills: Mapping[Member, tuple[OutputRule, ...]] = field(default_factory=dict)
    """The output sections among which the linker chooses, for an input that may spill."""
    orphans: tuple[Member, ...] = ()
    """What no rule takes, live or not."""
    joiners: Mapping[OutputRule, tuple[Member, ...]] = field(default_factory=dict)
    """The orphans that a linker may add at the end of each."""
    tables: Mapping[str, Match] = field(default_factory=dict)
    """Where the linker's own sections go, if it makes them."""
    orphan_tables: tuple[str, ...] = ()
    lost_tables: tuple[str, ...] = ()
    """Those that the link may need, and that the script leaves out of memory."""
    discarded: frozenset[Section] = frozenset()
    unmapped: frozenset[Member] = frozenset()
    """What has an address, but is not loaded there."""
    unmapped_outputs: frozenset[str] = frozenset()
    """The names of the output sections that hold it."""
    segments: Mapping[OutputRule, tuple[str, ...]] = field(default_factory=dict)
    """Under `PHDRS`. A section is missing if neither it nor an earlier one names any."""
    other_aligns: Mapping[Member, int] = field(default_factory=dict)
    """What some linkers align a file of `-b binary` to, or COMMON or an orphan under `SUBALIGN`."""
    own_aligns: Mapping[Member, int] = field(default_factory=dict)
    """What each input asked for, where `SUBALIGN` has replaced that."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The dialect choices that have mattered so far, each with a place."""

    @property
    def leaves_room_for_headers(self) -> bool:
        return any(Query("SIZEOF_HEADERS") in terms(s) for s, _ in self.source.flattened())

    def members(self, output: OutputRule) -> list[Member]:
        return [member for rule in output.input_rules for member in self.contents[rule].members]

    def places(self, name: str) -> bool:
        """It is for the script to say what the output section of this name holds."""
        is_described = self.source.is_complete or any(o.name == name for o in self.source.outputs)
        return self.lays_out and is_described

    def joining_tables(self, output: OutputRule) -> list[str]:
        """lld adds copies of variables only once it has read the script."""
        late = [
            n for n in (".bss", ".bss.rel.ro") if n in self.tables and self.tables[n][0] is output
        ]
        return late + [n for n in self.orphan_tables if f"{n}.".startswith(f"{output.name}.")]

    def discards_table(self, name: str) -> bool:
        return name in self.tables and self.tables[name].output.discards

    def is_noload(self, member: Member) -> bool:
        return member in self.unmapped
