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
"""Recorded as a linker's dialect answer if the probe was run but could not tell."""
HIDING_CODES = (Code.NO_PLAN, Code.UNBLAMED_FINDING, Code.AMBIGUOUS_SYMBOL)
"""With one of these reasons, a fault may be present although there is no finding for it."""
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
    """The linker's dialect answers on which the verdict depends."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The answers that had to be assumed, because the linker's own are unknown."""
    checked: int = 0
    unchecked: int = 0
    """The numbers of relocations that were checked, and that were not."""
    bytes: tuple[ByteAccount, ...] = ()
    """One for each output whose bytes were accounted for."""
    known: Mapping[int, str] = field(default_factory=dict)
    """The findings that are known failures, by position, each with its reason."""
    unanswered: tuple[str, ...] = ()
    """The dialect choices on which the verdict depends, and whose probes gave no answer."""
    marks: tuple[str, ...] = ()
    """The names and versions that the linker wrote into the outputs."""
    pictures: Pictures | None = None
    format: str = "elf"

    @staticmethod
    def of(judgement: Judgement, id: str, linker: str, arch: str, **others: Any) -> "Result":
        shared = {name: getattr(judgement, name) for name in Judgement.__dataclass_fields__}
        return Result(id, linker, arch, judgement.verdict, **shared, **others)

    def has(self, *codes: Code) -> bool:
        return any(reason.code in codes for reason in self.reasons)

    @property
    def is_judged(self) -> bool:
        return self.verdict not in (Verdict.SKIP, Verdict.ERROR)

    @property
    def may_hide_findings(self) -> bool:
        return self.has(*HIDING_CODES)

    @property
    def why(self) -> list[str]:
        """The reasons that explain the verdict."""
        codes = CODES.get(self.verdict, (Code.UNCONFIRMED_SPEC,))
        if self.verdict is Verdict.SKIP:
            codes += (Code.NO_PLAN,)
        return [str(reason) for reason in self.reasons if reason.code in codes]

    @property
    def notes(self) -> list[str]:
        """The reasons that are not in `why`."""
        return [text for text in map(str, self.reasons) if text not in self.why]

    @property
    def notes_without_exemptions(self) -> list[str]:
        exempted = {str(reason) for reason in self.reasons if reason.code is Code.EXEMPTION}
        return [note for note in self.notes if note not in exempted]

    @property
    def exemptions(self) -> list[str]:
        return sorted({reason.subject for reason in self.reasons if reason.code is Code.EXEMPTION})

    @property
    def is_for_other_targets(self) -> bool:
        """A case for another CPU or format is not counted as a skip, as no tool is missing."""
        return self.has(Code.OTHER_CPU, Code.OTHER_FORMAT)

    @property
    def link_line(self) -> str:
        """An audited link as a shell command that works from any folder."""
        program, *arguments = self.command
        line = shlex.join([as_typed(program), *arguments])
        return f"(cd {shlex.quote(self.directory)} && {line})" if self.directory else line

    @property
    def label(self) -> str:
        """The id. For Mach-O and PE it includes the CPU, as one run may cover several."""
        return self.id if self.format == "elf" else f"{self.id} ({self.arch})"


def elf_cpus(results: Sequence[Result]) -> set[str]:
    """The CPUs of the ELF results. A single run has only one, and a merged report may have more."""
    return {result.arch for result in results if result.format == "elf"} - {""}


def unjudged_linkers(results: Sequence[Result]) -> list[str]:
    """The linkers for which every result is a skip or an error."""
    judged = {r.linker for r in results if r.is_judged}
    return [name for name in dict.fromkeys(r.linker for r in results) if name not in judged]


def exit_status(results: Sequence[Result]) -> int:
    """The exit status of `linkspec run`. A `partial` verdict does not affect it."""
    verdicts = {result.verdict for result in results}
    if Verdict.ERROR in verdicts or not results or unjudged_linkers(results):
        return 2
    return 1 if verdicts & {Verdict.FAIL, Verdict.XPASS} else 0


def audit_status(
    results: Sequence[Result], build_is_incomplete: bool, most: int | None
) -> Literal[0, 1, 2, 3]:
    """The exit status of `linkspec audit`. A build is incomplete if its command failed, or if an
    expected link was not seen. `most` is the value of `--max-unchecked`."""
    verdicts = {result.verdict for result in results}
    is_excessive = most is not None and excess_unchecked(results, most)
    if verdicts & {Verdict.FAIL, Verdict.XPASS} or is_excessive:
        return 1
    if build_is_incomplete or Verdict.ERROR in verdicts or not results:
        return 2
    gaps = {*CODES[Verdict.SKIP], *CODES[Verdict.PARTIAL]}
    if most is not None:
        gaps.remove(Code.UNCHECKED_RELOCATIONS)
    return 3 if any(result.has(*gaps) for result in results) else 0


def excess_unchecked(results: Sequence[Result], most: int) -> str | None:
    """Says how the results exceed `--max-unchecked`. None if they do not."""
    total = sum(result.unchecked for result in results)
    if total > most:
        return f"{total:,} relocations are unchecked"
    # The relocations of a link with no plan were never counted, so they exceed any limit.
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
    """The line that it prints for `--version`."""
    marks: tuple[str, ...] = ()
    """The names and versions that it wrote into its outputs."""
    dialect: Mapping[str, str] = field(default_factory=dict)
    """Its answers to the choices on which some case depended."""

    @property
    def mismatched_marks(self) -> list[str]:
        """The marks whose version differs from `version`. Another linker may have done the work."""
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
    """Problems of the whole build: the command failed, or too little was checked."""
    exit_status: Literal[0, 1, 2, 3]
    """The exit status of the audit, and not of the build's command."""
    capture: Literal["intercept", "path"] | None = None
    """How the links were captured. With `path`, some may have been missed."""
    warnings: tuple[str, ...] = ()
    """Reasons why links may have been missed, or why the audit may have changed the build."""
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
