"""The tokenizer for linker scripts and version scripts.

Where a token ends depends on the context: `*` multiplies in an expression, but is part of a word in
a pattern. So the text is split as it is parsed, and the parser may say which pattern a word has.
"""

import re
from collections.abc import Callable

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.script.syntax import InputRule, Script

_BLANKS = re.compile(r"(?:\s+|/\*.*?\*/|#[^\n]*)*", re.DOTALL)
_MOST_INCLUDED, _NEAR = 1000, 200

Includer = Callable[[str], tuple[str, bytes]]
"""Finds a file that a script includes, and gives its path and its text."""


def run_of(character: str) -> str:
    """A regular expression for a word of such characters, which ends where a comment starts."""
    return rf"(?:(?!/\*)(?:{character}))+"


class Tokens:
    """A cursor over a text. `word` matches an unquoted word, and any other character is a token."""

    def __init__(self, name: str, data: bytes, word: str) -> None:
        self.name, self._text, self._word = name, decode_name(data), word
        self._at = self._skip_blanks(0)

    @property
    def where(self) -> str:
        """The file and line of the next word."""
        line = self._text.count("\n", 0, self._at) + 1
        return f"{self.name}:{line}"

    def peek(self, ahead: int = 0, word: str = "") -> str:
        """The next token, or one further ahead, without taking it. Empty at the end of the text."""
        token, at = "", self._at
        for _ in range(ahead + 1):
            found = re.compile(rf'"[^"]*"|{word or self._word}|\S').match(self._text, at)
            if found is None:
                return ""
            token, at = found[0], self._skip_blanks(found.end())
        return token

    def take(self, word: str = "") -> str:
        if not (token := self.peek(word=word)):
            raise FormatError(f"{self.name} ends too early")
        self._at = self._skip_blanks(self._at + len(token))
        return token

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise self.unexpected(repr(token))

    def unexpected(self, wanted: str) -> Exception:
        return self.syntax_error(wanted)

    def syntax_error(self, wanted: str) -> FormatError:
        """For a place at which no linker's grammar allows the next token."""
        return FormatError(f"{self.where}: expected {wanted} before {self.take()!r}")

    def _skip_blanks(self, at: int) -> int:
        blanks = _BLANKS.match(self._text, at)
        return blanks.end() if blanks else at


SYMBOL = r"[A-Za-z_.$][\w.$]*"
NAME = run_of(r'[^\s(){}:;,=<>"]')
"""The name of an output section, a region or a segment."""
PATH = run_of(r'[^\s(){},;"]')
_WORD = rf"/DISCARD/|{SYMBOL}|\w+|<<=?|>>=?|[-+*/&|^<>=!]=|&&|\|\|"


class ScriptTokens(Tokens):
    """The cursor of a linker script. It follows `INCLUDE`, and holds the `script` being built."""

    def __init__(self, name: str, data: bytes, script: Script, includer: Includer) -> None:
        super().__init__(name, data, _WORD)
        self.script, self._includer = script, includer
        self.classes: dict[str, list[InputRule]] = {}
        """The rules of each `CLASS`."""
        self.unplaced_classes: set[str] = set()
        self._includers: list[tuple[str, str, int]] = []
        """The files that are suspended at an `INCLUDE`, each with its text and position."""
        self._included = 0

    def take(self, word: str = "") -> str:
        token = super().take(word)
        self._resume()
        return token

    def take_name(self, word: str = NAME) -> str:
        """Takes a name, and strips its quotation marks."""
        token = self.peek(word=word)
        if token and not re.fullmatch(rf'"[^"]*"|{word}', token):
            raise self.unexpected("a name")
        return self.take(word).strip('"')

    def take_argument(self, word: str = NAME) -> str:
        self.expect("(")
        name = self.take_name(word)
        self.expect(")")
        return name

    def take_arguments(self) -> list[str]:
        """Takes a list of names in brackets, with or without commas."""
        self.expect("(")
        names = []
        while not self.accept(")"):
            if not self.accept(","):
                names.append(self.take_name(PATH))
        return names

    def take_block(self) -> str:
        """Takes a block in braces, and returns its text unparsed."""
        self.expect("{")
        text, start, depth = self._text, self._at, 1
        while True:
            end = self._at
            depth += {"{": 1, "}": -1}.get(self.take(PATH), 0)
            if not depth:
                return text[start:end]

    def is_at(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self._text, self._at))

    def has_item_before(self, end: str) -> bool:
        """Whether a list has another item. If not, this takes the token `end` that closes the list.

        `INCLUDE` and a semicolon may stand wherever an item may."""
        while self.peek() in (";", "INCLUDE"):
            if self.take() == "INCLUDE":
                self._include(self.take_name(PATH))
        return not self.accept(end) if end else bool(self.peek())

    def unexpected(self, wanted: str) -> Exception:
        """Next to a word in capitals, the text may be valid for a linker with more keywords."""
        near = re.findall(r"\w+|\S", self._text[max(self._at - _NEAR, 0) : self._at])[-2:]
        is_keyword = any(re.fullmatch("[A-Z][A-Z_0-9]{2,}", word) for word in (*near, self.peek()))
        error = self.syntax_error(wanted)
        return UnsupportedFormat(f"a linker script's syntax ({error})") if is_keyword else error

    def note_extension(self, what: str) -> None:
        """Records a construct that only some linkers take."""
        self.script.extensions.setdefault(what, self.where)

    def unsupported(self, what: str) -> UnsupportedFormat:
        return UnsupportedFormat(f"{what} in a linker script ({self.where})")

    def _include(self, name: str) -> None:
        self._included += 1
        if self._included > _MOST_INCLUDED:
            raise FormatError(f"{name} includes itself")
        self._includers.append((self.name, self._text, self._at))
        self.name, data = self._includer(name)
        self._text = decode_name(data)
        self._at = self._skip_blanks(0)
        self._resume()

    def _resume(self) -> None:
        while self._includers and self._at == len(self._text):
            self.name, self._text, self._at = self._includers.pop()
