"""The errors that a script is bound to meet, and those that it may meet, whoever links it."""

from collections.abc import Iterator

from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown, ambiguous
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import Uses
from linkmodel.link.script.matching import name_of
from linkmodel.link.script.ranges import high
from linkmodel.link.script.refusals import refusable_layouts, refusable_statements
from linkmodel.link.script.sketch import Sketch
from linkmodel.link.script.symbols import used_names
from linkmodel.link.script.walk import walk
from linkmodel.link.script_plan import anchor_of
from linkmodel.link.symbols import Kind


def check_layout(plan: Plan) -> tuple[list[LinkError], int]:
    """The errors, and a bound that no address and no script's symbol exceeds."""
    source = plan.script.source
    errors = [*_check_statements(plan), *_check_orphans(plan), *_check_cross_references(plan)]
    errors += (_permitted(*each) for each in refusable_statements(plan))
    if source.obstacles:
        return errors, 1 << 63
    outcome = walk(plan, source.statements, Sketch(plan))
    values = [high(e.start) + high(e.size) for e in outcome.sections.values() if e.is_allocated]
    waiting = (n for n in outcome.symbols if plan.symbols[n].definition.kind is Kind.LINKER)
    values += (high(outcome.symbols[name].number) for name in waiting)
    errors += (_permitted(*each) for each in refusable_layouts(plan, outcome))
    return errors + outcome.errors, min(max(values, default=0), 1 << 63)


def _permitted(rule: str, message: str, symbol: str | None = None) -> PermittedError:
    return PermittedError(ErrorKind.BAD_INPUT, rule, message, symbol)


def _check_statements(plan: Plan) -> Iterator[LinkError]:
    script, source = plan.script, plan.script.source
    for name, assignment in script.symbols.final.items():
        # The manual calls this a duplicate, though today's linkers let the script win.
        if (losers := plan.symbols[name].losers) and name not in used_names(assignment):
            message = f"{assignment.where} assigns {name}, which {losers[0].file} defines"
            yield PermittedError(ErrorKind.DUPLICATE, "script.assignment", message, name)
    for member in (each for each in plan.members if each.symbol in script.symbols.before):
        message = f"only {member.file.name} defines {member.symbol}, which the script uses"
        yield PermittedError(ErrorKind.UNDEFINED, "script.expression", message, member.symbol)
    declared = {segment.name for segment in source.segments} | {"NONE"}
    for output in source.outputs:
        where, members = output.where, script.members(output)
        if output.load_address is not None and output.load_region:
            message = f"{where}: {output.name} has two load addresses"
            yield LinkError(ErrorKind.BAD_INPUT, "script.load-address", message)
        for name in (name for name in output.segments if name not in declared):
            error = _permitted("script.segments", f"{where}: PHDRS has no segment {name}")
            yield LinkError(**vars(error)) if any(member.size for member in members) else error


def _check_orphans(plan: Plan) -> Iterator[LinkError]:
    """`--orphan-handling=error`. Linkers differ on empty sections, and on their own."""
    if plan.command.orphan_handling != "error":
        return
    yield _permitted("script.orphan-handling", "the linker's own sections may be orphans")
    for member in plan.script.orphans if plan.script.source.is_complete else ():
        if member.size and (member in plan.live or not plan.command.gc_sections):
            message = f"the script does not place {member.file}:{name_of(member)}"
            yield LinkError(ErrorKind.ASSERTION, "script.orphan-handling", message)


def check_uses(plan: Plan, uses: Uses) -> Iterator[LinkError | Unknown]:
    script = plan.script
    for use in uses.where(lambda use: use.target.definition.section in script.discarded):
        if use.is_at_run_time:
            why = "is in a section that the script discards"
            yield use.error(ErrorKind.DISCARDED, why, rule="script.discard")
    if plan.command.is_position_independent:
        anchors = {anchor_of(name) for name in script.symbols.numbers}
        for use in uses.where(lambda use: use.target.definition.anchor in anchors):
            why = f"{use.target.name}, a number from the layout, which may move with the module"
            yield ambiguous(why, use.target.name)


def _check_cross_references(plan: Plan) -> Iterator[LinkError]:
    """Rule script.cross-references."""
    homes = plan.script.homes
    for where, users, targets in plan.script.source.cross_references:
        for section, file in plan.live.items():
            user = homes[section].name if section in homes else section.name
            used = (plan.targets[file][each.symbol] for each in section.relocations)
            for target in dict.fromkeys(used) if user in users else ():
                definition = target.definition
                home = homes.get(definition.section or definition)
                if home and home.name in targets and home.name != user:
                    message = f"{where}: {section} refers to {target.name}, in {home.name}"
                    yield LinkError(ErrorKind.ASSERTION, "script.cross-references", message)
