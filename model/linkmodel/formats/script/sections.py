"""Reads `SECTIONS`: the output sections, their attributes, and what goes into each."""

import re
from dataclasses import replace
from functools import reduce
from typing import Any

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.errors import FormatError
from linkmodel.formats.script.expressions import read_expression, read_parenthesised, read_statement
from linkmodel.formats.script.patterns import read_input_rules
from linkmodel.formats.script.syntax import (
    DISCARD,
    DOT,
    Assignment,
    Content,
    CrossReferences,
    Data,
    Expression,
    Fill,
    InputRule,
    Insertion,
    Operation,
    OutputRule,
    Query,
    Statement,
)
from linkmodel.formats.script.tokens import PATH, ScriptTokens

_DATA_SIZES = {"BYTE": 1, "SHORT": 2, "LONG": 4, "QUAD": 8, "SQUAD": 8}
_KINDS = {
    "NOLOAD": "noload",
    "READONLY": "readonly",
    **dict.fromkeys(("DSECT", "COPY", "INFO", "OVERLAY"), "unallocated"),
}
_TYPE = rf"\(\s*(\)|({'|'.join(_KINDS)}|TYPE)\b)"
_OVERWRITING = -(10**9)
"""Added to the ranks of the rules of OVERWRITE_SECTIONS, which match before any other."""


def read_sections(tokens: ScriptTokens) -> None:
    script, where = tokens.script, tokens.where
    statements: list[Statement] = []
    tokens.expect("{")
    while tokens.has_item_before("}"):
        if tokens.accept("ENTRY"):
            tokens.note_extension("ENTRY inside SECTIONS")
            script.settings["ENTRY"] = tokens.take_argument(PATH)
        elif tokens.accept("OVERLAY"):
            statements += _overlay(tokens)
        elif tokens.accept("CLASS"):
            _class(tokens)
        else:
            statements.append(read_statement(tokens) or _output_rule(tokens))

    script.has_sections = True
    if tokens.accept("INSERT"):
        tokens.note_extension("INSERT")
        if tokens.peek() not in ("AFTER", "BEFORE"):
            raise tokens.syntax_error("AFTER or BEFORE")
        is_after = tokens.take() == "AFTER"
        script.statements.append(Insertion(where, (*statements,), tokens.take_name(), is_after))
    else:
        script.statements += statements
        script.is_complete = True


def read_overwrites(tokens: ScriptTokens) -> None:
    """lld's `OVERWRITE_SECTIONS` describes output sections without saying where they go."""
    script = tokens.script
    script.has_sections = True
    script.rule_count += _OVERWRITING
    tokens.expect("{")
    while tokens.has_item_before("}"):
        script.overwrites.append(_output_rule(tokens))
    script.rule_count -= _OVERWRITING


def _class(tokens: ScriptTokens) -> None:
    """lld's `CLASS` matches input sections here, and an output section takes them later."""
    tokens.note_extension("CLASS")
    name, rules = tokens.take_argument(), []
    tokens.expect("{")
    while tokens.has_item_before("}"):
        if tokens.peek() == "CLASS":
            raise FormatError(f"{tokens.where}: one class cannot refer to another")
        rules += read_input_rules(tokens)
    if tokens.classes.setdefault(name, rules) is not rules:
        raise FormatError(f"{tokens.where}: the class {name} is defined twice")
    tokens.unplaced_classes.add(name)


def _output_rule(tokens: ScriptTokens) -> OutputRule:
    where, name = tokens.where, tokens.take_name()
    fields: dict[str, Any] = {}
    if tokens.peek() != ":" and not tokens.is_at(_TYPE):
        fields["address"] = read_expression(tokens)
    if tokens.is_at(_TYPE):
        fields |= _type(tokens)
    tokens.expect(":")
    fields["load_address"], fields["align"] = _attribute(tokens, "AT"), _attribute(tokens, "ALIGN")
    if tokens.accept("ALIGN_WITH_INPUT"):
        tokens.note_extension("ALIGN_WITH_INPUT")
        fields["aligns_with_input"] = True
    fields["subalign"] = _attribute(tokens, "SUBALIGN")
    if tokens.peek() in ("ONLY_IF_RO", "ONLY_IF_RW"):
        fields["only_if_writable"] = tokens.take() == "ONLY_IF_RW"
    return OutputRule(where, name, _body(tokens), **fields, **_trailer(tokens))


