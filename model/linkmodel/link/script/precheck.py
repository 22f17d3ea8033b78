"""The errors that a script is bound to meet, and those that it may meet, whoever links it."""

import re
from collections import Counter
from collections.abc import Iterator

from linkmodel.formats.script.syntax import Insertion
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown, ambiguous
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import Uses
from linkmodel.link.script.layout_provider import Outcome, Room
from linkmodel.link.script.matching import name_of
from linkmodel.link.script.ranges import high, low
from linkmodel.link.script.refusals import rare_constructs, refusable_layouts, refusable_statements
from linkmodel.link.script.sketch import Sketch
from linkmodel.link.script.symbols import used_names
from linkmodel.link.script.walk import walk
from linkmodel.link.script_plan import Member, anchor_of
from linkmodel.link.symbols import Kind

_FAMILY = re.compile(r"\.(text|rodata|data\.rel\.ro|data|bss|tdata|tbss)(?=\.)")


def check_layout(plan: Plan) -> tuple[list[LinkError], int]:
    """The errors, and a bound that no address and no script's symbol exceeds."""
    source = plan.script.source
    errors = [*_check_statements(plan), *_check_orphans(plan), *_check_cross_references(plan)]
    errors += [*rare_constructs(plan).values(), *_check_classes(plan)]
    errors += (_permitted(*each) for each in refusable_statements(plan))
    for name in source.undeclared_regions:  # GNU ld only warns.
        errors.append(_permitted("script.memory", f"MEMORY has no region {name}").violation())
    if source.obstacles:
        return errors, 1 << 63
    outcome = walk(plan, source.statements, Sketch(plan))
    values = [high(e.start) + high(e.size) for e in outcome.sections.values() if e.is_allocated]
    waiting = (n for n in outcome.symbols if plan.symbols[n].definition.kind is Kind.LINKER)
    values += (high(outcome.symbols[name].number) for name in waiting)
    errors += (_permitted(*each) for each in refusable_layouts(plan, outcome))
    errors += _check_sizes(plan, outcome)
    return errors + outcome.errors, min(max(values, default=0), 1 << 63)


def _permitted(rule: str, message: str, symbol: str | None = None) -> PermittedError:
    return PermittedError(ErrorKind.BAD_INPUT, rule, message, symbol)


def _check_sizes(plan: Plan, outcome: Outcome) -> Iterator[LinkError]:
    """An address has the bits of a word, and so has an offset in the file, which is signed."""
    limit, header = 1 << 8 * plan.arch.word_size, plan.arch.elf.ehdr.size
    for output, (start, size, _, _, room, is_allocated) in outcome.sections.items():
        is_stored = room is Room.IN_FILE and not plan.command.is_flat
        if is_allocated and low(size) and low(start) < limit < low(start) + low(size):
            message = f"{output.name} runs past the end of the address space"
            yield _permitted("layout.no-overlap", message).violation()
        elif is_stored and header + low(size) > min(limit, 1 << 63):
            message = f"{output.name} is larger than an ELF file can be"
            yield _permitted("layout.no-overlap", message).violation()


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


def _check_classes(plan: Plan) -> Iterator[LinkError]:
    """lld's manual forbids a class that could spill into or out of `/DISCARD/` or an `INSERT`."""
    source = plan.script.source
    users = Counter(rank for o in source.outputs for rank in {r.rank for r in o.input_rules})
    inserted = [o for s in source.statements if isinstance(s, Insertion) for o in s.statements]
    for output in source.outputs:
        may_spill = any(users[rule.rank] > 1 for rule in output.input_rules)
        if may_spill and (output.discards or output in inserted):
            message = f"{output.where}: a class cannot spill into or out of {output.name}"
            yield _permitted("script.placement", message).violation()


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
    """Rule script.cross-references. Linkers may differ on where an orphan goes."""
    homes = plan.script.homes
    for where, users, targets in plan.script.source.cross_references:
        for section, file in plan.live.items():
            user = _output_name(plan, section)
            used = (plan.targets[file][each.symbol] for each in section.relocations)
            for target in dict.fromkeys(used) if user in users else ():
                own = target.definition.section or target.definition
                is_placed = own in homes or own in plan.live
                if is_placed and (home := _output_name(plan, own)) in targets and home != user:
                    message = f"{where}: {section} refers to {target.name}, in {home}"
                    error = LinkError(ErrorKind.ASSERTION, "script.cross-references", message)
                    is_sure = own in homes and (section in homes or user == section.name)
                    yield error if is_sure else error.violation()


def _output_name(plan: Plan, member: Member) -> str:
    """An orphan keeps its name, unless the built-in layout is in force and joins it to others."""
    if member in plan.script.homes:
        return plan.script.homes[member].name
    family = None if plan.script.source.is_complete else _FAMILY.match(name_of(member))
    return family[0] if family else name_of(member)
