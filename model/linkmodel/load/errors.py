"""The two ways in which the model does not get a program started."""


class Refused(Exception):
    """The real loader would give up too. `rule` is the catalogue's id for the reason."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Unmodelled(Exception):
    """The program may well load, but it uses something that the model will not guess at."""
