"""What the scripts of a link decide, before there are any addresses."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.frozen import frozen_by_type
from linkmodel.formats.script.syntax import Assignment, InputRule, OutputRule, Query, Script, terms
from linkmodel.link.symbols import Definition, ResolvedSymbol

Member = Section | Definition
"""What a pattern can match: an input section, or a COMMON variable."""

SYMBOL_RULES = ("script.assignment", "script.provide")


def anchor_of(name: str) -> str:
    """A script's `_end` is what the script says, and not the linker's own mark of that name."""
    return f"the script's {name}"


class Contents(NamedTuple):
    """What one input rule takes."""

    members: tuple[Member, ...] = ()
    is_ordered: bool = True
    """Every linker must lay the members in this order."""
    is_exact: bool = True
    """And end to end, with nothing merged and nothing added."""


class ScriptSymbols(NamedTuple):
    in_force: frozenset[Assignment] = frozenset()
    """Every assignment to a symbol, but for each PROVIDE that nothing calls for."""
    final: Mapping[str, Assignment] = {}
    """The last for each name, whose value the program sees."""
    before: Mapping[str, ResolvedSymbol] = {}
    """The names that expressions use, as the objects and `--defsym` define them."""


@frozen_by_type
class ScriptPlan:
    """Which output section each input goes to, and which assignments are in force."""

    source: Script = field(default_factory=Script)
    replaces_default: bool = False
    """It came with `-T`, so GNU ld has put its built-in script aside."""
    symbols: ScriptSymbols = field(default_factory=ScriptSymbols)
    contents: Mapping[InputRule, Contents] = field(default_factory=dict)
    homes: Mapping[Member, OutputRule] = field(default_factory=dict)
    """Of what is live and loaded. Whatever else is live and loaded is an orphan."""
    open_ended: frozenset[OutputRule] = frozenset()
    """Those to which a linker may add an orphan, or a table, that has their name."""
    discarded: frozenset[Section] = frozenset()

    @property
    def lays_out(self) -> bool:
        return self.source.has_sections and not self.source.skipped

    @property
    def leaves_room_for_headers(self) -> bool:
        return any(Query("SIZEOF_HEADERS") in terms(s) for s, _ in self.source.flattened())

    def members(self, output: OutputRule) -> list[Member]:
        return [member for rule in output.input_rules for member in self.contents[rule].members]

    def is_exact(self, output: OutputRule) -> bool:
        """It holds its members and nothing else."""
        is_closed = output not in self.open_ended
        return is_closed and all(self.contents[rule].is_exact for rule in output.input_rules)

    def is_noload(self, member: Member) -> bool:
        return member in self.homes and self.homes[member].is_noload
