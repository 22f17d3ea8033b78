"""The words of GNU ld's little languages.

Where a word ends depends on what is expected: `*` multiplies in an expression, and is part of a
word in a pattern. So the text is cut as it is read, and the reader may say what a word is.
"""

import re
from collections.abc import Callable

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, InvalidFormat, UnsupportedFormat
from linkmodel.formats.script.syntax import InputRule, Script

_BLANKS = re.compile(r"(?:\s+|/\*.*?\*/|#[^\n]*)*", re.DOTALL)
_MOST_INCLUDED, _NEAR = 1000, 200
_UNREAD_KEYWORDS = re.compile(
    r"\b(ASCIZ|BIND|CREATE_OBJECT_SYMBOLS|(NO)?FLOAT|HLL|LIB|MAP|SPECIAL|SYSLIB|NEXT_SECTION"
    r"|REVERSE|(SORT\w*|EXCLUDE_FILE)\s*\(\s*(SORT|EXCLUDE_FILE)\w*|SHF_(GNU|X86|AARCH64|MASK)\w*)\b"
)
"""What some linker's grammar has, and this reader may lack."""

Includer = Callable[[str], tuple[str, bytes]]
"""Finds a file that a script includes, and gives its path and its text."""


def run_of(character: str) -> str:
    """The pattern of a word made of such characters. A comment ends it."""
    return rf"(?:(?!/\*)(?:{character}))+"


class Tokens:
    """A cursor. `word` is the pattern of an unquoted word; any other character stands alone."""

    def __init__(self, name: str, data: bytes, word: str) -> None:
        self.name, self._text, self._word = name, decode_name(data), word
        self._at = self._skip_blanks(0)

    @property
    def where(self) -> str:
        """The file and line of the next word."""
        line = self._text.count("\n", 0, self._at) + 1
        return f"{self.name}:{line}"

    def peek(self, ahead: int = 0, word: str = "") -> str:
        """Empty at the end."""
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
        return FormatError(f"{self.where}: expected {wanted} before {self.take()!r}")

    def _skip_blanks(self, at: int) -> int:
        blanks = _BLANKS.match(self._text, at)
        return blanks.end() if blanks else at


SYMBOL = r"[A-Za-z_.$][\w.$]*"
NAME = run_of(r'[^\s(){}:;,=<>"]')
"""Of an output section, a region or a segment."""
PATH = run_of(r'[^\s(){},;"]')
_WORD = rf"/DISCARD/|{SYMBOL}|\w+|<<=?|>>=?|[-+*/&|^<>=!]=|&&|\|\|"


class ScriptTokens(Tokens):
    """The cursor of a linker script, which adds what it reads to `script`."""

    def __init__(self, name: str, data: bytes, script: Script, includer: Includer) -> None:
        super().__init__(name, data, _WORD)
        self.script, self._includer = script, includer
        self.classes: dict[str, list[InputRule]] = {}
        """The rules of each `CLASS`."""
        self.unplaced_classes: set[str] = set()
        self._waiting: list[tuple[str, str, int]] = []
        """The files to go back to, after those that they include."""
        self._included = 0

    def take(self, word: str = "") -> str:
        token = super().take(word)
        self._resume()
        return token

    def take_name(self, word: str = NAME) -> str:
        """Without its quotation marks."""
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
        """Names in brackets, with or without commas."""
        self.expect("(")
        names = []
        while not self.accept(")"):
            if not self.accept(","):
                names.append(self.take_name(PATH))
        return names

    def take_block(self) -> str:
        """The text between two braces."""
        self.expect("{")
        text, start, depth = self._text, self._at, 1
        while True:
            end = self._at
            depth += {"{": 1, "}": -1}.get(self.take(PATH), 0)
            if not depth:
                return text[start:end]

    def is_at(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self._text, self._at))

    def goes_on_before(self, end: str) -> bool:
        """Whether another item comes before this token, which is taken.

        `INCLUDE` and a semicolon may stand wherever an item may."""
        while self.peek() in (";", "INCLUDE"):
            if self.take() == "INCLUDE":
                self._include(self.take_name(PATH))
        return not self.accept(end) if end else bool(self.peek())

    def unexpected(self, wanted: str) -> Exception:
        """Next to a word in capitals, it may be the syntax of a linker that is yet to come."""
        near = re.findall(r"\w+|\S", self._text[max(self._at - _NEAR, 0) : self._at])[-2:]
        is_keyword = any(re.fullmatch("[A-Z][A-Z_0-9]{2,}", word) for word in (*near, self.peek()))
        error = super().unexpected(wanted)
        return self._beyond(f"a linker script's syntax ({error})") if is_keyword else error

    def unknown_word(self, what: str) -> UnsupportedFormat:
        return self._beyond(f"{what} in a linker script ({self.where})")

    def _beyond(self, message: str) -> UnsupportedFormat:
        is_known = _UNREAD_KEYWORDS.search(self._text)
        return UnsupportedFormat(message) if is_known else InvalidFormat(message)

    def note_extension(self, what: str) -> None:
        self.script.extensions.setdefault(what, self.where)

    def unsupported(self, what: str) -> UnsupportedFormat:
        return UnsupportedFormat(f"{what} in a linker script ({self.where})")

    def _include(self, name: str) -> None:
        self._included += 1
        if self._included > _MOST_INCLUDED:
            raise FormatError(f"{name} includes itself")
        self._waiting.append((self.name, self._text, self._at))
        self.name, data = self._includer(name)
        self._text = decode_name(data)
        self._at = self._skip_blanks(0)
        self._resume()

    def _resume(self) -> None:
        while self._waiting and self._at == len(self._text):
            self.name, self._text, self._at = self._waiting.pop()
