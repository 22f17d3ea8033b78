"""`--update`: writes a run's findings into the user's file of known failures.

It changes only entries for exactly the case, command, CPU and compiler that were judged. A wider
entry also covers what this run did not test. So that entry stays, and an exact one overrides it.
"""

import fcntl
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from linkspec.known import matching
from linkspec.known.format import FORMAT, parse_known
from linkspec.known.matching import (
    Entry,
    JudgedCase,
    KnownFailures,
    KnownSource,
    Precedence,
    Toolchain,
    in_force,
    patterns_of,
)
from linkspec.report.files import write_report
from linkspec.report.result import Result
from linkspec.report.signature import match_one_to_one, signature
from linkspec.spec.discover import Job
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import read_text

UNEXPLAINED = "Not explained yet."
MENDED = "These pass here, whatever a wider entry says."
_EMPTY = f"format: {FORMAT}\nfaults: []\n".encode()


def update_known(path: Path, cases: Sequence[JudgedCase]) -> tuple[int, Sequence[KnownSource]]:
    """Returns the number of cases that changed, and all files of known failures as they now are.

    The file is read again under a lock, as the user or another shard may have changed it."""
    folder = path.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    changed = 0
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for toolchain in dict.fromkeys(each.toolchain for each in cases):
            update = Update(path)
            update.record(toolchain, [each for each in cases if each.toolchain == toolchain])
            update.write()
            changed += update.changed
        return changed, matching.load_sources(path) if cases else ()
    finally:
        os.close(lock)


def update_specs(
    path: Path, toolchain_of: Callable[[Job], Toolchain | None], results: Mapping[Job, Result]
) -> tuple[int, dict[Job, Result]]:
    """Returns the number of cases that changed, and the results as the new file excuses them."""
    used = {job: toolchain for job in results if (toolchain := toolchain_of(job))}
    changed, sources = update_known(path, [JudgedCase(used[j], j.spec, results[j]) for j in used])
    known = {toolchain: KnownFailures(sources, toolchain) for toolchain in set(used.values())}
    excused = {j: matching.excuse(results[j], known[used[j]].entries(j.spec)) for j in used}
    return changed, {**results, **excused}


class Update:
    """An edit of the user's file. Raises SpecError if the file is shipped, or cannot be read."""

    def __init__(self, path: Path) -> None:
        if path.resolve().is_relative_to(matching.EXPECTATIONS):
            raise SpecError(Problem(path, 1, "this file is shipped; update one of your own"))
        self.path, self.folder = path, path.resolve().parent
        self.before = (read_text(path) if path.exists() else b"") or _EMPTY
        self.known = parse_known(self.before, path)
        self.sources = (*matching.load_sources(None), KnownSource(self.known, self.folder))
        self.yaml = YAML()  # Unlike PyYAML, ruamel keeps comments.
        self.yaml.preserve_quotes, self.yaml.width = True, 1 << 16
        self.yaml.indent(mapping=2, sequence=4, offset=2)
        try:
            self.data = self.yaml.load(self.before)
        except YAMLError as error:
            raise SpecError(Problem(path, 1, f"bad YAML: {error}")) from None
        self.faults: list[Any] = self.data["faults"]
        self.changed = 0

    def record(self, toolchain: Toolchain, cases: Iterable[JudgedCase]) -> None:
        known = KnownFailures(self.sources, toolchain)
        by_reason = {
            " ".join(fault.reason.split()): self.faults[number]
            for number, fault in enumerate(self.known.faults)
            if matching.is_exact(fault, toolchain)
            and matching.applies(fault, self.known, toolchain)
        }
        for _, case, result in cases:
            entries = known.all_entries(case)
            lines = [*map(signature, result.findings)]
            if result.may_hide_findings:  # Keep the known failures that may merely be unseen.
                patterns = [pattern for pattern, _ in patterns_of(in_force(entries))]
                seen = match_one_to_one(patterns, lines).values()
                lines += (pattern for at, pattern in enumerate(patterns) if at not in seen)
            if not result.is_judged or _expects_exactly(in_force(entries), lines):
                continue
            self.changed += 1
            wider = in_force([entry for entry in entries if entry.precedence < Precedence.EXACT])
            wanted = {} if _expects_exactly(wider, lines) else _by_reason(entries, lines)
            for entry in entries:
                if entry.precedence is Precedence.EXACT:
                    _set(self.faults[entry.fault], entry.case, wanted.pop(entry.reason, None))
            for reason, findings in wanted.items():
                if reason not in by_reason:
                    by_reason[reason] = self._add_fault(reason, toolchain)
                _set(by_reason[reason], str(matching.case_name(case, self.folder)), findings)

    def _add_fault(self, reason: str, toolchain: Toolchain) -> dict[str, Any]:
        scope = {"arch": toolchain.arch}
        if toolchain.compiler:
            scope["compiler"] = toolchain.compiler
        fault = {"reason": reason, "command": toolchain.linker.name, **scope, "cases": {}}
        self.faults.append(fault)
        return fault

    def write(self) -> None:
        if self.path.exists() and not self.changed:
            return
        for number in reversed(range(len(self.faults))):
            if not self.faults[number]["cases"]:
                del self.faults[number]
        self.data["faults"].fa.set_block_style()
        if not self.faults:  # ruamel would put `[]` below a comment, which is invalid YAML.
            self.data["faults"] = []
            self.data.ca.items.pop("faults", None)
        dumped = io.StringIO()
        self.yaml.dump(self.data, dumped)
        before = self.before.decode(yaml.reader.Reader(self.before).encoding or "utf-8")
        text = "".join(_with_comments(before, dumped.getvalue()))
        parse_known(text.encode(), self.path)
        write_report(self.path, text)


