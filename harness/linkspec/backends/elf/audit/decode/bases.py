"""The GOT's address and the global pointer, in an output whose own code does not load them.

An earlier stage of firmware may set such a register. Its value is first taken from the symbol table
or the section headers. Those are only hints, so if the audit finds a fault, it is repeated with the
value that the sites imply. See `layout/implied_bases.py`.
"""

from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.image import Image
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL


class Bases:
    def __init__(self, arch: Arch, image: Image, uses_hints: bool = True) -> None:
        self._arch, self._hints, self._uses_hints = arch, Hints(image), uses_hints
        self.values: dict[str, int | None] = {}
        """The bases that sites have needed so far, by symbol. None for one that is not known."""
        self.has_used_hint = False
        self.assumed_got: int | None = None
        """The GOT's address that was used for code which does not compute it."""
        self.named_got: int | None = None
        """The one that sites give `_GLOBAL_OFFSET_TABLE_`, if that has turned out to differ."""

    def get(self, name: str) -> int | None:
        if name not in self.values:
            self.values[name] = hint = self._hint(name) if self._uses_hints else None
            self.has_used_hint |= hint is not None
        return self.values[name]

    def listed(self, name: str) -> set[int]:
        """The values that `.symtab` gives a symbol."""
        return {symbol.value for symbol in self._hints.symbols(name)}

    def _hint(self, name: str) -> int | None:
        values = self.listed(name)
        if name == GOT_SYMBOL and not values:
            table = conventions_of(self._arch).got_start
            values = {section.address for section in self._hints.sections if section.name == table}
        return values.pop() if len(values) == 1 else None
