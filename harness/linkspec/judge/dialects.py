"""Judges a link under each dialect that the linker may have, and keeps the best result.

If the linker's answer to a dialect choice is unknown, any sound answer must pass.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from linkmodel.link.variance.dialect import CHOICES
from linkspec.results import Finding, Judgement, Verdict

MOST_CANDIDATES = 64
_BEST_FIRST = (Verdict.PASS, Verdict.PARTIAL, Verdict.SKIP, Verdict.FAIL, Verdict.ERROR)

J = TypeVar("J", bound=Judgement)


@dataclass
class CandidateDialect:
    """A dialect that guesses each unknown answer, and records which choices it was asked."""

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

    @property
    def answers(self) -> dict[str, str]:
        """Its answer to each choice that it was asked, whether known or guessed."""
        return {choice: self(choice) for choice in (*self.answered, *self.guessed)}

    def __str__(self) -> str:
        return ", ".join(f"{choice}: {answer}" for choice, answer in self.answers.items())


def candidate_dialects(known: Callable[[str], str | None]) -> Iterator[CandidateDialect]:
    """Yield the dialects to try, those most like GNU ld's first.

    Use each before taking the next, since only the choices that it was asked are varied. If no
    answer had to be guessed, there is only one candidate."""
    waiting: deque[dict[str, str]] = deque([{}])
    for _ in range(MOST_CANDIDATES):
        if not waiting:
            return
        candidate = CandidateDialect(known, waiting.popleft())
        yield candidate
        fixed = dict(candidate.guesses)
        for choice in (choice for choice in candidate.guessed if choice not in candidate.guesses):
            first, *others = CHOICES[choice].answers
            waiting.extend(fixed | {choice: other} for other in others)
            fixed[choice] = first


def choose_dialect(
    candidates: Iterable[CandidateDialect],
    judge_under: Callable[[CandidateDialect], J | None],
    is_known: Callable[[J, Finding], bool] = lambda judgement, finding: False,
    has_failed: bool = False,
) -> J:
    """Return the best judgement under any candidate, with the answers that it used.

    `judge_under` returns None for a dialect for which the spec states no outcome. Such a dialect is
    ignored, and NoOutcome is raised if there is no other. `has_failed` says that the linker has
    failed whatever its dialect is, so the search ends at the first finding."""
    tried: list[J] = []
    silent = []
    for candidate in candidates:
        if (judgement := judge_under(candidate)) is None:
            silent.append(candidate)
            continue
        assumed = {choice: candidate(choice) for choice in candidate.guessed}
        tried.append(replace(judgement, dialect=candidate.answered, assumed=assumed))
        is_clean = judgement.verdict in (Verdict.PASS, Verdict.PARTIAL)
        if is_clean or (has_failed and judgement.verdict is Verdict.FAIL):
            break
    if not tried:
        raise NoOutcome(silent[0])

    def badness(judgement: J) -> tuple[int, bool, bool, int]:
        new = sum(not is_known(judgement, finding) for finding in judgement.findings)
        # A dialect under which an output could be audited gives the more useful findings.
        is_unaudited = not (judgement.checked or judgement.unchecked)
        return _BEST_FIRST.index(judgement.verdict), new > 0, is_unaudited, new

    return min(tried, key=badness)


class NoOutcome(Exception):
    def __init__(self, dialect: CandidateDialect) -> None:
        super().__init__(f"the spec states no outcome for {dialect}")
        self.answers = dialect.answered
