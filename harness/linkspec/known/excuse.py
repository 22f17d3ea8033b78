"""Holding a result against the failures that are known. Each excuses one finding and no more."""

from collections.abc import Sequence
from dataclasses import replace

from linkspec.known.book import Entry
from linkspec.report.result import Result, Verdict
from linkspec.report.signature import names, pair_off, signature
from linkspec.results import Finding


def is_known(entries: Sequence[Entry], finding: Finding) -> bool:
    line = signature(finding)
    return any(names(pattern, line) for entry in entries for pattern in entry.findings)


def listed(entries: Sequence[Entry]) -> list[tuple[str, Entry]]:
    """Each pattern with its entry. One that two entries give still stands for one finding."""
    pairs: list[tuple[str, Entry]] = []
    for entry in entries:
        earlier = {pattern for pattern, _ in pairs}
        pairs += [(pattern, entry) for pattern in entry.findings if pattern not in earlier]
    return pairs


def excuse(result: Result, entries: Sequence[Entry], disagreements: Sequence[str] = ()) -> Result:
    """`disagreements` are those between our own witnesses, which only a `fail` outranks."""
    expected = listed(entries)
    if not expected or result.verdict not in (Verdict.PASS, Verdict.FAIL):
        return result
    pairs = pair_off([pattern for pattern, _ in expected], [*map(signature, result.findings)])
    known = {line: expected[index][1].reason for line, index in sorted(pairs.items())}
    result = replace(result, known=known)
    if len(pairs) < len(result.findings):
        return result
    if disagreements:
        return replace(result, verdict=Verdict.ERROR, reasons=tuple(disagreements))
    gone = [pair for index, pair in enumerate(expected) if index not in pairs.values()]
    if not gone:
        reasons = [f"known: {reason}" for reason in known.values()]
        return replace(result, verdict=Verdict.XFAIL, reasons=tuple(dict.fromkeys(reasons)))
    reasons = [f"no longer found: {pattern}" for pattern, _ in gone]
    reasons += [f"it was known as: {entry.reason}" for _, entry in gone]
    return replace(result, verdict=Verdict.XPASS, reasons=tuple(dict.fromkeys(reasons)))
