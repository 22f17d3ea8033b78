"""Tries many submissions on the same cases, in worker processes that may die.

Submissions are installed in batches, so that few are on disk at once. Each is first tried on a
small sample of cases from across the rubric. If it hangs on all of those, or gets too little CPU
time on all of them, the rest are not run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from linkspec.grade.adapter import Installed, install_submission, try_case
from linkspec.grade.exercise import Exercise
from linkspec.grade.folder import GradesFolder, own_digest
from linkspec.grade.format import Calling, Rubric
from linkspec.grade.outcome import Call, CaseOutcome, Status, excerpt
from linkspec.grade.submissions import Submission, digest_of
from linkspec.report.terminal import Advance
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.needs import Needs, visible_digest
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.store import digest

SAMPLE_SIZE = 4
_BATCH_FOR_EACH_WORKER = 4
_SPARE_SECONDS = 120


@dataclass
class GradingState:
    """One submission's outcomes so far."""

    submission: Submission
    seed: str
    rubric: Rubric
    """The rubric, with this submission's overrides applied."""
    wanted: Sequence[str]
    """The cases to try. The others are only looked up in the journal."""
    cases: Mapping[str, Exercise] = field(default_factory=dict)
    outcomes: dict[str, CaseOutcome] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    """The wanted cases that this run is done with. Any other outcome is an earlier run's."""
    problem: str = ""
    """Why the wanted cases without an outcome were not run."""
    is_own_problem: bool = False
    """Whether the problem is the student's fault."""
    build_log: str = ""
    guessed_program: str = ""
    """The file that is run, if the folder has no program of an expected name."""
    needs: Needs | None = None
    """What it needs in order to run. This is known once it has been installed, in this run or an
    earlier one."""
    visible: str = ""
    """A digest of all the files that it can see."""

    def note(self, whole: CaseOutcome) -> None:
        """Record a problem with the submission as a whole, or that it has none."""
        self.problem, self.is_own_problem = whole.reason, whole.status is Status.NOT_RUN
        self.build_log = "".join(call.said for call in whole.calls)

    @property
    def sample(self) -> list[str]:
        spread = (self.wanted[n * len(self.wanted) // SAMPLE_SIZE] for n in range(SAMPLE_SIZE))
        return list(dict.fromkeys(spread))


class _Task(NamedTuple):
    number: int
    case: str = ""
    installed: Installed | None = None
    """The installed submission. If this is None, the task is to install it."""


@dataclass
class Scheduler:
    cases: Mapping[str, Exercise]
    states: Sequence[GradingState]
    confinement: Confinement
    gnu: Linker
    folder: GradesFolder
    scratch: Path
    advance: Advance

    def __post_init__(self) -> None:
        self._setup = digest(own_digest(), self.confinement.mechanism)
        for state in self.states:
            self._recall(state)

    def _recall(self, state: GradingState) -> None:
        """Load the submission's outcomes from earlier runs that are still valid."""
        state.cases, kept = self.cases, self.folder.outcomes(state.submission)
        if not (installing := kept.get(self._key(state))):
            return
        state.note(installing)
        state.guessed_program = installing.guessed_program
        if installing.needs:
            with suppress(ConfinementError, Rejected):  # Installing it will report the error.
                self._record_view(state, installing.needs)
        keys = {case: self._key(state, case) for case in self.cases}
        state.outcomes = {case: kept[key] for case, key in keys.items() if key in kept}
        self._settle(state, (case for case, o in state.outcomes.items() if not o.may_change))
        if state.settled.issuperset(state.sample):
            self._give_up_if_stuck(state)
        else:
            _note_if_stuck(state)  # This holds if the run ends before it retries the sample.

    def _record_view(self, state: GradingState, needs: Needs) -> None:
        state.needs = needs
        state.visible = visible_digest(self.confinement, needs, state.rubric.helpers)

    def _key(self, state: GradingState, case: str | None = None) -> str:
        """Return the journal's key for a case's outcome or, with no case, for the installation."""
        how = state.rubric.model_dump(mode="json", include=set(Calling.model_fields))
        inputs = case and (state.visible, self.cases[case].fingerprint)
        return digest(self._setup, how, state.submission.digest, inputs)

    def run(self, jobs: int) -> None:
        links = 2 * max(len(case.build.steps) for case in self.cases.values())
        rubrics = [state.rubric for state in self.states]
        seconds = max(max(each.build.seconds, links * each.limits.seconds) for each in rubrics)
        size = jobs * _BATCH_FOR_EACH_WORKER
        waiting = [
            n for n, state in enumerate(self.states) if len(state.settled) < len(state.wanted)
        ]
        with Workers(self._work, jobs, Limits(seconds).longest + _SPARE_SECONDS) as self._workers:
            for start in range(0, len(waiting), size):
                batch = self._install(waiting[start : start + size])
                self._try(batch, lambda state: set(state.sample) - state.settled)
                self._try(batch, _starved)
                for number in batch:
                    self._give_up_if_stuck(self.states[number])
                self._try(batch, lambda state: set(state.wanted) - state.settled)
                self._try(batch, _stalled)
                for installed in batch.values():
                    installed.program.remove()

    def _settle(self, state: GradingState, cases: Iterable[str]) -> None:
        new = set(cases).intersection(state.wanted) - state.settled
        state.settled |= new
        self.advance(state.submission.name[:40], len(new))

    def _give_up_if_stuck(self, state: GradingState) -> None:
        if _note_if_stuck(state):
            self._settle(state, state.wanted)

    def _install(self, numbers: Sequence[int]) -> dict[int, Installed]:
        batch = {}
        for task, value in self._perform([_Task(number) for number in numbers]):
            state = self.states[task.number]
            if isinstance(value, Installed):
                batch[task.number], state.guessed_program = value, value.program.guessed_name
                whole = CaseOutcome(Status.PASS, guessed_program=state.guessed_program)
                self._record_view(state, value.program.needs)
            elif isinstance(value, Rejected | ConfinementError):
                status = Status.NOT_RUN if isinstance(value, Rejected) else Status.UNGRADED
                build = Call((), "", excerpt(value.log.encode(errors="replace")))
                whole = CaseOutcome(status, reason=value.reason, calls=(build,))
            else:
                assert isinstance(value, Lost)
                whole = CaseOutcome(Status.UNGRADED, reason=value.message)
            self.folder.keep(state.submission, self._key(state), replace(whole, needs=state.needs))
            state.note(whole)
            if task.number not in batch:
                for case in set(state.wanted) - state.settled:
                    state.outcomes.pop(case, None)
                self._settle(state, state.wanted)
        return dict(sorted(batch.items()))

    def _try(
        self, batch: Mapping[int, Installed], choose: Callable[[GradingState], set[str]]
    ) -> None:
        tasks: list[_Task] = []
        for number, installed in batch.items():
            chosen = choose(state := self.states[number])
            tasks += (_Task(number, case, installed) for case in state.wanted if case in chosen)
        for task, value in self._perform(tasks):
            state = self.states[task.number]
            if isinstance(value, Lost):
                value = CaseOutcome(Status.UNGRADED, reason=value.message)
            assert isinstance(value, CaseOutcome)
            self.folder.keep(state.submission, self._key(state, task.case), value)
            state.outcomes[task.case] = value
            self._settle(state, [task.case])

    def _perform(self, tasks: Sequence[_Task]) -> Iterator[tuple[_Task, object]]:
        """Run tasks. A lost task is tried again, as its worker may have died for another reason."""
        lost = []
        for task, value in self._workers.map(tasks):
            if isinstance(value, Lost):
                lost.append(task)
            else:
                yield task, value
        yield from self._workers.map(lost)

    def _work(self, task: _Task) -> CaseOutcome | Installed | Rejected | ConfinementError:
        state = self.states[task.number]
        if task.installed:
            return try_case(state.rubric, task.installed, self.cases[task.case], self.scratch)
        path = state.submission.path
        installed: Installed | Rejected | ConfinementError
        try:
            installed = install_submission(state.rubric, self.confinement, path, self.gnu)
        except (Rejected, ConfinementError) as error:
            installed = error
        if digest_of(path, self.folder.out) != state.submission.digest:
            return ConfinementError("it changed while the class was being graded")
        return installed


def _note_if_stuck(state: GradingState) -> bool:
    """Record a problem, and return True, if the submission hung or stalled on the whole sample.

    This applies only while some cases are still untried, and it has finished none."""
    outcomes, count = state.outcomes.values(), len(state.sample)
    tried = set(state.outcomes)
    is_midway = tried.issuperset(state.sample) and not tried.issuperset(state.wanted)
    if not (is_midway and all(outcome.hung or outcome.stalled for outcome in outcomes)):
        return False
    if starved := next((outcome for outcome in outcomes if not outcome.hung), None):
        state.note(starved)
    else:
        reason = f"it ran out of time on each of {count} different cases"
        state.note(CaseOutcome(Status.NOT_RUN, reason=reason))
    return True


def _starved(state: GradingState) -> set[str]:
    """Return the cases that were stopped because the machine was too busy."""
    return {
        case for case, outcome in state.outcomes.items() if outcome.stalled and not outcome.hung
    }


def _stalled(state: GradingState) -> set[str]:
    """Return the stalled cases to retry. If it finishes others, the delay may have been
    temporary."""
    if all(outcome.hung or outcome.stalled for outcome in state.outcomes.values()):
        return set()
    return {case for case, outcome in state.outcomes.items() if outcome.stalled}
