"""Choosing among a build's links by the names of their outputs."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple


class Selection(NamedTuple):
    include: Sequence[str] = ()
    """The patterns of `--include`. With none, every link is included."""
    exclude: Sequence[str] = ()

    def has(self, output: str) -> bool:
        is_included = not self.include or any(matches(p, output) for p in self.include)
        return is_included and not any(matches(p, output) for p in self.exclude)


def name_of_output(path: Path) -> str:
    """Return the path relative to the current folder if it lies within it, or else absolute."""
    full = Path(os.path.normpath(Path.cwd() / path))
    return str(full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full)


def matches(pattern: str, output: str) -> bool:
    """Whether an output matches a pattern.

    A pattern with no slash is matched against the file's name. One that starts with `/`, `./` or
    `../` is matched against the whole path, and any other against the end of the path."""
    if "/" not in pattern:
        names = [os.path.basename(output)]
    elif pattern.startswith("/"):
        names = [os.path.abspath(output)]
    elif pattern.startswith(("./", "../")):
        pattern, names = os.path.normpath(pattern), [os.path.relpath(output)]
    else:
        parts = output.split("/")
        names = ["/".join(parts[at:]) for at in range(len(parts))]
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)


def any_matches(pattern: str, outputs: Iterable[str]) -> bool:
    return any(matches(pattern, output) for output in outputs)
