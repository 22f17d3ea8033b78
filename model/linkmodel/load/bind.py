"""Finding the definition of a symbol (rule load.scope).

An ELF module does not record which library is to supply an undefined symbol. The loader goes
through the global scope in order, looks the name up in each module's hash table, and takes the
first definition. Unlike a linker, it does not prefer a strong definition to a weak one.

The search starts with the program even if the module that refers to the symbol defines it too. So
an earlier module can replace a library's function, even for that library's own calls. This is
called interposition, or preemption. It is how LD_PRELOAD can replace `malloc`, and it is why a
library reaches its own exported symbols through the GOT and the PLT. A library can opt out with
hidden or protected visibility, or with -Bsymbolic.

If the reference names a version, such as `memcpy@GLIBC_2.14`, the definition must have that version
or none. If no module defines the symbol, a weak reference gets the address zero, and any other is
an error.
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
    """What a symbol is looked up for, which decides what counts as its definition."""

    ADDRESS = auto()
    """To take its address. A program's canonical PLT entry then counts, so that all modules see one
    address for a function (rule relocation.one-address). Its symbol is undefined, but has a
    value."""
    DEFINITION = auto()
    """To call it through the PLT, or for TLS. A canonical PLT entry does not count, or that entry
    would jump to itself."""
    COPY = auto()
    """To find the original of a variable that is copied into the program, so the program is skipped
    (rule relocation.copy)."""


class Definition(NamedTuple):
    module: Module
    symbol: DynamicSymbol


class Binder:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.dialect = scope, scope.dialect
        self._unique: dict[str, Definition] = {}

    def bind(self, module: Module, reference: DynamicSymbol, purpose: Purpose) -> Definition | None:
        """None for a weak reference with no definition (rule resolution.weak-undefined-is-zero)."""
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
        """A protected or hidden symbol cannot be interposed (rule visibility.protected)."""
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
        """Chooses among the versions of a symbol that one module defines (rule load.version)."""
        defaults = [symbol for symbol in symbols if not symbol.is_hidden_version]
        if not self.dialect.versions:
            return next(iter(defaults), None)
        if wanted is None:
            # The module was linked before the library had versions, so it gets the oldest.
            oldest = (s for s in symbols if s.versym & ~VERSYM_HIDDEN <= OLDEST_VERSION)
            return next(oldest, defaults[0] if len(defaults) == 1 else None)
        if not module.image.versions and self.scope.names.get(wanted.library or "") is module:
            raise Unmodelled(f"{module} no longer has versions, which only some glibcs accept")
        for symbol in symbols:
            defined = module.image.versions.get(symbol.versym & ~VERSYM_HIDDEN)
            if defined is None and symbol in defaults:
                return symbol  # A definition without a version satisfies any.
            if defined and (defined.name, defined.hash) == (wanted.name, wanted.hash):
                return symbol
        return None
