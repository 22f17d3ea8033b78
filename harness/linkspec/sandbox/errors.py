"""The two ways in which a submission cannot be run. They differ in whose fault it is."""


class ConfinementError(Exception):
    """Ours or the machine's, so never a student's zero."""


class Rejected(Exception):
    """The submission's. `log` is what its build printed."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason, log)
        self.reason = reason
        self.log = log

    def __str__(self) -> str:
        return self.reason
