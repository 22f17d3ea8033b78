"""The main loop of `linkspec fuzz`, which hands out jobs to the workers and takes their results.

Each scenario goes to every linker. A new failure is shrunk and confirmed before more are tried.
"""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from linkspec.generate.build import document_of
from linkspec.generate.cause import Cause
from linkspec.generate.confirm import Failure
from linkspec.generate.draw import BATCH
from linkspec.generate.failure_log import FailureLog
from linkspec.generate.jobs import Confirm, Done, Draw, Job, Shrink, Try
from linkspec.generate.programs.program import Program
from linkspec.generate.programs.steering import Steering
from linkspec.generate.render import as_yaml
from linkspec.generate.scenario import Scenario
from linkspec.generate.shrink import Shrinking
from linkspec.generate.trial import Trial
from linkspec.report.terminal import Advance
from linkspec.suite.workers import Lost, Workers

LOST = "linkspec-failed"
"""Stands in place of a rule when a worker has died or raised an exception."""


@dataclass
class Search:
    seed: int
    most: int | None
    """How many scenarios to try."""
    deadline: float
    """By `time.monotonic`. Then shrinking stops, and the smallest scenario so far is confirmed."""
    last_try: float
    """No scenario is tried after this. It is before the deadline, to leave time for shrinking."""
    logs: Sequence[FailureLog]
    """One for each linker. A job refers to a linker by its index here."""
    started: float
    steering: Steering | None = None
    """Draws the programs. Without it, the scenarios are in assembly."""
    _drawn: int = 0
    _waiting: deque[Job] = field(default_factory=deque)

    def run(self, workers: Workers[Job, Done], advance: Advance) -> None:
        while self._waiting or self._wants_more():  # Finished jobs may have queued others.
            for job, done in workers.map(self._jobs()):
                self._take(job, done)
                advance(self.status(), 0)

    def status(self) -> str:
        seconds = time.monotonic() - self.started
        cases = sum(log.endings.total() for log in self.logs)
        rules = {rule for log in self.logs for rule in log.rules}
        findings = sum(len(log.failures) for log in self.logs)
        return (
            f"{seconds:.0f} s: {cases:,} cases, {cases / seconds:.1f} a second; "
            f"{len(rules)} rules exercised; {findings} findings"
        )

    def _wants_more(self) -> bool:
        is_enough = self.most is not None and self._drawn >= self.most
        return not is_enough and time.monotonic() < self.last_try

    def _jobs(self) -> Iterator[Job]:
        while self._waiting or self._wants_more():
            if not self._waiting:
                yield self._draw()
                continue
            job, now = self._waiting.popleft(), time.monotonic()
            if isinstance(job, Shrink) and (now >= self.deadline or job.state.is_done):
                yield Confirm(job.linker, job.cause, job.trial)
            elif now < self.last_try or not isinstance(job, Try):
                yield job

    def _draw(self) -> Job:
        """Hypothesis is slow, so assembly is drawn by the workers. Steering needs every result, so
        programs are drawn here."""
        number = self._drawn
        self._drawn += 1 if self.steering else BATCH
        return (
            Try(self.steering.draw(number)) if self.steering else Draw(self.seed, number // BATCH)
        )

    def _take(self, job: Job, done: Done | Lost) -> None:
        if isinstance(done, Lost):
            self._lose(job, done)
        elif isinstance(job, Draw):
            numbered = enumerate(cast(list[Scenario], done), job.batch * BATCH)
            self._waiting += (Try(s) for n, s in numbered if self.most is None or n < self.most)
        elif isinstance(job, Try):
            for linker, trials in enumerate(cast(list[list[Trial]], done)):
                self._note(linker, trials)
        elif isinstance(done, Shrink):
            self.logs[done.linker].open[done.cause] = done.trial
            self._waiting.appendleft(done)
        elif isinstance(done, Failure):
            self.logs[job.linker].close(job.cause, done)

    def _note(self, linker: int, trials: list[Trial]) -> None:
        log = self.logs[linker]
        log.scenarios += 1
        for trial in trials:
            if self.steering and isinstance(trial.scenario, Program):
                self.steering.record(trial.scenario, trial.references)
            start = Shrinking(trial.scenario)
            self._waiting.extendleft(Shrink(linker, c, trial, start) for c in log.note(trial))

    def _lose(self, job: Job, lost: Lost) -> None:
        """A lost job is linkspec's fault. It is reported once, with the scenario that caused it."""
        log = self.logs[job.linker if isinstance(job, Shrink | Confirm) else 0]
        if isinstance(job, Shrink):
            self._waiting.appendleft(Confirm(job.linker, job.cause, log.open[job.cause]))
        elif isinstance(job, Confirm):
            del log.open[job.cause]
        text = ""
        if not isinstance(job, Draw):
            text = as_yaml(
                document_of(job.scenario if isinstance(job, Try) else job.trial.scenario)
            )
        cause, judgement = Cause(LOST, lost.why.partition(":")[0]), lost.judgement
        log.add(Failure(cause, frozenset(), text, judgement.verdict, reasons=judgement.reasons))
