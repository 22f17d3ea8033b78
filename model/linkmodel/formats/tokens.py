"""The words of GNU ld's little languages."""

import re

from linkmodel.formats.errors import FormatError
from linkmodel.formats.records import decode_name


class Tokens:
    """A cursor. `word` is the pattern of an unquoted word; any other character stands alone."""

    def __init__(self, name: str, data: bytes, word: str) -> None:
        self.name = name
        pattern = rf'/\*.*?\*/|#[^\n]*|("[^"]*"|(?:(?!/\*)(?:{word}))+|\S)'
        self._rest: list[str] = [t for t in re.findall(pattern, decode_name(data), re.DOTALL) if t][
            ::-1
        ]

    def peek(self, ahead: int = 0) -> str:
        """Empty at the end."""
        return self._rest[-1 - ahead] if ahead < len(self._rest) else ""

    def take(self) -> str:
        if not self._rest:
            raise FormatError(f"{self.name} ends too early")
        return self._rest.pop()

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if (found := self.take()) != token:
            raise FormatError(f"{self.name}: expected {token!r} before {found!r}")