def _with_comments(old: str, new: str) -> Iterator[str]:
    """The lines of `new`, with the comments of `old` that it lacks.

    When an item is deleted, ruamel also drops the comment that follows it. Such a comment goes back
    at the end of its line if that line still exists, and otherwise on a line of its own."""
    olds, news = _split_comments(old), _split_comments(new)
    lost = Counter(comment for _, comment in olds) - Counter(comment for _, comment in news)
    old_code, new_code = ([code.strip() for code, _ in lines] for lines in (olds, news))
    changes = SequenceMatcher(None, old_code, new_code).get_opcodes()
    for tag, start, end, new_start, new_end in changes:
        lines = [[*line] for line in news[new_start:new_end]]
        kept = Counter(comment for _, comment in lines)
        for number, (_, comment) in enumerate(olds[start:end]):
            kept[comment] -= 1
            if comment and lost[comment] and kept[comment] < 0:
                lost[comment] -= 1
                if tag == "equal" and not lines[number][1]:
                    lines[number] = [lines[number][0].rstrip() + "  ", comment]
                else:
                    lines.append(["", comment])
        yield from (f"{code}{comment}\n" for code, comment in lines)


def _split_comments(text: str) -> list[tuple[str, str]]:
    """Splits each line into its text and its comment. A `#` within a scalar starts no comment."""
    in_scalars: set[int] = set()
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            first = token.start_mark.index
            is_block = token.style in ("|", ">")  # Its text begins on the next line.
            start = text.find("\n", first) if is_block else first
            in_scalars.update(range(start, token.end_mark.index))
    lines, start = [], 0
    for line in text.rstrip("\n").split("\n"):
        marks = (at for at, character in enumerate(line) if character == "#")
        at = next((at for at in marks if start + at not in in_scalars), len(line))
        lines.append((line[:at], line[at:].rstrip()))
        start += len(line) + 1
    return lines


def _expects_exactly(entries: Sequence[Entry], lines: Sequence[str]) -> bool:
    """Whether the entries expect all these findings and no others."""
    patterns = [pattern for pattern, _ in patterns_of(entries)]
    return len(patterns) == len(lines) == len(match_one_to_one(patterns, lines))


def _by_reason(entries: Sequence[Entry], lines: Sequence[str]) -> dict[str, list[str]]:
    """Groups the findings by reason. One that was already known keeps its reason and pattern."""
    expected = patterns_of(sorted(entries, key=lambda entry: -entry.precedence))
    pairs = match_one_to_one([pattern for pattern, _ in expected], lines)
    grouped: dict[str, list[str]] = {}
    for number, line in enumerate(lines):
        if number in pairs:
            pattern, entry = expected[pairs[number]]
            grouped.setdefault(entry.reason, []).append(pattern)
        else:
            grouped.setdefault(UNEXPLAINED, []).append(line)
    return grouped or {MENDED: []}


def _set(fault: dict[str, Any], case: str, findings: list[str] | None) -> None:
    cases = fault["cases"] = copy(fault["cases"])  # A YAML alias may share them.
    if findings is None:
        cases.pop(case, None)
    else:
        cases[case] = findings
