"""Where linkers read a script differently, the dialect decides. This module records each such
choice, so that the user can be told that the script is not portable."""

from typing import TypeVar

from linkmodel.link.variance.dialect import CHOICES, Dialect

_Outcome = TypeVar("_Outcome")


class Choices:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.made: dict[str, str] = {}
        """Each choice that has mattered, with the first place in a script where it did."""

    def choose(self, choice: str, where: str, *outcomes: _Outcome) -> _Outcome:
        """The outcome for the dialect's answer. If all outcomes are equal, the dialect is not
        asked."""
        if all(outcome == outcomes[0] for outcome in outcomes):
            return outcomes[0]
        self.made.setdefault(choice, where)
        return outcomes[CHOICES[choice].answers.index(self._dialect(choice))]


def describe_choice(choice: str, where: str, dialect: Dialect) -> str:
    question, answers, _ = CHOICES[choice]
    others = " or ".join(answer for answer in answers if answer != dialect(choice))
    verdict = f"{choice} is {dialect(choice)} here, and {others} for other linkers"
    return f"{where}: the script is not portable: {verdict}. {question}"
