"""The search: which job comes next.

Each scenario goes to every linker. A new cause is shrunk and confirmed before more are tried.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from linkspec.generate.cause import Cause
from linkspec.generate.confirm import Failure
from linkspec.generate.draw import BATCH
from linkspec.generate.failure_log import FailureLog
from linkspec.generate.jobs import Confirm, Done, Draw, Job, Shrink, Try
from linkspec.generate.render import as_yaml, render
from linkspec.generate.scenario import Scenario
from linkspec.generate.shrink import Shrinking
from linkspec.generate.trial import Outcome
from linkspec.suite.workers import Lost, Workers

LOST = "linkspec-failed"
"""In place of a rule: a worker died, or raised."""


@dataclass
class Search:
    seed: int
    most: int | None
    """How many scenarios to try."""
    deadline: float
    """By `time.monotonic`. After it, what is being shrunk is confirmed as it stands."""
    last_try: float
    """Somewhat earlier, so that the last failure has time to shrink."""
    books: Sequence[FailureLog]
    """One for each linker. A job names a linker by its place here."""
    _batches: int = 0
    _waiting: deque[Job] = field(default_factory=deque)

    def run(self, workers: Workers[Job, Done], tick: Callable[[], None] = lambda: None) -> None:
        while self._waiting or self._wants_more():  # The last jobs may have left others.
            for job, done in workers.map(self._jobs()):
                self._take(job, done)
                tick()

    def _wants_more(self) -> bool:
        is_enough = self.most is not None and self._batches * BATCH >= self.most
        return not is_enough and time.monotonic() < self.last_try

    def _jobs(self) -> Iterator[Job]:
        while self._waiting or self._wants_more():
            if not self._waiting:
                self._batches += 1
                yield Draw(self.seed, self._batches - 1)
                continue
            job, now = self._waiting.popleft(), time.monotonic()
            if isinstance(job, Shrink) and (now >= self.deadline or job.state.is_done):
                yield Confirm(job.linker, job.cause, job.outcome)
            elif now < self.last_try or not isinstance(job, Try):
                yield job

    def _take(self, job: Job, done: Done | Lost) -> None:
        if isinstance(done, Lost):
            self._lose(job, done)
        elif isinstance(job, Draw):
            numbered = enumerate(cast(list[Scenario], done), job.batch * BATCH)
            self._waiting += (Try(n, s) for n, s in numbered if self.most is None or n < self.most)
        elif isinstance(job, Try):
            for linker, outcomes in enumerate(cast(list[list[Outcome]], done)):
                self._note(linker, outcomes)
        elif isinstance(done, Shrink):
            self.books[done.linker].open[done.cause] = done.outcome
            self._waiting.appendleft(done)
        elif isinstance(done, Failure):
            self.books[job.linker].close(job.cause, done)

    def _note(self, linker: int, outcomes: list[Outcome]) -> None:
        book = self.books[linker]
        book.tally.scenarios += 1
        for outcome in outcomes:
            start = Shrinking(outcome.scenario)
            self._waiting.extendleft(Shrink(linker, c, outcome, start) for c in book.note(outcome))

    def _lose(self, job: Job, lost: Lost) -> None:
        """It is our fault, and is reported once with the scenario that met it."""
        book = self.books[job.linker if isinstance(job, Shrink | Confirm) else 0]
        if isinstance(job, Shrink):
            self._waiting.appendleft(Confirm(job.linker, job.cause, book.open[job.cause]))
        elif isinstance(job, Confirm):
            del book.open[job.cause]
        text = ""
        if not isinstance(job, Draw):
            text = as_yaml(render(job.scenario if isinstance(job, Try) else job.outcome.scenario))
        cause, judgement = Cause(LOST, lost.why.partition(":")[0]), lost.judgement
        book.add(Failure(cause, frozenset(), text, judgement.verdict, reasons=judgement.reasons))
