"""Where a linker's answer is unknown, any sound one passes, so each has to be tried."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from linkmodel.link.variance.dialect import CHOICES

MOST_READINGS = 64


@dataclass
class CandidateDialect:
    """A dialect that guesses where it does not know, and remembers what it was asked."""

    known: Callable[[str], str | None]
    guesses: dict[str, str]
    answered: dict[str, str] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)

    def __call__(self, choice: str) -> str:
        if answer := self.known(choice):
            return self.answered.setdefault(choice, answer)
        if choice not in self.guessed:
            self.guessed.append(choice)
        return self.guesses.get(choice, CHOICES[choice].answers[0])


def candidate_dialects(known: Callable[[str], str | None]) -> Iterator[CandidateDialect]:
    """Those nearest to GNU ld first. Use each before taking the next, which depends on what the
    one before was asked. If nothing had to be guessed, there is only one."""
    waiting: deque[dict[str, str]] = deque([{}])
    for _ in range(MOST_READINGS):
        if not waiting:
            return
        reading = CandidateDialect(known, waiting.popleft())
        yield reading
        fixed = dict(reading.guesses)
        for choice in (choice for choice in reading.guessed if choice not in reading.guesses):
            first, *others = CHOICES[choice].answers
            waiting.extend(fixed | {choice: other} for other in others)
            fixed[choice] = first
