"""Loading all the libraries, in the order in which symbols are searched for (rule load.scope).

The loader keeps one list of modules, the global scope. The program comes first, then the libraries
in LD_PRELOAD, and then those that are needed, breadth first. If app needs liba and libb, and liba
needs libx, the scope is

    app, liba, libb, libx

A library is loaded only once, however many modules need it. The order matters because the first
module that defines a symbol supplies it to all of them: see bind.py.

All the libraries are loaded before any code runs. So a missing library stops the program from
starting, even if none of its functions is ever called (rule load.libraries-at-start).
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import DF_1, DT
from linkmodel.load.dialect import LoaderDialect, dialect_of
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.map import check_relro
from linkmodel.load.module import Module, Start, open_image
from linkmodel.load.search import Search

VER_FLG_WEAK = 2
RELR_VERSION = "GLIBC_ABI_DT_RELR"
UNMODELLED_TAGS = (
    *(DT.ANDROID_REL, DT.ANDROID_RELA, DT.ANDROID_RELR),
    *(DT.DEPAUDIT, DT.AUDIT, DT.AUXILIARY, DT.FILTER),
)
MODELLED_VARIABLES = {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_BIND_NOW", "LD_BIND_NOT", "LD_DEBUG"}


@dataclass(frozen=True)
class Scope:
    start: Start
    dialect: LoaderDialect
    modules: tuple[Module, ...]
    """In the order in which they are searched for a symbol."""
    interpreter: Module | None
    """ld.so. It is always in memory, but is among `modules` only if one of them needs it. None if
    ld.so is not installed for this CPU."""
    needs: Mapping[Module, tuple[Module, ...]]
    """The libraries that each module needs directly. The preloaded ones count as the program's."""
    names: Mapping[str, Module]
    """Each module under every name that refers to it: those in DT_NEEDED, and its DT_SONAME."""

    @property
    def program(self) -> Module:
        return self.modules[0]

    @property
    def arch(self) -> Arch:
        return self.program.arch

    @property
    def in_memory(self) -> tuple[Module, ...]:
        return tuple(dict.fromkeys(filter(None, (*self.modules, self.interpreter))))

    @property
    def runtime(self) -> set[Module]:
        """The interpreter and the C library."""
        return set(filter(None, (self.interpreter, self.names.get(self.dialect.c_library))))


def build_scope(start: Start) -> Scope:
    path = (start.directory / start.program).resolve()
    program = Module(path.name, path, open_image(path))
    if (interpreter := program.image.interpreter) is None:
        raise Unmodelled(f"{program} has no interpreter")
    for variable in start.environment:
        if variable.startswith("LD_") and variable not in MODELLED_VARIABLES:
            raise Unmodelled(f"{variable} is set")
    dialect = dialect_of(interpreter)
    path = start.path(interpreter)
    if not path.is_file() and interpreter != program.arch.interpreter:
        raise Refused("structure.interpreter", f"the interpreter {interpreter} is not found")
    search = Search(start, dialect, program)
    installed = Module(interpreter, path, open_image(path)) if path.is_file() else None
    scope = _ScopeBuilder(search, installed).finish()
    if dialect.versions:
        _check_versions(scope)
    for module in scope.modules:
        check_relro(module.image, by_kernel=module is scope.program)
    if scope.interpreter in scope.modules and dialect.c_library not in scope.names:
        raise Unmodelled(f"{scope.interpreter} is needed without libc, which few loaders support")
    return scope


