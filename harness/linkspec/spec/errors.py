"""How a spec file is refused."""

from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    path: Path
    line: int
    """Counted from 1. A fault of the whole file is put on its first line."""
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class SpecError(Exception):
    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
