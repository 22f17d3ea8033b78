"""Trying many submissions on the same cases, in workers that may die.

Submissions go in batches, so that few are on disk at once. Each is first tried on a small sample
of the cases, spread over the rubric. If it hangs on all of those, the rest are not run.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkspec.grade.adapter import install_submission, try_case
from linkspec.grade.exercise import Exercise
from linkspec.grade.folder import GradesFolder, own_digest
from linkspec.grade.format import Rubric
from linkspec.grade.outcome import Call, CaseOutcome, Status, excerpt
from linkspec.grade.submissions import Submission, digest_of
from linkspec.report.terminal import Advance
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.install import Program
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.store import digest

SAMPLE_SIZE = 4
_BATCH_FOR_EACH_WORKER = 4
_SPARE_SECONDS = 120
_INSTALLING = ""
"""In place of a case's name, for the task that builds a submission."""
_HOW_IT_IS_RUN = {"limits", "build", "helpers", "adapter"}


@dataclass
class GradingState:
    """One submission's outcomes, as far as they have come."""

    submission: Submission
    seed: str
    cases: Mapping[str, Exercise] = field(default_factory=dict)
    outcomes: dict[str, CaseOutcome] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    """The cases that this run is done with. Any other outcome is an earlier run's."""
    problem: str = ""
    """Why the cases without an outcome were not run."""
    is_own_problem: bool = False
    """The problem is the student's fault."""
    build_log: str = ""

    def note(self, whole: CaseOutcome) -> None:
        """Record a problem with the submission as a whole, or that it has none."""
        self.problem, self.is_own_problem = whole.reason, whole.status is Status.NOT_RUN
        self.build_log = "".join(call.said for call in whole.calls)


class _Task(NamedTuple):
    number: int
    case: str = _INSTALLING
    program: Program | None = None


