"""Reads a linker's diagnostics. Their wording is free, so they are only quoted, or searched for the
name of a symbol."""

import re
from collections.abc import Iterable

from linkmodel.formats.elf.read import demangle
from linkspec.toolchain.process import Finished

_QUOTED_LINES = 4
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TEMPORARY_FOLDER = re.compile(r"(?<![\w.])/(?:[^\s/:'`\"]+/)+")


def names_symbol(finished: Finished, symbol: str, file_names: Iterable[str]) -> bool:
    """Whether the linker's messages have the symbol as a whole word, mangled or not.

    `main.o` and `.text.main` do not count as naming `main`."""
    text = _COLOUR.sub("", finished.text)
    bare = symbol.partition("@")[0]
    spellings = {bare, demangle(bare)}
    for name in sorted(set(file_names) - spellings, key=len, reverse=True):
        text = re.sub(_whole_word(name, before=r"[\w$]"), " ", text) if name else text
    # Demanglers differ in where they put spaces: `char const*`, `char const *`, `> >`.
    patterns = (_whole_word(spelling, before=r"[\w$./]|\w-") for spelling in spellings)
    return any(re.search(pattern, text) for pattern in patterns)


def _whole_word(word: str, before: str) -> str:
    body = " ?".join(map(re.escape, re.findall(r"\w+|\S", word)))
    start = "".join(f"(?<!{context})" for context in before.split("|"))
    return rf"{start}{body}(?![\w$/]|[.-]\w)"


def quote(finished: Finished) -> tuple[str, ...]:
    """The first lines of the linker's messages, without the folders that differ from run to run."""
    lines = _TEMPORARY_FOLDER.sub("", _COLOUR.sub("", finished.text)[:4096]).splitlines()
    if len(lines) > _QUOTED_LINES:  # Errors go first, so that they are among the lines quoted.
        lines.sort(key=lambda line: "warning:" in line)
    return tuple(f"it said: {line[:200]}" for line in lines if line.strip())[:_QUOTED_LINES]
