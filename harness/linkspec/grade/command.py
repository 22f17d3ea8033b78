"""The two things that `linkspec grade` does: try out a rubric, and grade submissions by it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from linkspec.grade.autograder import autograder_zip
from linkspec.grade.feedback import as_text
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.handout import items
from linkspec.grade.ledger import new_seed, open_ledger
from linkspec.grade.outcome import Status
from linkspec.grade.publish import publish
from linkspec.grade.score import Grade, tidy
from linkspec.grade.submissions import Submission
from linkspec.report.files import write_report
from linkspec.report.terminal import Terminal
from linkspec.report.text import abridged

_CAVEATS = {
    "fixed": "no `vary`, so a stored output could pass",
    "unmarked": "facts about an output's sections and symbols go unmarked, as table.* is ignored",
}


def try_rubric(
    grading: GradingRun,
    terminal: Terminal,
    seed: str | None,
    mechanism: str | None,
    zip: Path | None,
) -> None:
    entries = grading.assignment.entries
    with (
        tempfile.TemporaryDirectory(prefix="linkspec-") as scratch,
        terminal.progress(len(entries), in_logs=True) as grading.advance,
    ):
        cases = grading.qualify(new_seed() if seed is None else seed, Path(scratch))
    terminal.say(grading.handout)
    _warn(grading, terminal)
    points = tidy(sum(entry.points for entry in entries))
    who = "The model earns" if items(grading.demands, "model-only") else "The model and GNU ld earn"
    terminal.say(f"{who} {points} of {points} points, on {len(entries)} cases.", "green")
    if zip:
        write_report(zip, autograder_zip(grading.assignment, cases, seed, mechanism))
        terminal.say(f"The autograder for Gradescope is {zip}")


def grade_class(
    grading: GradingRun,
    terminal: Terminal,
    submissions: Sequence[Submission],
    out: Path,
    seed: str | None,
    mechanism: str | None,
    deadline: float | None,
) -> int:
    """Returns the exit status."""
    with open_ledger(out) as ledger:
        grading.enrol(submissions, ledger, seed)
        rounds = len(submissions) + len({paper.seed for paper in grading.papers})
        steps = rounds * len(grading.assignment.entries)
        with terminal.progress(steps, in_logs=True) as grading.advance:
            grading.hold(ledger, mechanism, deadline)
        if not grading.has_recalled and ledger.published():
            terminal.say(
                "It stopped while qualifying the rubric. The reports are still the last run's.",
                "yellow",
            )
            return 2
        grades = grading.grades()
        publish(grading, grades, ledger)
    _warn(grading, terminal)
    if len(grades) == 1:
        terminal.say("\n" + as_text(grading.assignment, grades[0]) + "\n")
    for grade in grades:
        _summarise(grade, terminal)
    if not all(grade.total.is_final for grade in grades):
        return 2
    return 0 if all(m.status is Status.PASS for grade in grades for m in grade.marks) else 1


def _warn(grading: GradingRun, terminal: Terminal) -> None:
    for key, caveat in _CAVEATS.items():
        if cases := items(grading.demands, key):
            terminal.say(f"note: {abridged(cases)}: {caveat}", "yellow")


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
    line = f"{grade.name}: {whole}" + (why and f"   {why}")
    terminal.say(line.replace("\n", "\\n"), style)
