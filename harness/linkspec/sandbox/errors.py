"""The two ways in which a submission cannot be run. They differ in whose fault it is."""


class ConfinementError(Exception):
    """A fault of linkspec or of the machine. It never costs a student marks."""


class Rejected(Exception):
    """A fault of the submission. `log` is what its build printed."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason, log)
        self.reason = reason
        self.log = log

    def __str__(self) -> str:
        return self.reason
