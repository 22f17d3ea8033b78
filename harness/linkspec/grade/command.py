"""The two things that `linkspec grade` does: try out a rubric, and grade submissions by it."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from linkspec.explain.layout import counted, shortened
from linkspec.grade import platforms
from linkspec.grade.assignment import Assignment, ends_with
from linkspec.grade.autograder import autograder_zip
from linkspec.grade.causes import main_cause
from linkspec.grade.exercise import lay_files
from linkspec.grade.feedback import as_text
from linkspec.grade.folder import UnusableFolder, new_seed, open_grades_folder, require_empty
from linkspec.grade.gradebook import Change, Gradebook
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.kit import kit_files, kit_seed
from linkspec.grade.marking import grade_of
from linkspec.grade.outcome import Status
from linkspec.grade.pages import Pages
from linkspec.grade.requirements import items, unannounced
from linkspec.grade.score import Grade, shown
from linkspec.grade.submissions import Submission, find_submissions
from linkspec.grade.suggestions import for_a_student, for_this_user
from linkspec.grade.tables import as_csv, as_json, changes_as_csv
from linkspec.report.files import write_report
from linkspec.report.terminal import Terminal
from linkspec.report.text import abridged
from linkspec.spec.errors import SpecError

_CAVEATS = {
    "fixed": "the spec has no `vary`, so a submission could pass with a stored output",
    "unmarked": "facts about an output's sections and symbols go unmarked, as table.* is ignored",
}
_CLASS_FILES = ("grades.csv", "grades.json", "changes.csv", "index.html", "handout.txt")
_STUDENT_FILES = (
    "students/{}.html",
    "gradescope/{}/results.json",
    "prairielearn/{}/results.json",
    "autolab/{}.txt",
)
_MOST_CHANGES_TOLD = 8


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    rubric: Assignment
    """The whole rubric, before `-k` and `--up-to` are applied."""
    keywords: Sequence[str]
    jobs: int
    seed: str | None
    mechanism: str | None
    up_to: str | None
    options: Sequence[str]
    """The command-line options that a suggested command must repeat."""

    @property
    def wanted(self) -> list[str]:
        """The ids of the cases to try."""
        return [entry.id for entry in self.rubric.milestone().only(self.keywords or [""]).entries]

    def grading(self, marked: Sequence[str] = ()) -> GradingRun:
        """Make the run. It reports the wanted cases, and those that are `marked` from earlier
        runs."""
        assignment = self.rubric.milestone().keeping({*self.wanted, *marked})
        return GradingRun(assignment, self.jobs, Terminal(), self.seed, self.mechanism)


def try_rubric(request: Request, zip: Path | None, kit: Path | None) -> None:
    """Qualify a rubric and print its handout. Write an autograder or a student kit if asked."""
    grading = request.grading()
    assignment, terminal, entries = grading.assignment, grading.terminal, grading.assignment.entries
    if kit:
        require_empty(kit)
        if not any(entry.points for entry in assignment.public().entries):
            raise UnusableFolder("a kit needs a public case with points, and the rubric has none")
    seed = new_seed() if request.seed is None else request.seed
    with (
        tempfile.TemporaryDirectory(prefix="linkspec-") as scratch,
        terminal.progress(len(entries), in_logs=True) as grading.advance,
    ):
        cases = grading.qualify(kit_seed(seed) if kit else seed, Path(scratch))
    if not request.keywords and (problems := list(unannounced(assignment, cases))):
        raise SpecError(*problems)
    terminal.say(grading.handout)
    _warn(grading)
    if not (request.keywords or any(entry.form for entry in entries)):
        terminal.say("note: no case has `form: true`, so faults of form cost nothing", "yellow")
    points = shown(sum(entry.points for entry in entries))
    is_model_only = items(grading.requirements, "model-only")
    who = "The model earns" if is_model_only else "The model and GNU ld earn"
    terminal.say(f"{who} {points} of {points} points, on {counted(len(entries), 'case')}.", "green")
    if zip:
        write_report(zip, autograder_zip(assignment, cases, request.seed, request.mechanism))
        terminal.say(f"The autograder for Gradescope is {zip}")
    if kit:
        kit.mkdir(parents=True, exist_ok=True)
        lay_files(kit_files(assignment, cases, grading.compiler), kit)
        terminal.say(f"The student kit is in {kit}")
        if paths := [helper for helper in assignment.rubric.helpers if os.path.isabs(helper)]:
            note = f"note: the kit names {abridged(paths)}, which students must have at that path"
            terminal.say(note, "yellow")


def grade_class(
    request: Request, paths: Sequence[Path], out: Path, deadline: float | None
) -> tuple[GradingRun, int]:
    """Grade submissions into `out`. Return the run and the exit status.

    The status depends only on the wanted cases of these submissions."""
    with open_grades_folder(out) as folder:
        before = folder.gradebook()
        if not (submissions := find_submissions(paths, out, before.grades)):
            raise UnusableFolder("--out must not be the submission itself")
        _require_same_set_up(request, before, submissions, out)
        grading = request.grading([mark.id for grade in before.grades for mark in grade.marks])
        own = [name.format(each.slug) for each in submissions for name in _STUDENT_FILES]
        folder.require_own([*_CLASS_FILES, *own])
        grading.run(submissions, request.wanted, folder, deadline)
        terminal = grading.terminal
        if not grading.has_recalled and before.grades:
            why = "It stopped while qualifying the rubric. The reports are still the last run's."
            terminal.say(why, "yellow")
            return grading, 2
        grades = [
            grade_of(grading.assignment, s, before.grade_of(s.submission.name), grading.stopped)
            for s in grading.states
        ]
        book = before.updated(grades, request.rubric.rubric)
        folder.require_own([*_CLASS_FILES, *own])
        folder.publish(book, _reports(grading, book, grades))
    _warn(grading)
    _warn_of_set_up(request, grading, book, submissions)
    if len(grades) == 1:
        commands = for_this_user(request.rubric, submissions[0], request.options, request.up_to)
        tried = tuple(
            mark for mark in grades[0].marks if mark.id in request.wanted or mark.shown_by
        )
        terminal.say("\n" + as_text(replace(grades[0], marks=tried), commands) + "\n")
    changes = {change.name: change for change in book.changes[len(before.changes) :]}
    for grade in grades:
        _summarise(grade, changes.get(grade.name), terminal)
    wanted = set(request.wanted)
    statuses = {mark.status for grade in grades for mark in grade.marks if mark.id in wanted}
    return grading, 2 if Status.UNGRADED in statuses else 0 if statuses == {Status.PASS} else 1


def _require_same_set_up(
    request: Request, book: Gradebook, submissions: Sequence[Submission], out: Path
) -> None:
    """Reject a run that would drop or rescale marks without regrading them, as a likely mistake."""
    rubric, names = request.rubric.rubric, {submission.name for submission in submissions}
    if book.arch not in (None, rubric.arch):
        raise UnusableFolder(f"{out} has marks for {book.arch}; give that --arch, or another --out")
    others = (grade for grade in book.grades if grade.name not in names)
    is_partial = request.keywords or any(os.path.lexists(out / grade.path) for grade in others)
    marked = {mark.id for grade in book.grades if grade.name in names for mark in grade.marks}
    dropped = marked - {entry.id for entry in request.rubric.milestone().entries}
    is_earlier = any(entry.id in dropped for entry in request.rubric.entries)
    if book.grades and book.up_to != rubric.up_to and (is_partial or is_earlier):
        graded = f"up to {book.up_to}" if book.up_to else "for every stage"
        raise UnusableFolder(
            f"{out} has marks {graded}. Grade to the same stage, or name another --out. "
            "Only a run of the whole class, without -k, can go on to a later stage"
        )
    if dropped and is_partial:
        raise UnusableFolder(
            f"{out} has marks for {abridged(sorted(dropped))}, which this rubric lacks. "
            "To drop them, grade the whole class without -k; or name another --out"
        )


def _reports(
    grading: GradingRun, book: Gradebook, grades: Sequence[Grade]
) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each class report, and of the graded submissions' reports."""
    assignment, pages = grading.assignment, Pages(grading)
    changes = changes_as_csv(book.changes) if book.changes else ""
    tables = as_csv(book.grades), as_json(grading, book.grades), changes
    files = zip(_CLASS_FILES, (*tables, pages.overview(book), grading.handout), strict=True)
    yield from ((name, text) for name, text in files if text)
    for state, grade in zip(grading.states, grades, strict=True):
        on_page = for_a_student(assignment, state.submission.path, shows_inputs=True)
        # A platform accepts resubmissions. With a fixed seed they get the same inputs, so those
        # stay secret.
        commands = replace(on_page, shows_inputs=grading.seed is None)
        texts = (
            pages.student(grade, state.cases, on_page),
            platforms.gradescope(grade, commands, grading.confinement),
            platforms.prairielearn(grade, commands),
            platforms.autolab(grade, commands),
        )
        yield from zip(
            (name.format(state.submission.slug) for name in _STUDENT_FILES), texts, strict=True
        )


