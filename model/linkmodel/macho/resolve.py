"""Symbol resolution. The precedence is ELF's, except that a weak definition beats a COMMON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linkmodel.link.errors import ErrorKind, LinkError, Unsupported
from linkmodel.link.resolve.rank import RULES, Rank
from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import S
from linkmodel.macho.atoms import Atom, Location, Object
from linkmodel.macho.file import MachO, Section
from linkmodel.macho.libraries import Library
from linkmodel.macho.nlist import Symbol
from linkmodel.macho.options import Command

HEADER_NAMES = ("___dso_handle", "__mh_execute_header", "__mh_dylib_header", "__mh_bundle_header")
"""The linker defines them, as the address of the image's header."""
_PRECEDENCE = (Rank.STRONG, Rank.WEAK, Rank.COMMON)
_RULES = {**RULES, (Rank.WEAK, Rank.COMMON): "macho.weak-beats-common"}


class Definition(NamedTuple):
    file: str
    rank: Rank
    symbol: Symbol
    location: Location


@dataclass(frozen=True, eq=False)
class ResolvedSymbol:
    name: str
    kind: Kind
    """UNDEFINED is an error, unless an option such as -U leaves the symbol for dyld to find."""
    rule: str
    definitions: tuple[Definition, ...] = ()
    """The definitions in objects, with the winner first."""
    library: Library | None = None
    """The dylib that exports the name, even if an object's definition wins."""
    weak_reference: bool = False

    @property
    def location(self) -> Location | None:
        return self.definitions[0].location if self.definitions else None

    @property
    def is_weak(self) -> bool:
        """Whether its definition is weak, so that dyld may replace it with another image's."""
        if self.definitions:
            return self.definitions[0].rank is Rank.WEAK
        return bool(self.library and self.library.exports[self.name].is_weak)

    @property
    def of_winning_rank(self) -> list[Symbol]:
        """The definitions that have the same rank as the winner."""
        return [d.symbol for d in self.definitions if d.rank is self.definitions[0].rank]

    @property
    def origin(self) -> str:
        if self.definitions:
            return self.definitions[0].file
        if self.library:
            return self.library.name
        return "linker" if self.kind is Kind.LINKER else "flat"


def resolve(
    command: Command, objects: Sequence[Object], providers: Mapping[str, MachO | Library]
) -> dict[str, ResolvedSymbol]:
    candidates: dict[str, list[Definition]] = {}
    references: dict[str, list[bool]] = {}
    for name in (*filter(None, [command.entry]), *command.values("-u")):
        candidates[name], references[name] = [], [False]
    for obj in objects:
        for symbol in (symbol for symbol in obj.file.symbols if symbol.is_external):
            found = candidates.setdefault(symbol.name, [])
            if symbol.is_undefined:
                references.setdefault(symbol.name, []).append(symbol.is_weak)
            else:
                found.append(_definition(obj, symbol))
    return {
        name: _resolve_name(name, found, providers.get(name), references.get(name, []))
        for name, found in candidates.items()
    }


def _definition(obj: Object, symbol: Symbol) -> Definition:
    file = obj.file.name
    if not symbol.is_common:
        rank = Rank.WEAK if symbol.is_weak else Rank.STRONG
        return Definition(file, rank, symbol, obj.place_of(symbol))
    size, align = symbol.value, symbol.common_align
    section = Section("__DATA", "__common", 0, size, 0, align, S.ZEROFILL, 0, 0, b"", ())
    atom = Atom(file, section, 0, size, align, [symbol])
    return Definition(file, Rank.COMMON, symbol, Location(atom, 0))


def _resolve_name(
    name: str, found: list[Definition], provider: MachO | Library | None, weakly: list[bool]
) -> ResolvedSymbol:
    library = provider if isinstance(provider, Library) else None
    if not found:
        if name.startswith(("section$", "segment$", "_objc_msgSend$")):
            raise Unsupported(f"the linker-made name {name}")
        if name in HEADER_NAMES:
            return ResolvedSymbol(name, Kind.LINKER, "resolution.linker-made")
        kind = Kind.SHARED if library else Kind.UNDEFINED
        rule = "macho.two-level-namespace" if library else "resolution.no-undefined"
        return ResolvedSymbol(name, kind, rule, (), library, weak_reference=all(weakly))
    by_size = sorted(found, key=lambda d: -d.symbol.value if d.symbol.is_common else 0)
    ranked = sorted(by_size, key=lambda d: _PRECEDENCE.index(d.rank))
    rule = "resolution.object-beats-library" if library else "resolution.only-definition"
    if len(ranked) > 1:
        rule = _RULES[ranked[0].rank, ranked[1].rank]
    if rule == "resolution.weak-vs-weak":
        rule = "macho.first-weak-wins"
        preferred = min((d for d in ranked if d.rank is Rank.WEAK), key=_preference)
        if _bytes(preferred) != _bytes(ranked[0]):
            raise Unsupported(f"which weak {name} wins, as they differ in scope or alignment")
    kind = Kind.SECTION if ranked[0].location.atom else Kind.ABSOLUTE
    kind = Kind.COMMON if ranked[0].rank is Rank.COMMON else kind
    return ResolvedSymbol(name, kind, rule, tuple(ranked), library)


def _preference(weak: Definition) -> tuple[bool, bool, int]:
    """The order in which ld64 prefers weak definitions. lld always takes the first."""
    symbol, atom = weak.symbol, weak.location.atom
    return symbol.may_be_hidden, symbol.is_hidden, -atom.section.align if atom else 0


def _bytes(definition: Definition) -> bytes:
    atom, offset = definition.location
    return atom.data[offset:] if atom else b""


def duplicates(symbols: Mapping[str, ResolvedSymbol]) -> Iterator[LinkError]:
    for name, symbol in symbols.items():
        strong = [d.file for d in symbol.definitions if d.rank is Rank.STRONG]
        if len(strong) > 1:
            message = f"duplicate symbol {name}: defined in {' and in '.join(strong)}"
            yield LinkError(ErrorKind.DUPLICATE, "resolution.no-duplicates", message, name)
