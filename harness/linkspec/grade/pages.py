"""The pages: one for each student and one for the class. Each is one file, with no script."""

import base64
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from linkspec.grade import feedback
from linkspec.grade.exercise import Exercise
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.outcome import Status
from linkspec.grade.score import Grade, by_stage, tidy, total
from linkspec.report.markup import environment
from linkspec.rules import RULES

_LONGEST_SOURCE = 4000


class Pages:
    def __init__(self, grading: GradingRun) -> None:
        self._confinement_notes = grading.confinement_notes
        self._downloads: dict[int, str] = {}
        self._templates = environment(Path(__file__).parent / "templates")
        self._templates.globals.update(
            assignment=grading.assignment,
            handout=grading.handout if grading.requirements else "",
            rules=RULES,
            feedback=feedback,
            total=total,
            tidy=tidy,
            by_stage=by_stage,
            download=self._download,
            listings=_listings,
        )

    def student(self, grade: Grade) -> str:
        """The template is not given hidden cases, the seed or the confinement's gaps."""
        stages = by_stage(grade.visible)
        failing = [s for s in stages if any(m.status is not Status.PASS for m in stages[s])]
        state, visible = grade.state, {mark.entry.id for mark in grade.visible}
        return self._templates.get_template("student.html").render(
            name=grade.name,
            whole=total(grade.visible),
            problem=grade.problem,
            build_log=state.build_log,
            stages=stages,
            order=dict.fromkeys([*failing, *stages]),
            first=next((m.entry.id for m in grade.visible if m.status is Status.FAIL), None),
            exercises={id: case for id, case in state.cases.items() if id in visible},
        )

    def overview(self, grades: Sequence[Grade]) -> str:
        scores = [grade.total.earned for grade in grades if grade.total.is_final]
        cases = []
        for marks in zip(*(grade.marks for grade in grades), strict=True):
            failures = [mark.outcome.findings for mark in marks if mark.status is Status.FAIL]
            rules = Counter(findings[0].rule for findings in failures)
            cases.append((marks[0].entry, Counter(m.status for m in marks), rules.most_common(1)))
        return self._templates.get_template("class.html").render(
            grades=grades,
            confinement_notes=self._confinement_notes,
            median=tidy(statistics.median(scores)) if scores else None,
            unfinished=len(grades) - len(scores),
            cases=cases,
            seeds=list(dict.fromkeys(grade.state.seed for grade in grades)),
        )

    def _download(self, exercise: Exercise) -> str:
        if id(exercise) not in self._downloads:
            packed = base64.b64encode(feedback.inputs_archive(exercise)).decode()
            self._downloads[id(exercise)] = f"data:application/gzip;base64,{packed}"
        return self._downloads[id(exercise)]


def _listings(exercise: Exercise) -> dict[str, str]:
    sources = feedback.sources_of(exercise).items()
    return {n: data.decode(errors="replace") for n, data in sources if len(data) <= _LONGEST_SOURCE}
