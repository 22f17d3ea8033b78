"""Runs a script from top to bottom, with its location counter.

The walk knows what the script demands. Its `LayoutProvider` knows the inputs, and answers for
what the script leaves to the linker. Any number may be unknown, and then so is what depends on it.
"""

from collections.abc import Sequence
from itertools import pairwise

from linkmodel.formats.script.syntax import (
    DOT,
    Assertion,
    Assignment,
    Data,
    Expression,
    InputRule,
    OutputRule,
    Query,
    Statement,
)
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.script.evaluate import Number, apply, evaluate
from linkmodel.link.script.layout_provider import Extent, LayoutProvider, Outcome, Room
from linkmodel.link.script.regions import Regions

_MOST_PASSES = 10


def walk(plan: Plan, statements: Sequence[Statement], provider: LayoutProvider) -> Outcome:
    """An expression may look ahead. It gets what the pass before found, until two passes agree."""
    earlier = Outcome()
    for _ in range(_MOST_PASSES):
        outcome = _Pass(plan, provider, earlier).run(statements)
        if outcome == earlier:
            return outcome
        earlier = outcome
    raise Unsupported("a script whose addresses do not settle")


def full_room(output: OutputRule, room: Room = Room.NONE) -> Room:
    """The room that a section takes with its own statements, if its inputs take `room`."""
    for statement in output.body:
        if isinstance(statement, Data):
            room = Room.IN_FILE
        elif isinstance(statement, Assignment) and statement.name == DOT:
            room = max(room, Room.IN_MEMORY)
    return min(room, Room.IN_MEMORY) if output.is_noload else room  # Rule script.noload.


class _Pass:
    def __init__(self, plan: Plan, provider: LayoutProvider, earlier: Outcome) -> None:
        self.plan, self.provider, self.earlier = plan, provider, earlier
        self.symbols, self.outcome = plan.script.symbols, Outcome()
        self.errors = self.outcome.errors
        self.regions = Regions(plan.script.source, self._value, provider, self.errors)
        self.dot: Number = 0
        self.taken: list[tuple[int, int, str]] = []

    def run(self, statements: Sequence[Statement]) -> Outcome:
        for statement in statements:
            if isinstance(statement, OutputRule):
                if not statement.discards:
                    self._output(statement)
                continue
            # Rule script.orphan: one may come before this statement, or after it.
            before, self.dot = self.dot, self.provider.after_orphans(self.dot)
            if isinstance(statement, Assignment) and statement.name == DOT:
                self._move_dot(statement, before, PermittedError)
                self.regions.note_move()
            else:
                self._state(statement)
                self.dot = before
        for (_, end, low), (start, _, high) in pairwise(sorted(self.taken)):
            if start < end:
                message = f"the sections {low} and {high} overlap"
                self.errors.append(LinkError(ErrorKind.OVERFLOW, "layout.no-overlap", message))
        return self.outcome

    def _output(self, output: OutputRule) -> None:
        provider, before = self.provider, self.dot
        room = full_room(output, provider.room(output))
        is_empty = room is Room.NONE
        align = apply("MAX", provider.alignment(output), self._value(output.align or 1))
        # Linkers drop an empty section, and differ on how much of its description still counts.
        is_steered = (output.address, output.region, align) != (None, None, 1)
        is_vague = is_empty and is_steered
        start = self._start(output, align)
        self.dot = start = provider.start(output, provider.choice(start) if is_vague else start)
        for statement in output.body:
            self._content(statement)
        self.dot = provider.end(output, self.dot)
        size = 0 if is_empty else apply("-", self.dot, start)

        load_address = self.regions.claim(output, Extent(start, size), align, room)
        self.outcome.sections[output.name] = Extent(start, size, load_address)
        if room is Room.PER_THREAD:
            self.dot = provider.choice(before)
        elif start is not None and size:
            self.taken.append((start, start + size, output.name))
        elif size == 0 and is_steered:
            has_symbols = not self.symbols.in_force.isdisjoint(output.body)
            self.dot = provider.choice(self.dot if has_symbols else before)

    def _start(self, output: OutputRule, align: Number) -> Number:
        """Rule script.address."""
        if output.address is None:
            free = self.regions.free(output.region) if output.region else self.dot
            return apply("ALIGN", self.provider.after_orphans(free), align)
        self.dot = self.provider.after_orphans(self.dot)
        stated = self._value(output.address)
        aligned = apply("ALIGN", stated, self._value(output.align or 1))
        return stated if aligned == stated else self.provider.choice(aligned)

    def _content(self, statement: Assignment | Assertion | Data | InputRule) -> None:
        if isinstance(statement, InputRule):
            self.dot = self.provider.fill(statement, self.dot)
        elif isinstance(statement, Data):  # Rule script.data.
            self.provider.store(statement, self.dot, self._value(statement.value))
            self.dot = apply("+", self.dot, statement.size)
        elif isinstance(statement, Assignment) and statement.name == DOT:
            self._move_dot(statement, self.dot, LinkError)
        else:
            self._state(statement)
            if self.dot is None and statement.value == DOT and statement in self.symbols.in_force:
                assert isinstance(statement, Assignment)
                self.dot = self.outcome.symbols[statement.name]

    def _move_dot(self, statement: Assignment, before: Number, refusal: type[LinkError]) -> None:
        """Between sections it may go back, though not every linker lets it."""
        self.dot = self._value(statement.value)
        if apply("<", self.dot, before):
            message = f"{statement.where}: the location counter cannot move backwards"
            self.errors.append(refusal(ErrorKind.OVERFLOW, "script.location-counter", message))

    def _state(self, statement: Assignment | Assertion) -> None:
        if isinstance(statement, Assertion):
            if (holds := self._value(statement.value)) is None:
                self.outcome.undecided.append(statement.where)
            elif not holds:
                message = f"{statement.where}: {statement.message}"
                self.errors.append(LinkError(ErrorKind.ASSERTION, "script.assert", message))
        elif statement in self.symbols.in_force:
            value = self._value(statement.value)
            self.outcome.symbols[statement.name] = self.provider.symbol(statement, value)

    def _value(self, expression: Expression) -> Number:
        return evaluate(expression, self._term)

    def _term(self, term: str | Query) -> Number:
        if isinstance(term, Query):
            return self._answer(*term)
        if term == DOT:
            return self.dot
        if term in self.outcome.symbols:
            return self.outcome.symbols[term]
        if term in self.symbols.before:
            return self.provider.address_of(self.symbols.before[term])
        return self.earlier.symbols.get(term)

    def _answer(self, function: str, name: str) -> Number:
        if function == "DEFINED":
            return int(name in self.outcome.symbols or name in self.symbols.before)
        if function == "SIZEOF_HEADERS":
            return self.provider.headers_size()
        if function == "CONSTANT":
            if name != "MAXPAGESIZE":
                return self.provider.choice(self.plan.arch.page_size)
            stated = self.plan.command.max_page_size
            return stated or self.provider.choice(self.plan.arch.max_page_size)
        if function in ("ORIGIN", "LENGTH"):
            region = self.plan.script.source.regions[name]
            return self._value(region.origin if function == "ORIGIN" else region.length)
        extent = self.outcome.sections.get(name) or self.earlier.sections.get(name, Extent())
        return extent[("ADDR", "SIZEOF", "LOADADDR").index(function)]
