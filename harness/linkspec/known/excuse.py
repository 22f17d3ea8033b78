"""Holding a result against the failures that are known. Each excuses one finding and no more."""

from collections.abc import Sequence
from dataclasses import replace

from linkspec.known.book import Entry
from linkspec.report.result import Result
from linkspec.report.signature import names, pair_off, signature
from linkspec.results import Code, Finding, Reason, Verdict, decide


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


def excuse(result: Result, entries: Sequence[Entry]) -> Result:
    """The result as these entries have it, whatever was known of it before."""
    if result.verdict in (Verdict.SKIP, Verdict.ERROR):
        return result
    own = (Code.KNOWN_FAILURE, Code.NO_LONGER_FOUND)
    reasons = [reason for reason in result.reasons if reason.code not in own]
    expected = listed(entries)
    pairs = pair_off([pattern for pattern, _ in expected], [*map(signature, result.findings)])
    known = {line: expected[index][1].reason for line, index in sorted(pairs.items())}
    if len(known) == len(result.findings):
        gone = [pair for index, pair in enumerate(expected) if index not in pairs.values()]
        gone = [] if result.may_hide_findings else gone
        messages = [f"no longer found: {pattern}" for pattern, _ in gone]
        messages += [f"it was known as: {entry.reason}" for _, entry in gone]
        reasons += [Reason(Code.NO_LONGER_FOUND, message) for message in messages]
        reasons += [Reason(Code.KNOWN_FAILURE, f"known: {reason}") for reason in known.values()]
    verdict = decide(result.findings, reasons, known)
    return replace(result, verdict=verdict, reasons=tuple(dict.fromkeys(reasons)), known=known)
