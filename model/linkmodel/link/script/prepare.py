"""Combines the scripts with the command line, before any object is examined."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from linkmodel.formats.elf.records import encode_name
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import (
    DISCARD,
    DOT,
    InputRule,
    Insertion,
    OutputRule,
    Script,
    SectionPattern,
    Statement,
    terms,
)
from linkmodel.link.errors import Unsupported
from linkmodel.link.options.command import Command
from linkmodel.link.options.defsym import is_plain_defsym
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.symbols import wanted_names

_LAST_RANK = 10**9


def take_defsyms(command: Command, script: Script, choices: Choices) -> tuple[Command, Script]:
    """Turns each `--defsym` into an assignment of the script.

    That is skipped if all have the plain form, and the script mentions none of their symbols."""
    assigned = {assignment.name for assignment in script.assignments}
    mentioned = set(assigned)
    for statement, _ in script.flattened():
        mentioned.update(t if isinstance(t, str) else t.name for t in terms(statement))
    is_involved = any(mentioned.intersection(re.findall(r"[\w.$]+", d)) for d in command.defsym)
    is_plain = all(map(is_plain_defsym, command.defsym))
    if is_plain and not is_involved:
        return command, script
    early, late = Script(), Script()
    is_late = False
    for given in command.given:
        is_late |= given.name in ("T", "script")
        if given.name == "defsym":
            text = encode_name(f"{given.value};")
            read_script("--defsym", text, late if is_late else early, _no_file)
    statements = [*early.statements, *script.statements, *late.statements]
    if is_involved and late.statements:
        # Some linkers also evaluate a late --defsym before the script. Its value still wins.
        unassigned = [each for each in late.assignments if each.name not in assigned]
        orders: tuple[Sequence[Statement], ...] = ([], late.statements, unassigned)
        ahead = choices.choose("script-defsym-order", "--defsym", *orders)
        statements[len(early.statements) : len(early.statements)] = ahead
    extensions = script.extensions | ({} if is_plain else {"an expression in --defsym": "--defsym"})
    script = replace(script, statements=statements, extensions=extensions)
    return replace(command, defsym=()), script


def _no_file(name: str) -> tuple[str, bytes]:
    raise Unsupported(f"INCLUDE {name} in --defsym")


def with_options(command: Command, script: Script) -> Script:
    """The script, with `--section-start`, `--orphan-handling=discard`, `OVERWRITE_SECTIONS` and
    region aliases applied to its output sections."""
    overwrites = {output.name: output for output in reversed(script.overwrites)}
    starts, aliases = dict(command.section_starts), script.region_aliases

    def final(statement: Statement) -> Statement:
        if isinstance(statement, Insertion):
            return replace(statement, statements=tuple(map(final, statement.statements)))
        if not isinstance(statement, OutputRule):
            return statement
        output = overwrites.get(statement.name, statement)
        if output.discards and len(output.input_rules) < len(output.body):
            raise Unsupported(f"{output.where} has a statement inside {DISCARD}")
        return replace(
            output,
            address=starts.get(output.name, output.address),
            region=aliases.get(output.region or "", output.region),
            load_region=aliases.get(output.load_region or "", output.load_region),
        )

    described = {output.name for output in script.outputs}
    statements = list(script.statements)
    statements += (Insertion(o.where, (o,)) for o in overwrites.values() if o.name not in described)
    if command.orphan_handling == "discard":  # Rule script.orphan-handling.
        if not script.is_complete:
            raise Unsupported("--orphan-handling=discard without SECTIONS")
        rest = InputRule("--orphan-handling", "*", (SectionPattern("*"),), _LAST_RANK)
        statements.append(OutputRule(rest.where, DISCARD, (rest,)))
    return replace(script, statements=[*map(final, statements)])


def with_script(command: Command, script: Script) -> Command:
    """Applies the script's commands that stand for options. The command line takes precedence."""
    settings = script.settings
    if "INHIBIT_COMMON_ALLOCATION" in settings:
        raise Unsupported("INHIBIT_COMMON_ALLOCATION in a linker script")
    is_flat = settings.get("OUTPUT_FORMAT") == "binary" and not command.has("oformat")
    is_named = "OUTPUT" in settings and not command.has("o", "output")
    return replace(
        command,
        entry=command.entry or settings.get("ENTRY"),  # Rule script.entry.
        undefined=(*command.undefined, *script.externs),
        define_common=command.define_common or "FORCE_COMMON_ALLOCATION" in settings,
        keep_groups=command.keep_groups and "FORCE_GROUP_ALLOCATION" not in settings,
        is_flat=command.is_flat or is_flat,
        output_path=settings["OUTPUT"] if is_named else command.output_path,
        version_texts=tuple(script.versions),
    )


def ends_with_plain_data(command: Command, script: Script) -> bool:
    """Whether the last input format is `binary` and no output format is named. GNU ld then writes a
    binary too."""
    formats = [script.settings.get("TARGET")]
    formats += (given.value for given in command.given if given.name in ("b", "format"))
    is_named = "OUTPUT_FORMAT" in script.settings or command.has("oformat")
    return formats[-1] == "binary" and not is_named


def drop_layout(script: Script, obstacles: Iterable[str]) -> Script:
    """Reduces a script that the model cannot carry out. The result says which sections are kept,
    discarded or not loaded, and which symbols are defined, but gives no address or value."""
    names = (replace(assignment, value=DOT) for assignment in script.assignments)
    outputs = (
        OutputRule(
            o.where, o.name, (*o.input_rules,), kind=o.kind, only_if_writable=o.only_if_writable
        )
        for o in (*script.overwrites, *script.outputs)
    )
    return replace(
        script,
        statements=[*names, *outputs],
        overwrites=[],
        regions={},
        externs=[*script.externs, *wanted_names(script)],
        obstacles=tuple(dict.fromkeys((*obstacles, *script.obstacles))),
    )
