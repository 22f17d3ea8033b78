"""`linkspec explain` for a rubric's case: the very link that grading makes, told step by step."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from linkspec.explain.elf.headers import program_header_table
from linkspec.explain.layout import indented, paragraph
from linkspec.explain.story import tell_story
from linkspec.grade.adapter import AdaptedLinker, install_submission, machine_fault
from linkspec.grade.assignment import RubricEntry
from linkspec.grade.exercise import Exercise
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.judging import GradedJudgement, is_about_headers, judge_in
from linkspec.grade.qualify import qualify
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.spec.errors import SpecError
from linkspec.toolchain.linker import Linker, find_linker


def tell_case(
    grading: GradingRun, entry: RubricEntry, own_seed: str, linker: str | None
) -> tuple[str, Result]:
    """`linker` is a submission's path, or else a linker's name. Raises what grading would."""
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as name:
        scratch, assignment = Path(name), grading.assignment
        exercise = qualify(assignment, grading.compiler, grading.gnu, scratch, entry, own_seed)
        if not isinstance(exercise, Exercise):
            raise SpecError(*exercise)
        (folder := scratch / "links").mkdir()
        with _linkers(grading, linker, scratch) as (own, finisher):
            judgement = judge_in(exercise, own, folder, finisher)
        if isinstance(own, AdaptedLinker) and (fault := machine_fault(own.runs)):
            raise ConfinementError(f"{linker} cannot be judged: {fault}")
        # The story starts from the sources, which the linker was not shown.
        for path in exercise.build.folder.rglob("*"):
            copy = folder / path.relative_to(exercise.build.folder)
            if path.is_file() and not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        name, spec = linker or own.name, exercise.spec
        result = Result.of(
            judgement, entry.id, name, exercise.build.cpu, title=spec.title, rule=spec.rule
        )
        shown = replace(own, words=(name, *own.words)) if isinstance(own, AdaptedLinker) else own
        story = tell_story(result, judgement.examination, shown)
        return "\n".join([story, *map(printable, _in_grading(entry, exercise, judgement))]), result


@contextlib.contextmanager
def _linkers(
    grading: GradingRun, linker: str | None, scratch: Path
) -> Iterator[tuple[Linker, Linker | None]]:
    if linker is None:
        yield grading.gnu, None
    elif not os.path.lexists(linker):
        yield find_linker(linker, arch=grading.compiler.arch), None
    else:
        path = Path(os.path.abspath(linker))
        rubric = grading.assignment.rubric_for(path)
        with grading.confining([scratch, path]) as confinement:
            try:
                installed = install_submission(rubric, confinement, path, grading.gnu)
            except (Rejected, ConfinementError) as error:
                raise ConfinementError(f"{linker}: {error.reason}\n{error.log}".strip()) from None
            yield installed.linkers(rubric)


def _in_grading(
    entry: RubricEntry, exercise: Exercise, judgement: GradedJudgement
) -> Iterator[str]:
    assert judgement.examination
    if judgement.of_form:
        yield from paragraph(
            "These faults leave the program right, so only a form case charges them:"
        )
        for finding in judgement.of_form:
            yield from indented([finding.message, *indented(finding.details)])
    if any(map(is_about_headers, (*judgement.findings, *judgement.of_form))):
        for name, link in judgement.examination.links.items():
            if link.output and name not in exercise.given:
                yield from ("", *indented(program_header_table(name, link.output)))
    if entry.twin:
        yield from paragraph(f"This refusal earns its points only if {entry.twin} passes too.")
