"""Symbol resolution. The precedence is ELF's: strong, then COMMON, then weak.

Strictly, a weak external is a reference with a fallback symbol. Compilers express a weak definition
by a fallback that is the code or data itself, and a weak reference by one that is absolute zero.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unsupported
from linkmodel.link.resolve.rank import RULES, Rank
from linkmodel.pe.abi import IMPORT_PREFIX, SEARCH
from linkmodel.pe.coff import CoffFile, Symbol
from linkmodel.pe.collect import Collection
from linkmodel.pe.comdat import Selection
from linkmodel.pe.library import Import
from linkmodel.pe.symbols import Definition, Kind, ResolvedSymbol, definition_of

_WEAK = "pe.weak-external"
_MADE_BY_SOME_LINKERS = re.compile(
    r"_*(end|etext|image_base__|(data|bss|IAT|tls|crt_x.)_(start|end)__|[CD]TOR_LIST__"
    r"|RUNTIME_PSEUDO_RELOC_LIST.*|guard_.*|safe_se_.*|buildid)"
)


class Resolution:
    def __init__(self, found: Collection, selection: Selection, choices: Mapping[str, str]) -> None:
        self._command, self._selection, self._choices = found.command, selection, choices
        self.symbols: dict[str, ResolvedSymbol] = {}
        self.alternatives: dict[str, tuple[str, ...]] = {}
        """The symbols for which a linker may choose among several definitions, with their files."""
        self.errors: list[LinkError] = []
        """Both required and permitted errors."""
        self._defined: dict[str, list[tuple[Rank, Definition]]] = defaultdict(list)
        self._weak: dict[str, list[tuple[CoffFile, Symbol]]] = defaultdict(list)
        self._used_by_others: set[str] = set()
        """The weak externals, other than aliases, to which another file has an ordinary
        reference."""
        for file in found.objects:
            for symbol in file.globals:
                if symbol.fallback is not None:
                    if symbol.name in found.wanted and symbol.search != SEARCH.ALIAS:
                        self._used_by_others.add(symbol.name)
                    self._weak[symbol.name].append((file, file.symbols[symbol.fallback]))
                elif symbol.is_defined and file.section_of(symbol) not in selection.discarded:
                    rank = Rank.COMMON if symbol.is_common else Rank.STRONG
                    self._defined[symbol.name].append((rank, definition_of(file, symbol)))
        for member in (member for member in found.taken if isinstance(member, Import)):
            for name, kind in zip(member.names, (Kind.SLOT, Kind.THUNK), strict=False):
                definition = Definition(kind, member.dll, name, imported=member)
                self._defined[name].append((Rank.STRONG, definition))
        mentioned = (symbol.name for file in found.objects for symbol in file.globals)
        for name in (*mentioned, *found.wanted, *self._defined):
            self._resolve(name)

    def _resolve(self, name: str) -> ResolvedSymbol:
        if name not in self.symbols:
            # It starts as undefined, so that a cycle of fallbacks resolves to undefined.
            undefined = Definition(Kind.UNDEFINED)
            self.symbols[name] = ResolvedSymbol(name, undefined, "resolution.no-undefined")
            resolve = self._among_definitions if name in self._defined else self._without_definition
            self.symbols[name] = resolve(name)
        return self.symbols[name]

    def _fallback(self, file: CoffFile, symbol: Symbol) -> Definition:
        if symbol.is_global:
            return self._resolve(symbol.name).definition
        return definition_of(file, symbol)

    def _among_definitions(self, name: str) -> ResolvedSymbol:
        ranked = sorted(self._defined[name], key=lambda candidate: -candidate[0])
        top, ranks = ranked[0][0], [rank for rank, _ in ranked]
        best = [definition for rank, definition in ranked if rank is top]
        winner = max(best, key=lambda common: common.value) if top is Rank.COMMON else best[0]
        if top is Rank.STRONG and best[1:]:
            self._report_duplicate(name, best)
        losers = [definition for _, definition in ranked if definition is not winner]
        weak = [self._fallback(*pair) for pair in self._weak.get(name, ())]
        ranks += [Rank.WEAK] * len(weak)
        rule = RULES[top, ranks[1]] if ranks[1:] else "resolution.only-definition"
        if comdat := self._selection.chosen.get(name):
            rule, self.alternatives[name] = comdat.rule, comdat.eligible
            dropped = (section for section in comdat.copies if section is not comdat.winner)
            losers += (Definition(Kind.SECTION, s.file, name, s) for s in dropped)
        rule = "pe.import" if winner.imported else rule
        return ResolvedSymbol(name, winner, rule, (*losers, *weak))

    def _report_duplicate(self, name: str, strong: list[Definition]) -> None:
        if any(d.imported or not d.section or d.section.comdat for d in strong):
            raise Unsupported(f"linkers differ on {name}, which has definitions of several kinds")
        if not self._command.allows_duplicates:
            files = " and in ".join(definition.file for definition in strong)
            message = f"duplicate symbol {name}: defined in {files}"
            rule = "resolution.no-duplicates"
            self.errors.append(LinkError(ErrorKind.DUPLICATE, rule, message, name))

    def _without_definition(self, name: str) -> ResolvedSymbol:
        if pairs := self._weak.get(name):
            fallbacks = {file.name: self._fallback(file, symbol) for file, symbol in pairs}
            winner = fallbacks[self._choices.get(name, pairs[0][0].name)]
            losers = tuple(other for other in fallbacks.values() if other != winner)
            if losers:
                self.alternatives[name] = tuple(fallbacks)
                message = f"the weak external {name} has a fallback in {' and '.join(fallbacks)}"
                self.errors.append(PermittedError(ErrorKind.DUPLICATE, _WEAK, message, name))
            if name in self._used_by_others:
                message = f"the fallback for {name} need serve only the file with the weak external"
                self.errors.append(PermittedError(ErrorKind.UNDEFINED, _WEAK, message, name))
            return ResolvedSymbol(name, winner, _WEAK, losers)
        if alternate := self._command.alternates.get(name):
            return ResolvedSymbol(name, self._resolve(alternate).definition, _WEAK)
        if name == "__ImageBase":
            base = Definition(Kind.IMAGE_BASE, name=name)
            return ResolvedSymbol(name, base, "resolution.linker-made")
        if _MADE_BY_SOME_LINKERS.fullmatch(name):
            raise Unsupported(f"{name}, which some linkers define")
        plain = name.removeprefix(IMPORT_PREFIX)
        if plain in self._defined and self._resolve(plain).definition.kind is not Kind.ABSOLUTE:
            message = f"{plain} is declared as an import, but is defined in the link itself"
            self.errors.append(PermittedError(ErrorKind.UNDEFINED, "pe.import", message, name))
            pointer = Definition(Kind.POINTER, self.symbols[plain].definition.file, plain)
            return ResolvedSymbol(name, pointer, "pe.import")
        return self.symbols[name]
