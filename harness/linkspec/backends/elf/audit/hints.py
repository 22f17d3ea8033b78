"""Reads the output's own section headers and symbol table.

They may be missing or wrong, so the audit uses them only as hints, which the loaded bytes must
confirm.
"""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from weakref import WeakKeyDictionary

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import InputColumns

_VIEWS: WeakKeyDictionary[Image, ElfFile] = WeakKeyDictionary()


def section_view(image: Image) -> ElfFile:
    """Read the file by its section headers, once. Raises FormatError if they are damaged."""
    if image not in _VIEWS:
        _VIEWS[image] = read_elf(image.name, image.data)
    return _VIEWS[image]


class Hints:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._named: dict[str, dict[str, list[Symbol]]] = {}
        """The symbols that were looked up so far, by the first two letters of their names."""

    @cached_property
    def file(self) -> ElfFile | None:
        with suppress(FormatError):
            return section_view(self._image)
        return None

    @property
    def sections(self) -> Sequence[Section]:
        return self.file.sections if self.file else ()

    @cached_property
    def _columns(self) -> InputColumns:
        return InputColumns([self.file] if self.file else [])

    def symbols(self, name: str) -> list[Symbol]:
        """The defined symbols of `.symtab` that have this name."""
        if self.file and name[:2] not in self._named:
            named = self._named[name[:2]] = {}
            for row in self._columns.named_like([name]).nonzero()[0].tolist():
                if (symbol := self.file.symbols[row]).shndx:
                    named.setdefault(symbol.name, []).append(symbol)
        return self._named.get(name[:2], {}).get(name, [])

    def room_after(self, symbol: Symbol) -> int | None:
        """The distance to the next variable, or to the end of the symbol's section."""
        section = self.file.section_of(symbol) if self.file else None
        if self.file is None or section is None:
            return None
        later = bisect_right(self._starts, symbol.value)
        return (
            min((section.address + section.size, *self._starts[later : later + 1])) - symbol.value
        )

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(s.value for s in self.file.symbols if s.size) if self.file else []
