"""Which files take part in a link: every object, and the library members that are extracted.

Linkers search in three ways. link.exe reads every object first. lld-link goes from left to right,
but also returns to libraries that it has passed. GNU ld never returns to one.
"""

from collections.abc import Sequence
from copy import deepcopy
from enum import Enum
from typing import NamedTuple

from linkmodel.link.errors import Unsupported
from linkmodel.pe.abi import DELAY_HELPER, SEARCH
from linkmodel.pe.coff import CoffFile
from linkmodel.pe.command import Command, apply_directives
from linkmodel.pe.library import Import, Library

Found = tuple[CoffFile | Library, bool]
"""An input, and whether /wholearchive applies to it."""


class Search(Enum):
    OBJECTS_FIRST = "link.exe"
    LAZY_SYMBOLS = "lld-link"
    LEFT_TO_RIGHT = "GNU ld"


class Member(NamedTuple):
    member: CoffFile | Import
    library: str
    symbol: str | None
    """The symbol that it was extracted for. None under /wholearchive."""
    wanted_by: str


class Collection:
    def __init__(self, command: Command, inputs: Sequence[Found], search: Search) -> None:
        self.command = deepcopy(command)
        """With the options from the objects' .drectve sections applied."""
        self.objects: list[CoffFile] = []
        self.taken: dict[CoffFile | Import, Member] = {}
        self.wanted: dict[str, str] = {}
        """Each symbol that has a strong reference, with the first file or option that refers to
        it."""
        self.defined: set[str] = set()
        self._weak: dict[str, int] = {}
        self._refer_to_roots("the command line")
        if search is Search.OBJECTS_FIRST:
            inputs = sorted(inputs, key=lambda found: isinstance(found[0], Library))
        passed: list[Library] = []
        for file, is_whole in inputs:
            if isinstance(file, CoffFile):
                self._add(file)
            else:
                passed.append(file)
                if is_whole:
                    for member in file.members:
                        self._extract(Member(member, file.name, None, "/wholearchive"))
            self._search([p for p in passed if p is file or search is not Search.LEFT_TO_RIGHT])
        self._check_weak(passed)

    @property
    def undefined(self) -> set[str]:
        """The symbols that are still undefined."""
        return self.wanted.keys() - self.defined - self._weak.keys()

    def _refer_to_roots(self, referrer: str) -> None:
        command = self.command
        exported = (export.source for export in command.exports if not export.forward)
        for name in filter(None, (command.entry, *command.included, *exported)):
            self.wanted.setdefault(name, referrer)

    def _search(self, libraries: Sequence[Library]) -> None:
        """Extracts members until none defines an undefined symbol (rule archive.needed-member)."""
        available: dict[str, tuple[CoffFile | Import, str]] = {}
        for library in libraries:
            for name, member in library.index.items():
                available.setdefault(name, (member, library.name))  # archive.first-wins
        while ready := available.keys() & self.undefined:
            name = next(name for name in self.wanted if name in ready)
            self._extract(Member(*available.pop(name), name, self.wanted[name]))

    def _extract(self, taken: Member) -> None:
        member = taken.member
        if self.taken.setdefault(member, taken) is not taken:
            return
        if isinstance(member, CoffFile):
            self._add(member)
            return
        self.defined.update(member.names)
        if member.dll.lower() in self.command.delayed:
            self.wanted.setdefault(DELAY_HELPER, "/delayload")

    def _add(self, file: CoffFile) -> None:
        self.objects.append(file)
        apply_directives(self.command, file)
        self._refer_to_roots(file.name)
        for symbol in file.globals:
            if symbol.is_defined:
                self.defined.add(symbol.name)
            elif symbol.fallback is None:
                self.wanted.setdefault(symbol.name, file.name)
            else:
                self._weak.setdefault(symbol.name, symbol.search)

    def _check_weak(self, libraries: Sequence[Library]) -> None:
        """Linkers agree that a weak external extracts no member only if it is marked NOLIBRARY
        (rule archive.weak-takes-nothing). Any other such link is Unsupported."""
        available = {name for library in libraries for name in library.index}
        for name in available & self._weak.keys() - self.defined:
            is_own = any(library.index.get(name) in self.taken for library in libraries)
            if not is_own and (self._weak[name] != SEARCH.NOLIBRARY or name in self.wanted):
                raise Unsupported(f"linkers differ on taking a member for the weak external {name}")
        for name in self.undefined & self.command.alternates.keys():
            if self.command.alternates[name] in available - self.defined:
                raise Unsupported(f"a member that only the alternate name of {name} calls for")


def collect(command: Command, inputs: Sequence[Found]) -> tuple[Collection, set[str]]:
    """Tries all three searches, which must agree. Also returns the symbols that only GNU ld's would
    leave undefined."""
    first, lazy, left_to_right = (Collection(command, inputs, search) for search in Search)
    missed = left_to_right.undefined - first.undefined
    others = [lazy] if missed else [lazy, left_to_right]
    for other in others:
        for member, taken in (first.taken | other.taken).items():
            if (member in first.taken) != (member in other.taken):
                raise Unsupported(f"linkers differ on taking {taken.symbol} from {taken.library}")
    return lazy, missed
