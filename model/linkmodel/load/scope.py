"""Gathering the modules, in the order in which names are looked for (rule load.scope).

The program comes first, then LD_PRELOAD's libraries, then the needed ones, breadth first. All of
them are loaded before any code runs, however lazy the binding (rule load.libraries-at-start).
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
UNMODELLED_TAGS: dict[int, str] = {
    **{tag.value: f"DT_{tag.name}" for tag in (DT.ANDROID_REL, DT.ANDROID_RELA, DT.ANDROID_RELR)},
    0x6FFFFEFB: "DT_DEPAUDIT",
    0x6FFFFEFC: "DT_AUDIT",
    0x7FFFFFFD: "DT_AUXILIARY",
    0x7FFFFFFF: "DT_FILTER",
}
MODELLED_VARIABLES = {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_BIND_NOW", "LD_BIND_NOT", "LD_DEBUG"}


@dataclass(frozen=True)
class Scope:
    start: Start
    dialect: LoaderDialect
    modules: tuple[Module, ...]
    """In the order of look-up."""
    interpreter: Module | None
    """It is always in memory, but among `modules` only if one of them needs it. None if the CPU's
    own is not installed, so that the model has only the program's files to go by."""
    needs: Mapping[Module, tuple[Module, ...]]
    """The program needs the preloaded libraries too."""
    names: Mapping[str, Module]
    """Every name that a module answers to."""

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
        raise Unmodelled(f"{scope.interpreter} is needed without libc, which few releases survive")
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
            with suppress(Refused):  # The program runs without it.
                self._load(name, program if self.dialect.preloads_for_program else None)
        preloaded = tuple(self.modules[1:])
        needs = {}
        for module in self.modules:  # The list grows as it is walked: breadth first.
            _check_modelled(module)
            needs[module] = tuple(self._load(name, module) for name in module.image.needed)
        needs[program] = preloaded + needs[program]
        return Scope(start, self.dialect, tuple(self.modules), self.interpreter, needs, self.names)

    def _load(self, name: str, asker: Module | None) -> Module:
        """A library is loaded once, by whatever names it is asked for."""
        if self.interpreter and name.startswith(self.dialect.own_names):
            module = self.interpreter
        elif name in self.names:
            module = self.names[name]
        else:
            found = self.search.find(name, asker)
            loaded = filter(None, (*self.modules[1:], self.interpreter))
            module = next((m for m in loaded if m.path.samefile(found.path)), found)
            self._register(module, name)
        if module not in self.modules:
            self.modules.append(module)
        return module

    def _register(self, module: Module, name: str | None) -> None:
        soname = module.image.tag_string(DT.SONAME) if self.dialect.matches_soname else None
        for alias in (name, soname):
            if alias and "$" not in alias:  # With $ORIGIN, one name means many files.
                self.names.setdefault(alias, module)


def _check_modelled(module: Module) -> None:
    module.image.required(DT.SYMTAB)
    form = module.arch.relocation_format
    other_form = {tag: f"DT_{tag.name}" for tag in (DT.REL, DT.RELA) if tag != form.table_tag}
    variant = module.arch.variant_calls
    own_tags = {variant.tag: variant.tag_name} if variant else {}
    for tag, name in (*other_form.items(), *UNMODELLED_TAGS.items(), *own_tags.items()):
        if tag in module.image.tags:
            raise Unmodelled(f"{module} has {name}")
    for tag, usual in ((DT.PLTREL, form.table_tag), (form.entry_size_tag, form.record.size)):
        if module.image.tags.get(tag, usual) != usual:
            raise Unmodelled(f"DT_{tag.name} of {module} does not describe this CPU's relocations")
    if module.image.tags.get(DT.FLAGS_1, 0) & DF_1.NODEFLIB:
        raise Unmodelled(f"{module} has DF_1_NODEFLIB")


def _check_versions(scope: Scope) -> None:
    """A library that is too old is noticed at once, not at some later call (rule load.version)."""
    for module in scope.modules:
        # An older glibc would pass over DT_RELR in silence, so a module must rule that one out.
        image, libc = module.image, scope.dialect.c_library
        is_packed = DT.RELR in image.tags and DT.VERNEED in image.tags and libc in image.needed
        if is_packed and all(wanted.name != RELR_VERSION for wanted in image.versions.values()):
            raise Refused("load.version", f"{module} has DT_RELR and does not need {RELR_VERSION}")
        for wanted in module.image.versions.values():
            if wanted.library is None:
                continue
            library = scope.names.get(wanted.library)
            if library is None:
                raise Unmodelled(f"{module} wants a version of {wanted.library}, an unknown name")
            defined = {(v.name, v.hash) for v in library.image.versions.values() if not v.library}
            is_excused = wanted.flags & VER_FLG_WEAK or DT.VERDEF not in library.image.tags
            if (wanted.name, wanted.hash) not in defined and not is_excused:
                message = f"{library} lacks version {wanted.name}, which {module} needs"
                raise Refused("load.version", message)
