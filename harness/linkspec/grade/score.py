"""From outcomes to points.

A case that works earns its points whatever else has failed, so one bug costs only the cases that
it touches. Prerequisites decide what a student is told: "blocked by call", and not ten failures.
The exception is a refusal, which proves nothing unless its twin links.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from linkspec.grade.classroom import SCOUTS, Paper
from linkspec.grade.outcome import Outcome, Status
from linkspec.grade.rubric import Assignment, Entry

_LOST = (Status.FAIL, Status.BLOCKED, Status.NOT_RUN)
_NOT_ELF = (
    "no link gave an ELF file. If it is a linker for another format, it cannot be graded; "
    "if it takes other arguments, the rubric needs an adapter"
)
_LACKING = (
    "it needs a program, a library or a module that it cannot find. While it links, it sees only "
    "its own files, common libraries and tools, and the rubric's helpers"
)


@dataclass(frozen=True)
class Mark:
    entry: Entry
    outcome: Outcome
    blocker: str | None = None

    @property
    def status(self) -> Status:
        return self.outcome.status

    @property
    def points(self) -> float:
        return self.entry.points if self.status is Status.PASS else 0


@dataclass(frozen=True)
class Total:
    earned: float
    ungraded: float
    most: float
    is_final: bool

    @property
    def score(self) -> float | None:
        """None while a case is ungraded, so that nobody takes what it has so far for its mark."""
        return self.earned if self.is_final else None

    def __str__(self) -> str:
        return f"{self.earned} of {self.most}" + f", {self.ungraded} ungraded" * (not self.is_final)


def tidy(points: float) -> float:
    """3, not 3.0, and 0.3, not 0.30000000000000004."""
    rounded = round(points, 6)
    return int(rounded) if rounded == int(rounded) else rounded


def total(marks: Iterable[Mark]) -> Total:
    listed = list(marks)
    open_points = [mark.entry.points for mark in listed if mark.status is Status.UNGRADED]
    sums = (sum(m.points for m in listed), sum(open_points), sum(m.entry.points for m in listed))
    earned, ungraded, most = map(tidy, sums)
    return Total(earned, ungraded, most, is_final=not open_points)


def by_stage(marks: Iterable[Mark]) -> dict[str, list[Mark]]:
    stages: dict[str, list[Mark]] = {}
    for mark in marks:
        stages.setdefault(mark.entry.stage, []).append(mark)
    return stages


@dataclass(frozen=True)
class Grade:
    paper: Paper
    marks: tuple[Mark, ...]
    problem: str
    """What is wrong with the submission as a whole."""

    @property
    def name(self) -> str:
        return self.paper.submission.name

    @property
    def total(self) -> Total:
        return total(self.marks)

    @property
    def visible(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.entry.hidden]


def grade_paper(assignment: Assignment, paper: Paper, why_unfinished: str) -> Grade:
    status = Status.NOT_RUN if paper.is_own_problem else Status.UNGRADED
    missing = Outcome(status, reason=paper.problem or why_unfinished)
    outcomes = {entry.id: paper.outcomes.get(entry.id, missing) for entry in assignment.entries}
    marks: dict[str, Mark] = {}
    for entry in assignment.entries:
        marks[entry.id] = _mark(entry, outcomes, marks)
    listed = tuple(marks.values())
    return Grade(paper, listed, paper.problem or _common_problem(paper, listed))


def _common_problem(paper: Paper, marks: Sequence[Mark]) -> str:
    """What a submission that passes nothing seems to suffer from."""
    if not all(mark.status in _LOST for mark in marks):
        return ""
    if all(mark.outcome.lacked or mark.entry.twin for mark in marks):
        return _LACKING
    return _NOT_ELF * (len(paper.outcomes) >= SCOUTS and all(map(_shows_no_elf, marks)))


def _mark(entry: Entry, outcomes: Mapping[str, Outcome], earlier: Mapping[str, Mark]) -> Mark:
    outcome = outcomes[entry.id]
    if entry.twin and outcome.status is Status.PASS:
        twin = outcomes[entry.twin].status
        if twin is Status.UNGRADED:
            return Mark(entry, Outcome(twin, reason=f"its twin {entry.twin} is ungraded"))
        if twin is not Status.PASS:
            reason = f"blocked by {entry.twin}: a refusal counts only if that sound link works"
            return Mark(entry, Outcome(Status.BLOCKED, reason=reason), entry.twin)
    if outcome.status is not Status.FAIL:
        return Mark(entry, outcome)
    for name, need in earlier.items():
        may_be_named = entry.hidden or not need.entry.hidden
        if name in (*entry.needs, entry.twin) and need.status in _LOST and may_be_named:
            blocker = need.blocker or name
            reason = f"blocked by {blocker}"
            return Mark(entry, replace(outcome, status=Status.BLOCKED, reason=reason), blocker)
    return Mark(entry, outcome)


def _shows_no_elf(mark: Mark) -> bool:
    return all(
        finding.rule == "link.sound-link-succeeds" or mark.outcome.wrote_no_elf or mark.entry.twin
        for finding in mark.outcome.findings
    )