class _ScopeBuilder:
    def __init__(self, search: Search, interpreter: Module | None) -> None:
        self.search, self.dialect, self.interpreter = search, search.dialect, interpreter
        self.modules = [search.program]
        self.names: dict[str, Module] = {}
        self._register(search.program, None)
        if interpreter:
            self._register(interpreter, interpreter.name)
            if self.dialect.c_library.startswith(self.dialect.own_names):
                self._register(interpreter, self.dialect.c_library)

    def finish(self) -> Scope:
        program, start = self.search.program, self.search.start
        for name in re.findall(r"[^\s:]+", start.environment.get("LD_PRELOAD", "")):
            with suppress(Refused):  # A missing preloaded library is only a warning.
                self._load(name, program if self.dialect.preloads_for_program else None)
        preloaded = tuple(self.modules[1:])
        needs = {}
        for module in self.modules:  # The list grows as it is walked: breadth first.
            _check_modelled(module)
            needs[module] = tuple(self._load(name, module) for name in module.image.needed)
        needs[program] = preloaded + needs[program]
        return Scope(start, self.dialect, tuple(self.modules), self.interpreter, needs, self.names)

    def _load(self, name: str, needed_by: Module | None) -> Module:
        """Returns the module if it is already loaded, under this name or another."""
        if self.interpreter and name.startswith(self.dialect.own_names):
            module = self.interpreter
        elif name in self.names:
            module = self.names[name]
        else:
            found = self.search.find(name, needed_by)
            loaded = filter(None, (*self.modules[1:], self.interpreter))
            module = next((m for m in loaded if m.path.samefile(found.path)), found)
            self._register(module, name)
        if module not in self.modules:
            self.modules.append(module)
        return module

    def _register(self, module: Module, name: str | None) -> None:
        soname = module.image.tag_string(DT.SONAME) if self.dialect.matches_soname else None
        for alias in (name, soname):
            if alias and "$" not in alias:  # A name with $ORIGIN means another file in each folder.
                self.names.setdefault(alias, module)


def _check_modelled(module: Module) -> None:
    """Raises Unmodelled if the module uses a feature that this loader lacks."""
    module.image.required(DT.SYMTAB)
    form = module.arch.relocation_format
    other_form = DT.REL if form.table_tag == DT.RELA else DT.RELA
    unmodelled: dict[int, str] = {tag: f"DT_{tag.name}" for tag in (other_form, *UNMODELLED_TAGS)}
    if variant := module.arch.variant_calls:
        unmodelled[variant.tag] = variant.tag_name
    for tag, name in unmodelled.items():
        if tag in module.image.tags:
            raise Unmodelled(f"{module} has {name}")
    for tag, usual in ((DT.PLTREL, form.table_tag), (form.entry_size_tag, form.record.size)):
        if module.image.tags.get(tag, usual) != usual:
            raise Unmodelled(f"DT_{tag.name} of {module} does not describe this CPU's relocations")
    if module.image.tags.get(DT.FLAGS_1, 0) & DF_1.NODEFLIB:
        raise Unmodelled(f"{module} has DF_1_NODEFLIB")


def _check_versions(scope: Scope) -> None:
    """Each version that a module needs must be in its library. So a library that is too old is
    refused at the start, and not at some later call (rule load.version)."""
    for module in scope.modules:
        # An old glibc would silently ignore DT_RELR. So a module that uses it must need a version
        # which only newer ones define.
        image, libc = module.image, scope.dialect.c_library
        is_packed = DT.RELR in image.tags and DT.VERNEED in image.tags and libc in image.needed
        if is_packed and all(wanted.name != RELR_VERSION for wanted in image.versions.values()):
            raise Refused("load.version", f"{module} has DT_RELR and does not need {RELR_VERSION}")
        for wanted in module.image.versions.values():
            if wanted.library is None:
                continue
            library = scope.names.get(wanted.library)
            if library is None:
                raise Unmodelled(
                    f"{module} needs versions of {wanted.library}, which is not loaded"
                )
            defined = {(v.name, v.hash) for v in library.image.versions.values() if not v.library}
            is_excused = wanted.flags & VER_FLG_WEAK or DT.VERDEF not in library.image.tags
            if (wanted.name, wanted.hash) not in defined and not is_excused:
                message = f"{library} lacks version {wanted.name}, which {module} needs"
                raise Refused("load.version", message)
