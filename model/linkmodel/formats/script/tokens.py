"""The words of GNU ld's little languages.

Where a word ends depends on what is expected: `*` multiplies in an expression, and is part of a
word in a pattern. So the text is cut as it is read, and the reader may say what a word is.
"""

import re

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError

_BLANKS = re.compile(r"(?:\s+|/\*.*?\*/|#[^\n]*)*", re.DOTALL)


class UnexpectedWord(FormatError):
    """The text goes on, but not as the reader expects."""


def run_of(character: str) -> str:
    """The pattern of a word made of such characters. A comment ends it."""
    return rf"(?:(?!/\*)(?:{character}))+"


class Tokens:
    """A cursor. `word` is the pattern of an unquoted word; any other character stands alone."""

    def __init__(self, name: str, data: bytes, word: str) -> None:
        self.name, self._text, self._word = name, decode_name(data), word
        self._at = self._skip_blanks(0)
        self.skipped: dict[str, str] = {}
        """What the reader has passed over, each with a message."""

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

    def skip_group(self, opening: str = "(", closing: str = ")") -> None:
        """Whatever stands in these brackets, if they come next."""
        depth = int(self.accept(opening))
        while depth:
            depth += {opening: 1, closing: -1}.get(self.take(), 0)

    def unexpected(self, wanted: str) -> UnexpectedWord:
        return UnexpectedWord(f"{self.where}: expected {wanted} before {self.take()!r}")

    def _skip_blanks(self, at: int) -> int:
        blanks = _BLANKS.match(self._text, at)
        return blanks.end() if blanks else at
