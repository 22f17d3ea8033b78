"""The plan of a Mach-O link: all that the link must mean, with no addresses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from linkmodel.link.errors import LinkError, PermittedError
from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import MH
from linkmodel.macho.atoms import Atom, Location, Object, Reference
from linkmodel.macho.file import MachO
from linkmodel.macho.libraries import Library
from linkmodel.macho.options import Command
from linkmodel.macho.resolve import ResolvedSymbol


@dataclass(frozen=True, eq=False)
class Plan:
    command: Command
    cpu: str
    objects: Sequence[Object]
    members: Mapping[MachO, str]
    """The extracted members, each with the symbol or the option that caused its extraction."""
    unextracted: Sequence[MachO]
    """The members that were not extracted."""
    libraries: Mapping[Library, set[str]]
    """The dylibs on the command line, each with the `Input.mode` of every mention."""
    symbols: Mapping[str, ResolvedSymbol]
    exports: Mapping[str, bool]
    """The names that may be exported, each with whether it must be."""
    live: Sequence[Atom] = ()
    """The atoms that the output must have. A linker may keep more."""
    initialisers: Sequence[tuple[Atom, Reference]] = ()
    errors: Sequence[LinkError] = ()
    permitted_errors: Sequence[PermittedError] = ()

    def location_of(self, target: Location | str) -> Location | None:
        """Where a target is defined. None for a symbol that no object defines."""
        return self.symbols[target].location if isinstance(target, str) else target

    def referred(self, atom: Atom) -> Iterator[Atom]:
        for reference in atom.references:
            for target in filter(None, (reference.target, reference.minus)):
                if (location := self.location_of(target)) and location.atom:
                    yield location.atom

    def is_weak_import(self, symbol: ResolvedSymbol) -> bool:
        """Whether dyld is to bind it to zero if it finds no definition."""
        is_weak_library = symbol.library is not None and "weak" in self.libraries[symbol.library]
        return symbol.weak_reference or is_weak_library

    def is_interposable(self, symbol: ResolvedSymbol) -> bool:
        """With -flat_namespace, dyld looks up even a library's references to its own exports."""
        is_library = self.command.type is not MH.EXECUTE
        return self.command.is_flat and is_library and symbol.name in self.exports

    def takes_part_in_coalescing(self, name: str) -> bool:
        """Whether its definition is weak, or overrides a library's weak definition."""
        symbol = self.symbols[name]
        return symbol.is_weak or bool(symbol.library and symbol.library.exports[name].is_weak)

    @cached_property
    def imported_names(self) -> list[str]:
        """The symbols that live atoms refer to and no object defines."""
        used = {reference.target for atom in self.live for reference in atom.references}
        imports = (t for t in self.symbols.values() if t.kind in (Kind.SHARED, Kind.UNDEFINED))
        return [symbol.name for symbol in imports if symbol.name in used]

    @property
    def needed(self) -> list[Library]:
        """The libraries for which the output must have a load command."""
        used = {self.symbols[name].library for name in self.imported_names}
        keeps_all = not self.command.has("-dead_strip_dylibs")
        return [
            library
            for library, modes in self.libraries.items()
            if keeps_all or library in used or modes & {"needed", "reexport"}
        ]
