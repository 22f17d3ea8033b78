"""Works out what a rubric's cases ask of a linker, from their compiled inputs."""

import shlex
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from linkmodel.formats.elf.abi import SHN, STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.backend import ElfExamination
from linkspec.grade.assignment import Assignment
from linkspec.grade.exercise import Exercise, Requirements
from linkspec.grade.format import HandoutLimits
from linkspec.spec.errors import Problem

_LIMITED = ("relocations", "sections", "options")
"""The headings for which a rubric's `handout` has a list."""
_NEEDED = (*_LIMITED, "inputs", "symbols", "errors", "entry", "made")
_SPECIAL_SECTIONS: dict[int, str] = {SHN.ABS: "absolute", SHN.COMMON: "COMMON"}


def requirements_of(
    found: ElfExamination, exercise: Exercise, pins: Mapping[str, str]
) -> Requirements:
    requirements = {("dialect", f"{choice}: {answer}") for choice, answer in pins.items()}
    for step in (step for step in exercise.asked_steps if step.output in found.predictions):
        for option in parse_command(exercise.arguments_of(step), found.build.folder).options:
            requirements.add(("options", _spelling(option)))
        if isinstance(plan := found.predictions[step.output], Plan):
            requirements.update(_plan_requirements(plan, exercise))
    errors = (facts.error for facts in found.spec.expect.values())
    requirements.update(("errors", error.kind.value) for error in errors if error)
    # A command is the compiler, its flags, and then `-c SOURCE -o OBJECT`.
    own = (each for each in found.build.compilations if each.source in exercise.spec.sources)
    requirements.update(("flags", shlex.join(each.command[1:-4])) for each in own)
    return frozenset(requirements)


def own_objects(plan: Plan, exercise: Exercise) -> list[ElfFile]:
    """Return the objects that the submission links, without those that gcc adds afterwards."""
    is_all = exercise.startup_options is None
    return [f for f in plan.objects if is_all or f.name.partition("(")[0] in exercise.files]


def _spelling(option: tuple[str, ...]) -> str:
    word = option[0]
    if word == "-z":
        return " ".join(option)
    return word[:2] if word.startswith(("-l", "-L")) else word.partition("=")[0]


def _plan_requirements(plan: Plan, exercise: Exercise) -> Iterator[tuple[str, str]]:
    is_all, objects = exercise.startup_options is None, own_objects(plan, exercise)
    kinds = {
        "objects": objects,
        "archives": [name for name in plan.archives if is_all or name in exercise.files],
        "shared libraries": [lib for lib in plan.libraries if is_all or lib.name in exercise.files],
    }
    yield from (("inputs", kind) for kind, files in kinds.items() if files)
    if is_all and plan.entry and plan.command.is_program:
        yield "entry", plan.command.entry or plan.entry.name
    for file in objects:
        targets = (plan.symbols.get(symbol.name) for symbol in global_symbols(file))
        yield from (("made", t.name) for t in targets if t and t.definition.kind is Kind.LINKER)
        yield from (("symbols", kind) for kind in _symbol_kinds(file))
        for section in file.sections:
            if section.is_loaded:
                yield "sections", section.name
                types = {relocation.type for relocation in section.relocations}
                yield from (("relocations", plan.arch.relocation_name(t)) for t in types)
            elif section.name and not section.name.startswith((".rel", ".symtab", ".s")):
                yield "unloaded", section.name


def _symbol_kinds(file: ElfFile) -> Iterator[str]:
    for symbol in file.symbols[1:]:
        yield STB(symbol.bind).name.lower()
        if symbol.bind != STB.LOCAL and symbol.shndx in _SPECIAL_SECTIONS:
            yield _SPECIAL_SECTIONS[symbol.shndx]
        if symbol.visibility:
            yield ("internal", "hidden", "protected")[symbol.visibility - 1]
    if file.groups:
        yield "COMDAT groups"


def items(requirements: Requirements, key: str) -> list[str]:
    return sorted(item for heading, item in requirements if heading == key)


def _is_listed(limits: HandoutLimits, key: str, item: str) -> bool:
    patterns = getattr(limits, key) if key in _LIMITED else None
    return item in limits.also or any(fnmatchcase(item, pattern) for pattern in patterns or ())


def unlisted_requirements(limits: HandoutLimits, requirements: Requirements) -> Iterator[str]:
    for key in _LIMITED:
        for item in items(requirements, key):
            if getattr(limits, key) is not None and not _is_listed(limits, key, item):
                yield f"it needs {item}, which the rubric's `handout.{key}` does not list"


def only_hidden(assignment: Assignment, cases: Mapping[str, Exercise]) -> dict[str, Requirements]:
    """Map each hidden case to the requirements that it has and no public case has."""
    public = {
        need for entry in assignment.public().entries for need in cases[entry.id].requirements
    }
    return {
        entry.id: frozenset(n for n in cases[entry.id].requirements - public if n[0] in _NEEDED)
        for entry in assignment.entries
        if entry.hidden
    }


def unannounced(assignment: Assignment, cases: Mapping[str, Exercise]) -> Iterator[Problem]:
    """Report hidden cases that need something which no public case or handout entry announces."""
    limits, needs = assignment.rubric.handout, only_hidden(assignment, cases)
    for entry in (entry for entry in assignment.entries if entry.hidden):
        if omitted := sorted(
            item for key, item in needs[entry.id] if not _is_listed(limits, key, item)
        ):
            listed = ", ".join(omitted)
            yield entry.problem(
                f"this hidden case needs what the public handout omits: {listed}\n"
                f"  add a public case that needs it, or list it: `handout: {{also: [{listed}]}}`"
            )
