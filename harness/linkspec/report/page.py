"""Writes a report as one self-contained HTML page.

All text is in the markup, so the page can be read without JavaScript. The script filters the cases,
and draws a case's pictures when it is opened. As markup, the pictures would be most of the file.
"""

import base64
import hashlib
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.link.variance.dialect import CHOICES
from linkspec.report.markup import TEMPLATES, environment
from linkspec.report.pictures import GotHistory, MemoryMap, Span
from linkspec.report.result import Report, Result
from linkspec.report.text import printable, says, tally
from linkspec.results import ByteAccount, Verdict
from linkspec.rules import RULES
from linkspec.toolchain.versions import name_and_version

NO_RULE = "(none)"
_WORST_FIRST = (
    Verdict.ERROR,
    Verdict.FAIL,
    Verdict.XPASS,
    Verdict.XFAIL,
    Verdict.SKIP,
    Verdict.PARTIAL,
    Verdict.PASS,
)
_SCRIPTS = "drawing.js", "report.js"


class Cell(NamedTuple):
    """One rule with one linker: the worst verdict, and how many of all its cases have that one."""

    verdict: Verdict
    times: int
    total: int


@dataclass
class CaseRow:
    id: str
    title: str
    rule: str
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def groups(self) -> list[list[Result]]:
        """Groups the linkers that have the same result, so that it is shown once."""
        groups: dict[str, list[Result]] = {}
        for result in sorted(self.results.values(), key=lambda r: _badness([r])):
            told = (result.verdict, result.findings, result.reasons, result.assumed, result.known)
            key = repr((told, result.checked, result.unchecked, sorted(result.dialect.items())))
            groups.setdefault(key, []).append(result)
        return list(groups.values())


def as_html(report: Report) -> str:
    linkers = report.linker_names
    shown = [result for result in report.results if not result.is_for_other_targets]
    cases = _cases(shown)
    script = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    dialects = {linker: report.dialect(linker) for linker in linkers}
    choices = dict.fromkeys([*CHOICES, *(c for answers in dialects.values() for c in answers)])
    page = environment().get_template("report.html")
    return page.render(
        report=report,
        linkers=linkers,
        numbers={name: _number(report.linker(name).version) for name in linkers},
        verdicts=_WORST_FIRST,
        matrix=_matrix(shown),
        cases=cases,
        dialects={
            choice: answers
            for choice in choices
            if any(answers := [dialects[linker].get(choice, "") for linker in linkers])
        },
        questions={name: choice.question for name, choice in CHOICES.items()},
        data=_script_data(cases, linkers),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        says=says,
        rules=RULES,
        tally=tally,
        join=shlex.join,
    )


def _number(version_line: str) -> str:
    return ".".join(map(str, name_and_version(version_line)[1]))


def _badness(results: Iterable[Result]) -> int:
    return min(_WORST_FIRST.index(result.verdict) for result in results)


def _rules_of(result: Result) -> list[str]:
    """A result is listed under its spec's rule, and under the rule of each of its findings."""
    return list(dict.fromkeys([result.rule or NO_RULE, *(f.rule for f in result.findings)]))


def _cases(results: Sequence[Result]) -> list[CaseRow]:
    by_cpu = len({result.arch for result in results} - {""}) > 1
    rows: dict[str, CaseRow] = {}
    for result in results:
        name = f"{result.id} ({result.arch})" if by_cpu else result.id
        row = rows.setdefault(name, CaseRow(name, result.title, result.rule or NO_RULE))
        row.results[result.linker] = result
    return sorted(rows.values(), key=lambda row: _badness(row.results.values()))


def _matrix(results: Sequence[Result]) -> dict[str, dict[str, Cell]]:
    counts: dict[str, dict[str, Counter[Verdict]]] = {}
    for result in results:
        for rule in _rules_of(result):
            counts.setdefault(rule, {}).setdefault(result.linker, Counter())[result.verdict] += 1
    rows = {rule: {name: _cell(c) for name, c in row.items()} for rule, row in counts.items()}
    worst = {rule: min(_WORST_FIRST.index(c.verdict) for c in rows[rule].values()) for rule in rows}
    return {rule: rows[rule] for rule in sorted(rows, key=lambda rule: (worst[rule], rule))}


def _cell(counts: Counter[Verdict]) -> Cell:
    worst = next(verdict for verdict in _WORST_FIRST if counts[verdict])
    return Cell(worst, counts[worst], counts.total())


def _script_data(cases: Sequence[CaseRow], linkers: Sequence[str]) -> dict[str, object]:
    """The data for the page's script: each result's verdict, rules, GOT history, maps and bytes.

    Equal pictures are stored once, and results refer to them by index."""
    histories: dict[GotHistory, int] = {}
    maps: dict[MemoryMap, int] = {}

    def entry(result: Result | None) -> object:
        if result is None:
            return None
        got, own = (result.pictures.got, result.pictures.maps) if result.pictures else (None, ())
        history = histories.setdefault(got, len(histories)) if got else None
        numbers = [maps.setdefault(one, len(maps)) for one in own]
        rules = [*map(printable, _rules_of(result))]
        return [result.verdict, rules, history, numbers, [*map(_byte_data, result.bytes)]]

    entries = [[entry(case.results.get(linker)) for linker in linkers] for case in cases]
    return {
        "linkers": linkers,
        "cases": entries,
        "histories": [(h.times, h.slots, h.bindings) for h in histories],
        "maps": [(m.file, *map(_spans, (m.segments, m.contents, m.pages))) for m in maps],
    }


def _byte_data(account: ByteAccount) -> object:
    counts = account.checked, sum(account.free.values()), account.unchecked
    ranges = [(each.offset, each.size, printable(str(each))) for each in account.ranges]
    return printable(account.file), counts, ranges


def _spans(spans: Sequence[Span]) -> list[tuple[str, str, str]]:
    """Addresses are passed as text, since a JavaScript number cannot hold 64 bits."""
    return [(f"{start:#x}", f"{size:#x}", label) for start, size, label in spans]
