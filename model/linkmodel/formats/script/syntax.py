"""A linker script, as data. Each statement knows its file and line, for messages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.formats.frozen import frozen_by_type

DOT = "."
"""The location counter: the address at which the next thing will be put."""


class Query(NamedTuple):
    """A question about a named thing, such as `SIZEOF(.data)` or `DEFINED(x)`."""

    function: str
    name: str = ""


class Operation(NamedTuple):
    operator: str
    operands: tuple["Expression", ...]


Expression = int | str | Query | Operation
"""A string is a symbol's name, or DOT."""


@frozen_by_type
class Assignment:
    """`name = value`, by itself or inside `PROVIDE`, `HIDDEN` or `PROVIDE_HIDDEN`."""

    where: str
    name: str
    value: Expression
    is_provided: bool = False
    is_hidden: bool = False


@frozen_by_type
class Assertion:
    """`ASSERT(value, message)`"""

    where: str
    value: Expression
    message: str


@frozen_by_type
class Data:
    """`BYTE`, `SHORT`, `LONG` or `QUAD`."""

    where: str
    size: int
    value: Expression


class SectionPattern(NamedTuple):
    name: str
    excluded_files: tuple[str, ...] = ()
    sorts: tuple[str, ...] = ()
    """The outermost first."""


@frozen_by_type
class InputRule:
    """`file(pattern ...)`: the input sections that go here."""

    where: str
    file: str
    patterns: tuple[SectionPattern, ...]
    keeps: bool = False


@frozen_by_type
class OutputRule:
    """`name address (NOLOAD) : AT(load_address) ALIGN(align) { body } >region AT>load_region`"""

    where: str
    name: str
    body: tuple[Assignment | Assertion | Data | InputRule, ...]
    address: Expression | None = None
    is_noload: bool = False
    load_address: Expression | None = None
    align: Expression | None = None
    region: str | None = None
    load_region: str | None = None

    @property
    def discards(self) -> bool:
        return self.name == "/DISCARD/"

    @property
    def input_rules(self) -> list[InputRule]:
        return [statement for statement in self.body if isinstance(statement, InputRule)]


Statement = Assignment | Assertion | OutputRule


class MemoryRegion(NamedTuple):
    origin: Expression
    length: Expression


class ScriptInput(NamedTuple):
    name: str
    """A path, or `-lname`."""
    as_needed: bool


class InputList(NamedTuple):
    is_group: bool
    inputs: tuple[ScriptInput, ...]


@dataclass
class Script:
    """What all the scripts of a link say, in order."""

    statements: list[Statement] = field(default_factory=list)
    regions: dict[str, MemoryRegion] = field(default_factory=dict)
    entry: str | None = None
    externs: list[str] = field(default_factory=list)
    library_paths: list[str] = field(default_factory=list)
    has_sections: bool = False
    skipped: dict[str, str] = field(default_factory=dict)
    """What was left out because the model cannot carry it out, each with a message."""

    @property
    def outputs(self) -> list[OutputRule]:
        return [statement for statement in self.statements if isinstance(statement, OutputRule)]

    def flattened(self) -> Iterator[tuple[Statement | Data, OutputRule | None]]:
        """Each statement that has expressions, with the output section that it stands in."""
        for statement in self.statements:
            yield statement, None
            if isinstance(statement, OutputRule):
                yield from ((s, statement) for s in statement.body if not isinstance(s, InputRule))


def expressions(statement: Statement | Data) -> list[Expression]:
    if not isinstance(statement, OutputRule):
        return [statement.value]
    stated = statement.address, statement.load_address, statement.align
    return [expression for expression in stated if expression is not None]


def terms(statement: Statement | Data) -> Iterator[str | Query]:
    """The names and the questions in a statement's own expressions."""
    return (term for expression in expressions(statement) for term in terms_of(expression))


def terms_of(expression: Expression) -> Iterator[str | Query]:
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from terms_of(operand)
    elif not isinstance(expression, int):
        yield expression
