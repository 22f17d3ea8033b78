"""Known failures of a build's links, which go by the names of their outputs.

A build may link one name many times, and under `make -j` in any order. So the links that one
linker makes of one name are one case, and each line of the file excuses one finding among them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from linkspec.backends.auditor import REFUSED
from linkspec.known.book import Book, Source, Toolchain, Tried, excuse, with_excuses
from linkspec.known.update import update_known
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.results import Code, Finding, Reason, Verdict, mask_addresses
from linkspec.toolchain.store import digest
from linkspec.toolchain.temporaries import without_temporaries

_UNJUDGED = (Verdict.SKIP, Verdict.ERROR)
_WITHOUT_OUTPUT = (REFUSED, "link.ends-cleanly")
_UNAUDITED = Reason(
    Code.NO_PLAN, "its known failure kept the rest of the output from being audited"
)


def excuse_links(links: Sequence[Tried], sources: Sequence[Source]) -> list[Result]:
    """In the same order."""
    done = {link.result.id: link.result for link in links}
    for (toolchain, name), results in _cases(links).items():
        whole = excuse(_as_one(results), Book(sources, toolchain).entries(name))
        done |= {result.id: result for result in _shared_out(whole, results)}
    return list(done.values())


def update_links(path: Path, links: Sequence[Tried]) -> tuple[int, Sequence[Source]]:
    """As `update_known`."""
    return update_known(path, [Tried(*case, _as_one(rs)) for case, rs in _cases(links).items()])


def _cases(links: Sequence[Tried]) -> dict[tuple[Toolchain, str], list[Result]]:
    cases: dict[tuple[Toolchain, str], list[Result]] = {}
    for toolchain, output, result in links:
        name = printable(_stable(str(output))).replace("*", "<star>")  # It would match any text.
        cases.setdefault((toolchain, name), []).append(result)
    return cases


def _as_one(results: Sequence[Result]) -> Result:
    judged = [result for result in results if result.verdict not in _UNJUDGED]
    if not judged:
        return results[0]
    findings = tuple(_stable_finding(finding) for result in judged for finding in result.findings)
    may_hide = len(judged) < len(results) or any(result.may_hide_findings for result in judged)
    reasons = (Reason(Code.NO_PLAN, "one of its links was not wholly judged"),) if may_hide else ()
    return replace(judged[0], findings=findings, reasons=reasons)


def _shared_out(whole: Result, results: Sequence[Result]) -> Iterator[Result]:
    """A known failure that none of the links has is told of the last."""
    judged = [result for result in results if result.verdict not in _UNJUDGED]
    gone = [each for each in whole.reasons if each.code in (Code.NO_LONGER_FOUND, Code.FIXED)]
    first = 0
    for result in judged:
        own = range(first, first + len(result.findings))
        known = {at - first: why for at, why in whole.known.items() if at in own}
        if result.findings and len(known) == len(result.findings) and _ended_early(result):
            result = replace(result, reasons=(*result.reasons, _UNAUDITED))
        yield with_excuses(result, known, gone if result is judged[-1] else [])
        first = own.stop


def _ended_early(result: Result) -> bool:
    """The linker wrote an output, but a finding, such as a missing refusal, ended its audit."""
    has_output = not any(finding.rule in _WITHOUT_OUTPUT for finding in result.findings)
    return has_output and not result.bytes


def _stable_finding(finding: Finding) -> Finding:
    """A finding only counts its further sites. With their digest, a new one cannot pass for one
    that has gone."""
    details = [*map(_stable, finding.details)]
    if finding.others:
        sites = sorted(mask_addresses(_stable(other.key)) for other in finding.others)
        details.append(f"also at sites with the digest {digest(sites)[:8]}")
    return replace(finding, message=_stable(finding.message), details=tuple(details))


def _stable(text: str) -> str:
    return without_temporaries(text, Path.cwd())
