"""Reads a linker script: one that lays out the output, or one like `libc.so` that lists inputs.

The grammar is that of GNU ld's manual, with lld's own keywords. A construct that some linkers lack
is recorded in `Script.extensions`. Nearly every link reads `libc.so`, so this module handles only
the commands in such a file, and imports the rest on demand.
"""

from linkmodel.formats.errors import FormatError
from linkmodel.formats.script.syntax import InputList, Script, ScriptInput
from linkmodel.formats.script.tokens import PATH, Includer, ScriptTokens


def read_script(name: str, data: bytes, script: Script, includer: Includer) -> list[InputList]:
    """Adds what the file says to `script`, and returns the inputs that it lists."""
    if b"\0" in data:
        raise FormatError(f"{name} is not an object, an archive, a library or a script")
    tokens, lists = ScriptTokens(name, data, script, includer), []
    try:
        while tokens.has_item_before(""):
            if tokens.peek() in ("GROUP", "INPUT"):
                lists.append(InputList(tokens.take() == "GROUP", tuple(_inputs(tokens))))
            elif tokens.accept("OUTPUT_FORMAT"):  # Of three names, the last is for little-endian.
                script.settings.setdefault("OUTPUT_FORMAT", ["", *tokens.take_arguments()][-1])
            else:
                from linkmodel.formats.script.commands import read_command

                read_command(tokens)
    except RecursionError:
        raise tokens.unsupported("an expression this deep") from None
    if tokens.unplaced_classes:
        raise tokens.unsupported("a CLASS that is not placed")
    return lists


def _inputs(tokens: ScriptTokens) -> list[ScriptInput]:
    """Reads the list of an `INPUT` or a `GROUP`."""
    tokens.expect("(")
    inputs = []
    is_binary = tokens.script.settings.get("TARGET") == "binary"
    depth = 1
    while depth:
        token = tokens.take(PATH)
        if token == "AS_NEEDED":
            tokens.expect("(")
            depth += 1
        elif token == ")":
            depth -= 1
        elif token != ",":
            inputs.append(ScriptInput(token.strip('"'), depth > 1, is_binary))
    return inputs
