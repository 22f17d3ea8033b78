"""A class's marks over all the runs into one folder, and every change that a regrade made."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from linkspec.grade.causes import causes_of
from linkspec.grade.format import Rubric
from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.grade.score import Grade, Mark, shown

_OUTCOME = TypeAdapter(CaseOutcome)


@dataclass(frozen=True)
class Change:
    """What one run did to one submission's marks."""

    time: str
    name: str
    old: str
    new: str
    cases: tuple[tuple[str, str, str], ...]
    """Each changed case's id, with its old and its new points."""


@dataclass(frozen=True)
class Gradebook:
    grades: tuple[Grade, ...] = ()
    changes: tuple[Change, ...] = ()
    arch: str | None = None
    """The CPU of the marks. None if the folder is too old to have recorded it."""
    up_to: str | None = None
    """The milestone that every row is graded to."""

    def grade_of(self, name: str) -> Grade | None:
        return next((grade for grade in self.grades if grade.name == name), None)

    def updated(self, grades: Sequence[Grade], rubric: Rubric) -> "Gradebook":
        """Return a gradebook with these grades entered. Every other submission keeps its row."""
        rows, time = {grade.name: grade for grade in self.grades}, datetime.now(UTC)
        changes = [
            change
            for grade in grades
            if grade.name in rows
            if (change := _change(f"{time:%Y-%m-%d %H:%M} UTC", rows[grade.name], grade))
        ]
        rows |= {grade.name: grade for grade in grades}
        return Gradebook(tuple(rows.values()), (*self.changes, *changes), rubric.arch, rubric.up_to)

    def dumps(self) -> str:
        return json.dumps(self, default=vars)

    @staticmethod
    def loads(data: bytes) -> "Gradebook":
        """Parse what `dumps` wrote. Raises ValueError."""
        return TypeAdapter(Gradebook).validate_python(json.loads(data))

    @staticmethod
    def from_report(data: bytes) -> "Gradebook":
        """Recover the marks from grades.json, for a folder with no gradebook. Raises ValueError."""
        try:
            return Gradebook(tuple(map(_reported_grade, json.loads(data)["submissions"])))
        except (KeyError, TypeError) as error:
            raise ValueError(f"it is not a report of grades: {error}") from None


def _change(time: str, old: Grade, new: Grade) -> Change | None:
    """Describe how marks changed. Return None if the run only graded what was ungraded."""
    cases = tuple(_changed_cases(old, new))
    earned = [mark.last_final if _is_open(mark) else mark.points for mark in old.marks]
    was = str(old.total)
    if None not in earned:
        was = f"{shown(sum(filter(None, earned)))} of {shown(old.total.most)}"
    is_reweighted = old.total.is_final and was != str(new.total)
    return Change(time, new.name, was, str(new.total), cases) if cases or is_reweighted else None


def _is_open(mark: Mark) -> bool:
    return mark.status is Status.UNGRADED


def _changed_cases(old: Grade, new: Grade) -> Iterator[tuple[str, str, str]]:
    now = {mark.id: "ungraded" if _is_open(mark) else shown(mark.points) for mark in new.marks}
    for mark in old.marks:
        before = mark.last_final if _is_open(mark) else mark.points
        after = now.get(mark.id, "not in the rubric")
        is_still_open = _is_open(mark) and after == "ungraded"
        if before is not None and shown(before) != after and not is_still_open:
            yield mark.id, shown(before), after


def _reported_grade(row: dict[str, Any]) -> Grade:
    marks = tuple(_reported_mark(case, row["seed"]) for case in row["cases"])
    notes = {key: row[key] for key in ("problem", "build_log", "cpu_seconds")}
    return Grade(row["name"], row["digest"], row["seed"], marks, **notes)


def _reported_mark(case: dict[str, Any], seed: str) -> Mark:
    outcome = {key: case[key] for key in ("status", "findings", "reason", "calls")}
    # A blocked case with no finding is a correct refusal whose twin failed.
    if case["status"] == Status.BLOCKED:
        outcome |= {"status": Status.FAIL if case["findings"] else Status.PASS, "reason": ""}
    judged = _OUTCOME.validate_python(outcome)
    return Mark(
        case["id"],
        case["max_points"],
        case["hidden"],
        judged,
        Status(case["status"]),
        case["reason"],
        judged.findings,
        causes=tuple(case.get("causes") or causes_of(judged.findings)),
        seed=seed,
    )
