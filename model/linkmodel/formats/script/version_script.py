"""Version scripts, and dynamic lists, which are written like one nameless version."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from linkmodel.formats.elf.read import demangle
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.script.tokens import Tokens, run_of

_PUNCTUATION = frozenset("{};:")


class Pattern(NamedTuple):
    text: str
    is_glob: bool
    is_cxx: bool = False
    """It is held against the demangled name."""
    is_local: bool = False

    def matches(self, name: str) -> bool:
        subject = demangle(name) if self.is_cxx else name
        if self.is_glob:
            return fnmatchcase(subject, self.text.replace("[^", "[!"))
        return subject == self.text


class VersionNode(NamedTuple):
    name: str | None
    parents: tuple[str, ...]
    patterns: tuple[Pattern, ...]


def pattern(token: str, is_cxx: bool = False, is_local: bool = False) -> Pattern:
    is_glob = not token.startswith('"') and any(wildcard in token for wildcard in "*?[")
    return Pattern(token.strip('"'), is_glob, is_cxx, is_local)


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
