"""A generated program as plain data: its features, where their files go, and its settings.

Any item may be removed and any field reset to its default, which is how a program is shrunk.
`Program.valid` then leaves out whatever no longer meets its conditions.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from linkspec.generate.conditions import Properties, holds
from linkspec.generate.programs.tables import Feature, Role, Scope, features, settings
from linkspec.generate.programs.toolchain import compiler_takes, has_libc, toolchain_properties
from linkspec.generate.shrink import NOT_SHRUNK
from linkspec.toolchain.compiler import Compiler

PROGRAM = "app"
PARTIAL_LINK = "-r"
_LTO_FLAGS = {"-flto": "", "-flto=thin": "-thin"}
_CONDITIONAL_LINE = re.compile(r"^(.*) // if (.*)\n", re.MULTILINE)

LinkerTakes = Callable[[str, Mapping[str, str]], bool]
"""Whether the linker supports an option, given the files that the option names."""


def _takes_all(option: str, files: Mapping[str, str]) -> bool:
    return True


@dataclass(frozen=True)
class Unit:
    """A source file, or one for C and one for C++, with its own compiler flags."""

    name: str
    is_member: bool = False
    """Its object goes into the module's archive."""
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    """The program itself, or a shared library."""

    name: str
    is_plugin: bool = False
    """The program loads it with `dlopen`."""
    units: tuple[Unit, ...] = ()
    options: tuple[str, ...] = ()

    @property
    def output(self) -> str:
        return PROGRAM if self.name == PROGRAM else f"lib{self.name}.so"

    @property
    def kinds(self) -> set[str]:
        if self.name == PROGRAM:
            return {"program"}
        return {"shared", "plugin" if self.is_plugin else "library"}


@dataclass(frozen=True)
class Part:
    """One use of a feature. A role that names no unit gets a plain object in the program."""

    name: str
    number: int
    """It goes into the part's symbol names."""
    user: str = ""
    provider: str = ""
    other: str = ""
    variants: tuple[str, ...] = ()

    @property
    def feature(self) -> Feature:
        return features()[self.name]

    @property
    def chosen(self) -> list[str]:
        """A variant for every axis."""
        axes = self.feature.variants
        return [next((v for v in axis if v in self.variants), next(iter(axis))) for axis in axes]

    def expand(self, template: str, properties: Properties = frozenset()) -> str:
        """Fill in the variants' words and the suffix, and drop the lines that do not apply."""
        text = _CONDITIONAL_LINE.sub(
            lambda line: f"{line[1]}\n" if holds(line[2], properties) else "", template
        )
        for axis, name in zip(self.feature.variants, self.chosen, strict=True):
            for word in {word for variant in axis.values() for word in variant if word.isupper()}:
                value = axis[name].get(word, "")
                text = re.sub(rf"\b{word}\b" if value else rf"\b{word}\b ?", value, text)
        return text.replace("$", f"_f{self.number}")

    @property
    def files(self) -> dict[str, str]:
        return {self.expand(name): self.expand(text) for name, text in self.feature.files.items()}


class Place(NamedTuple):
    module: Module
    unit: Unit


