"""The two things that `linkspec grade` does: try out a rubric, and grade submissions by it."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from linkspec.grade import platforms
from linkspec.grade.autograder import autograder_zip
from linkspec.grade.feedback import as_text
from linkspec.grade.folder import new_seed, open_grades_folder
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.handout import items
from linkspec.grade.outcome import Status
from linkspec.grade.pages import Pages
from linkspec.grade.score import Grade, tidy
from linkspec.grade.submissions import Submission
from linkspec.grade.tables import as_csv, as_json
from linkspec.report.files import write_report
from linkspec.report.terminal import Terminal
from linkspec.report.text import abridged

_CAVEATS = {
    "fixed": "no `vary`, so a stored output could pass",
    "unmarked": "facts about an output's sections and symbols go unmarked, as table.* is ignored",
}


def try_rubric(grading: GradingRun, zip: Path | None) -> None:
    entries, terminal, seed = grading.assignment.entries, grading.terminal, grading.seed
    with (
        tempfile.TemporaryDirectory(prefix="linkspec-") as scratch,
        terminal.progress(len(entries), in_logs=True) as grading.advance,
    ):
        cases = grading.qualify(new_seed() if seed is None else seed, Path(scratch))
    terminal.say(grading.handout)
    _warn(grading)
    points = tidy(sum(entry.points for entry in entries))
    is_model_only = items(grading.requirements, "model-only")
    who = "The model earns" if is_model_only else "The model and GNU ld earn"
    terminal.say(f"{who} {points} of {points} points, on {len(entries)} cases.", "green")
    if zip:
        write_report(zip, autograder_zip(grading.assignment, cases, seed, grading.mechanism))
        terminal.say(f"The autograder for Gradescope is {zip}")


def grade_class(
    grading: GradingRun, submissions: Sequence[Submission], out: Path, deadline: float | None
) -> int:
    """Returns the exit status."""
    terminal = grading.terminal
    with open_grades_folder(out) as folder:
        grading.run(submissions, folder, deadline)
        if not grading.has_recalled and folder.published():
            terminal.say(
                "It stopped while qualifying the rubric. The reports are still the last run's.",
                "yellow",
            )
            return 2
        grades = grading.grades()
        folder.publish(_reports(grading, grades))
    _warn(grading)
    if len(grades) == 1:
        terminal.say("\n" + as_text(grading.assignment, grades[0]) + "\n")
    for grade in grades:
        _summarise(grade, terminal)
    if not all(grade.total.is_final for grade in grades):
        return 2
    return 0 if all(m.status is Status.PASS for grade in grades for m in grade.marks) else 1


def _reports(grading: GradingRun, grades: Sequence[Grade]) -> Iterator[tuple[str, str]]:
    """Each file of the grades folder, with its text."""
    assignment, pages = grading.assignment, Pages(grading)
    yield "grades.csv", as_csv(grades)
    yield "grades.json", as_json(grading, grades)
    yield "index.html", pages.overview(grades)
    if grading.requirements:
        yield "handout.txt", grading.handout
    for grade in grades:
        slug = grade.state.submission.slug
        yield f"students/{slug}.html", pages.student(grade)
        results = platforms.gradescope(assignment, grade, grading.confinement)
        yield f"gradescope/{slug}/results.json", results
        yield f"prairielearn/{slug}/results.json", platforms.prairielearn(assignment, grade)
        yield f"autolab/{slug}.txt", platforms.autolab(assignment, grade)


def _warn(grading: GradingRun) -> None:
    for key, caveat in _CAVEATS.items():
        if cases := items(grading.requirements, key):
            grading.terminal.say(f"note: {abridged(cases)}: {caveat}", "yellow")


def _summarise(grade: Grade, terminal: Terminal) -> None:
    whole = grade.total
    first = {mark.status: mark for mark in reversed(grade.marks)}
    failed = [mark.entry.id for mark in grade.visible if mark.status is Status.FAIL]
    why = grade.problem
    if Status.UNGRADED in first:
        why = first[Status.UNGRADED].outcome.reason
    elif failed and not why:
        why = f"first failure: {failed[0]}"
    style = "yellow" if not whole.is_final else "green" if whole.earned == whole.most else ""
    line = f"{grade.name}: {whole}   {why}" if why else f"{grade.name}: {whole}"
    terminal.say(line.replace("\n", "\\n"), style)
