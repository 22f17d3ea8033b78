"""The scripts that stand in for a library, such as `libc.so`, and only list other inputs."""

import re
from typing import NamedTuple

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.tokens import Tokens


class ScriptInput(NamedTuple):
    name: str
    """A path, or `-lname`."""
    as_needed: bool


class InputList(NamedTuple):
    is_group: bool
    inputs: tuple[ScriptInput, ...]


def read_script(name: str, data: bytes) -> list[InputList]:
    tokens = Tokens(name, data, word=r'[^\s(){},;"]')
    lists = []
    while command := tokens.peek():
        if command in ("GROUP", "INPUT"):
            lists.append(InputList(tokens.take() == "GROUP", tuple(_inputs(tokens))))
        elif command in ("OUTPUT_FORMAT", "OUTPUT_ARCH"):
            tokens.take()
            _inputs(tokens)
        elif command == ";":
            tokens.take()
        elif re.match(r"[A-Z_]+ [({]|[\w.$]+ ?=|INCLUDE ", f"{command} {tokens.peek(1)}"):
            raise UnsupportedFormat(f"{name} is a linker script that uses {command}")
        else:
            raise FormatError(f"{name} is not an object, an archive, a library or a script")
    return lists


def _inputs(tokens: Tokens) -> list[ScriptInput]:
    tokens.expect("(")
    inputs = []
    depth = 1
    while depth:
        token = tokens.take()
        if token == "AS_NEEDED":
            tokens.expect("(")
            depth += 1
        elif token == ")":
            depth -= 1
        elif token != ",":
            inputs.append(ScriptInput(token.strip('"'), as_needed=depth > 1))
    return inputs
