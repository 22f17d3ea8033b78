"""The two reasons for which the model's loader does not start a program."""


class Refused(Exception):
    """A real loader would refuse the program too. `rule` is the id of the rule that says why."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Unmodelled(Exception):
    """The program may well load, but it uses a feature that the model's loader lacks."""
