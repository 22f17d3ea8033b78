"""The handout: the public stages with their points, and all that the cases ask of a linker."""

import shlex
import textwrap
from collections.abc import Iterator, Mapping

from linkspec.explain.layout import columns, indented
from linkspec.grade.assignment import Assignment
from linkspec.grade.exercise import Exercise, Requirements
from linkspec.grade.format import Rubric
from linkspec.grade.requirements import items
from linkspec.grade.score import shown, shown_with_unit
from linkspec.toolchain.compiler import Compiler

_HEADINGS = {
    "entry": "A program starts at",
    "options": "Options",
    "inputs": "Inputs",
    "relocations": "Relocation types",
    "sections": "Loaded sections",
    "unloaded": "Other sections, which may be dropped",
    "symbols": "Kinds of symbol",
    "made": "Names that inputs may leave for the linker to define",
    "errors": "Errors that it must report",
    "dialect": "Where linkers differ, yours must follow",
}
_WRAPPER = textwrap.TextWrapper(96, subsequent_indent="    ", break_on_hyphens=False)
_MARKING = (
    "A case earns its points if the program is right as the kernel would load it, and the rule "
    "that the case is about holds. Addresses and the order of sections are free"
)


def handout(assignment: Assignment, cases: Mapping[str, Exercise], compiler: Compiler) -> str:
    """Write the handout. To be fair it lists what hidden cases need, but it does not name them."""
    rubric, limits = assignment.rubric, assignment.rubric.limits
    requirements = frozenset(need for case in cases.values() for need in case.requirements)
    words = ["INPUT..." if word == "{inputs}" else word for word in rubric.adapter.arguments]
    refusal = "exit with a status other than 0"
    if rubric.adapter.abort_is_refusal:
        refusal += ", or abort,"
    listed = {item for _, item in requirements}
    form = dict.fromkeys(entry.stage for entry in assignment.public().entries if entry.form)
    rows = {
        "A folder is built with": rubric.build.command or "make, if it has a Makefile",
        "The program in it is named": " or ".join(rubric.build.linker),
        "If no file has such a name": "the folder's only executable or script is run",
        "Your linker is called as": " ".join(["LINKER", *words]).replace("{output}", "OUT"),
        "It writes": _output(rubric),
        **{heading: ", ".join(items(requirements, key)) for key, heading in _HEADINGS.items()},
        "Also needed": ", ".join(item for item in rubric.handout.also if item not in listed),
        "To refuse a link": f"{refusal} and name the symbol"
        if items(requirements, "errors")
        else "",
        "Marking": _MARKING,
        "A fault that leaves the program right costs points only in the stage": ", ".join(form),
        "Rules that are never marked": ", ".join(_never_counted(assignment)),
        "Limits for a link": f"{limits.seconds:g} s of CPU time, {limits.memory_mb} MiB of memory, "
        f"{limits.disk_mb} MiB of files",
        "Programs and libraries that it may use": ", ".join(rubric.helpers),
    }
    lines = [assignment.title, "", *_stages(assignment, cases), ""]
    for heading, text in rows.items():
        lines += _WRAPPER.wrap(text and f"{heading}: {text.strip()}")
    return "\n".join([*lines, *_compiler(requirements, compiler)]) + "\n"


def _stages(assignment: Assignment, cases: Mapping[str, Exercise]) -> Iterator[str]:
    public = assignment.public()
    for stage in public.stages:
        entries = [entry for entry in public.entries if entry.stage == stage]
        title = "" if public.stage_title(stage) == stage else f": {public.stage_title(stage)}"
        yield f"Stage {stage}{title} ({shown_with_unit(sum(entry.points for entry in entries))})"
        rows = [(shown(entry.points), entry.id, cases[entry.id].spec.title) for entry in entries]
        yield from indented(columns(rows))
    points = sum(entry.points for entry in public.entries)
    yield f"These cases are worth {shown_with_unit(points)} in all."


def _output(rubric: Rubric) -> str:
    output_name = rubric.adapter.output.format(output="OUT", stem="OUT without its suffix")
    text = f"{output_name}, as ELF for {rubric.arch}"
    if rubric.startup == "given":
        return text
    driver = "gcc -no-pie" if rubric.startup == "gcc" else rubric.startup
    return (
        f"{text}. The inputs have `main` and no start-up code. Write one relocatable object with "
        f"each global name once, which is then linked by `{driver}`; or, if gcc is a helper, run "
        "that command yourself and write the program"
    )


def _compiler(requirements: Requirements, compiler: Compiler) -> Iterator[str]:
    """Yield the compiler's flags. These lines are not wrapped, so that they can be copied."""
    used = [shlex.split(flags) for flags in items(requirements, "flags")]
    common = [flag for flag in next(iter(used), []) if all(flag in flags for flags in used)]
    yield f"Compiler: {shlex.join(common)} ({compiler.version})"
    others = {shlex.join(flag for flag in flags if flag not in common) for flags in used} - {""}
    if others:
        yield f"Some sources have further flags: {'; '.join(sorted(others))}"


def _never_counted(assignment: Assignment) -> list[str]:
    return sorted(frozenset.intersection(*map(assignment.ignored_rules, assignment.entries)))
