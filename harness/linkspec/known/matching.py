"""Finds the known failures that apply to one case and toolchain, and matches them with findings.

If several entries apply, only those with the highest precedence count. So a user's file can
override a shipped one, and `--update` can record one toolchain without changing the entries that
cover other toolchains too.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkspec.known.format import Fault, KnownFile, load_known
from linkspec.report.result import Result
from linkspec.report.signature import fits, match_one_to_one, matches, signature
from linkspec.results import Code, Finding, Reason, decide
from linkspec.shipped import CORPUS, SPECS
from linkspec.spec.address import JOIN, split_address
from linkspec.spec.discover import CATALOGUE, SpecFile
from linkspec.spec.errors import Problem, SpecError
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.linker import Linker, find_linker
from linkspec.toolchain.versions import is_called, is_untried, may_have, name_and_version

EXPECTATIONS = CORPUS / "expectations"


class Toolchain(NamedTuple):
    linker: Linker
    version: str
    """The line that the linker prints for `--version`."""
    arch: str
    compiler: str | None
    """None for an audited build, which chooses its own compilers."""


Case = SpecFile | str
"""A spec, or the name of a build's output."""


class JudgedCase(NamedTuple):
    toolchain: Toolchain
    case: Case
    result: Result


class Precedence(IntEnum):
    SHIPPED = 0
    OWN = 1
    EXACT = 2
    """An entry in the user's file that names exactly one case, command, CPU and compiler."""


class Entry(NamedTuple):
    """What one fault of a file expects of one case, or of the cases that a pattern matches."""

    precedence: Precedence
    fault: int
    """The index of the fault in its file."""
    case: str
    reason: str
    findings: tuple[str, ...]
    may_be_fixed: bool = False
    """This version of the linker was not tried, so the findings are allowed but not required."""


@dataclass(frozen=True)
class KnownSource:
    known: KnownFile
    folder: Path | None = None
    """The folder of the user's file, to which its case paths are relative. None if shipped."""


def load_sources(own: Path | None) -> tuple[KnownSource, ...]:
    """Reads the shipped files, and then the user's. Raises SpecError."""
    if own and not own.exists():
        raise SpecError(Problem(own, None, "there is no such file; create it with --update"))
    shipped = [KnownSource(load_known(path)) for path in sorted(EXPECTATIONS.glob("*.yaml"))]
    return (*shipped, *([KnownSource(load_known(own), own.resolve().parent)] if own else []))


class KnownFailures:
    """The entries of all files that apply to one toolchain."""

    def __init__(self, sources: Sequence[KnownSource], toolchain: Toolchain) -> None:
        self.files = [(s.folder, list(_entries(s, toolchain))) for s in sources]

    def all_entries(self, case: Case) -> list[Entry]:
        found = []
        for folder, entries in self.files:
            if entries and (name := case_name(case, folder)):
                found += [entry for entry in entries if _covers(entry.case, name)]
        return found

    def entries(self, case: Case) -> list[Entry]:
        return in_force(self.all_entries(case))


def is_known(entries: Sequence[Entry], finding: Finding) -> bool:
    line = signature(finding)
    return any(matches(pattern, line) for entry in entries for pattern in entry.findings)


def patterns_of(entries: Sequence[Entry]) -> list[tuple[str, Entry]]:
    """Each pattern with its entry. A pattern that two entries both have is listed only once."""
    pairs: list[tuple[str, Entry]] = []
    for entry in entries:
        earlier = {pattern for pattern, _ in pairs}
        pairs += [(pattern, entry) for pattern in entry.findings if pattern not in earlier]
    return pairs


def excuse(result: Result, entries: Sequence[Entry]) -> Result:
    """Marks the result's known findings, in place of any earlier marks, and updates its verdict.

    Each pattern excuses at most one finding."""
    if not result.is_judged:
        return result
    expected = patterns_of(entries)
    pairs = match_one_to_one(
        [pattern for pattern, _ in expected], [*map(signature, result.findings)]
    )
    known = {line: expected[index][1].reason for line, index in sorted(pairs.items())}
    gone = [pair for index, pair in enumerate(expected) if index not in pairs.values()]
    gone = [] if result.may_hide_findings else gone
    missed = [(pattern, entry) for pattern, entry in gone if not entry.may_be_fixed]
    messages = [f"no longer found: {pattern}" for pattern, _ in missed]
    messages += [f"it was known as: {entry.reason}" for _, entry in missed]
    reasons = [Reason(Code.NO_LONGER_FOUND, text) for text in messages]
    fixed = (e.reason for _, e in gone if e.may_be_fixed and e.reason not in known.values())
    reasons += (Reason(Code.FIXED, f"fixed in this version: {why}") for why in fixed)
    return with_excuses(result, known, reasons)


