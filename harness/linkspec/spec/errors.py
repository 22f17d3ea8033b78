"""Errors in a spec, a rubric or another YAML file, each with its file and line."""

from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    path: Path
    line: int | None
    """Counted from 1. None if the problem is not in the file's text, as when it is missing."""
    message: str

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.message}"


class SpecError(Exception):
    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