def _type(tokens: ScriptTokens) -> dict[str, Any]:
    """Reads an output section's type, such as `(NOLOAD)`, as fields of its OutputRule."""
    fields: dict[str, Any] = {}
    tokens.expect("(")
    if (keyword := tokens.peek()) != "NOLOAD":
        tokens.note_extension(f"the section type {keyword}")
    if keyword in _KINDS:
        fields["kind"] = _KINDS[tokens.take()]
    if keyword == "READONLY" and tokens.peek() == "(":
        fields |= _type(tokens)
    elif tokens.accept("TYPE"):
        tokens.expect("=")
        value = read_expression(tokens)
        if isinstance(value, str) and value.startswith("SHT_"):
            value = SHT.__members__.get(value.removeprefix("SHT_"), value)
        if not isinstance(value, int):
            raise tokens.unsupported("a TYPE that is no plain number")
        fields["type"] = value
    tokens.expect(")")
    return fields


def _attribute(tokens: ScriptTokens, keyword: str) -> Expression | None:
    return read_parenthesised(tokens) if tokens.accept(keyword) else None


def _body(tokens: ScriptTokens) -> tuple[Content, ...]:
    body: list[Content] = []
    tokens.expect("{")
    while tokens.has_item_before("}"):
        where, keyword = tokens.where, tokens.peek()
        if statement := read_statement(tokens):
            body.append(statement)
        elif keyword in _DATA_SIZES:
            if keyword == "SQUAD":
                tokens.note_extension(keyword)
            body.append(Data(where, _DATA_SIZES[tokens.take()], read_parenthesised(tokens)))
        elif tokens.accept("FILL"):
            tokens.expect("(")
            body.append(_fill(tokens))
            tokens.expect(")")
        elif keyword in ("LINKER_VERSION", ","):  # LINKER_VERSION needs an option to store data.
            tokens.note_extension(f"{tokens.take()} in a section")
        else:
            body += read_input_rules(tokens)
    return tuple(body)


def _fill(tokens: ScriptTokens) -> Fill:
    where, first = tokens.where, tokens.peek()
    value = read_expression(tokens)
    if not isinstance(value, int) or value >> 32:
        tokens.note_extension("a fill that is not one number of 32 bits")
    if tokens.peek() == DISCARD:  # Some linkers take it for a division.
        tokens.note_extension(f"a fill just before {DISCARD}")
    if isinstance(value, int) and re.fullmatch("0[xX][0-9a-fA-F]+", first):
        return Fill(where, value, int(first, 16).to_bytes((len(first) - 1) // 2, "big"))
    return Fill(where, value)


def _trailer(tokens: ScriptTokens) -> dict[str, Any]:
    """Reads the regions, segments and fill that follow an output section's closing brace."""
    fields: dict[str, Any] = {}
    if tokens.accept(">"):
        fields["region"] = tokens.take_name()
    if tokens.accept("AT"):
        tokens.expect(">")
        fields["load_region"] = tokens.take_name()
    while tokens.accept(":"):
        fields["segments"] = (*fields.get("segments", ()), tokens.take_name())
    if tokens.accept("="):
        fields["fill"] = _fill(tokens)
    tokens.accept(",")
    return fields


def _overlay(tokens: ScriptTokens) -> list[Statement]:
    """Reads sections that run at one address and are loaded one after another (rule
    script.overlay).

    Returns the ordinary statements for which the `OVERLAY` is shorthand."""
    where = tokens.where
    tokens.note_extension("OVERLAY")
    address = read_expression(tokens) if tokens.peek() != ":" else None
    tokens.expect(":")
    forbids_references = tokens.accept("NOCROSSREFS")
    load_address, subalign = _attribute(tokens, "AT"), _attribute(tokens, "SUBALIGN")
    members = []
    tokens.expect("{")
    while tokens.has_item_before("}"):
        members.append((tokens.where, tokens.take_name(), _body(tokens), _trailer(tokens)))
    shared = _trailer(tokens)
    names = tuple(name for _, name, _, _ in members)
    contents = (each for _, _, body, _ in members for each in body)
    has_trailer = shared or subalign or any(own for *_, own in members)
    if has_trailer or forbids_references or not all(isinstance(c, InputRule) for c in contents):
        tokens.note_extension("an OVERLAY with more than addresses and input sections")
    if forbids_references:
        tokens.script.cross_references.append(CrossReferences(where, names, names))

    statements: list[Statement] = []
    for place, name, body, own in members:
        rule = OutputRule(place, name, body, address, subalign=subalign, **shared | own)
        statements.append(replace(rule, load_address=load_address, overlay=names[0]))
        start = Query("LOADADDR", name)
        stop = Operation("+", (start, Query("SIZEOF", name)))
        stem = re.sub(r"\W", "", name)
        for edge, value in (("start", start), ("stop", stop)):
            statements.append(Assignment(place, f"__load_{edge}_{stem}", value, is_provided=True))
        address, load_address = Query("ADDR", names[0]), None if rule.load_region else stop
    if names:
        sizes: list[Expression] = [Query("SIZEOF", name) for name in names]
        largest = reduce(lambda one, other: Operation("MAX", (one, other)), sizes)
        statements.append(
            Assignment(where, DOT, Operation("+", (Query("ADDR", names[0]), largest)))
        )
    return statements
