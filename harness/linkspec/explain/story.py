"""Puts the chapters of `explain` together, and ends them with the verdict."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from linkspec.explain.chapters import Chapters
from linkspec.explain.layout import Lines, counted, indented, paragraph, prose
from linkspec.judge.examine import AnyExamination
from linkspec.report.result import Result
from linkspec.report.text import describe, printable
from linkspec.rules import RULES
from linkspec.toolchain.linker import Linker

_MODULES = {"elf": "elf.chapters", "macho": "macho", "pe": "pe"}


def chapters_of(format_name: str) -> Chapters[Any, Any]:
    """Each format's chapters import its whole backend, so only those that are needed are loaded."""
    module = import_module(f"linkspec.explain.{_MODULES[format_name]}")
    chapters: Chapters[Any, Any] = module.CHAPTERS
    return chapters


def tell_story(
    result: Result, found: AnyExamination | None, linker: Linker, preface: Sequence[str] = ()
) -> str:
    """`preface` follows the title, and says where the story's commands can be typed."""
    lines = prose(result.title)
    if result.rule:
        lines += prose(f"rule {result.rule}: {RULES[result.rule].says}")
        lines += prose(f"source: {RULES[result.rule].source}")
    if found:
        lines += preface
    chapters = [*chapters_of(found.spec.format).tell(found, linker)] if found else []
    chapters.append(("Verdict", _tell_verdict(result)))
    for number, (title, chapter) in enumerate(chapters, 1):
        heading = f"{number}. {title}"
        lines += ["", "", heading, "=" * len(heading), *chapter]
    return printable("\n".join(lines))


def _tell_verdict(result: Result) -> Lines:
    if result.dialect:
        answers = "; ".join(f"{choice}: {answer}" for choice, answer in result.dialect.items())
        yield from paragraph(f"Correct linkers differ on some points. This one chooses {answers}.")
    if result.checked or result.unchecked:
        total = counted(result.checked + result.unchecked, "relocation")
        verb = "was" if result.checked == 1 else "were"
        text = f"Of {total}, including those of the runtime, {result.checked:,} {verb} checked."
        yield from paragraph(text)
    if result.notes:
        yield from ("", "Notes:", *indented(result.notes))
    yield from ("", *describe(result).splitlines())
