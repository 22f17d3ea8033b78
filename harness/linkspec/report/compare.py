"""Finds what changed between two reports, for `linkspec diff`.

It compares what the linkers did, whether or not their failures were known. So a `pass` that became
an `xfail` is broken, and a `fail` that became an `xfail` is not mended. A case is also broken if it
is no longer judged, or has a new kind of unchecked part, as when `pass` becomes `partial`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from linkspec.report.result import UNKNOWN, BadReport, Report, Result
from linkspec.report.signature import signature
from linkspec.results import CODES, Code, Finding, Verdict
from linkspec.toolchain.versions import name_and_version


class Direction(StrEnum):
    BROKEN = "broken"
    MENDED = "mended"
    CHANGED = "changed"
    """Neither better nor worse."""


class Change(NamedTuple):
    direction: Direction
    subject: str
    """A case's id, or a choice of the dialect."""
    before: str
    after: str
    appeared: Sequence[Finding] = ()
    gone: Sequence[Finding] = ()
    reasons: Sequence[str] = ()

    def body(self) -> Iterator[str]:
        for finding in self.appeared:
            yield f"  + {finding.rule}: {finding.message}"
            yield from (f"      {detail}" for detail in finding.details)
        yield from (f"  - {finding.rule}: {finding.message}" for finding in self.gone)
        yield from (f"  {reason}" for reason in self.reasons)


def pair_linkers(old: Report, new: Report) -> list[tuple[str | None, str | None]]:
    """Pairs the linkers of two reports: first by command, and then by the name that `--version`
    prints. If each report then has one linker left, those two are paired."""
    olds, news = old.linker_names, new.linker_names
    pairs: list[tuple[str | None, str | None]] = []
    for key in (lambda _, name: name, _family, lambda *_: "any"):
        for value in filter(None, [key(old, name) for name in olds]):
            ones = [name for name in olds if key(old, name) == value]
            others = [name for name in news if key(new, name) == value]
            if len(ones) == len(others) == 1:
                pairs.append((ones[0], others[0]))
                olds.remove(ones[0])
                news.remove(others[0])
    if olds and news:
        raise BadReport(
            f"which of {', '.join(olds)} became which of {', '.join(news)}? "
            "Choose with --old-linker and --new-linker"
        )
    return [*pairs, *((name, None) for name in olds), *((None, name) for name in news)]


def _family(report: Report, linker: str) -> str:
    return name_and_version(report.linker(linker).version)[0].rpartition(" ")[2]


def dialect_changes(old: dict[str, str], new: dict[str, str]) -> Iterator[Change]:
    """Only the choices that both runs probed are compared."""
    for choice in sorted(old.keys() & new.keys()):
        if old[choice] != new[choice]:
            direction = Direction.CHANGED if old[choice] == UNKNOWN else Direction.BROKEN
            yield Change(direction, f"dialect {choice}", old[choice], new[choice])


def case_changes(olds: Sequence[Result], news: Sequence[Result]) -> Iterator[Change]:
    # An audited link that is refused early has no CPU. So match by id alone if ids are unique.
    by_cpu = any(len({r.id for r in results}) < len(results) for results in (olds, news))
    before, after = _by_case(olds, by_cpu), _by_case(news, by_cpu)
    for case in before | after:
        if change := _change(case, before.get(case), after.get(case)):
            yield change


def _by_case(results: Sequence[Result], by_cpu: bool) -> dict[str, Result]:
    cases = {f"{r.id} ({r.arch})" if by_cpu else r.id: r for r in results}
    if len(cases) < len(results):
        raise BadReport(f"a report has two results for one case with {results[0].linker}")
    return cases


def _is_faulty(result: Result | None) -> bool | None:
    """None if it was not judged."""
    if result is None or not result.is_judged:
        return None
    return result.verdict in (Verdict.FAIL, Verdict.XFAIL) or bool(result.findings)


def _change(case: str, old: Result | None, new: Result | None) -> Change | None:
    was, now = _is_faulty(old), _is_faulty(new)
    before, after = (str(result.verdict) if result else "absent" for result in (old, new))
    old_findings, new_findings = (old.findings if old and was else ()), new.findings if new else ()
    if now is None:
        if before == after:
            return None
        is_lost = was is not None or Verdict.ERROR in (before, after)
        direction = Direction.BROKEN if is_lost else Direction.CHANGED
        return Change(direction, case, before, after, new_findings, (), new.why if new else ())
    appeared, gone = (
        _missing_from(new_findings, old_findings),
        _missing_from(old_findings, new_findings),
    )
    reasons = []
    assert new
    is_partial, gaps = new.verdict is Verdict.PARTIAL, _gaps(new) - _gaps(old)
    if now and was is None:
        direction = Direction.BROKEN if after == Verdict.FAIL else Direction.CHANGED
    elif appeared or (now and not was):
        direction = Direction.BROKEN
    elif is_partial and gaps and was is False:
        direction, reasons = Direction.BROKEN, new.why
    elif (is_partial and was is None) or (gone and new.may_hide_findings):
        direction, reasons = Direction.CHANGED, new.why
    elif gone or (not now and old and (was is not False or _gaps(old) > _gaps(new))):
        direction = Direction.MENDED
    elif old and new.unchecked > old.unchecked:
        direction = Direction.CHANGED
        reasons = [f"unchecked relocations: {old.unchecked:,} -> {new.unchecked:,}"]
    elif [*map(signature, old_findings)] != [*map(signature, new_findings)]:
        direction, reasons = (
            Direction.CHANGED,
            ["the same findings, in other words or another order"],
        )
    elif before != after:
        direction = Direction.CHANGED
    else:
        return None
    return Change(direction, case, before, after, appeared, gone, reasons)


def _gaps(result: Result | None) -> set[Code]:
    """The kinds of thing that were left unchecked."""
    codes = (reason.code for reason in result.reasons) if result else ()
    return set(CODES[Verdict.PARTIAL]).intersection(codes)


def _missing_from(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """The findings that `others` lacks. A reworded error of the linker is not a new finding."""
    left = Counter(signature(other, quoting=False) for other in others)
    extra = []
    for finding in findings:
        line = signature(finding, quoting=False)
        left[line] -= 1
        if left[line] < 0:
            extra.append(finding)
    return extra
