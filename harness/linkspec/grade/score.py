"""From outcomes to points.

A case that works earns its points whatever else has failed, so one bug costs only the cases that
it touches. Prerequisites decide what a student is told: "blocked by call", and not ten failures.
The exception is a refusal, which proves nothing unless its twin links.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.grade.rubric import Assignment, RubricEntry
from linkspec.grade.scheduler import SAMPLE_SIZE, GradingState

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
    entry: RubricEntry
    outcome: CaseOutcome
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
        text = f"{self.earned} of {self.most}"
        return text if self.is_final else f"{text}, {self.ungraded} ungraded"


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
    state: GradingState
    marks: tuple[Mark, ...]
    problem: str
    """What is wrong with the submission as a whole."""

    @property
    def name(self) -> str:
        return self.state.submission.name

    @property
    def total(self) -> Total:
        return total(self.marks)

    @property
    def visible(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.entry.hidden]


def grade_of(assignment: Assignment, state: GradingState, why_unfinished: str) -> Grade:
    status = Status.NOT_RUN if state.is_own_problem else Status.UNGRADED
    missing = CaseOutcome(status, reason=state.problem or why_unfinished)
    outcomes = {entry.id: state.outcomes.get(entry.id, missing) for entry in assignment.entries}
    marks: dict[str, Mark] = {}
    for entry in assignment.entries:
        marks[entry.id] = _mark(entry, outcomes, marks)
    listed = tuple(marks.values())
    return Grade(state, listed, state.problem or _common_problem(state, listed))


def _common_problem(state: GradingState, marks: Sequence[Mark]) -> str:
    """The likely cause, if a submission passes nothing."""
    if not all(mark.status in _LOST for mark in marks):
        return ""
    if all(mark.outcome.lacked or mark.entry.twin for mark in marks):
        return _LACKING
    was_tried = len(state.outcomes) >= SAMPLE_SIZE
    return _NOT_ELF if was_tried and all(map(_shows_no_elf, marks)) else ""


def _mark(
    entry: RubricEntry, outcomes: Mapping[str, CaseOutcome], earlier: Mapping[str, Mark]
) -> Mark:
    outcome = outcomes[entry.id]
    if entry.twin and outcome.status is Status.PASS:
        twin = outcomes[entry.twin].status
        if twin is Status.UNGRADED:
            return Mark(entry, CaseOutcome(twin, reason=f"its twin {entry.twin} is ungraded"))
        if twin is not Status.PASS:
            reason = f"blocked by {entry.twin}: a refusal counts only if that sound link works"
            return Mark(entry, CaseOutcome(Status.BLOCKED, reason=reason), entry.twin)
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
