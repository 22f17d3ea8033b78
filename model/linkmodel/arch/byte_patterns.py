"""Relaxations as a table of byte patterns, for x86, whose instructions vary in length.

Each row gives the bytes that a compiler writes and the bytes that replace them, in hexadecimal.
`@` stands for the relocated field of four bytes, and `..` for a byte that may have any value.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from linkmodel.arch.conventions import Rewrite, Rewriter
from linkmodel.arch.table import Arch, Base
from linkmodel.formats.elf.records import Relocation

_FIELD = 4


class Row(NamedTuple):
    old_type: int
    old: str
    new_type: int
    new: str


def rewriter(arch: Arch, *rows: Row) -> Rewriter:
    """Makes a function that applies the first of these rows that matches a site."""
    forms: dict[int, list[tuple[int, re.Pattern[bytes], Row]]] = {}
    for row in rows:
        before = row.old.split().index("@") if "@" in row.old else 0
        words = row.old.replace("@", ".. " * _FIELD).split()
        pattern = "".join("." if word == ".." else rf"\x{word}" for word in words)
        forms.setdefault(row.old_type, []).append((before, re.compile(pattern.encode(), re.S), row))

    def rewrite(code: bytes, old: Relocation) -> Rewrite | None:
        for before, pattern, row in forms.get(old.type, ()):
            start = old.offset - before
            # With any other addend the code reads only part of the slot, and cannot be relaxed.
            whole = old.addend == _plain_addend(arch, old.type)
            if whole and start >= 0 and pattern.match(code, start):
                return _apply(arch, row, start, old)
        return None

    return rewrite


def forms_check(forms: Mapping[int, str]) -> Callable[[bytes, Relocation], bool]:
    """Makes a `Cpu.is_usual` from each type's patterns, which are separated by `|`.

    They are written as in a row, but a digit may be a choice: `4[8c]` matches 0x48 and 0x4c. A
    pattern without `@` starts at the site."""

    def matches(form: str, code: bytes, offset: int) -> bool:
        start = offset - (form.split().index("@") if "@" in form else 0)
        words = form.replace("@", ".. " * _FIELD).split()
        found = code[start : start + len(words)].hex()
        return start >= 0 and re.fullmatch("".join(words), found) is not None

    def is_usual(code: bytes, site: Relocation) -> bool:
        own = forms.get(site.type)
        return own is None or any(matches(form, code, site.offset) for form in own.split("|"))

    return is_usual


def _plain_addend(arch: Arch, type: int) -> int:
    """The addend that means the symbol itself. x86 counts a distance from the end of the field."""
    return -_FIELD if arch.relocations[type].base is Base.PLACE else 0


def _apply(arch: Arch, row: Row, start: int, old: Relocation) -> Rewrite:
    head, field, tail = row.new.partition("@")
    before = bytes.fromhex(head)
    if not field:
        return Rewrite(start, before)
    addend = _plain_addend(arch, row.new_type)
    new = Relocation(start + len(before), row.new_type, old.symbol, addend)
    return Rewrite(start, before + bytes(_FIELD) + bytes.fromhex(tail), (new,))
