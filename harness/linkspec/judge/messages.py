"""What a linker says. Its wording is free, so it is only quoted, or searched for a symbol."""

import re
from collections.abc import Iterable

from linkmodel.formats.elf.read import demangle
from linkspec.toolchain.process import Finished

_QUOTED_LINES = 4
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TEMPORARY_FOLDER = re.compile(r"(?<![\w.])/(?:[^\s/:'`\"]+/)+")


def names_symbol(finished: Finished, symbol: str, file_names: Iterable[str]) -> bool:
    """As a whole word, mangled or not. `main.o` and `.text.main` do not name `main`."""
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
    """The linker's first lines, without the folders that differ from run to run."""
    lines = _TEMPORARY_FOLDER.sub("", _COLOUR.sub("", finished.text)[:4096]).splitlines()
    if len(lines) > _QUOTED_LINES:  # Warnings must not crowd out the error.
        lines.sort(key=lambda line: "warning:" in line)
    return tuple(f"it said: {line[:200]}" for line in lines if line.strip())[:_QUOTED_LINES]
