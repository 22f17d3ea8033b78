"""Trying many submissions on the same cases, in workers that may die.

Submissions go in batches, so that few are on disk at once. Each is first tried on a few scouts,
spread over the rubric: one that hangs on them all is not waited for again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkspec.confine.errors import ConfinementError, Rejected
from linkspec.confine.install import Program
from linkspec.confine.session import Confinement
from linkspec.grade.adapter import attempt, install_submission
from linkspec.grade.format import Rubric
from linkspec.grade.ledger import Ledger, own_digest
from linkspec.grade.outcome import Outcome, Status, excerpt
from linkspec.grade.qualify import Qualified
from linkspec.grade.submissions import Submission, digest_of
from linkspec.judge.workers import Lost, Workers
from linkspec.toolchain.store import digest

SCOUTS = 4
_BATCH_FOR_EACH_WORKER = 4
_SPARE_SECONDS = 120
_HOW_IT_IS_RUN = {"limits", "build", "helpers", "adapter"}


@dataclass
class Paper:
    """One submission's outcomes, as far as they have come."""

    submission: Submission
    seed: str
    cases: Mapping[str, Qualified] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    problem: str = ""
    """Why the cases without an outcome were not run."""
    is_own_problem: bool = False
    build_log: str = ""


class _Task(NamedTuple):
    """A case to try or, without one, a submission to install."""

    number: int
    case: str = ""
    program: Program | None = None


@dataclass
class Classroom:
    rubric: Rubric
    cases: Mapping[str, Qualified]
    papers: Sequence[Paper]
    confinement: Confinement
    ledger: Ledger
    scratch: Path
    advance: Callable[[Paper, int], None]
    """Told of each number of cases that is settled."""

    def __post_init__(self) -> None:
        how = self.rubric.model_dump(mode="json", include=_HOW_IT_IS_RUN)
        self._circumstances = digest(own_digest(), how, self.confinement.mechanism)
        for paper in self.papers:
            paper.cases, kept = self.cases, self.ledger.outcomes(paper.submission)
            keys = {case: self._key(paper, case) for case in self.cases}
            paper.outcomes = {case: kept[key] for case, key in keys.items() if key in kept}
            self.advance(paper, len(paper.outcomes))

    def _key(self, paper: Paper, case: str) -> str:
        return digest(self._circumstances, paper.submission.digest, self.cases[case].fingerprint)

    def run(self, jobs: int) -> None:
        links = max(len(case.exercise.build.steps) for case in self.cases.values())
        longest = max(self.rubric.build.seconds, links * self.rubric.limits.seconds)
        names = list(self.cases)
        scouts = list(dict.fromkeys(names[n * len(names) // SCOUTS] for n in range(SCOUTS)))
        size = jobs * _BATCH_FOR_EACH_WORKER
        with Workers(self._work, jobs, longest + _SPARE_SECONDS) as self._workers:
            for start in range(0, len(self.papers), size):
                batch = range(len(self.papers))[start : start + size]
                programs = self._install([n for n in batch if self._is_open(n, scouts)])
                self._try(programs, scouts)
                self._try({n: p for n, p in programs.items() if self._is_open(n, scouts)}, names)
                self._try_stalled_again(programs)
                for program in programs.values():
                    program.remove()

    def _is_open(self, number: int, scouts: Sequence[str]) -> bool:
        paper = self.papers[number]
        if len(paper.outcomes) == len(self.cases):
            return False
        has_answered = any(not outcome.hung for outcome in paper.outcomes.values())
        if has_answered or not all(case in paper.outcomes for case in scouts):
            return True
        self._close(paper, f"it ran out of time on each of {len(scouts)} different cases", True)
        return False

    def _close(self, paper: Paper, problem: str, is_own: bool) -> None:
        paper.problem, paper.is_own_problem = problem, is_own
        self.advance(paper, len(self.cases) - len(paper.outcomes))

    def _install(self, numbers: Sequence[int]) -> dict[int, Program]:
        programs = {}
        for task, value in self._perform([_Task(number) for number in numbers]):
            paper = self.papers[task.number]
            if isinstance(value, Program):
                programs[task.number] = value
            elif isinstance(value, Rejected):
                paper.build_log = excerpt(value.log.encode(errors="replace"))
                self._close(paper, value.reason, True)
            else:
                assert isinstance(value, Lost)
                self._close(paper, f"linkspec could not install it: {value.why}", False)
        return dict(sorted(programs.items()))

    def _try(self, programs: Mapping[int, Program], cases: Sequence[str]) -> None:
        tasks = [
            _Task(number, case, program)
            for number, program in programs.items()
            for case in cases
            if case not in self.papers[number].outcomes
        ]
        self._settle(tasks)

    def _try_stalled_again(self, programs: Mapping[int, Program]) -> None:
        """A linker that answers elsewhere, and ran out of time with little use of the CPU, may
        only have been kept waiting by a busy machine."""
        tasks: list[_Task] = []
        for number, program in programs.items():
            outcomes = self.papers[number].outcomes
            if not all(outcome.hung for outcome in outcomes.values()):
                tasks += (
                    _Task(number, case, program)
                    for case, outcome in outcomes.items()
                    if outcome.hung and outcome.cpu_seconds < self.rubric.limits.seconds / 2
                )
        self._settle(tasks)

    def _settle(self, tasks: Sequence[_Task]) -> None:
        for task, value in self._perform(tasks):
            paper = self.papers[task.number]
            if isinstance(value, Lost):
                reason = f"linkspec itself failed: {value.why}"
                value = Outcome(Status.UNGRADED, reason=reason, may_be_kept=False)
            assert isinstance(value, Outcome)
            if value.may_be_kept:
                self.ledger.keep(paper.submission, self._key(paper, task.case), value)
            self.advance(paper, task.case not in paper.outcomes)
            paper.outcomes[task.case] = value

    def _perform(self, tasks: Sequence[_Task]) -> Iterator[tuple[_Task, object]]:
        """What is lost gets a second try, as a worker may have died of something else."""
        lost = []
        for task, value in self._workers.map(tasks):
            if isinstance(value, Lost):
                lost.append(task)
            else:
                yield task, value
        yield from self._workers.map(lost)

    def _work(self, task: _Task) -> Outcome | Program | Rejected:
        if task.program:
            return attempt(self.rubric, task.program, self.cases[task.case].exercise, self.scratch)
        submission = self.papers[task.number].submission
        installed: Program | Rejected
        try:
            installed = install_submission(self.rubric, self.confinement, submission.path)
        except Rejected as rejected:
            installed = rejected
        if digest_of(submission.path, self.ledger.folder.parent) != submission.digest:
            raise ConfinementError("it changed while the class was being graded")
        return installed
