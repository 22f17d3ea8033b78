"""A submission's marks, as they are stored and reported."""

from collections.abc import Iterable
from dataclasses import dataclass

from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.results import Finding

LOST = (Status.FAIL, Status.BLOCKED, Status.NOT_RUN)


@dataclass(frozen=True)
class Mark:
    id: str
    most: float
    """The points that the case is worth."""
    hidden: bool
    outcome: CaseOutcome
    """The outcome of the case alone, before twins, prerequisites and faults of form are applied."""
    status: Status
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    title: str = ""
    causes: tuple[str, ...] = ()
    """Why it lost its points, in words that are the same for every submission with that fault."""
    hint: str = ""
    """A sentence on what the case has that the working cases lack."""
    blocker: str | None = None
    shown_by: str | None = None
    """For a `form` case that failed: the other case, whose output has the findings."""
    seed: str = ""
    is_kept: bool = False
    """Whether the mark is from an earlier run, before the submission or the set-up changed."""
    last_final: float | None = None
    """For an ungraded case: the points that an earlier run gave it."""

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]

    @property
    def points(self) -> float:
        return self.most if self.status is Status.PASS else 0


@dataclass(frozen=True)
class Total:
    earned: float
    ungraded: float
    most: float
    is_final: bool

    @property
    def score(self) -> float | None:
        """The final score. None while a case is ungraded, so that a partial sum is not mistaken for
        it."""
        return self.earned if self.is_final else None

    def __str__(self) -> str:
        text = f"{shown(self.earned)} of {shown(self.most)}"
        return text if self.is_final else f"{text}, {shown(self.ungraded)} ungraded"


@dataclass(frozen=True)
class Grade:
    name: str
    digest: str
    seed: str
    marks: tuple[Mark, ...]
    problem: str = ""
    """What is wrong with the submission as a whole."""
    build_log: str = ""
    path: str = ""
    """The submission's path, relative to the grades folder."""
    cpu_seconds: float = 0
    guessed_program: str = ""
    """The file that was run, if the folder has no program of an expected name."""

    @property
    def total(self) -> Total:
        return total(self.marks)

    @property
    def visible(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.hidden]

    def source_of(self, mark: Mark) -> Mark:
        """Return the mark of the case whose link shows this mark's findings."""
        return next((other for other in self.marks if other.id == mark.shown_by), mark)


def tidy(points: float) -> float:
    """Round away floating-point noise: 3, not 3.0, and 0.3, not 0.30000000000000004."""
    rounded = round(points, 6)
    return int(rounded) if rounded == int(rounded) else rounded


def shown(points: float) -> str:
    """Format points for a reader, with at most three decimals."""
    return str(tidy(round(points, 3)))


def shown_with_unit(points: float) -> str:
    return f"{shown(points)} point{'' if points == 1 else 's'}"


def total(marks: Iterable[Mark]) -> Total:
    listed = list(marks)
    open_points = [mark.most for mark in listed if mark.status is Status.UNGRADED]
    sums = (sum(m.points for m in listed), sum(open_points), sum(m.most for m in listed))
    earned, ungraded, most = map(tidy, sums)
    return Total(earned, ungraded, most, is_final=not open_points)


def by_stage(marks: Iterable[Mark]) -> dict[str, list[Mark]]:
    stages: dict[str, list[Mark]] = {}
    for mark in marks:
        stages.setdefault(mark.stage, []).append(mark)
    return stages