def _warn(grading: GradingRun) -> None:
    for key, caveat in _CAVEATS.items():
        if cases := items(grading.requirements, key):
            grading.terminal.say(f"note: {abridged(cases)}: {caveat}", "yellow")


def _warn_of_set_up(
    request: Request, grading: GradingRun, book: Gradebook, submissions: Sequence[Submission]
) -> None:
    """Warn of flaws in the rubric. They do not stop grading, as it may already be in use."""
    notes: list[str] = []
    if grading.cases and not request.keywords:
        notes += map(str, unannounced(grading.assignment, grading.cases))
    paths = [*(each.path for each in submissions), *(Path(g.path or g.name) for g in book.grades)]
    for name in request.rubric.rubric.submissions:
        if len(paths) > 2 and not any(ends_with(path, name) for path in paths):
            notes.append(
                f"the rubric has keys for the submission {name}, which is not in this class"
            )
    for note in notes:
        grading.terminal.say(f"note: {note}", "yellow")


def _summarise(grade: Grade, change: Change | None, terminal: Terminal) -> None:
    whole = grade.total
    ungraded = [mark.reason for mark in grade.marks if mark.status is Status.UNGRADED]
    failed = [mark.id for mark in grade.visible if mark.status is Status.FAIL]
    why = next(iter(ungraded), grade.problem)
    if not why and (cause := main_cause(replace(grade, marks=tuple(grade.visible)))):
        why = f"mostly one cause: {cause.name}"
    elif not why and failed:
        why = f"first failure: {failed[0]}"
    style = "yellow" if not whole.is_final else "green" if whole.earned == whole.most else ""
    was = f" (was {change.old})" if change else ""
    terminal.say(f"{grade.name}: {whole}{was}   {why}".rstrip().replace("\n", "\\n"), style)
    if grade.guessed_program:
        terminal.say(f"  {grade.guessed_program!r} was run, as no file has the linker's name")
    told = [f"{case}: was {old}, now {new}" for case, old, new in change.cases] if change else []
    for line in shortened(told, _MOST_CHANGES_TOLD):
        terminal.say(f"  {line}")
    if kept := sum(mark.is_kept for mark in grade.marks):
        when = "before the submission or the set-up changed"
        note = f"{counted(kept, 'case')} not tried again; those marks are from {when}"
        terminal.say(f"  {note}", "yellow")
