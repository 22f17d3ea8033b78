"""Reads version scripts, and dynamic lists, which have the form of one anonymous version."""

import re
from functools import cache
from typing import NamedTuple

from linkmodel.formats.elf.read import demangle
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.script.tokens import Tokens, run_of

_PUNCTUATION = frozenset("{};:")
_WILDCARD = re.compile(r"(?:\\.|[^\\*?[])*[*?[]")
_GLOB_PART = re.compile(r"\[([!^]?)(\]?(?:\\.|[^\]\\])*)\]|\*+|\\?.")
"""A class with its negation and its members, a run of stars, or one character."""
_CLASS_MEMBER = re.compile(r"\\?(.)(?:-\\?(.))?")


class Pattern(NamedTuple):
    text: str
    is_glob: bool
    is_cxx: bool = False
    """It is matched against the demangled name."""
    is_local: bool = False

    def matches(self, name: str) -> bool:
        subject = demangle(name) if self.is_cxx else name
        if self.is_glob:
            return _compile(self.text).fullmatch(subject) is not None
        return subject == self.text


class VersionNode(NamedTuple):
    name: str | None
    parents: tuple[str, ...]
    patterns: tuple[Pattern, ...]


def pattern(token: str, is_cxx: bool = False, is_local: bool = False) -> Pattern:
    """Outside quotes, a backslash makes the next character an ordinary one."""
    if token.startswith('"'):
        return Pattern(token.strip('"'), False, is_cxx, is_local)
    is_glob = _WILDCARD.match(token) is not None
    return Pattern(token if is_glob else re.sub(r"\\(.)", r"\1", token), is_glob, is_cxx, is_local)


@cache
def _compile(glob: str) -> re.Pattern[str]:
    """Translates a glob as C's fnmatch reads it. Python's fnmatch has no escapes."""
    runs = [""]  # The expressions for the parts between the stars.
    for part in _GLOB_PART.finditer(glob):
        if part[0].startswith("*"):
            runs.append("")
        elif part[2]:
            ranges = ((low, high or low) for low, high in _CLASS_MEMBER.findall(part[2]))
            members = "".join(f"{re.escape(a)}-{re.escape(b)}" for a, b in ranges if a <= b)
            runs[-1] += f"[{'^' if part[1] else ''}\\0{members}]"  # The class must not be empty.
        else:
            runs[-1] += "." if part[0] == "?" else re.escape(part[0].removeprefix("\\"))
    # The first match of an inner run is as good as any, so there is no need to backtrack.
    inner = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(f"{runs[0]}{inner}.*{runs[-1]}" if runs[1:] else runs[0], re.DOTALL)


def read_version_script(name: str, data: bytes) -> list[VersionNode]:
    tokens = Tokens(name, data, word=run_of(r'::|[^\s{};:"#]'))
    nodes = []
    while tokens.peek():
        version = None if tokens.peek() == "{" else _word(tokens).strip('"')
        patterns = _body(tokens)
        parents = []
        while not tokens.accept(";"):
            parents.append(_word(tokens))
        nodes.append(VersionNode(version, tuple(parents), tuple(patterns)))
    return nodes


def _body(tokens: Tokens) -> list[Pattern]:
    tokens.expect("{")
    patterns = []
    is_local = False
    while not tokens.accept("}"):
        token = _word(tokens)
        if token in ("global", "local") and tokens.accept(":"):
            is_local = token == "local"
            continue
        if token == "extern" and tokens.peek().startswith('"'):
            patterns += _language_block(tokens, is_local)
        else:
            patterns.append(pattern(token, is_local=is_local))
        _end_of_item(tokens)
    return patterns


def _language_block(tokens: Tokens, is_local: bool) -> list[Pattern]:
    language = tokens.take().strip('"')
    if language not in ("C", "C++"):
        raise UnsupportedFormat(f"{tokens.name} has patterns for the language {language}")
    tokens.expect("{")
    patterns = []
    while not tokens.accept("}"):
        patterns.append(pattern(_word(tokens), language == "C++", is_local))
        _end_of_item(tokens)
    return patterns


def _end_of_item(tokens: Tokens) -> None:
    if tokens.peek() != "}":
        tokens.expect(";")


def _word(tokens: Tokens) -> str:
    token = tokens.take()
    if token in _PUNCTUATION:
        raise FormatError(f"{tokens.name}: expected a name before {token!r}")
    return token
