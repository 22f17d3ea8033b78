"""The symbols that a script defines (rules script.assignment and script.provide).

A constant becomes an absolute symbol. Another symbol plus a constant becomes an alias in that
symbol's section. Any other value is deferred until the layout is known.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from linkmodel.formats.elf.abi import STB, STV
from linkmodel.formats.script.syntax import (
    DOT,
    Assignment,
    Evaluated,
    Expression,
    Operation,
    OutputRule,
    Query,
    Script,
    expressions,
    terms,
)
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.library import Library
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.evaluate import ABSOLUTE, Base, Evaluator, Value
from linkmodel.link.script.ranges import ANY, apply
from linkmodel.link.script_plan import ScriptSymbols, anchor_of
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_OWN = (Kind.SECTION, Kind.COMMON, Kind.ABSOLUTE)


def used_names(statement: Evaluated) -> list[str]:
    return [term for term in terms(statement) if isinstance(term, str) and term != DOT]


def wanted_names(script: Script) -> list[str]:
    """The symbols in expressions that extract archive members, as `--undefined` does."""
    assigned = {assignment.name for assignment in script.assignments}
    wanted: list[str] = []
    for statement, _ in script.flattened():
        if not (isinstance(statement, Assignment) and statement.is_provided):
            asked_about = set(terms(statement))
            needed = (n for n in used_names(statement) if Query("DEFINED", n) not in asked_about)
            wanted += (name for name in needed if name not in assigned)
    return wanted


def define_symbols(
    script: Script,
    symbols: dict[str, ResolvedSymbol],
    libraries: Collection[Library],
    offered: Collection[str],
    choices: Choices,
) -> tuple[dict[str, ResolvedSymbol], ScriptSymbols]:
    """Adds the script's definitions to `symbols`. `offered` has the symbols that archives
    define."""
    own = {name: target for name, target in symbols.items() if target.definition.kind in _OWN}
    wanted = {symbol.name for library in libraries for symbol in library.undefined}
    unused = _unused_provides(script, own, {*symbols, *wanted, *script.externs})
    active = [
        (statement, output) for statement, output in script.flattened() if statement not in unused
    ]
    in_force = [s for s, _ in active if isinstance(s, Assignment) and s.name != DOT]
    final = {assignment.name: assignment for assignment in in_force}
    before = {}
    for statement, _ in active:
        asked = (t.name for t in terms(statement) if isinstance(t, Query) and t[0] == "DEFINED")
        for name in (*used_names(statement), *asked):
            is_made = name in symbols and symbols[name].definition.kind is Kind.LINKER
            is_left = name in offered and name in used_names(statement)
            if name in own or (is_made and name not in final):
                before[name] = symbols[name]
            elif name not in final and (is_left or any(name in each.exports for each in libraries)):
                raise Unsupported(f"{statement.where} uses {name}, which no object defines")

    known = Constants(script, choices, {name: t.definition for name, t in before.items()})
    defined, roots = dict(symbols), set[str]()
    for statement, output in active:
        known.enter(statement, output)
        if any(map(known.joins_places, expressions(statement))):
            script.extensions.setdefault("arithmetic on two addresses", statement.where)
        if isinstance(statement, Assignment) and statement.name != DOT:
            name, definition = statement.name, known.define(statement)
            old = symbols.get(name) or ResolvedSymbol(name, definition, "")
            defined[name] = replace(
                old,
                definition=definition,
                rule="script.provide" if statement.is_provided else "script.assignment",
                losers=(old.definition, *old.losers) if name in own else (),
                visibility=STV.HIDDEN if statement.is_hidden else old.visibility,
            )
            if definition.kind is Kind.SECTION:  # An alias is not a root for --gc-sections.
                continue
        roots.update(name for each in expressions(statement) for name in known.names_in(each))
    numbers = frozenset(name for name in final if not known.moves(name))
    kept = tuple(target for name, target in before.items() if name in roots)
    return defined, ScriptSymbols(frozenset(in_force), final, before, kept, numbers)


def _unused_provides(script: Script, own: Collection[str], wanted: set[str]) -> set[Assignment]:
    """The PROVIDEs that have no effect, as nothing uses the symbol or something else defines it."""
    assignments = script.assignments
    taken = {*own, *(each.name for each in assignments if not each.is_provided)}
    unused = {each for each in assignments if each.is_provided}
    providers = {each.name: each for each in reversed(assignments) if each.name not in taken}
    used = [name for s, _ in script.flattened() if s not in unused for name in used_names(s)]
    used += wanted.intersection(providers)
    while used:
        if needed := providers.pop(used.pop(), None):
            unused.remove(needed)
            used += used_names(needed)
    return unused


class Constants(Evaluator):
    """Evaluates expressions as far as that is possible without a layout."""

    def __init__(
        self, script: Script, choices: Choices, definitions: dict[str, Definition]
    ) -> None:
        super().__init__(script, choices)
        self._definitions = definitions
        self._fixed: set[str] = set()
        """The symbols to which the script has assigned a value that does not move with the
        module."""

    def enter(self, statement: Evaluated, output: OutputRule | None) -> None:
        self.where, self.section = statement.where, Base(output.name, ANY) if output else ABSOLUTE

    def symbol(self, name: str) -> Value:
        found = self._definitions.get(name)
        if found and found.kind is Kind.ABSOLUTE:
            return Value(found.value, ABSOLUTE)
        return Value(ANY, Base(name, 0))

    def answer(self, query: Query) -> Value:
        if query.function == "DEFINED":
            return Value(int(query.name in self._definitions))
        return Value(ANY, Base(query.name, 0))

    def define(self, assignment: Assignment) -> Definition:
        name, number = assignment.name, self.assigned(assignment.name, assignment.value).number
        if isinstance(number, int):
            definition = Definition(Kind.ABSOLUTE, "", value=number)
        else:
            deferred = Definition(Kind.LINKER, "", anchor=anchor_of(name))
            definition = self._alias(self.chosen_branch(assignment.value)) or deferred
        is_place = self.moves(assignment.value)
        self._definitions[name] = definition
        self._fixed = self._fixed - {name} if is_place else self._fixed | {name}
        return definition

    def _alias(self, expression: Expression) -> Definition | None:
        """The definition, if the expression is a symbol in a section plus or minus constants."""
        distance = 0
        while isinstance(expression, Operation) and expression.operator in ("+", "-"):
            step = apply(expression.operator, 0, self.value(expression.operands[-1]).number)
            if not isinstance(step, int):
                return None
            expression, distance = expression.operands[0], distance + step
        place = self._definitions.get(expression) if isinstance(expression, str) else None
        if place is None or place.kind is not Kind.SECTION:
            return None
        offset = (place.value + distance + 2**63) % 2**64 - 2**63
        return replace(place, bind=STB.GLOBAL, value=offset, size=0, version=None)

    def moves(self, expression: Expression) -> bool:
        """Whether every linker treats the value as an address that moves with the module."""
        expression = self.chosen_branch(expression)
        if isinstance(expression, str):
            found = self._definitions.get(expression)
            return expression not in self._fixed and not (found and found.kind is Kind.ABSOLUTE)
        if not isinstance(expression, Operation):
            return isinstance(expression, Query) and expression.function == "ADDR"
        operands = [self.moves(operand) for operand in expression.operands]
        if expression.operator == "+":
            return any(operands)
        return expression.operator in ("-", "ALIGN") and operands == [True, False]

    def joins_places(self, expression: Expression) -> bool:
        """Whether the expression adds two addresses or combines their bits, as not every linker
        can."""
        if not isinstance(expression, Operation):
            return False
        operator, operands = expression
        is_joined = operator in ("+", "&", "|", "^") and all(map(self.moves, operands))
        return is_joined or any(map(self.joins_places, operands))

    def names_in(self, expression: Expression) -> Iterator[str]:
        """The symbols that the expression uses, except in a branch that is not taken."""
        expression = self.chosen_branch(expression)
        if isinstance(expression, str):
            yield expression
        elif isinstance(expression, Operation):
            for operand in expression.operands:
                yield from self.names_in(operand)
