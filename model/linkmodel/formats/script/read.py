"""Reads a linker script: one that lays out the output, or one like `libc.so` that lists inputs.

The language is large, and this is its common core. What else affects only the layout is skipped and
named in `Script.skipped`. Anything more is refused by name.
"""

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.script.expressions import (
    NAME,
    WORD,
    note,
    read_expression,
    read_statement,
    skip,
    unsupported,
)
from linkmodel.formats.script.sections import read_output_rule
from linkmodel.formats.script.syntax import (
    DOT,
    Assignment,
    Expression,
    InputList,
    MemoryRegion,
    Script,
    ScriptInput,
    terms,
)
from linkmodel.formats.script.tokens import Tokens, UnexpectedWord, run_of

_PATH = run_of(r'[^\s(){},;"]')


def read_script(name: str, data: bytes, script: Script) -> list[InputList]:
    """Adds what the file says to `script`, and returns the inputs that it lists."""
    tokens = Tokens(name, data, WORD)
    if b"\0" in data:
        raise _not_a_script(tokens)
    lists = []
    try:
        while command := tokens.peek():
            if command in ("GROUP", "INPUT"):
                lists.append(InputList(tokens.take() == "GROUP", tuple(_inputs(tokens))))
            elif not tokens.accept(";"):
                _command(tokens, script)
    except UnexpectedWord as error:  # Another linker's grammar may well take it.
        raise _together(tokens, f"a linker script's syntax ({error})") from None
    except FormatError as error:
        if not (tokens.skipped or script.skipped):
            raise
        raise _together(tokens, str(error)) from None
    except RecursionError:
        raise unsupported(tokens, "an expression this deep") from None
    script.skipped |= tokens.skipped
    return lists


def _together(tokens: Tokens, last: str) -> UnsupportedFormat:
    return UnsupportedFormat("; ".join((*tokens.skipped.values(), last)))


def _not_a_script(tokens: Tokens) -> FormatError:
    return FormatError(f"{tokens.name} is not an object, an archive, a library or a script")


def _command(tokens: Tokens, script: Script) -> None:
    command = tokens.peek()
    if statement := read_statement(tokens):
        if DOT in terms(statement) or (isinstance(statement, Assignment) and statement.name == DOT):
            note(tokens, "the location counter outside SECTIONS")
        script.statements.append(statement)
    elif tokens.accept("SECTIONS"):
        _sections(tokens, script)
    elif tokens.accept("MEMORY"):
        _memory(tokens, script)
    elif tokens.accept("ENTRY"):
        script.entry = _argument(tokens)
    elif tokens.accept("SEARCH_DIR"):
        script.library_paths.append(_argument(tokens))
    elif tokens.accept("EXTERN"):
        script.externs += [entry.name for entry in _inputs(tokens)]
    elif tokens.accept("OUTPUT_ARCH"):
        _argument(tokens)
    elif tokens.accept("OUTPUT_FORMAT"):
        for entry in _inputs(tokens):
            if not entry.name.startswith(("elf32-", "elf64-")):
                raise unsupported(tokens, f"OUTPUT_FORMAT({entry.name})")
    elif command in ("PHDRS", "REGION_ALIAS", "NOCROSSREFS", "NOCROSSREFS_TO"):
        skip(tokens)
        tokens.skip_group("{", "}")
    elif command == "INSERT":
        skip(tokens)
        tokens.take()
        tokens.take(NAME)
    elif command.endswith("_COMMON_ALLOCATION") or (
        command.isupper() and tokens.peek(1) in ("(", "{")
    ):
        raise unsupported(tokens, command)
    else:
        raise _not_a_script(tokens)


def _sections(tokens: Tokens, script: Script) -> None:
    script.has_sections = True
    tokens.expect("{")
    while not tokens.accept("}"):
        if tokens.accept("ENTRY"):
            script.entry = _argument(tokens)
        elif not tokens.accept(";"):
            script.statements.append(read_statement(tokens) or read_output_rule(tokens))


def _memory(tokens: Tokens, script: Script) -> None:
    tokens.expect("{")
    while not tokens.accept("}"):
        name = tokens.take(NAME)
        if name in script.regions:
            raise FormatError(f"{tokens.where}: the region {name} is declared twice")
        if tokens.peek() == "(":
            _inputs(tokens)  # Attributes only steer the sections that name no region.
        tokens.expect(":")
        origin = _setting(tokens, "ORIGIN", "org", "o")
        script.regions[name] = MemoryRegion(origin, _setting(tokens, "LENGTH", "len", "l"))


def _setting(tokens: Tokens, *spellings: str) -> Expression:
    if not any(map(tokens.accept, spellings)):
        raise tokens.unexpected(spellings[0])
    tokens.expect("=")
    value = read_expression(tokens)
    tokens.accept(",")
    return value


def _argument(tokens: Tokens) -> str:
    tokens.expect("(")
    argument = tokens.take(_PATH).strip('"')
    tokens.expect(")")
    return argument


def _inputs(tokens: Tokens) -> list[ScriptInput]:
    tokens.expect("(")
    inputs = []
    depth = 1
    while depth:
        token = tokens.take(_PATH)
        if token == "AS_NEEDED":
            tokens.expect("(")
            depth += 1
        elif token == ")":
            depth -= 1
        elif token != ",":
            inputs.append(ScriptInput(token.strip('"'), as_needed=depth > 1))
    return inputs
