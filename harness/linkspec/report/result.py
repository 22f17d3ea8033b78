"""What a report holds: a result for each case or audited link, the tools and the exit status."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from linkspec.report.pictures import Pictures
from linkspec.results import CODES, ByteAccount, Code, Finding, Judgement, Reason, Verdict
from linkspec.toolchain.host import as_typed
from linkspec.toolchain.identity import program_files
from linkspec.toolchain.linker import Linker

UNKNOWN = "unknown"
"""In place of an answer: the probe was made, and could not tell."""
_NUMBER = re.compile(r"\d+(?:\.\d+)+")


@dataclass(frozen=True)
class Result:
    id: str
    linker: str
    arch: str
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    reasons: tuple[Reason, ...] = ()
    title: str = ""
    rule: str | None = None
    again: str = ""
    """The command that repeats a case."""
    command: tuple[str, ...] = ()
    directory: str = ""
    """For an audited link: the linker with its arguments, and where it ran."""
    dialect: Mapping[str, str] = field(default_factory=dict)
    """The linker's answers that it depended on."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The answers that it depended on, and that were assumed because the linker's are unknown."""
    checked: int = 0
    unchecked: int = 0
    """Relocations."""
    bytes: tuple[ByteAccount, ...] = ()
    """One for each output whose bytes were accounted for."""
    known: Mapping[int, str] = field(default_factory=dict)
    """The findings that are known failures, by position, each with its reason."""
    unanswered: tuple[str, ...] = ()
    """The choices that it depended on, and whose probes could not tell."""
    marks: tuple[str, ...] = ()
    """How the linker signed the outputs."""
    pictures: Pictures | None = None
    format: str = "elf"

    @staticmethod
    def of(judgement: Judgement, id: str, linker: str, arch: str, **others: Any) -> "Result":
        shared = {name: getattr(judgement, name) for name in Judgement.__dataclass_fields__}
        return Result(id, linker, arch, judgement.verdict, **shared, **others)

    def has(self, *codes: Code) -> bool:
        return any(reason.code in codes for reason in self.reasons)

    @property
    def may_hide_findings(self) -> bool:
        """A finding that it lacks may be there all the same, unseen or not blamed."""
        return self.has(Code.NO_PLAN, Code.UNBLAMED_FINDING, Code.AMBIGUOUS_SYMBOL)

    @property
    def why(self) -> list[str]:
        """The reasons that bear on this verdict."""
        codes = CODES.get(self.verdict, (Code.UNCONFIRMED_SPEC,))
        if self.verdict is Verdict.SKIP:
            codes += (Code.NO_PLAN,)
        return [str(reason) for reason in self.reasons if reason.code in codes]

    @property
    def notes(self) -> list[str]:
        """The other reasons."""
        return [text for text in map(str, self.reasons) if text not in self.why]

    @property
    def exemptions(self) -> list[str]:
        return sorted({reason.subject for reason in self.reasons if reason.code is Code.EXEMPTION})

    @property
    def is_for_other_targets(self) -> bool:
        """Nothing is missing, so it is counted apart from the skips that a user could mend."""
        return self.has(Code.OTHER_CPU, Code.OTHER_FORMAT)

    @property
    def link_line(self) -> str:
        """An audited link as a shell command that works from any folder."""
        program, *arguments = self.command
        line = shlex.join([as_typed(program), *arguments])
        return f"(cd {shlex.quote(self.directory)} && {line})" if self.directory else line

    @property
    def label(self) -> str:
        """One run may have a case of Mach-O or PE for several CPUs."""
        return self.id if self.format == "elf" else f"{self.id} ({self.arch})"


def elf_cpus(results: Sequence[Result]) -> set[str]:
    """One run has one ELF CPU, whatever CPUs its Mach-O and PE cases are for."""
    return {result.arch for result in results if result.format == "elf"} - {""}


def idle_linkers(results: Sequence[Result]) -> list[str]:
    """The linkers for which every result is a skip or an error."""
    judged = {r.linker for r in results if r.verdict not in (Verdict.SKIP, Verdict.ERROR)}
    return [name for name in dict.fromkeys(r.linker for r in results) if name not in judged]


def exit_status(results: Sequence[Result]) -> int:
    """Of `run`, which `partial` does not change."""
    verdicts = {result.verdict for result in results}
    if Verdict.ERROR in verdicts or not results or idle_linkers(results):
        return 2
    return 1 if verdicts & {Verdict.FAIL, Verdict.XPASS} else 0


def audit_status(
    results: Sequence[Result], build_is_wanting: bool, most: int | None
) -> Literal[0, 1, 2, 3]:
    """Of `audit`. A build is wanting if its command failed, or an expected link was not seen.
    `most` is the value of `--max-unchecked`."""
    verdicts = {result.verdict for result in results}
    is_excessive = most is not None and excess_unchecked(results, most)
    if verdicts & {Verdict.FAIL, Verdict.XPASS} or is_excessive:
        return 1
    if build_is_wanting or Verdict.ERROR in verdicts or not results:
        return 2
    gaps = {*CODES[Verdict.SKIP], *CODES[Verdict.PARTIAL]}
    if most is not None:
        gaps.remove(Code.UNCHECKED_RELOCATIONS)
    return 3 if any(result.has(*gaps) for result in results) else 0


def excess_unchecked(results: Sequence[Result], most: int) -> str | None:
    total = sum(result.unchecked for result in results)
    if total > most:
        return f"{total:,} relocations are unchecked"
    # A link with no plan has relocations too, though nothing has counted them.
    whole = (r for r in results if r.verdict is Verdict.SKIP or r.has(Code.NO_PLAN))
    return next((f"No relocation of {result.id} is checked" for result in whole), None)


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
    capture: Literal["intercept", "path"] | None = None
    """How its links were caught. With `path`, some may have been missed."""
    warnings: tuple[str, ...] = ()
    """What may have kept links from being seen, or have changed the build."""
    left_out: tuple[str, ...] = ()
    """The outputs of the links that `--include` and `--exclude` left out."""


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
    own = [result for result in results if result.linker == linker.name]
    dialect = {choice: UNKNOWN for result in own for choice in result.unanswered}
    dialect |= {c: answer for result in own for c, answer in result.dialect.items()}
    return LinkerRecord(
        command=linker.words,
        files=program_files(linker),
        version=version,
        marks=tuple(sorted({mark for result in own for mark in result.marks})),
        dialect=dict(sorted(dialect.items())),
    )


class BadReport(Exception):
    """A report cannot be read, compared or merged."""
