"""The names that a script defines (rules script.assignment and script.provide).

A constant becomes an absolute symbol, and another symbol plus a constant becomes a second name for
that place. Any other value waits for the layout.
"""

from collections.abc import Collection
from dataclasses import replace

from linkmodel.formats.elf.abi import STB, STV
from linkmodel.formats.script.syntax import (
    DOT,
    Assignment,
    Data,
    Expression,
    Operation,
    Query,
    Script,
    Statement,
    terms,
)
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.script.evaluate import Number, apply, chosen_branch, evaluate
from linkmodel.link.script_plan import ScriptSymbols, anchor_of
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_OWN = (Kind.SECTION, Kind.COMMON, Kind.ABSOLUTE)


def assignments(script: Script) -> list[Assignment]:
    return [s for s, _ in script.flattened() if isinstance(s, Assignment) and s.name != DOT]


def used_names(statement: Statement | Data) -> list[str]:
    return [term for term in terms(statement) if isinstance(term, str) and term != DOT]


def _needed_names(statement: Statement | Data) -> list[str]:
    asked_about = set(terms(statement))
    return [name for name in used_names(statement) if Query("DEFINED", name) not in asked_about]


def wanted_names(script: Script) -> list[str]:
    """Those that call for an archive's member, as `--undefined` does."""
    assigned = {assignment.name for assignment in assignments(script)}
    sure = (s for s, _ in script.flattened() if not (isinstance(s, Assignment) and s.is_provided))
    needed = (name for statement in sure for name in _needed_names(statement))
    return script.externs + [name for name in needed if name not in assigned]


def define_symbols(
    inputs: Inputs, symbols: dict[str, ResolvedSymbol]
) -> tuple[dict[str, ResolvedSymbol], ScriptSymbols]:
    script = inputs.script
    if not script.statements:
        return symbols, ScriptSymbols()
    libraries = [file for file, _ in inputs.found if isinstance(file, Library)]
    wanted = {symbol.name for library in libraries for symbol in library.undefined}
    offered = {name for library in libraries for name in library.exports}
    archives = (file for file, _ in inputs.found if isinstance(file, InputArchive))
    offered |= {name for archive in archives for name, _ in archive.index}
    offered |= {name for name, target in symbols.items() if target.definition.kind is Kind.LINKER}
    own = {name: target for name, target in symbols.items() if target.definition.kind in _OWN}
    idle = _idle_provides(script, own, {*symbols, *wanted, *script.externs})
    in_force = [assignment for assignment in assignments(script) if assignment not in idle]
    final = {assignment.name: assignment for assignment in in_force}
    before = {}
    for statement in (s for s, _ in script.flattened() if s not in idle):
        queries = (term for term in terms(statement) if isinstance(term, Query))
        asked = (query.name for query in queries if query.function == "DEFINED")
        for name in (*used_names(statement), *asked):
            if name in own:
                before[name] = own[name]
            elif name not in final and name in offered:
                raise Unsupported(f"{statement.where} uses {name}, which no object defines")
            elif name not in final and name in _needed_names(statement):
                message = f"undefined symbol {name}, used by {statement.where}"
                raise LinkFailed(LinkError(ErrorKind.UNDEFINED, "script.expression", message, name))

    known = _Known(script, {name: target.definition for name, target in before.items()})
    defined = dict(symbols)
    for assignment in in_force:
        name = assignment.name
        waiting = Definition(Kind.LINKER, "", anchor=anchor_of(name))
        known.definitions[name] = definition = known.definition(assignment.value) or waiting
        old = symbols.get(name) or ResolvedSymbol(name, definition, "")
        defined[name] = replace(
            old,
            definition=definition,
            rule="script.provide" if assignment.is_provided else "script.assignment",
            losers=(old.definition, *old.losers) if name in own else (),
            visibility=STV.HIDDEN if assignment.is_hidden else old.visibility,
        )
    return defined, ScriptSymbols(frozenset(in_force), final, before)


def _idle_provides(script: Script, own: Collection[str], wanted: set[str]) -> set[Assignment]:
    """PROVIDE defines a name only if something uses it and nothing else defines it."""
    taken = {*own, *(a.name for a in assignments(script) if not a.is_provided)}
    idle = {assignment for assignment in assignments(script) if assignment.is_provided}
    while True:
        used = {name for s, _ in script.flattened() if s not in idle for name in used_names(s)}
        missing = (wanted | used) - taken
        woken = next((a for a in assignments(script) if a in idle and a.name in missing), None)
        if woken is None:
            return idle
        idle.remove(woken)
        taken.add(woken.name)


class _Known:
    """What can be worked out with no layout."""

    def __init__(self, script: Script, definitions: dict[str, Definition]) -> None:
        self.regions, self.definitions = script.regions, definitions

    def constant(self, term: str | Query) -> Number:
        if isinstance(term, str):
            found = self.definitions.get(term)
            return found.value if found and found.kind is Kind.ABSOLUTE else None
        if term.function == "DEFINED":
            return int(term.name in self.definitions)
        if term.function in ("ORIGIN", "LENGTH") and (region := self.regions.get(term.name)):
            stated = region.origin if term.function == "ORIGIN" else region.length
            return evaluate(stated, self.constant)
        return None

    def definition(self, expression: Expression) -> Definition | None:
        if (value := evaluate(expression, self.constant)) is not None:
            return Definition(Kind.ABSOLUTE, "", value=value)
        base, distance = chosen_branch(expression, self.constant), None
        if isinstance(base, Operation) and base.operator in ("+", "-"):
            distance = apply(base.operator, 0, evaluate(base.operands[1], self.constant))
            base = base if distance is None else base.operands[0]
        place = self.definitions.get(base) if isinstance(base, str) else None
        if place is None or place.kind is not Kind.SECTION:
            return None
        offset = (place.value + (distance or 0) + 2**63) % 2**64 - 2**63
        return replace(place, bind=STB.GLOBAL, value=offset, size=0, version=None)
