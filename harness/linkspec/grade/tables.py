"""Writes a class's marks as CSV and JSON. These are for the instructor, and include hidden
cases."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence

from linkspec.grade.causes import leading_causes
from linkspec.grade.gradebook import Change
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.score import Grade, Mark, by_stage, tidy, total
from linkspec.grade.submissions import slug_of
from linkspec.report.files import finding_entry
from linkspec.report.text import printable

FORMAT = 1
_COLUMNS = ("submission", "score", "max_score", "earned", "ungraded", "problem", "seed")


def as_csv(grades: Sequence[Grade]) -> str:
    stages = dict.fromkeys(mark.stage for grade in grades for mark in grade.marks)

    def row(grade: Grade) -> Iterator[object]:
        whole, own = grade.total, by_stage(grade.marks)
        yield from (grade.name, whole.score, whole.most, whole.earned, whole.ungraded)
        yield from (grade.problem, grade.seed)
        yield from (total(own[stage]).score if stage in own else None for stage in stages)

    return _table([*_COLUMNS, *(f"stage:{stage}" for stage in stages)], map(row, grades))


def changes_as_csv(changes: Sequence[Change]) -> str:
    rows = (
        (change.time, change.name, *cells)
        for change in changes
        for cells in (("(total)", change.old, change.new), *change.cases)
    )
    return _table(("time", "submission", "case", "old", "new"), rows)


def _table(head: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(head)
    table.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Escape a cell that a spreadsheet would run as a formula. Some also split cells at `;`."""
    cell = printable(cell).replace("\n", "\\n").replace("\t", "\\t")
    parts = cell.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in parts)


def as_json(grading: GradingRun, grades: Sequence[Grade]) -> str:
    seeds = {grade.seed for grade in grades}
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
        "build_log": grade.build_log,
        "guessed_program": grade.guessed_program,
        "seed": grade.seed,
        "digest": grade.digest,
        "page": f"students/{slug_of(grade.name)}.html",
        "cpu_seconds": round(grade.cpu_seconds, 3),
        "causes": [
            {"cause": cause.name, "points": cause.points, "cases": [m.id for m in cause.marks]}
            for cause in leading_causes(grade.marks)
        ],
        "cases": [_case(grade, mark) for mark in grade.marks],
    }


def _case(grade: Grade, mark: Mark) -> dict[str, object]:
    calls = grade.source_of(mark).outcome.calls
    return {
        "id": mark.id,
        "status": mark.status,
        "points": tidy(mark.points),
        "max_points": tidy(mark.most),
        "hidden": mark.hidden,
        "reason": mark.reason,
        "findings": [*map(finding_entry, mark.findings)],
        "calls": [vars(call) for call in calls],
        "causes": mark.causes,
        "hint": mark.hint,
        "faults_of_form": [*map(finding_entry, mark.outcome.of_form)],
        "kept_from_seed": mark.seed if mark.is_kept else None,
    }