def with_excuses(result: Result, known: Mapping[int, str], gone: Sequence[Reason]) -> Result:
    """`known` maps the index of each excused finding to its reason. `gone` reports the known
    failures that were expected and did not occur."""
    own = (Code.KNOWN_FAILURE, Code.NO_LONGER_FOUND, Code.FIXED)
    reasons = [reason for reason in result.reasons if reason.code not in own]
    if len(known) == len(result.findings):
        reasons += [*gone, *(Reason(Code.KNOWN_FAILURE, f"known: {why}") for why in known.values())]
    verdict = decide(result.findings, reasons, known)
    return replace(result, verdict=verdict, reasons=tuple(dict.fromkeys(reasons)), known=known)


def in_force(entries: Sequence[Entry]) -> list[Entry]:
    """The entries that have the highest precedence, and so override the others."""
    top = max((entry.precedence for entry in entries), default=None)
    return [entry for entry in entries if entry.precedence == top]


def _covers(case: str, name: str) -> bool:
    return is_path(case) == is_path(name) and fits(name, case.split("*"))


def _entries(source: KnownSource, toolchain: Toolchain) -> Iterator[Entry]:
    _, version = name_and_version(toolchain.version)
    for number, fault in enumerate(source.known.faults):
        if not applies(fault, source.known, toolchain):
            continue
        reason = " ".join(fault.reason.split())
        may_be_fixed = is_untried(version, _tried(fault, source.known))
        for case, findings in fault.cases.items():
            is_one = is_exact(fault, toolchain) and "*" not in case
            precedence = Precedence.EXACT if is_one else Precedence.OWN
            precedence = precedence if source.folder else Precedence.SHIPPED
            yield Entry(precedence, number, case, reason, findings, may_be_fixed)


def _tried(fault: Fault, known: KnownFile) -> Sequence[str]:
    """A file's `tried` lists versions of the file's linker. It says nothing about another linker
    that a single fault names."""
    return () if fault.linker or fault.command else known.tried


def is_exact(fault: Fault, toolchain: Toolchain) -> bool:
    is_one_linker = bool(fault.command) and len(fault.arch or ()) == 1
    return is_one_linker and fault.compiler == toolchain.compiler


def applies(fault: Fault, known: KnownFile, toolchain: Toolchain) -> bool:
    name, version = name_and_version(toolchain.version)
    wanted = fault.linker or (None if fault.command else known.linker)
    return (
        (wanted is None or is_called(name, wanted))
        and (fault.versions is None or may_have(version, fault.versions, _tried(fault, known)))
        and (fault.arch is None or toolchain.arch in fault.arch)
        and fault.compiler in (None, toolchain.compiler)
        and (fault.command is None or _is_command(fault.command, toolchain))
    )


def _is_command(text: str, toolchain: Toolchain) -> bool:
    """Whether the text names this linker. `lld` and `/usr/bin/ld.lld` may be the same command."""
    linker, arch = toolchain.linker, ARCHES.get(toolchain.arch)
    with suppress(MissingTool, BuildError):
        return text == linker.name or find_linker(text, arch=arch).words == linker.words
    return False


def case_name(case: Case, folder: Path | None) -> str | None:
    """The name of a case in a file of known failures, or None if that file cannot name it.

    The case's id in a run will not do, as it depends on the folder that the run was given. A
    shipped case is named by its path within the shipped specs. Any other case is named by its path
    from `folder`, which holds the user's file. A shipped file can name only shipped cases."""
    if isinstance(case, str):
        return case if folder else None
    file, variants = split_address(case.path)
    name = _file_name(file.resolve(), folder)
    return name and JOIN.join((name, *variants))


def _file_name(path: Path, folder: Path | None) -> str | None:
    if name := _shipped_id(path):
        return name
    if folder is None:
        return None
    name = os.path.relpath(path.with_suffix("") if path.suffix == ".yaml" else path, folder)
    return name if name.startswith("../") else f"./{name}"


def is_path(name: str) -> bool:
    return name.startswith(("./", "../"))


@cache
def _spec_roots(folder: Path) -> list[Path]:
    return [each for each in (folder, *folder.parents) if os.path.isfile(each / CATALOGUE)]


@cache
def _shipped_id(path: Path) -> str | None:
    """A spec in a checkout of linkspec counts as shipped if it equals the installed copy."""
    for root in _spec_roots(path.parent):
        installed = SPECS / path.relative_to(root)
        if installed.is_file() and path.is_file() and installed.read_bytes() == path.read_bytes():
            return path.relative_to(root).with_suffix("").as_posix()
    return None
