"""Writes repro.md, the short bug report that goes with a reproducer.

All text from a spec or a linker is put in indented code blocks, so it is never read as Markdown.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from linkspec.report.repro import WRONG, Reproducer
from linkspec.report.text import abridged, printable
from linkspec.report.verify import Peer, Verified
from linkspec.results import Verdict
from linkspec.rules import RULES

_MOST_FINDINGS = 3


def bug_report(
    reproducer: Reproducer,
    versions: Mapping[str, str],
    peers: Sequence[Peer],
    verified: Verified | None,
) -> str:
    result, findings = reproducer.result, reproducer.result.findings[:_MOST_FINDINGS]
    found = [line for f in findings for line in (f.message, *(f"  {d}" for d in f.details))]
    rules = [RULES[rule] for rule in dict.fromkeys(finding.rule for finding in findings)]
    cited = [line for r in rules for line in (f"{r.id}: {r.says}", f"  Source: {r.source}")]
    parts = [
        "# Linker bug report",
        _block([reproducer.spec.title]),
        "## Versions",
        _block(f"{tool}: {version}" for tool, version in versions.items()),
        "## To reproduce",
        _block([f"sh {reproducer.stem}.sh [LINKER]"]),
        "It exits with 1 if the bug shows, 0 if not, and 125 if it cannot tell.",
        _block([outcome(result.linker, verified)]),
        "## Expected and actual",
    ]
    if verified:
        parts += ["The script says:", _block(_evidence(verified.said))]
    parts += ["linkspec says:", _block(found), "## The rule", _block(cited)]
    if result.dialect:
        parts.append("Correct linkers differ in these choices. The script expects these answers:")
        parts.append(_block(f"{choice}: {answer}" for choice, answer in result.dialect.items()))
    if peers:
        statuses = verified.statuses if verified else {}
        lines = (line for peer in peers for line in _peer(peer, reproducer, statuses))
        parts += ["## Other linkers", _block(lines)]
    return "\n\n".join(parts) + "\n"


def outcome(linker: str, verified: Verified | None) -> str:
    """Says on which linkers the script was tried, and with what result."""
    if verified is None:
        return (
            f"No test was found that tells {linker} from a correct linker, "
            "so the script only makes the links, and exits with 125."
        )
    text = f"Verified: the script exits with 1 for {linker}"
    if not verified.statuses:
        return f"{text}. No other linker passes this case, so it was never seen to exit with 0."
    text += f", and with 0 for {abridged([peer.linker.name for peer in verified.agreeing], 8)}."
    for peer, status in verified.statuses.items():
        if status != 0:
            text += f" It exits with {status} for {peer.linker.name}, which is right too."
    return text


def _block(lines: Iterable[str]) -> str:
    return "\n".join(f"    {part}" for line in lines for part in printable(line).split("\n"))


def _evidence(said: str) -> list[str]:
    """Picks from the script's output each failed test, its details, and the command before it."""
    lines, kept = said.splitlines(), set[int]()
    for number in (n for n, line in enumerate(lines) if line.startswith(WRONG)):
        command = max((n for n in range(number) if lines[n].startswith("+ ")), default=number)
        details = list(takewhile(lambda line: line.startswith("  "), lines[number + 1 :]))
        kept |= {*range(command, number)[:8], *range(number, number + 1 + len(details))}
    return [lines[number] for number in sorted(kept)]


def _peer(peer: Peer, reproducer: Reproducer, statuses: Mapping[Peer, int | None]) -> list[str]:
    judgement, own = peer.judgement, reproducer.result.findings[0]
    if judgement.findings:
        is_same = any(finding.rule == own.rule for finding in judgement.findings)
        how = "breaks the same rule" if is_same else f"breaks {judgement.findings[0].rule}"
        says = f"{how}: {judgement.findings[0].message}"
    elif judgement.verdict is Verdict.PASS:
        says = "is right"
    elif judgement.verdict is Verdict.PARTIAL:
        says = "has no finding, but was checked only in part"
    else:
        says = "; ".join(map(str, judgement.reasons[:1]))
    if peer in statuses:
        says += f"; the script exits with {statuses[peer]}"
    return [f"{peer.linker.name} ({peer.version})", f"  {says}"]
