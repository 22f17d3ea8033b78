"""Finds the errors for which any linker must, or may, refuse a link with a script."""

import re
from collections import Counter
from collections.abc import Iterator

from linkmodel.formats.script.syntax import Insertion
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    PermittedError,
    Unknown,
    ambiguous,
    bad_input,
)
from linkmodel.link.options.command import Output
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

_FAMILY = re.compile(r"\.(text|rodata|data\.rel\.ro|data|bss|tdata|tbss)(?=\.|$)")


def check_layout(plan: Plan) -> tuple[list[LinkError], int]:
    """The errors, and an upper bound on all addresses and on the values of the script's symbols."""
    source = plan.script.source
    errors = [*_check_statements(plan), *_check_orphans(plan), *_check_cross_references(plan)]
    errors += [*rare_constructs(plan).values(), *_check_classes(plan)]
    errors += (_permitted(*each) for each in refusable_statements(plan))
    if source.obstacles:
        return errors, 1 << 63
    outcome = walk(plan, source.statements, Sketch(plan))
    values = [high(e.start) + high(e.size) for e in outcome.sections.values() if e.is_allocated]
    deferred = (n for n in outcome.symbols if plan.symbols[n].definition.kind is Kind.LINKER)
    values += (high(outcome.symbols[name].number) for name in deferred)
    errors += (_permitted(*each) for each in refusable_layouts(plan, outcome))
    errors += _check_sizes(plan, outcome)
    return errors + outcome.errors, min(max(values, default=0), 1 << 63)


def _permitted(rule: str, message: str, symbol: str | None = None) -> PermittedError:
    return PermittedError(ErrorKind.BAD_INPUT, rule, message, symbol)


def _check_sizes(plan: Plan, outcome: Outcome) -> Iterator[LinkError]:
    """Rule script.address. An address or a file offset has only as many bits as a word."""
    limit, header = 1 << 8 * plan.arch.word_size, plan.arch.elf.ehdr.size
    for output, (start, size, _, _, room, is_allocated) in outcome.sections.items():
        is_stored = room is Room.IN_FILE and not plan.command.is_flat
        if is_stored and header + low(size) > min(limit, 1 << 63):
            message = f"{output.name} is larger than an ELF file can be"
            yield LinkError(ErrorKind.OVERFLOW, "script.address", message)
        is_checked = is_allocated and room >= Room.IN_MEMORY and plan.command.check_sections
        if is_checked and low(start) < limit < low(start) + low(size):
            message = f"{output.name} runs past the end of the address space"
            yield LinkError(ErrorKind.OVERFLOW, "script.address", message)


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
        shared = [rule for rule in output.input_rules if users[rule.rank] > 1]
        if shared and "CLASS" in source.extensions and (output.discards or output in inserted):
            error = bad_input(f"{output.where}: a class cannot spill into or out of {output.name}")
            has_sections = any(plan.script.contents[rule].candidates for rule in shared)
            yield error if has_sections else error.permitted()


def _check_orphans(plan: Plan) -> Iterator[LinkError]:
    """`--orphan-handling=error`. Some linkers count their own sections as orphans."""
    if plan.command.orphan_handling == "error":
        rule = "script.orphan-handling"
        yield _permitted(rule, "the linker's own sections may be orphans")
        yield from (LinkError(ErrorKind.ASSERTION, rule, why) for why in unplaced_sections(plan))


def unplaced_sections(plan: Plan) -> Iterator[str]:
    """A message for each orphan that every linker reports. They differ on empty ones."""
    if not plan.script.source.is_complete:
        return
    for member in plan.script.orphans:
        if member.size and (member in plan.live or not plan.command.gc_sections):
            yield f"the script does not place {member.file}:{name_of(member)}"


def check_uses(plan: Plan, uses: Uses) -> Iterator[LinkError | Unknown]:
    script = plan.script
    for use in uses.where(lambda use: use.target.definition.section in script.discarded):
        if use.is_at_run_time:
            why = "is in a section that the script discards"
            yield use.error(ErrorKind.DISCARDED, why, rule="script.discard")
    if plan.command.is_position_independent:
        anchors = {anchor_of(name) for name in script.symbols.numbers}
        for use in uses.where(lambda use: use.target.definition.anchor in anchors):
            why = f"{use.target.name}, a script's symbol that only some linkers make absolute"
            yield ambiguous(why, use.target.name)


def _check_cross_references(plan: Plan) -> Iterator[LinkError]:
    """Rule script.cross-references. Linkers may differ on where an orphan goes."""
    homes = plan.script.homes
    for where, users, targets in plan.script.source.cross_references:
        for section, file in plan.live.items():
            if (user := _output_name(plan, section)) not in users:
                continue
            used = (plan.targets[file][each.symbol] for each in section.relocations)
            for target in dict.fromkeys(used):
                own = target.definition.section or target.definition
                is_placed = own in homes or own in plan.live
                if is_placed and (home := _output_name(plan, own)) in targets and home != user:
                    message = f"{where}: {section} refers to {target.name}, in {home}"
                    error = LinkError(ErrorKind.ASSERTION, "script.cross-references", message)
                    is_sure = _has_sure_output(plan, own) and _has_sure_output(plan, section)
                    yield error if is_sure else error.permitted()


def _has_sure_output(plan: Plan, member: Member) -> bool:
    """Whether every linker puts it in the output section that `_output_name` gives."""
    family, command = _FAMILY.match(name_of(member)), plan.command
    if member in plan.script.homes or not family or family[0] == name_of(member):
        return True
    # It is an orphan such as `.text.f`. Some options keep that apart from `.text`.
    is_apart = command.layout_options or command.requests or command.output is Output.RELOCATABLE
    return not (is_apart or plan.script.source.is_complete)


def _output_name(plan: Plan, member: Member) -> str:
    """The name of its output section. An orphan keeps its own, except in the built-in layout."""
    if member in plan.script.homes:
        return plan.script.homes[member].name
    family = None if plan.script.source.is_complete else _FAMILY.match(name_of(member))
    return family[0] if family else name_of(member)
