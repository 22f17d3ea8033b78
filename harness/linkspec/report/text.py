"""Formats results as lines of text, in the style of a compiler's diagnostics."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from linkspec.report.result import Result
from linkspec.results import Code, Verdict


def printable(text: str) -> str:
    """Escapes control characters, so that a linker's message or a symbol's name is safe to show."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def abridged(names: Sequence[str], most: int = 3) -> str:
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed


def grouped(
    results: Sequence[Result], texts: Callable[[Result], Iterable[str]]
) -> list[tuple[str, list[Result]]]:
    """Each text, with the results for which `texts` gives it."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        for text in texts(result):
            groups.setdefault(text, []).append(result)
    return list(groups.items())


def says(rule: str) -> str:
    """The rule's sentence. It is empty if a stored report cites a rule that this release lacks."""
    from linkspec.rules import RULES  # A run with no finding need not read the catalogue.

    return RULES[rule].says if rule in RULES else ""


def headline(result: Result) -> str:
    return printable(f"{result.verdict.upper()} {result.label}   {result.linker}")


def body(result: Result) -> list[str]:
    lines = []
    for number, finding in enumerate(result.findings):
        lines += [finding.message, *(f"  {detail}" for detail in finding.details)]
        if number in result.known and result.verdict is not Verdict.XFAIL:
            lines.append(f"  known: {result.known[number]}")
        following = result.findings[number + 1 : number + 2]
        is_last_of_rule = not following or following[0].rule != finding.rule
        if is_last_of_rule and result.verdict is not Verdict.ERROR:
            lines.append(f"rule {finding.rule}: {says(finding.rule)}".removesuffix(": "))
    lines += result.why
    if result.assumed:
        lines.append(assumption(result))
    if result.again and result.verdict not in (Verdict.PASS, Verdict.SKIP):
        lines.append(f"again: {result.again}")
    return [f"  {part}" for line in lines for part in printable(line).splitlines()]


def byte_lines(result: Result) -> Iterator[str]:
    for account in result.bytes:
        yield f"{account.file}: {account}"
        yield from (f"  {count:,} free: {why}" for why, count in account.free.items())
        yield from (f"  unchecked at {each}" for each in account.ranges)
        if rest := account.unchecked - sum(each.size for each in account.ranges):
            yield f"  and {rest:,} more bytes unchecked"


def assumption(result: Result) -> str:
    answers = ", ".join(f"{choice}: {answer}" for choice, answer in result.assumed.items())
    return f"assumed, as the linker's own answer is unknown: {answers}"


def describe(result: Result) -> str:
    return "\n".join([headline(result), *body(result)])


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results if not result.is_for_other_targets)
    words = {
        Verdict.PASS: "passed",
        Verdict.PARTIAL: "partial",
        Verdict.FAIL: "failed",
        Verdict.XFAIL: "known to fail",
        Verdict.XPASS: "no longer failing",
        Verdict.ERROR: "errors" if counts[Verdict.ERROR] != 1 else "error",
        Verdict.SKIP: "skipped",
    }
    always = (Verdict.PASS, Verdict.FAIL)
    parts = [f"{counts[v]} {word}" for v, word in words.items() if counts[v] or v in always]
    for code, word in ((Code.OTHER_CPU, "CPUs"), (Code.OTHER_FORMAT, "formats")):
        if count := sum(result.has(code) for result in results):
            parts.append(f"{count} for other {word}")
    return ", ".join(parts)
