"""A whole run: its results, and the tools that gave them. This is what a JSON report holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from linkspec.report.result import Result, exit_status
from linkspec.toolchain.identity import program_files
from linkspec.toolchain.linker import Linker

UNKNOWN = "unknown"
"""In place of an answer: the probe was made, and could not tell."""
_NUMBER = re.compile(r"\d+(?:\.\d+)+")


@dataclass(frozen=True)
class LinkerRecord:
    command: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    """The program, and each file that the command names, by real path, with its SHA-256."""
    unchanged: bool = True
    """None of those files was touched during the run."""
    version: str = ""
    """What it says of itself."""
    marks: tuple[str, ...] = ()
    """How it signed its outputs."""
    dialect: Mapping[str, str] = field(default_factory=dict)
    """Its answers to the choices on which some case depended."""

    @property
    def foreign_marks(self) -> list[str]:
        """Those with a version number other than the one that it gives."""
        own = set(_NUMBER.findall(self.version))
        return [mark for mark in self.marks if own and set(_NUMBER.findall(mark)[:1]) - own]


@dataclass(frozen=True)
class Shard:
    number: int
    of: int
    whole: str
    """A digest of the cases of all shards, which shows that they belong together."""


@dataclass(frozen=True)
class BuildRecord:
    """One call of `linkspec audit`."""

    command: tuple[str, ...]
    problems: tuple[str, ...]
    """What is wrong with it as a whole: the command failed, or too little was checked."""
    exit_status: Literal[0, 1, 2, 3]
    """That of the audit."""


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    tools: Mapping[str, str] = field(default_factory=dict)
    """The versions of linkspec, the compiler and the C libraries."""
    linkers: Mapping[str, LinkerRecord] = field(default_factory=dict)
    seed: str = ""
    pins: Mapping[str, str] = field(default_factory=dict)
    shard: Shard | None = None
    builds: tuple[BuildRecord, ...] = ()

    @property
    def exit_status(self) -> int:
        """A merged report may have both cases and audited builds. The most serious status wins."""
        statuses: list[int] = [build.exit_status for build in self.builds]
        cases = [result for result in self.results if not result.command]
        if cases or not statuses:
            statuses.append(exit_status(cases))
        return min(statuses, key=(1, 2, 3, 0).index)

    @property
    def linker_names(self) -> list[str]:
        return list(dict.fromkeys(result.linker for result in self.results))

    def linker(self, name: str) -> LinkerRecord:
        return self.linkers.get(name, LinkerRecord())

    def results_of(self, linker: str) -> list[Result]:
        return [result for result in self.results if result.linker == linker]

    def dialect(self, linker: str) -> dict[str, str]:
        answers = {c: a for result in self.results_of(linker) for c, a in result.dialect.items()}
        return answers | dict(self.linker(linker).dialect)


def record_linker(linker: Linker, version: str, results: Sequence[Result]) -> LinkerRecord:
    """`results` are the linker's own."""
    dialect = {choice: UNKNOWN for result in results for choice in result.unanswered}
    dialect |= {c: answer for result in results for c, answer in result.dialect.items()}
    return LinkerRecord(
        command=linker.words,
        files=program_files(linker),
        version=version,
        marks=tuple(sorted({mark for result in results for mark in result.marks})),
        dialect=dict(sorted(dialect.items())),
    )


class BadReport(Exception):
    """A report cannot be read, compared or merged."""
