"""The search: which job comes next, and what has been found.

A new cause is shrunk and confirmed before more scenarios are tried. One that has been met is only
counted, so the search goes on past it.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import cast

from linkspec.generate.cause import Cause, Traits, causes
from linkspec.generate.confirm import Failure, unconfirmed
from linkspec.generate.draw import BATCH
from linkspec.generate.jobs import Confirm, Done, Draw, Job, Shrink, Try
from linkspec.generate.render import as_yaml, render
from linkspec.generate.scenario import Scenario
from linkspec.generate.shrink import Shrinking
from linkspec.generate.trial import Outcome
from linkspec.judge.workers import Lost, Workers
from linkspec.report.result import Verdict

LOST = "linkspec-failed"
"""In place of a rule: a worker died, or raised."""
_SPECS_A_CAUSE = 3
"""A cause is shrunk again when it comes without the options that it seemed to need."""


@dataclass
class Tally:
    scenarios: int = 0
    endings: Counter[str] = field(default_factory=Counter)
    """Of the cases: the scenarios, and those that were tried again with a change."""
    rules: set[str] = field(default_factory=set)
    set_aside: Counter[str] = field(default_factory=Counter)
    """By reason."""
    failures: list[Failure] = field(default_factory=list)


@dataclass
class Search:
    seed: int
    most: int | None
    """How many scenarios to try."""
    deadline: float
    """By `time.monotonic`. After it, what is being shrunk is confirmed as it stands."""
    last_try: float
    """Somewhat earlier, so that the last failure has time to shrink."""
    excuse: Callable[[Cause, Traits], str | None] = lambda *_: None
    """The reason for which a failure is set aside."""
    keep: Callable[[Failure], None] = lambda _: None
    tally: Tally = field(default_factory=Tally)
    _batches: int = 0
    _waiting: deque[Job] = field(default_factory=deque)
    _open: dict[Cause, Outcome] = field(default_factory=dict)
    _shrunk: dict[Cause, list[Traits]] = field(default_factory=dict)

    def run(self, workers: Workers[Job, Done], tick: Callable[[], None] = lambda: None) -> None:
        while self._waiting or self._wants_more():  # The last jobs may have left others.
            for job, done in workers.map(self._jobs()):
                self._take(job, done)
                tick()

    def keep_unfinished(self) -> None:
        while self._open:
            cause, outcome = self._open.popitem()
            self._found(unconfirmed(outcome, cause))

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
                yield Confirm(job.cause, job.outcome)
            elif now < self.last_try or not isinstance(job, Try):
                yield job

    def _take(self, job: Job, done: Done | Lost) -> None:
        if isinstance(done, Lost):
            self._lose(job, done)
        elif isinstance(job, Draw):
            numbered = enumerate(cast(list[Scenario], done), job.batch * BATCH)
            self._waiting += (Try(n, s) for n, s in numbered if self.most is None or n < self.most)
        elif isinstance(job, Try):
            self.tally.scenarios += 1
            for outcome in cast(list[Outcome], done):
                self._note(outcome)
        elif isinstance(done, Shrink):
            self._open[done.cause] = done.outcome
            self._waiting.appendleft(done)
        elif isinstance(done, Failure):
            self._found(done)
            self._shrunk[job.cause][-1] = done.traits
            del self._open[job.cause]

    def _note(self, outcome: Outcome) -> None:
        self.tally.endings[outcome.ending] += 1
        self.tally.rules |= outcome.rules
        for cause in causes(outcome.findings):
            earlier = self._shrunk.setdefault(cause, [])
            is_met = cause in self._open or any(traits <= outcome.traits for traits in earlier)
            if reason := self.excuse(cause, outcome.traits):
                self.tally.set_aside[reason] += 1
            elif not is_met and len(earlier) < _SPECS_A_CAUSE:
                earlier.append(outcome.traits)
                self._open[cause] = outcome
                self._waiting.appendleft(Shrink(cause, outcome, Shrinking(outcome.scenario)))

    def _found(self, failure: Failure) -> None:
        """Two suspicions may have shrunk to one failure."""
        is_repeat = any(
            earlier.cause == failure.cause
            and earlier.traits <= failure.traits
            and failure.verdict in (None, earlier.verdict)
            for earlier in self.tally.failures
        )
        if reason := self.excuse(failure.cause, failure.traits):
            self.tally.set_aside[reason] += 1
        elif not is_repeat:
            self.keep(failure)
            self.tally.failures.append(failure)

    def _lose(self, job: Job, lost: Lost) -> None:
        """It is our fault, and is reported once with the scenario that met it."""
        if isinstance(job, Shrink):
            self._waiting.appendleft(Confirm(job.cause, self._open[job.cause]))
        elif isinstance(job, Confirm):
            del self._open[job.cause]
        text = ""
        if not isinstance(job, Draw):
            text = as_yaml(render(job.scenario if isinstance(job, Try) else job.outcome.scenario))
        reasons = (f"linkspec itself failed: {lost.why}", *lost.traceback.splitlines()[-12:])
        cause = Cause(LOST, lost.why.partition(":")[0])
        self._found(Failure(cause, frozenset(), text, Verdict.ERROR, reasons=reasons))
