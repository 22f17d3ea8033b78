"""Under a script, decides what goes into each output section.

The distance between two inputs may depend on their addresses, as when `. = ALIGN(64)` stands
between them. So they cannot be joined before the layout. Until then each input section, and each of
the linker's tables, is an `OutputSection` of its own, which is called a *part*. The output section
that the script makes of several parts is called a *whole*.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import (
    DOT,
    Assignment,
    Expression,
    InputRule,
    Operation,
    OutputRule,
    Statement,
)
from linkmodel.link.emit.contents.copy import copy_array, copy_section
from linkmodel.link.emit.layout.order import sort_sections
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import Unsupported
from linkmodel.link.resolve.init_arrays import is_reversed
from linkmodel.link.script.matching import flags_of

OWN = "the linker's own script"
"""Used in place of a file and line, for a statement that the linker adds."""


@dataclass
class Arrangement:
    """A script that has been completed to place every section, with the parts for each rule."""

    statements: list[Statement] = field(default_factory=list)
    parts: dict[InputRule, list[OutputSection]] = field(default_factory=dict)
    last_parts: defaultdict[OutputRule, list[OutputSection]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """The orphans that go at the end of the output section of the same name."""
    runs: dict[OutputRule, int] = field(default_factory=dict)
    """In the built-in script, each segment's first section, with a bound on the segment's size."""

    def parts_of(self, output: OutputRule) -> list[OutputSection]:
        ruled = [part for rule in output.input_rules for part in self.parts[rule]]
        return ruled + self.last_parts[output]

    def body_for(self, part: OutputSection) -> tuple[InputRule]:
        """Returns the body of an output section that holds only this part."""
        rule = InputRule(OWN, "*", ())
        self.parts[rule] = [part]
        return (rule,)


def move_to(function: str, *operands: Expression) -> Assignment:
    """Returns the statement `. = function(operands)`."""
    return Assignment(OWN, DOT, Operation(function, operands))


def _table_of(link: Link, section: Section) -> str | None:
    """The name of the table that the linker builds from this section, in place of copying it."""
    index = link.plan.arch.unwind_index
    if index and section.type == index.section_type:
        return index.name
    return ".eh_frame" if is_eh_frame(section) else SFRAME if section.name == SFRAME else None


def place_members(link: Link) -> None:
    """Makes a part of each input that the script places (rule script.placement). Strings are not
    merged, as no rule requires that."""
    commons = {symbol.definition: symbol for symbol in link.plan.symbols.values()}
    for member, home in link.plan.script.homes.items():
        if not isinstance(member, Section):
            link.parts[member] = part = link.add_section("COMMON", SHT.NOBITS, flags_of(member))
            link.allocated[commons[member]] = part.reserve(member.size, member.align)
        elif home.kind == "noload" or home.type == SHT.NOBITS:  # Rule script.noload.
            link.parts[member] = part = link.add_section(str(member), SHT.NOBITS, member.flags)
            link.placements[member] = Placement.whole(part.reserve(member.size, member.align))
        elif not _table_of(link, member):
            link.parts[member] = part = link.add_section(str(member), member.type, member.flags)
            is_entry = is_reversed(member) and home.name in (".init_array", ".fini_array")
            (copy_array if is_entry else copy_section)(link, part, member)


def assign_parts(link: Link) -> tuple[Arrangement, list[OutputSection]]:
    """Gives each rule its parts. Also returns the loaded orphans, in their default order."""
    script, arrangement = link.plan.script, Arrangement()
    for rule, contents in script.contents.items():
        arrangement.parts[rule] = [link.parts[m] for m in contents.members if m in link.parts]
    if script.lays_out and not link.plan.is_dynamic:  # Its reserved words are for a loader.
        link.tables[".got.plt"].size, link.tables[".got.plt"].data = 0, bytearray()
    sort_sections(link)
    rules = {name: match.rule for name, match in script.tables.items()}
    for rule, contents in script.contents.items():
        tables = (_table_of(link, m) for m in contents.members if isinstance(m, Section))
        rules |= dict.fromkeys(filter(None, tables), rule)
    members, orphans = set(link.parts.values()), []
    for part in (part for part in link.sections if part.flags & SHF.ALLOC and part not in members):
        is_table = link.tables.get(part.name) is part
        if is_table and part.size and part.name in script.lost_tables:
            raise Unsupported(f"a script that leaves no place for {part.name}, which is needed")
        is_discarded = part.name != ".eh_frame" and script.discards_table(part.name)
        if is_table and part.name in rules and not is_discarded:
            arrangement.parts[rules[part.name]].append(part)
        else:
            orphans.append(part)
    return arrangement, orphans
