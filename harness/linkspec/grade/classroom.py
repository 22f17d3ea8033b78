"""Trying many submissions on the same cases, in workers that may die.

Submissions go in batches, so that few are on disk at once. Each is first tried on a few scouts,
spread over the rubric: one that hangs on them all is not waited for again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkspec.grade.adapter import attempt, install_submission
from linkspec.grade.format import Rubric
from linkspec.grade.ledger import Ledger, own_digest
from linkspec.grade.outcome import Call, Outcome, Status, excerpt
from linkspec.grade.qualify import Qualified
from linkspec.grade.submissions import Submission, digest_of
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.install import Program
from linkspec.sandbox.session import Confinement
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.store import digest

SCOUTS = 4
_BATCH_FOR_EACH_WORKER = 4
_SPARE_SECONDS = 120
_INSTALLING = ""
"""In the place of a case's name."""
_HOW_IT_IS_RUN = {"limits", "build", "helpers", "adapter"}


@dataclass
class Paper:
    """One submission's outcomes, as far as they have come."""

    submission: Submission
    seed: str
    cases: Mapping[str, Qualified] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    """The cases that this run is done with. Another's outcome stands until it is tried again."""
    problem: str = ""
    """Why the cases without an outcome were not run."""
    is_own_problem: bool = False
    build_log: str = ""

    def note(self, whole: Outcome) -> None:
        """What became of the submission as a whole."""
        self.problem, self.is_own_problem = whole.reason, whole.status is Status.NOT_RUN
        self.build_log = "".join(call.said for call in whole.calls)


class _Task(NamedTuple):
    number: int
    case: str = _INSTALLING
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
        names = list(self.cases)
        self._scouts = list(dict.fromkeys(names[n * len(names) // SCOUTS] for n in range(SCOUTS)))
        for paper in self.papers:
            self._recall(paper)

    def _recall(self, paper: Paper) -> None:
        paper.cases, kept = self.cases, self.ledger.outcomes(paper.submission)
        keys = {case: self._key(paper, case) for case in self.cases}
        paper.outcomes = {case: kept[key] for case, key in keys.items() if key in kept}
        self._settle(paper, (case for case, o in paper.outcomes.items() if not o.may_change))
        if installing := kept.get(self._key(paper, _INSTALLING)):
            paper.note(installing)
        self._give_up_if_hanging(paper)

    def _key(self, paper: Paper, case: str) -> str:
        inputs = None if case == _INSTALLING else self.cases[case].fingerprint
        return digest(self._circumstances, paper.submission.digest, inputs)

    def run(self, jobs: int) -> None:
        links = max(len(case.exercise.build.steps) for case in self.cases.values())
        longest = max(self.rubric.build.seconds, links * self.rubric.limits.seconds)
        size = jobs * _BATCH_FOR_EACH_WORKER
        waiting = [n for n, paper in enumerate(self.papers) if len(paper.settled) < len(self.cases)]
        with Workers(self._work, jobs, longest + _SPARE_SECONDS) as self._workers:
            for start in range(0, len(waiting), size):
                programs = self._install(waiting[start : start + size])
                self._try(programs, self._scouts)
                for number in programs:
                    self._give_up_if_hanging(self.papers[number])
                self._try(programs, list(self.cases))
                self._try_stalled_again(programs)
                for program in programs.values():
                    program.remove()

    def _settle(self, paper: Paper, cases: Iterable[str]) -> None:
        new = set(cases) - paper.settled
        paper.settled |= new
        self.advance(paper, len(new))

    def _give_up_if_hanging(self, paper: Paper) -> None:
        is_midway = paper.settled.issuperset(self._scouts) and len(paper.settled) < len(self.cases)
        if is_midway and all(outcome.hung for outcome in paper.outcomes.values()):
            reason = f"it ran out of time on each of {len(self._scouts)} different cases"
            paper.note(Outcome(Status.NOT_RUN, reason=reason))
            self._settle(paper, self.cases)

    def _install(self, numbers: Sequence[int]) -> dict[int, Program]:
        programs = {}
        for task, value in self._perform([_Task(number) for number in numbers]):
            paper = self.papers[task.number]
            if isinstance(value, Program):
                programs[task.number], whole = value, Outcome(Status.PASS)
            elif isinstance(value, Rejected):
                build = Call((), "", excerpt(value.log.encode(errors="replace")))
                whole = Outcome(Status.NOT_RUN, reason=value.reason, calls=(build,))
            else:
                assert isinstance(value, Lost)
                why = value.why.removeprefix(f"{ConfinementError.__name__}: ")
                whole = Outcome(Status.UNGRADED, reason=f"linkspec could not install it: {why}")
            self.ledger.keep(paper.submission, self._key(paper, _INSTALLING), whole)
            paper.note(whole)
            if task.number not in programs:
                paper.outcomes = {c: o for c, o in paper.outcomes.items() if c in paper.settled}
                self._settle(paper, self.cases)
        return dict(sorted(programs.items()))

    def _try(self, programs: Mapping[int, Program], cases: Sequence[str]) -> None:
        tasks = [
            _Task(number, case, program)
            for number, program in programs.items()
            for case in cases
            if case not in self.papers[number].settled
        ]
        self._record(tasks)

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
        self._record(tasks)

    def _record(self, tasks: Sequence[_Task]) -> None:
        for task, value in self._perform(tasks):
            paper = self.papers[task.number]
            if isinstance(value, Lost):
                value = Outcome(Status.UNGRADED, reason=f"linkspec itself failed: {value.why}")
            assert isinstance(value, Outcome)
            self.ledger.keep(paper.submission, self._key(paper, task.case), value)
            paper.outcomes[task.case] = value
            self._settle(paper, [task.case])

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
        if digest_of(submission.path, self.ledger.out) != submission.digest:
            raise ConfinementError("it changed while the class was being graded")
        return installed
