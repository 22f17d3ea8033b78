"""Reads the description of one output section: its attributes, and what goes into it."""

from linkmodel.formats.script.expressions import (
    NAME,
    SECTION_TYPES,
    note,
    read_expression,
    read_parenthesised,
    read_statement,
    skip,
    unsupported,
)
from linkmodel.formats.script.syntax import (
    Assertion,
    Assignment,
    Data,
    Expression,
    InputRule,
    OutputRule,
    SectionPattern,
)
from linkmodel.formats.script.tokens import Tokens, run_of

_WILDCARD = run_of(r'[^\s(){},;="]')
_DATA_SIZES = {"BYTE": 1, "SHORT": 2, "LONG": 4, "QUAD": 8}
_MADE_CONTENTS = ("FILL", "SQUAD", "CONSTRUCTORS", "CREATE_OBJECT_SYMBOLS", "LINKER_VERSION")
_SORTS = {
    "SORT": "name",
    "SORT_BY_NAME": "name",
    "SORT_BY_ALIGNMENT": "alignment",
    "SORT_BY_INIT_PRIORITY": "priority",
}


def read_output_rule(tokens: Tokens) -> OutputRule:
    where = tokens.where
    if tokens.peek() == "OVERLAY":
        raise unsupported(tokens, "OVERLAY")
    name = tokens.take(NAME).strip('"')
    has_address = tokens.peek() != ":" and not _is_at_type(tokens)
    address = read_expression(tokens) if has_address else None
    is_noload = _is_at_type(tokens) and tokens.peek(1) not in ("READONLY", "TYPE")
    if _is_at_type(tokens):
        tokens.expect("(")
        if not tokens.accept("NOLOAD"):
            skip(tokens, f"the section type {tokens.peek()}")
        if tokens.accept("="):
            read_expression(tokens)
        tokens.expect(")")
    tokens.expect(":")
    load_address, align = _attribute(tokens, "AT"), _attribute(tokens, "ALIGN")
    while tokens.peek().isupper():
        skip(tokens)
    tokens.expect("{")
    body = []
    while not tokens.accept("}"):
        if tokens.peek() in _MADE_CONTENTS:
            skip(tokens)
        elif not tokens.accept(";"):
            body.append(_content(tokens))
    region = tokens.take(NAME) if tokens.accept(">") else None
    load_region = None
    if tokens.accept("AT"):
        tokens.expect(">")
        load_region = tokens.take(NAME)
    while tokens.accept(":"):
        skip(tokens, "PHDRS")
    if tokens.accept("="):
        skip(tokens, "a fill pattern")
    tokens.accept(",")
    return OutputRule(
        where, name, tuple(body), address, is_noload, load_address, align, region, load_region
    )


def _is_at_type(tokens: Tokens) -> bool:
    return tokens.peek() == "(" and tokens.peek(1) in SECTION_TYPES


def _attribute(tokens: Tokens, keyword: str) -> Expression | None:
    return read_parenthesised(tokens) if tokens.accept(keyword) else None


def _content(tokens: Tokens) -> Assignment | Assertion | Data | InputRule:
    where = tokens.where
    if statement := read_statement(tokens):
        return statement
    if tokens.peek() in _DATA_SIZES:
        return Data(where, _DATA_SIZES[tokens.take()], read_parenthesised(tokens))
    if not tokens.accept("KEEP"):
        return _input_rule(tokens, keeps=False)
    tokens.expect("(")
    rule = _input_rule(tokens, keeps=True)
    tokens.expect(")")
    return rule


def _input_rule(tokens: Tokens, keeps: bool) -> InputRule:
    where, excluded = tokens.where, _excluded_files(tokens)
    keyword = tokens.peek(word=_WILDCARD)
    if keyword in _SORTS:
        file = tokens.peek(2, _WILDCARD)
        skip(tokens, "CONSTRUCTORS" if file == "CONSTRUCTORS" else f"{keyword} of files")
        if file == "CONSTRUCTORS":
            return InputRule(where, "*", ())
    elif keyword.isidentifier() and keyword.isupper():
        raise unsupported(tokens, keyword)
    else:
        file = _wildcard(tokens)
    if not tokens.accept("("):
        return InputRule(where, file, (SectionPattern("*", excluded),), keeps)
    patterns = []
    while not tokens.accept(")"):
        patterns.append(_section_pattern(tokens, excluded, ()))
    return InputRule(where, file, tuple(patterns), keeps)


def _section_pattern(
    tokens: Tokens, excluded: tuple[str, ...], sorts: tuple[str, ...]
) -> SectionPattern:
    excluded += _excluded_files(tokens)
    word = _wildcard(tokens)
    if not tokens.accept("("):
        return SectionPattern(word, excluded, sorts)
    if word not in _SORTS or len(sorts) > 1 or (sorts and "priority" in (*sorts, _SORTS[word])):
        note(tokens, f"a nested {word}" if word in _SORTS else word)
    pattern = _section_pattern(tokens, excluded, (*sorts, _SORTS.get(word, "name")))
    tokens.expect(")")
    return pattern


def _excluded_files(tokens: Tokens) -> tuple[str, ...]:
    files = []
    if tokens.accept("EXCLUDE_FILE"):
        tokens.expect("(")
        while not tokens.accept(")"):
            files.append(_wildcard(tokens))
    return tuple(files)


def _wildcard(tokens: Tokens) -> str:
    word = tokens.peek(word=_WILDCARD)
    if word and word in '(){},;="':
        raise tokens.unexpected("a pattern")
    if "\\" in word or "[^" in word:
        raise unsupported(tokens, f"the pattern {word}")
    return tokens.take(_WILDCARD).strip('"')
