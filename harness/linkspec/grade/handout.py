"""What a rubric's cases ask of a linker, read off their real inputs. That list is the handout."""

import shlex
import textwrap
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from linkmodel.formats.elf.abi import SHN, STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkspec.backends.elf.backend import ElfExamination
from linkspec.grade.exercise import Exercise, Requirements
from linkspec.grade.format import HandoutLimits
from linkspec.grade.rubric import Assignment

_HEADINGS = {
    "options": "Options",
    "inputs": "Inputs",
    "relocations": "Relocation types",
    "sections": "Loaded sections",
    "unloaded": "Other sections, which may be dropped",
    "symbols": "Kinds of symbol",
    "errors": "Errors to refuse",
    "dialect": "Pinned choices",
}
_SPECIAL_SECTIONS: dict[int, str] = {SHN.ABS: "absolute", SHN.COMMON: "COMMON"}


def requirements_of(
    found: ElfExamination, exercise: Exercise, pins: Mapping[str, str]
) -> Requirements:
    requirements = {("dialect", f"{choice}: {answer}") for choice, answer in pins.items()}
    for name, prediction in found.predictions.items():
        if name in exercise.given:
            continue
        for option in parse_command(found.links[name].step.arguments, found.build.folder).options:
            requirements.add(("options", _spelling(option)))
        if isinstance(prediction, Plan):
            requirements.update(_plan_requirements(prediction))
    errors = (facts.error for facts in found.spec.expect.values())
    requirements.update(("errors", error.kind.value) for error in errors if error)
    return frozenset(requirements)


def _spelling(option: tuple[str, ...]) -> str:
    word = option[0]
    if word == "-z":
        return " ".join(option)
    return word[:2] if word.startswith(("-l", "-L")) else word.partition("=")[0]


def _plan_requirements(plan: Plan) -> Iterator[tuple[str, str]]:
    kinds = {"objects": plan.objects, "archives": plan.archives, "shared libraries": plan.libraries}
    yield from (("inputs", kind) for kind, files in kinds.items() if files)
    for file in plan.objects:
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


def unlisted_requirements(limits: HandoutLimits, requirements: Requirements) -> Iterator[str]:
    for key, allowed in limits:
        for item in items(requirements, key):
            if allowed is not None and not any(fnmatchcase(item, pattern) for pattern in allowed):
                yield f"it needs {item}, which the rubric's `handout.{key}` does not list"


def handout(assignment: Assignment, requirements: Requirements, compiler: str) -> str:
    """It lists what hidden cases need too, or they would be unfair, but not their names."""
    rubric = assignment.rubric
    words = ["INPUT..." if word == "{inputs}" else word for word in rubric.adapter.arguments]
    refusal = "exit with a status other than 0"
    if rubric.adapter.abort_is_refusal:
        refusal += ", or abort,"
    limits, has_errors = rubric.limits, items(requirements, "errors")
    lands = rubric.adapter.output.format(output="OUT", stem="OUT without its suffix")
    rows = {
        "A folder is built with": rubric.build.command or "make, if it has a Makefile",
        "The program in it is named": " or ".join(rubric.build.linker),
        "Your linker is called as": " ".join(["LINKER", *words]).replace("{output}", "OUT"),
        "It writes": f"{lands}, as ELF for {rubric.arch}",
        **{heading: ", ".join(items(requirements, key)) for key, heading in _HEADINGS.items()},
        "To refuse a link": f"{refusal} and name the symbol" if has_errors else "",
        "Rules that count in no case": ", ".join(_never_counted(assignment)),
        "Compiler": shlex.join(rubric.cflags) + f" ({compiler})",
        "Limits for a link": f"{limits.seconds:g} s, {limits.memory_mb} MB of memory, "
        f"{limits.disk_mb} MB of files",
        "Helpers that it may use": ", ".join(rubric.helpers),
    }
    lines = [assignment.title, ""]
    wrapper = textwrap.TextWrapper(96, subsequent_indent="    ", break_on_hyphens=False)
    for heading, text in rows.items():
        lines += wrapper.wrap(text and f"{heading}: {text.strip()}")
    return "\n".join(lines) + "\n"


def _never_counted(assignment: Assignment) -> list[str]:
    return sorted(frozenset.intersection(*map(assignment.ignored_rules, assignment.entries)))
