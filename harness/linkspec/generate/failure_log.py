"""The counts and the failures of one linker in a search.

A new cause is shrunk and confirmed, and so is a known bug's first instance. The rest are counted.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from linkspec.generate.cause import Cause, Traits
from linkspec.generate.confirm import Failure, unconfirmed
from linkspec.generate.trial import Ending, Trial

_MOST_SPECS_PER_CAUSE = 3
"""A cause is shrunk again if it recurs without an option or a kind of symbol that its spec has."""


@dataclass
class FailureLog:
    keep: Callable[[Failure], None]
    scenarios: int = 0
    endings: Counter[Ending] = field(default_factory=Counter)
    """Of the cases: the scenarios, and those that were tried again with a change."""
    unsound: str = ""
    """Why the first unsound program was left out."""
    rules: set[str] = field(default_factory=set)
    set_aside: Counter[str] = field(default_factory=Counter)
    """The user's known failures, by reason."""
    bugs: Counter[str] = field(default_factory=Counter)
    """In how many cases each known bug showed."""
    failures: list[Failure] = field(default_factory=list)
    open: dict[Cause, Trial] = field(default_factory=dict)
    """The causes that are being shrunk, each with its smallest trial so far."""
    _shrunk: dict[Cause, list[Traits]] = field(default_factory=dict)

    def note(self, trial: Trial) -> Iterator[Cause]:
        """Count the trial, and yield those of its causes that need to be shrunk."""
        self.endings[trial.ending] += 1
        if trial.ending is Ending.UNSOUND and not self.unsound:
            self.unsound = trial.why
        self.rules |= trial.rules
        self.set_aside.update(dict.fromkeys(trial.set_aside.values(), 1))
        for cause in trial.causes:
            if cause.bug:
                self.bugs[cause.bug] += 1
                if self.bugs[cause.bug] > 1:
                    continue
            earlier = self._shrunk.setdefault(cause, [])
            is_seen = cause in self.open or any(traits <= trial.traits for traits in earlier)
            if not is_seen and len(earlier) < _MOST_SPECS_PER_CAUSE:
                earlier.append(trial.traits)
                self.open[cause] = trial
                yield cause

    def close(self, cause: Cause, failure: Failure) -> None:
        self.add(failure)
        self._shrunk[cause][-1] = failure.traits
        del self.open[cause]

    def keep_unfinished(self) -> None:
        while self.open:
            cause, trial = self.open.popitem()
            self.add(unconfirmed(trial, cause))

    def add(self, failure: Failure) -> None:
        """Keep a failure, unless another cause has already shrunk to the same one."""
        is_repeat = any(
            earlier.cause == failure.cause
            and earlier.traits <= failure.traits
            and failure.verdict in (None, earlier.verdict)
            for earlier in self.failures
        )
        if not is_repeat:
            self.keep(failure)
            self.failures.append(failure)