@dataclass(frozen=True)
class Program:
    """Shrinking starts with the last field, so those that save the most time come last."""

    compiler: Compiler = field(metadata=NOT_SHRUNK, repr=False)
    flags: tuple[str, ...] = ()
    """For every source."""
    main: Module = Module(PROGRAM)
    libraries: tuple[Module, ...] = ()
    """Each is linked against the later ones that are not plugins."""
    parts: tuple[Part, ...] = ()
    kind: tuple[str, ...] = ()
    """Any of `-static` and `-pie`."""

    @property
    def modules(self) -> tuple[Module, ...]:
        return self.main, *self.libraries

    @property
    def options(self) -> tuple[str, ...]:
        options = (option for module in self.modules for option in module.options)
        return tuple(dict.fromkeys(option for option in options if option != PARTIAL_LINK))

    @property
    def mode(self) -> str:
        """The option by which a compiler's driver makes this kind of program."""
        return "".join(self.kind) or "-no-pie"

    @property
    def lto(self) -> str | None:
        """As a spec's `lto` key."""
        family = self.compiler.family
        return next((family + _LTO_FLAGS[f] for f in self.flags if f in _LTO_FLAGS), None)

    def without_lto(self) -> "Program":
        return replace(self, flags=tuple(flag for flag in self.flags if flag not in _LTO_FLAGS))

    @property
    def properties(self) -> Properties:
        own = {"pie" if "-pie" in self.kind else "fixed"}
        own.add("static" if "-static" in self.kind else "dynamic")
        if self.libraries:
            own.add("libraries")
        return toolchain_properties(self.compiler) | own | properties_of("program", self.flags)

    def linked_against(self, module: Module) -> list[Module]:
        later = self.modules[self.modules.index(module) + 1 :]
        return [library for library in later if not library.is_plugin]

    def places(self, part: Part) -> dict[Role, Place]:
        named = {u.name: Place(module, u) for module in self.modules for u in module.units}
        return {
            role: named.get(getattr(part, role))
            or Place(self.main, Unit("main" if role == "user" else role))
            for role in part.feature.roles
        }

    def properties_for(self, part: Part) -> Properties:
        places, found = self.places(part), {*self.properties, *part.chosen}
        for role, (module, unit) in places.items():
            own = module.kinds | properties_of("link", module.options)
            own |= properties_of("unit", unit.flags) | ({"member"} if unit.is_member else set())
            found |= own | {f"{role}:{word}" for word in own}
        user, modules = places["user"].module, {place.module for place in places.values()}
        found.add("together" if len(modules) == 1 else "apart")
        if modules <= {user, *self.linked_against(user)}:
            found.add("linked")
        return Properties(found)

    def valid(self, linker_takes: LinkerTakes = _takes_all) -> "Program":
        """Without what is unused, what fails its condition, and what the toolchain lacks."""
        program = self._with_valid_settings(linker_takes)
        parts = (program.valid_part(part, linker_takes) for part in program.parts)
        program = replace(program, parts=tuple(filter(None, parts)))._without_unused_units()
        return program if program == self else program.valid(linker_takes)

    def _with_valid_settings(self, linker_takes: LinkerTakes) -> "Program":
        program, compiler = self, self.compiler
        if "-static" in self.kind and (self.libraries or not has_libc(compiler, self.mode)):
            program = replace(self, kind=self.kind[1:])

        def kept(scope: Scope, texts: Iterable[str], properties: Properties) -> tuple[str, ...]:
            found: tuple[str, ...] = ()
            for text in texts:
                setting = settings(scope)[text]
                if holds(setting.only, properties | properties_of(scope, found)) and (
                    linker_takes(text, setting.files)
                    if scope == "link"
                    else compiler_takes(compiler, text, setting.has_runtime)
                ):
                    found += (text,)
            return found

        flags = kept("program", self.flags, replace(program, flags=()).properties)
        program = replace(program, flags=flags)

        def valid_module(module: Module) -> Module:
            around = program.properties | module.kinds
            units = tuple(replace(u, flags=kept("unit", u.flags, around)) for u in module.units)
            return replace(module, units=units, options=kept("link", module.options, around))

        main, *libraries = map(valid_module, program.modules)
        return replace(program, main=main, libraries=tuple(libraries))

    def valid_part(self, part: Part, linker_takes: LinkerTakes = _takes_all) -> Part | None:
        feature, properties = part.feature, self.properties_for(part)
        conditions = {n: v.get("only", "") for axis in feature.variants for n, v in axis.items()}
        part = replace(
            part, variants=tuple(v for v in part.variants if holds(conditions[v], properties))
        )
        is_valid = (
            holds(feature.only, properties)
            and (feature.language == "c" or "c++" in properties)
            # No other module can refer to a plugin's names.
            and holds("together or !provider:plugin|other:plugin", properties)
            and all(linker_takes(part.expand(o), part.files) for o in feature.options.values())
        )
        return part if is_valid else None

    def _without_unused_units(self) -> "Program":
        used = {place.unit for part in self.parts for place in self.places(part).values()}
        main, *libraries = (
            replace(module, units=tuple(unit for unit in module.units if unit in used))
            for module in self.modules
        )
        return replace(self, main=main, libraries=tuple(each for each in libraries if each.units))


@cache
def properties_of(scope: Scope, texts: tuple[str, ...]) -> Properties:
    """Each flag or option with and without its value, and what the table says that it means."""
    words = [word for text in texts for word in text.replace("-z ", "-z:").split()]
    meanings = filter(None, (settings(scope)[text].means for text in texts))
    return Properties([*words, *(word.partition("=")[0] for word in words), *meanings])
