"""The syntax tree of a linker script. Each statement has its file and line in `where`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from linkmodel.formats.frozen import frozen_by_type

DOT = "."
"""The location counter: the address at which the next byte will be placed."""
DISCARD = "/DISCARD/"


class Query(NamedTuple):
    """A built-in function of a name, such as `SIZEOF(.data)` or `DEFINED(x)`.

    Two pseudo-functions hold literals: `TEXT` a quoted argument, and `OCTAL` a number such as
    `010`."""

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
    """`BYTE`, `SHORT`, `LONG`, `QUAD` or `SQUAD`."""

    where: str
    size: int
    value: Expression


@frozen_by_type
class Fill:
    """`FILL(value)` inside an output section, or `=value` after it."""

    where: str
    value: Expression
    digits: bytes | None = None
    """The bytes as they were written, if the value is one hexadecimal number."""


class SectionPattern(NamedTuple):
    name: str
    excluded_files: tuple[str, ...] = ()
    sorts: tuple[str, ...] = ()
    """The outermost first: `name`, `alignment`, `priority`, `reverse` or `none`."""
    group: int = 0
    """The patterns inside one `SORT` share a number."""
    excluded_before: tuple[str, ...] = ()
    """The files of an earlier `EXCLUDE_FILE` in the list. Some linkers exclude them here too."""


@frozen_by_type
class InputRule:
    """An input section description, `file(pattern ...)`, which selects input sections."""

    where: str
    file: str
    patterns: tuple[SectionPattern, ...]
    rank: int = 0
    """Of the rules that match a section, the one with the lowest rank takes it."""
    keeps: bool = False
    sorts_files: bool = False
    with_flags: int = 0
    without_flags: int = 0


Content = Assignment | Assertion | Data | Fill | InputRule


@frozen_by_type
class OutputRule:
    """An output section description.

    `name address (type) : AT(load_address) ALIGN(align) { body } >region AT>load_region`"""

    where: str
    name: str
    body: tuple[Content, ...]
    address: Expression | None = None
    kind: Literal["plain", "noload", "unallocated", "readonly"] = "plain"
    """`DSECT`, `COPY`, `INFO` and `OVERLAY` in brackets all mean `unallocated`."""
    type: int | None = None
    """The sh_type that `TYPE=` asks for."""
    load_address: Expression | None = None
    align: Expression | None = None
    subalign: Expression | None = None
    aligns_with_input: bool = False
    only_if_writable: bool | None = None
    """True for `ONLY_IF_RW`, and False for `ONLY_IF_RO`."""
    region: str | None = None
    load_region: str | None = None
    segments: tuple[str, ...] = ()
    fill: Fill | None = None
    overlay: str | None = None
    """Inside `OVERLAY`, the name of its first section."""

    @property
    def discards(self) -> bool:
        return self.name == DISCARD

    @property
    def input_rules(self) -> list[InputRule]:
        return [statement for statement in self.body if isinstance(statement, InputRule)]


@frozen_by_type
class Insertion:
    """Statements that go among the sections of another script, or of the built-in layout."""

    where: str
    statements: "tuple[Statement, ...]"
    anchor: str | None = None
    """The section that `INSERT` names. With none, the linker chooses the place."""
    is_after: bool = True


Statement = Assignment | Assertion | OutputRule | Insertion
Evaluated = Assignment | Assertion | Data | Fill | OutputRule
"""The statements that have expressions."""


class MemoryRegion(NamedTuple):
    origin: Expression
    length: Expression
    attributes: str = ""
    """As written, such as `rx` or `!w`."""


class SegmentRule(NamedTuple):
    """One line of `PHDRS`."""

    where: str
    name: str
    type: int
    has_file_header: bool = False
    has_program_headers: bool = False
    load_address: Expression | None = None
    flags: Expression | None = None


class CrossReferences(NamedTuple):
    """`NOCROSSREFS`: no output section in `users` may refer to a different one in `targets`."""

    where: str
    users: tuple[str, ...]
    targets: tuple[str, ...]


class ScriptInput(NamedTuple):
    name: str
    """A path, or `-lname`."""
    as_needed: bool = False
    is_binary: bool = False


class InputList(NamedTuple):
    is_group: bool
    inputs: tuple[ScriptInput, ...]


@dataclass
class Script:
    """The contents of all the scripts of a link, in order."""

    statements: list[Statement] = field(default_factory=list)
    overwrites: list[OutputRule] = field(default_factory=list)
    regions: dict[str, MemoryRegion] = field(default_factory=dict)
    region_aliases: dict[str, str] = field(default_factory=dict)
    segments: list[SegmentRule] = field(default_factory=list)
    cross_references: list[CrossReferences] = field(default_factory=list)
    versions: list[tuple[str, bytes]] = field(default_factory=list)
    """The text of each `VERSION`, which is a version script, with its place."""
    externs: list[str] = field(default_factory=list)
    library_paths: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    """By keyword, the argument of each command that only sets something, such as `ENTRY`."""
    is_output_optional: bool = False
    """`OUTPUT` is in a script that is given as an input file, which GNU ld reads too late."""
    has_sections: bool = False
    is_complete: bool = False
    """It has a `SECTIONS` without `INSERT`, which describes the whole output."""
    rule_count: int = 0
    extensions: dict[str, str] = field(default_factory=dict)
    """The constructs that it uses and that some linkers lack, each with its file and line."""
    obstacles: tuple[str, ...] = ()
    """Why the model cannot carry out the script's layout. If there is a reason, the layout is
    dropped."""

    @property
    def outputs(self) -> list[OutputRule]:
        return [each for each in unnested(self.statements) if isinstance(each, OutputRule)]

    @property
    def assignments(self) -> list[Assignment]:
        """The assignments to symbols, without those to the location counter."""
        return [s for s, _ in self.flattened() if isinstance(s, Assignment) and s.name != DOT]

    @property
    def named_files(self) -> set[str]:
        """The files that input rules name in full, with no wildcard."""
        files = (rule.file for output in self.outputs for rule in output.input_rules)
        return {file for file in files if not re.search(r"[*?[:]", file)}

    def flattened(self) -> Iterator[tuple[Evaluated, OutputRule | None]]:
        """Each statement that has expressions, with the output section that it stands in.

        The expressions of `MEMORY` and `PHDRS` come first, each wrapped in a dummy assertion."""
        stated: list[Expression | None] = [e for each in self.regions.values() for e in each[:2]]
        stated += (e for each in self.segments for e in (each.load_address, each.flags))
        yield from ((Assertion("a declaration", e, ""), None) for e in stated if e is not None)
        for statement in unnested(self.statements):
            yield statement, None
            if isinstance(statement, OutputRule):
                yield from ((s, statement) for s in statement.body if not isinstance(s, InputRule))


def unnested(statements: Iterable[Statement]) -> Iterator[Assignment | Assertion | OutputRule]:
    """The statements, with each `INSERT` replaced by those that it holds."""
    for statement in statements:
        if isinstance(statement, Insertion):
            yield from unnested(statement.statements)
        else:
            yield statement


def expressions(statement: Evaluated) -> list[Expression]:
    if not isinstance(statement, OutputRule):
        return [statement.value]
    stated = [statement.address, statement.load_address, statement.align, statement.subalign]
    stated.append(statement.fill.value if statement.fill else None)
    return [expression for expression in stated if expression is not None]


def terms(statement: Evaluated) -> Iterator[str | Query]:
    """The symbols and queries in a statement's own expressions."""
    return (term for expression in expressions(statement) for term in terms_of(expression))


def terms_of(expression: Expression) -> Iterator[str | Query]:
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from terms_of(operand)
    elif not isinstance(expression, int):
        yield expression
