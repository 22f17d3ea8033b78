"""A class's marks for programs and spreadsheets. These are the instructor's, and hide nothing."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict

from linkspec.grade.grading_run import GradingRun
from linkspec.grade.score import Grade, Mark, by_stage, tidy, total
from linkspec.report.files import finding_entry
from linkspec.report.text import printable

FORMAT = 1
_COLUMNS = ("submission", "score", "max_score", "earned", "ungraded", "problem", "seed")


def as_csv(grades: Sequence[Grade]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow([*_COLUMNS, *(f"stage:{stage}" for stage in by_stage(grades[0].marks))])
    for grade in grades:
        whole = grade.total
        points = whole.score, whole.most, whole.earned, whole.ungraded
        notes = map(_as_text, (grade.problem, grade.state.seed))
        stages = (total(marks).score for marks in by_stage(grade.marks).values())
        table.writerow([_as_text(grade.name), *points, *notes, *stages])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. Some split cells at `;` too."""
    cell = printable(cell).replace("\n", "\\n").replace("\t", "\\t")
    parts = cell.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in parts)


def as_json(grading: GradingRun, grades: Sequence[Grade]) -> str:
    seeds = {grade.state.seed for grade in grades}
    report = {
        "format": FORMAT,
        "rubric": grading.assignment.name,
        "title": grading.assignment.title,
        "seed": seeds.pop() if len(seeds) == 1 else None,
        "compiler": grading.compiler.version,
        "confinement": grading.confinement,
        "submissions": [_submission(grade) for grade in grades],
    }
    return json.dumps(report) + "\n"


def _submission(grade: Grade) -> dict[str, object]:
    whole = grade.total
    return {
        "name": grade.name,
        "score": whole.score,
        "max_score": whole.most,
        "earned": whole.earned,
        "ungraded": whole.ungraded,
        "problem": grade.problem,
        "build_log": grade.state.build_log,
        "seed": grade.state.seed,
        "digest": grade.state.submission.digest,
        "page": f"students/{grade.state.submission.slug}.html",
        "cpu_seconds": round(sum(o.cpu_seconds for o in grade.state.outcomes.values()), 3),
        "cases": [_case(mark) for mark in grade.marks],
    }


def _case(mark: Mark) -> dict[str, object]:
    return {
        "id": mark.entry.id,
        "status": mark.status,
        "points": tidy(mark.points),
        "max_points": tidy(mark.entry.points),
        "hidden": mark.entry.hidden,
        "reason": mark.outcome.reason,
        "findings": [*map(finding_entry, mark.outcome.findings)],
        "calls": [asdict(call) for call in mark.outcome.calls],
    }
