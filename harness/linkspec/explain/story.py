"""The whole story, in the order in which it happened. It shows what the judge saw, and no more."""

from collections.abc import Iterator

from linkspec.explain import macho, pe
from linkspec.explain.elf.links import tell_archive, tell_link
from linkspec.explain.elf.objects import tell_objects
from linkspec.explain.elf.running import tell_run
from linkspec.explain.layout import Lines, counted, indented, paragraph, prose
from linkspec.explain.stages import tell_stages
from linkspec.judge.examine import AnyExamination
from linkspec.report.result import Result
from linkspec.report.text import describe, printable
from linkspec.rules import RULES
from linkspec.toolchain.linker import Linker


def tell_story(result: Result, found: AnyExamination | None, linker: Linker) -> str:
    lines = prose(result.title)
    if result.rule:
        lines += prose(f"rule {result.rule}: {RULES[result.rule].says}")
    chapters = [*(_chapters(found, linker) if found else ()), ("Verdict", _tell_verdict(result))]
    for number, (title, chapter) in enumerate(chapters, 1):
        heading = f"{number}. {title}"
        lines += ["", "", heading, "=" * len(heading), *chapter]
    return printable("\n".join(lines))


def _chapters(found: AnyExamination, linker: Linker) -> Iterator[tuple[str, Lines]]:
    if found.spec.format != "elf":
        yield from {"macho": macho, "pe": pe}[found.spec.format].chapters(found, linker)
        return
    yield "Preprocess, compile, assemble", tell_stages(found.build)
    yield "Inside the objects", tell_objects(found.build)
    for step in found.build.steps:
        if step.is_archive:
            yield f"Archive {step.output}", tell_archive(step)
        elif step.output in found.links:
            yield f"Link {step.output}", tell_link(step, found, linker)
        else:
            break
    if found.spec.run and found.trace:
        yield "Load and run", tell_run(found, found.spec.run, found.trace)


def _tell_verdict(result: Result) -> Lines:
    if result.dialect:
        answers = "; ".join(f"{choice}: {answer}" for choice, answer in result.dialect.items())
        yield from paragraph(f"Where sound linkers differ, this one answers {answers}.")
    if result.checked or result.unchecked:
        total = counted(result.checked + result.unchecked, "relocation")
        verb = "was" if result.checked == 1 else "were"
        yield from paragraph(
            f"Of {total} in all, the runtime's too, {result.checked:,} {verb} checked."
        )
    if result.notes:
        yield from ("", "Notes:", *indented(result.notes))
    yield from ("", *describe(result).splitlines())
