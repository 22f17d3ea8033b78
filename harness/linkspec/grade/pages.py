"""Writes the HTML pages for each student and for the class. Each is one file, with no
JavaScript."""

import base64
import gzip
import io
import statistics
import tarfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from linkspec.grade import feedback
from linkspec.grade.causes import Cause, leading_causes, main_cause
from linkspec.grade.exercise import Exercise
from linkspec.grade.gradebook import Gradebook
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.outcome import Status
from linkspec.grade.score import Grade, Mark, by_stage, shown, total
from linkspec.grade.submissions import slug_of
from linkspec.grade.suggestions import Commands, command_of
from linkspec.report.markup import environment
from linkspec.report.text import abridged, says

_LONGEST_SOURCE = 4000


class Pages:
    def __init__(self, grading: GradingRun) -> None:
        self._confinement_notes = grading.confinement_notes
        self._downloads: dict[int, str] = {}
        self._templates = environment(Path(__file__).parent / "templates")
        helpers = (total, shown, by_stage, says, abridged, command_of, main_cause, slug_of)
        self._templates.globals.update(
            {helper.__name__: helper for helper in helpers},
            assignment=grading.assignment,
            handout=grading.handout,
            feedback=feedback,
            download=self._download,
            listings=_listings,
        )

    def student(self, grade: Grade, cases: Mapping[str, Exercise], commands: Commands) -> str:
        """Render a student's page. The template gets no hidden case, seed or confinement gap."""
        stages = by_stage(grade.visible)
        failing = [s for s in stages if any(m.status is not Status.PASS for m in stages[s])]
        current = [mark.id for mark in grade.visible if mark.id in cases and not mark.is_kept]
        return self._templates.get_template("student.html").render(
            name=grade.name,
            whole=total(grade.visible),
            problem=grade.problem,
            build_log=grade.build_log,
            cause=feedback.likeliest_cause(grade),
            stages=stages,
            order=dict.fromkeys([*failing, *stages]),
            source_of=grade.source_of,
            commands=commands,
            exercises={name: cases[name] for name in current},
        )

    def overview(self, book: Gradebook) -> str:
        grades = book.grades
        scores = [grade.total.earned for grade in grades if grade.total.is_final]
        cases: dict[str, list[Mark]] = {}
        for mark in (mark for grade in grades for mark in grade.marks):
            cases.setdefault(mark.id, []).append(mark)
        return self._templates.get_template("class.html").render(
            grades=grades,
            stages=dict.fromkeys(marks[0].stage for marks in cases.values()),
            maxima=sorted({grade.total.most for grade in grades}),
            median=statistics.median(scores) if scores else None,
            unfinished=len(grades) - len(scores),
            causes=_by_cause(grades),
            changes=book.changes[::-1],
            cases=[(marks, *_tally(marks)) for marks in cases.values()],
            seeds=list(dict.fromkeys(grade.seed for grade in grades)),
            confinement_notes=self._confinement_notes,
        )

    def _download(self, exercise: Exercise) -> str:
        if id(exercise) not in self._downloads:
            packed = base64.b64encode(_inputs_archive(exercise)).decode()
            self._downloads[id(exercise)] = f"data:application/gzip;base64,{packed}"
        return self._downloads[id(exercise)]


def _by_cause(grades: Sequence[Grade]) -> list[list[tuple[Grade, Cause]]]:
    """Group the submissions by the causes that cost them points, costliest cause first."""
    groups: dict[str, list[tuple[Grade, Cause]]] = {}
    for grade in grades:
        for cause in leading_causes(grade.marks):
            groups.setdefault(cause.name, []).append((grade, cause))
    return sorted(groups.values(), key=lambda group: -sum(cause.points for _, cause in group))


def _tally(marks: Sequence[Mark]) -> tuple[Counter[str], str]:
    """Count one case's statuses over the class, and find its commonest cause of failure."""
    causes = Counter(mark.causes[0] for mark in marks if mark.status is Status.FAIL)
    return Counter(mark.status for mark in marks), max(causes, key=causes.__getitem__, default="")


def _listings(exercise: Exercise) -> dict[str, str]:
    sources = exercise.sources().items()
    return {n: data.decode(errors="replace") for n, data in sources if len(data) <= _LONGEST_SOURCE}


def _inputs_archive(exercise: Exercise) -> bytes:
    """Pack the exact inputs that the linker was given, with their sources, as a .tar.gz."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in (exercise.sources() | dict(exercise.files)).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), mtime=0)
