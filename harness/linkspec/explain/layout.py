"""Formats the lines of `explain` as paragraphs, tables and commands."""

import os
import shlex
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from linkmodel.formats.elf.read import demangle
from linkspec.toolchain.host import as_typed

Lines = Iterator[str]
WIDTH = 100
MOST_ROWS = 60


def prose(text: str, indent: str = "") -> list[str]:
    lines = textwrap.wrap(text, WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return [indent + line for line in lines]


def paragraph(text: str) -> list[str]:
    return ["", *prose(text)]


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return [("  " * depth + line).rstrip() for line in lines]


def shortened(lines: Sequence[str], most: int = MOST_ROWS) -> list[str]:
    return [*lines] if len(lines) <= most + 1 else [*lines[:most], f"({len(lines) - most} more)"]


def quoted(text: str, most: int) -> list[str]:
    """A program's output, cut to `most` lines, with a bar before each."""
    return indented(shortened([f"| {line[:300]}" for line in text.splitlines()], most))


def columns(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def table(head: Sequence[str], rows: Sequence[Sequence[object]], lead: str = "") -> list[str]:
    """`lead` is a paragraph before the table. If there are no rows, it is left out too."""
    about = paragraph(lead) if lead else []
    return [*about, "", *indented(shortened(columns([head, *rows])))] if rows else []


def command(argv: Sequence[str]) -> list[str]:
    """As it could be typed, over several lines if it is long."""
    lines = [f"  $ {shlex.quote(as_typed(argv[0]))}"]
    for word in map(shlex.quote, argv[1:]):
        if len(lines[-1]) + len(word) + 3 > WIDTH:
            lines[-1:] = [lines[-1] + " \\", "     "]
        lines[-1] += f" {word}"
    return lines


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spelled(name: str, prefix: int = 0) -> str:
    """A symbol's name, followed by its demangled form if it has one. `prefix` is the number of
    characters, such as Mach-O's underscore, that the format puts before every name."""
    plain = demangle(name[prefix:])
    return name if plain == name[prefix:] else f"{name} [{plain}]"


def short(file: str) -> str:
    """A system file, which has an absolute path, is shown without its folder."""
    return os.path.basename(file) if os.path.isabs(file) else file
