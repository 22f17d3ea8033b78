"""Drawing a program at random from the tables."""

from dataclasses import replace
from random import Random
from string import ascii_lowercase

from linkspec.generate.conditions import Properties, holds
from linkspec.generate.programs.program import PROGRAM, Module, Part, Program, Unit, properties_of
from linkspec.generate.programs.tables import Scope, features, groups
from linkspec.toolchain.compiler import Compiler

# A static program takes several times as long to audit, as all of libc's code is in it.
_KINDS = {("-pie",): 9, (): 9, ("-static",): 1, ("-static", "-pie"): 1}
_LIBRARIES = (("one",), ("one",), ("one", "two"), ("plugin", "one"), ("plugin",), ())
_FEATURES = 14
"""How many are drawn. Starting the tools costs more than a feature does, so a program has many."""
_PLACEMENTS = 4
"""How often a feature is placed anew if its conditions do not hold."""
_CXX_ODDS = 0.4


def draw_program(random: Random, compiler: Compiler) -> Program:
    (kind,) = random.choices(list(_KINDS), list(_KINDS.values()))
    program = Program(compiler, kind=kind)
    names = () if "-static" in kind else random.choice(_LIBRARIES)
    has_dlopen = "libc" in program.properties
    libraries = (Module(name, is_plugin=name == "plugin" and has_dlopen) for name in names)
    program = replace(program, libraries=tuple(libraries))
    program = replace(program, flags=_draw_settings(random, "program", program.properties))
    program = with_new_options(random, _with_units(random, program))
    return replace(program, parts=_draw_parts(random, program)).valid()


def with_new_options(random: Random, program: Program) -> Program:
    main, *libraries = (
        replace(module, options=_draw_settings(random, "link", program.properties | module.kinds))
        for module in program.modules
    )
    return replace(program, main=main, libraries=tuple(libraries))


def _draw_settings(random: Random, scope: Scope, properties: Properties) -> tuple[str, ...]:
    drawn: tuple[str, ...] = ()
    for group in (group for group in groups(scope) if random.random() < group.odds):
        known = properties | properties_of(scope, drawn)
        if fitting := [text for text, each in group.one_of.items() if holds(each.only, known)]:
            drawn += (random.choice(fitting),)
    return drawn


def _with_units(random: Random, program: Program) -> Program:
    letters, modules = iter(ascii_lowercase), []
    for module in program.modules:
        count = random.choice((2, 3) if module.name == PROGRAM else (1, 2))
        around = program.properties | module.kinds
        units = tuple(
            Unit(next(letters), random.random() < 0.2, _draw_settings(random, "unit", around))
            for _ in range(count)
        )
        modules.append(replace(module, units=units))
    return replace(program, main=modules[0], libraries=tuple(modules[1:]))


def _draw_parts(random: Random, program: Program) -> tuple[Part, ...]:
    languages = ("c", "c++") if random.random() < _CXX_ODDS else ("c",)
    names = [
        name
        for name, feature in features().items()
        if feature.language in languages and random.random() < feature.odds
    ]
    random.shuffle(names)
    units = [unit.name for module in program.modules for unit in module.units]
    parts: list[Part] = []
    for name in names:
        feature = features()[name]
        variants = tuple(random.choice(list(axis)) for axis in feature.variants)
        for _ in range(_PLACEMENTS):
            user, provider, other, *_ = *random.sample(units, len(units)), ""
            part = Part(name, len(parts) + 1, user, provider, other, variants)
            if valid := program.valid_part(part):
                parts.append(valid)
                break
        if len(parts) == _FEATURES:
            break
    return tuple(parts)
