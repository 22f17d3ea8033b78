"""Looking a name up (rule load.scope).

The first module of the scope whose hash table has a fitting definition serves. Weak or strong
makes no difference here, as it does to a linker.
"""

from enum import Enum, auto
from typing import NamedTuple

from linkmodel.formats.elf.abi import DF, DT, SHN, STB, STT, STV, VERSYM_HIDDEN
from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.formats.elf.image import DynamicSymbol, Version
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope

OLDEST_VERSION = 2
"""The index of the first version that a library declares."""
DEFINING_TYPES = {STT.NOTYPE, STT.OBJECT, STT.FUNC, STT.COMMON, STT.TLS}


class Purpose(Enum):
    ADDRESS = auto()
    """A program's PLT entry may stand for a function, so that all modules see one address for it
    (rule relocation.one-address). Its symbol is undefined, but has a value."""
    DEFINITION = auto()
    """For a PLT's own slot, which would otherwise lead back to that entry, and for TLS."""
    COPY = auto()
    """The original of a variable that the program holds a copy of (rule relocation.copy)."""


class Definition(NamedTuple):
    module: Module
    symbol: DynamicSymbol


class Binder:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.dialect = scope, scope.dialect
        self._unique: dict[str, Definition] = {}

    def bind(self, module: Module, reference: DynamicSymbol, purpose: Purpose) -> Definition | None:
        """None for a weak reference that nothing meets (rule resolution.weak-undefined-is-zero)."""
        if reference.bind == STB.LOCAL or self._binds_locally(module, reference):
            return Definition(module, reference)
        found = self._first(module, reference, purpose)
        if found is None and reference.bind != STB.WEAK:
            version = f"@{reference.version}" if reference.version else ""
            message = f"nothing defines {reference.name}{version}, which {module} needs"
            raise Refused("load.symbol", message)
        is_unique = found and found.symbol.bind == STB.GNU_UNIQUE and self.dialect.self_binding
        if found and is_unique and purpose is not Purpose.COPY:
            return self._unique.setdefault(reference.name, found)
        return found

    def _binds_locally(self, module: Module, reference: DynamicSymbol) -> bool:
        """No other module's definition displaces a protected one (rule visibility.protected)."""
        if not self.dialect.self_binding or reference.visibility == STV.DEFAULT:
            return False
        if reference.visibility != STV.PROTECTED:
            return True
        first = self._first(module, reference, Purpose.DEFINITION)
        return first is not None and first.module is not module

    def _first(
        self, module: Module, reference: DynamicSymbol, purpose: Purpose
    ) -> Definition | None:
        wanted = module.image.versions.get(reference.versym & ~VERSYM_HIDDEN)
        for candidate in self._order(module, purpose):
            named = look_up(candidate.image, reference.name)
            fitting = [symbol for symbol in named if self._can_define(symbol, purpose)]
            symbol = self._by_version(candidate, fitting, wanted) if fitting else None
            if symbol and self._is_visible(symbol):
                return Definition(candidate, symbol)
        return None

    def _order(self, module: Module, purpose: Purpose) -> tuple[Module, ...]:
        modules, tags = self.scope.modules, module.image.tags
        if purpose is Purpose.COPY:
            return modules[1:]
        is_symbolic = DT.SYMBOLIC in tags or tags.get(DT.FLAGS, 0) & DF.SYMBOLIC
        if module not in modules or (is_symbolic and self.dialect.self_binding):
            return (module, *modules)  # Rule export.symbolic.
        return modules

    def _can_define(self, symbol: DynamicSymbol, purpose: Purpose) -> bool:
        if not symbol.is_defined and (purpose is Purpose.DEFINITION or symbol.type == STT.TLS):
            return False
        is_absolute = symbol.shndx == SHN.ABS and not self.dialect.moves_absolute
        if not (symbol.value or is_absolute or symbol.type == STT.TLS):
            return False
        return self.dialect.ifunc if symbol.type == STT.GNU_IFUNC else symbol.type in DEFINING_TYPES

    def _is_visible(self, symbol: DynamicSymbol) -> bool:
        is_hidden = symbol.visibility in (STV.HIDDEN, STV.INTERNAL) and self.dialect.self_binding
        return symbol.bind in (STB.GLOBAL, STB.WEAK, STB.GNU_UNIQUE) and not is_hidden

    def _by_version(
        self, module: Module, symbols: list[DynamicSymbol], wanted: Version | None
    ) -> DynamicSymbol | None:
        """Which of one module's symbols of a name serves (rule load.version)."""
        defaults = [symbol for symbol in symbols if not symbol.is_hidden_version]
        if not self.dialect.versions:
            return next(iter(defaults), None)
        if wanted is None:
            # The reference is older than the library's versions, and expects the oldest.
            oldest = (s for s in symbols if s.versym & ~VERSYM_HIDDEN <= OLDEST_VERSION)
            return next(oldest, defaults[0] if len(defaults) == 1 else None)
        if not module.image.versions and self.scope.names.get(wanted.library or "") is module:
            raise Unmodelled(f"{module} has lost its versions, which only some glibcs survive")
        for symbol in symbols:
            defined = module.image.versions.get(symbol.versym & ~VERSYM_HIDDEN)
            if defined is None and symbol in defaults:
                return symbol  # A definition without a version may stand in for any.
            if defined and (defined.name, defined.hash) == (wanted.name, wanted.hash):
                return symbol
        return None