@dataclass
class Scheduler:
    rubric: Rubric
    cases: Mapping[str, Exercise]
    states: Sequence[GradingState]
    confinement: Confinement
    folder: GradesFolder
    scratch: Path
    advance: Advance

    def __post_init__(self) -> None:
        how = self.rubric.model_dump(mode="json", include=_HOW_IT_IS_RUN)
        self._setup_digest = digest(own_digest(), how, self.confinement.mechanism)
        names = list(self.cases)
        spread = (names[n * len(names) // SAMPLE_SIZE] for n in range(SAMPLE_SIZE))
        self._sample = list(dict.fromkeys(spread))
        for state in self.states:
            self._recall(state)

    def _recall(self, state: GradingState) -> None:
        state.cases, kept = self.cases, self.folder.outcomes(state.submission)
        keys = {case: self._key(state, case) for case in self.cases}
        state.outcomes = {case: kept[key] for case, key in keys.items() if key in kept}
        self._settle(state, (case for case, o in state.outcomes.items() if not o.may_change))
        if installing := kept.get(self._key(state, _INSTALLING)):
            state.note(installing)
        self._give_up_if_hanging(state)

    def _key(self, state: GradingState, case: str) -> str:
        inputs = None if case == _INSTALLING else self.cases[case].fingerprint
        return digest(self._setup_digest, state.submission.digest, inputs)

    def run(self, jobs: int) -> None:
        links = max(len(case.build.steps) for case in self.cases.values())
        longest = max(self.rubric.build.seconds, links * self.rubric.limits.seconds)
        size = jobs * _BATCH_FOR_EACH_WORKER
        waiting = [n for n, state in enumerate(self.states) if len(state.settled) < len(self.cases)]
        with Workers(self._work, jobs, longest + _SPARE_SECONDS) as self._workers:
            for start in range(0, len(waiting), size):
                programs = self._install(waiting[start : start + size])
                self._try(programs, self._sample)
                for number in programs:
                    self._give_up_if_hanging(self.states[number])
                self._try(programs, list(self.cases))
                self._try_stalled_again(programs)
                for program in programs.values():
                    program.remove()

    def _settle(self, state: GradingState, cases: Iterable[str]) -> None:
        new = set(cases) - state.settled
        state.settled |= new
        self.advance(state.submission.name[:40], len(new))

    def _give_up_if_hanging(self, state: GradingState) -> None:
        is_midway = state.settled.issuperset(self._sample) and len(state.settled) < len(self.cases)
        if is_midway and all(outcome.hung for outcome in state.outcomes.values()):
            reason = f"it ran out of time on each of {len(self._sample)} different cases"
            state.note(CaseOutcome(Status.NOT_RUN, reason=reason))
            self._settle(state, self.cases)

    def _install(self, numbers: Sequence[int]) -> dict[int, Program]:
        programs = {}
        for task, value in self._perform([_Task(number) for number in numbers]):
            state = self.states[task.number]
            if isinstance(value, Program):
                programs[task.number], whole = value, CaseOutcome(Status.PASS)
            elif isinstance(value, Rejected):
                build = Call((), "", excerpt(value.log.encode(errors="replace")))
                whole = CaseOutcome(Status.NOT_RUN, reason=value.reason, calls=(build,))
            else:
                assert isinstance(value, Lost)
                why = value.why.removeprefix(f"{ConfinementError.__name__}: ")
                whole = CaseOutcome(Status.UNGRADED, reason=f"linkspec could not install it: {why}")
            self.folder.keep(state.submission, self._key(state, _INSTALLING), whole)
            state.note(whole)
            if task.number not in programs:
                state.outcomes = {c: o for c, o in state.outcomes.items() if c in state.settled}
                self._settle(state, self.cases)
        return dict(sorted(programs.items()))

    def _try(self, programs: Mapping[int, Program], cases: Sequence[str]) -> None:
        tasks = [
            _Task(number, case, program)
            for number, program in programs.items()
            for case in cases
            if case not in self.states[number].settled
        ]
        self._record(tasks)

    def _try_stalled_again(self, programs: Mapping[int, Program]) -> None:
        """A linker that finishes other cases, and timed out with little CPU time used, may only
        have been kept waiting by a busy machine."""
        tasks: list[_Task] = []
        for number, program in programs.items():
            outcomes = self.states[number].outcomes
            if not all(outcome.hung for outcome in outcomes.values()):
                tasks += (
                    _Task(number, case, program)
                    for case, outcome in outcomes.items()
                    if outcome.hung and outcome.cpu_seconds < self.rubric.limits.seconds / 2
                )
        self._record(tasks)

    def _record(self, tasks: Sequence[_Task]) -> None:
        for task, value in self._perform(tasks):
            state = self.states[task.number]
            if isinstance(value, Lost):
                value = CaseOutcome(Status.UNGRADED, reason=f"linkspec itself failed: {value.why}")
            assert isinstance(value, CaseOutcome)
            self.folder.keep(state.submission, self._key(state, task.case), value)
            state.outcomes[task.case] = value
            self._settle(state, [task.case])

    def _perform(self, tasks: Sequence[_Task]) -> Iterator[tuple[_Task, object]]:
        """A lost task gets a second try, as its worker may have died for another reason."""
        lost = []
        for task, value in self._workers.map(tasks):
            if isinstance(value, Lost):
                lost.append(task)
            else:
                yield task, value
        yield from self._workers.map(lost)

    def _work(self, task: _Task) -> CaseOutcome | Program | Rejected:
        if task.program:
            return try_case(self.rubric, task.program, self.cases[task.case], self.scratch)
        submission = self.states[task.number].submission
        installed: Program | Rejected
        try:
            installed = install_submission(self.rubric, self.confinement, submission.path)
        except Rejected as rejected:
            installed = rejected
        if digest_of(submission.path, self.folder.out) != submission.digest:
            raise ConfinementError("it changed while the class was being graded")
        return installed
