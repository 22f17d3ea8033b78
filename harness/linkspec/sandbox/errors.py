"""The two ways in which a submission cannot be run. They differ in whose fault it is."""


class _CannotRun(Exception):
    """A submission cannot be run. `log` is what its build printed, if it was built."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason, log)
        self.reason = reason
        self.log = log

    def __str__(self) -> str:
        return self.reason


class ConfinementError(_CannotRun):
    """A fault of linkspec, of the machine or of the set-up. It never costs a student marks."""


class Rejected(_CannotRun):
    """A fault of the submission."""
