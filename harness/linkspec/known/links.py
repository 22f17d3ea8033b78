"""Known failures in an audited build, where a case is named after a link's output.

A build may link the same output many times, and under `make -j` in any order. So all links of one
output by one linker are treated as one case, and each pattern excuses one finding among them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from linkspec.backends.auditor import REFUSED
from linkspec.known.matching import (
    JudgedCase,
    KnownFailures,
    KnownSource,
    Toolchain,
    excuse,
    with_excuses,
)
from linkspec.known.update import update_known
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.results import Code, Finding, Reason, mask_addresses
from linkspec.toolchain.store import digest
from linkspec.toolchain.temporaries import without_temporaries

_WITHOUT_OUTPUT = (REFUSED, "link.ends-cleanly")
_UNAUDITED = Reason(
    Code.NO_PLAN, "its known failure kept the rest of the output from being audited"
)


def excuse_links(links: Sequence[JudgedCase], sources: Sequence[KnownSource]) -> list[Result]:
    """Returns the links' results in the same order, with their known failures marked."""
    done = {link.result.id: link.result for link in links}
    for (toolchain, name), results in _cases(links).items():
        whole = excuse(_combined(results), KnownFailures(sources, toolchain).entries(name))
        done |= {result.id: result for result in _distribute(whole, results)}
    return list(done.values())


def update_links(path: Path, links: Sequence[JudgedCase]) -> tuple[int, Sequence[KnownSource]]:
    """Records the links' findings in the file. Returns what `update_known` does."""
    return update_known(
        path, [JudgedCase(*case, _combined(rs)) for case, rs in _cases(links).items()]
    )


def _cases(links: Sequence[JudgedCase]) -> dict[tuple[Toolchain, str], list[Result]]:
    cases: dict[tuple[Toolchain, str], list[Result]] = {}
    for toolchain, output, result in links:
        name = printable(_stable(str(output))).replace("*", "<star>")  # `*` is a wildcard.
        cases.setdefault((toolchain, name), []).append(result)
    return cases


def _combined(results: Sequence[Result]) -> Result:
    """One result that has the findings of all these links."""
    judged = [result for result in results if result.is_judged]
    if not judged:
        return results[0]
    findings = tuple(_stable_finding(finding) for result in judged for finding in result.findings)
    may_hide = len(judged) < len(results) or any(result.may_hide_findings for result in judged)
    reasons = (Reason(Code.NO_PLAN, "one of its links was not wholly judged"),) if may_hide else ()
    return replace(judged[0], findings=findings, reasons=reasons)


def _distribute(whole: Result, results: Sequence[Result]) -> Iterator[Result]:
    """Copies the excuses of the combined result to the links that it was made from. A known
    failure that occurred in none of them is reported on the last."""
    judged = [result for result in results if result.is_judged]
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
    """The finding without the names of temporary files, which differ in each build.

    A finding gives only the number of its further sites. Their digest is added, so that a change
    is noticed even if one site was fixed and another broke."""
    details = [*map(_stable, finding.details)]
    if finding.others:
        sites = sorted(mask_addresses(_stable(other.key)) for other in finding.others)
        details.append(f"also at sites with the digest {digest(sites)[:8]}")
    return replace(finding, message=_stable(finding.message), details=tuple(details))


def _stable(text: str) -> str:
    return without_temporaries(text, Path.cwd())
