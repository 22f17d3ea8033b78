"""The script's part in each phase of planning."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import DOT, OutputRule, Script
from linkmodel.link.errors import Unknown, UnknownKind, Unsupported, ambiguous
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.script import matching
from linkmodel.link.script.limits import use_limits
from linkmodel.link.script.sorts import check_sorts
from linkmodel.link.script.symbols import assignments, wanted_names
from linkmodel.link.script_plan import Member, ScriptPlan, ScriptSymbols
from linkmodel.link.symbols import Kind

_NOT_REACHED = (".eh_frame", ".note")


def with_script(command: Command, script: Script) -> Command:
    """ENTRY is `-e`, unless that is given too (rule script.entry). EXTERN is `--undefined`."""
    entry, wanted = command.entry or script.entry, tuple(wanted_names(script))
    if entry == command.entry and not wanted:
        return command
    return replace(command, entry=entry, undefined=(*command.undefined, *wanted))


def discarded_sections(matches: Mapping[Member, matching.Match]) -> frozenset[Section]:
    """Rule script.discard."""
    return frozenset(s for s, m in matches.items() if m.output.discards and isinstance(s, Section))


def kept_sections(matches: Mapping[Member, matching.Match]) -> list[Section]:
    """Rule script.keep."""
    return [s for s, match in matches.items() if match.rule.keeps and isinstance(s, Section)]


def arrange(
    plan: Plan, script: Script, matches: Mapping[Member, matching.Match], symbols: ScriptSymbols
) -> Plan:
    """Adds what goes where, now that it is known what is live."""
    replaces_default = any(given.is_script for given in plan.command.inputs)
    if not (replaces_default or script.statements or script.has_sections or script.skipped):
        return replace(plan, script=ScriptPlan(script))
    commons = [t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON]
    matches = {**matches, **matching.match_all(script, commons)}
    loaded: set[Member] = {*(section for section in plan.live if section.is_loaded), *commons}
    homes = {member: match.output for member, match in matches.items() if member in loaded}
    tables = matching.table_names(plan.is_dynamic)
    orphans = {matching.name_of(m) for m in loaded - homes.keys() if m.size or m.align > 1}
    joiners = {*tables, *orphans, *[".bss"] * ("COMMON" in orphans)}
    # The thread-local sections are aligned and padded as one block.
    joiners |= {o.name for s, o in homes.items() if isinstance(s, Section) and s.flags & SHF.TLS}
    arranged = ScriptPlan(
        source=script,
        replaces_default=replaces_default,
        symbols=symbols,
        contents=matching.fill_rules(script, matches, loaded, tables, plan.command.icf != "none"),
        homes=homes,
        open_ended=frozenset(
            output
            for output in script.outputs
            if any(f"{name}.".startswith(f"{output.name}.") for name in joiners)
        ),
        discarded=discarded_sections(matches),
    )
    plan = replace(plan, script=arranged)
    limits = tuple(use_limits(plan, matches))
    if script.skipped:
        return replace(plan, unknowns=(*_without_layout(plan), *limits))
    if limits:
        raise Unsupported(*(limit.message for limit in limits))
    check_sorts(plan)
    return plan


def drop_layout(script: Script, obstacles: Iterable[str]) -> Script:
    """What is left says which sections are kept, discarded or not loaded, and which names are
    defined. It gives no address and no value."""
    names = (replace(assignment, value=DOT) for assignment in assignments(script))
    outputs = (
        OutputRule(output.where, output.name, (*output.input_rules,), is_noload=output.is_noload)
        for output in script.outputs
    )
    return replace(
        script,
        statements=[*names, *outputs],
        regions={},
        externs=wanted_names(script),
        skipped={obstacle: obstacle for obstacle in obstacles} | script.skipped,
    )


def _without_layout(plan: Plan) -> Iterator[Unknown]:
    script = plan.script.source
    # Relocations go through the linker's tables, which a script may leave out of memory.
    tables = (n for n in matching.table_names(plan.is_dynamic) if not n.startswith(_NOT_REACHED))
    homes = filter(None, (matching.first_match(script, "", table) for table in tables))
    has_tables = not any(home.output.discards or home.output.is_noload for home in homes)
    # Linkers differ on whether a name in an expression extracts a member.
    extracts = any(member.symbol in script.externs for member in plan.members)
    message = "; ".join(script.skipped.values())
    yield Unknown(UnknownKind.SCRIPT, message, is_confined=has_tables and not extracts)
    # Any value serves for these two, which are only bases to count from.
    bases = ("_GLOBAL_OFFSET_TABLE_", plan.arch.global_pointer)
    made = (t.name for t in plan.symbols.values() if t.definition.kind is Kind.LINKER)
    if names := [name for name in made if name not in bases]:
        yield ambiguous("the values of the symbols that the script or the linker defines", *names)
