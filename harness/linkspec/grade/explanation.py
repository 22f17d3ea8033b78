"""`linkspec explain` for a rubric's case. It shows the same link that grading makes, step by
step."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linkspec.explain.elf.headers import program_header_table
from linkspec.explain.layout import indented, paragraph
from linkspec.explain.story import tell_story
from linkspec.grade.adapter import AdaptedLinker, install_submission, machine_fault
from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.exercise import Exercise, lay_files
from linkspec.grade.folder import require_empty
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.judging import GradedJudgement, is_about_headers, judge_in
from linkspec.grade.qualify import case_seed, qualify
from linkspec.report.result import Result
from linkspec.report.terminal import Terminal
from linkspec.report.text import printable
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.spec.errors import SpecError
from linkspec.spec.lookup import NoSuchCase
from linkspec.spec.values import unknown
from linkspec.toolchain.linker import Linker, ModelLinker, find_linker


def find_entry(assignment: Assignment, name: Path) -> RubricEntry:
    """Find a case by its id, by `RUBRIC/ID`, or by its spec's file. Raises NoSuchCase."""
    entries = {entry.id: entry for entry in assignment.entries}
    without_rubric = str(name).removeprefix(f"{assignment.name}/")
    if entry := entries.get(str(name)) or entries.get(without_rubric):
        return entry
    if entry := next((e for e in entries.values() if e.spec.resolve() == name.resolve()), None):
        return entry
    raise NoSuchCase(f"in the rubric {assignment.name}: {unknown('case', str(name), entries)}")


def explain_case(
    assignment: Assignment,
    entry: RubricEntry,
    linker: str | None,
    *,
    seed: str,
    own_seed: str | None,
    keep: Path | None,
    mechanism: str | None,
) -> tuple[str, Result]:
    """Return the explanation and the result. This raises the same errors as grading.

    `linker` is a submission's path, or else the name of an installed linker."""
    if keep:
        require_empty(keep)
    grading = GradingRun(assignment.keeping({entry.id}), 1, Terminal(), seed, mechanism)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as name:
        scratch, own_seed = Path(name), own_seed or case_seed(seed, entry.id)
        exercise = qualify(assignment, grading.compiler, grading.gnu, scratch, entry, own_seed)
        if not isinstance(exercise, Exercise):
            raise SpecError(*exercise)
        (folder := scratch / "links").mkdir()
        with _linkers(grading, linker, scratch) as (own, final_linker):
            judgement = judge_in(exercise, own, folder, final_linker)
        if isinstance(own, AdaptedLinker) and linker:
            if fault := machine_fault(own.runs):
                raise ConfinementError(f"{linker} cannot be judged: {fault}")
            own = _AsCalled(linker, (*_as_started(linker, own), *own.words), exercise=exercise)
        # The explanation starts from the sources, which the linker was not given.
        shutil.copytree(exercise.build.folder, folder, dirs_exist_ok=True)
        spec, cpu = exercise.spec, exercise.build.cpu
        result = Result.of(judgement, entry.id, own.name, cpu, title=spec.title, rule=spec.rule)
        advice = f"Its files are in {keep}." if keep else "`--keep DIR` keeps its files."
        preface = paragraph(f"The commands below ran in a temporary folder. {advice}")
        story = tell_story(result, judgement.examination, own, preface)
        if keep:
            shutil.copytree(folder, keep, dirs_exist_ok=True)
            lay_files(judgement.written, keep)
            for output in judgement.written:
                (keep / output).chmod(0o755)
        return "\n".join([story, *map(printable, _in_grading(entry, judgement))]), result


def _as_started(typed: str, linker: AdaptedLinker) -> list[str]:
    """Return the submission's command, with its own path in place of the sandbox's copy."""
    program = linker.confined.program
    *interpreter, entry = program.command
    if program.config.submission and os.path.isdir(typed):
        typed = os.path.join(typed, os.path.relpath(entry, program.config.place_of("")))
    return [*interpreter, os.path.abspath(typed)]


@dataclass(frozen=True)
class _AsCalled(Linker):
    """Shows a submission's command as it was called, without what gcc adds afterwards."""

    exercise: Exercise = field(kw_only=True)

    def command(self, arguments: Sequence[str]) -> list[str]:
        steps = (step for step in self.exercise.asked_steps if step.arguments == arguments)
        if step := next(steps, None):
            return super().command(self.exercise.arguments_of(step))
        return ModelLinker().command(arguments)  # The case gives this output.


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


def _in_grading(entry: RubricEntry, judgement: GradedJudgement) -> Iterator[str]:
    if judgement.of_form:
        yield from paragraph(
            "These faults leave the program right, so they cost points only in a `form` case:"
        )
        for finding in judgement.of_form:
            yield from indented([finding.message, *indented(finding.details)])
    if any(map(is_about_headers, (*judgement.findings, *judgement.of_form))):
        for name, data in judgement.written.items():
            yield from ("", *indented(program_header_table(name, data)))
    if entry.twin:
        yield from paragraph(f"This refusal earns its points only if {entry.twin} passes too.")
