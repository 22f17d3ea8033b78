"""Writes reports to files, as JSON, JUnit XML or HTML."""

import json
import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from linkspec.report.result import Report, Result
from linkspec.report.text import describe, printable
from linkspec.results import Code, Finding, Judgement, Verdict

FORMAT = 1

_JUNIT_ELEMENTS = {
    Verdict.FAIL: "failure",
    Verdict.XPASS: "failure",
    Verdict.ERROR: "error",
    Verdict.SKIP: "skipped",
    Verdict.XFAIL: "skipped",
    Verdict.PARTIAL: "skipped",
}


def write_reports(
    report: Report, json: Path | None, junit: Path | None, html: Path | None = None
) -> None:
    if json:
        write_report(json, as_json(report))
    if junit:
        write_report(junit, as_junit(report))
    if html:
        from linkspec.report.page import as_html

        write_report(html, as_html(report))


def as_json(report: Report) -> str:
    """One line for each result, so that two reports can be compared as text too."""
    head = asdict(replace(report, results=()))
    del head["results"]
    opening = json.dumps({"format": FORMAT, **head}, indent=1).removesuffix("\n}")
    entries = ",\n".join(f"  {json.dumps(_entry(result))}" for result in report.results)
    return f'{opening},\n "results": [\n{entries}\n ]\n}}\n'


def _entry(result: Result) -> dict[str, object]:
    entry = asdict(result)
    entry["findings"] = [*map(finding_entry, result.findings)]
    entry["causes"] = entry["reasons"]
    entry["reasons"], entry["exemptions"] = result.why, result.exemptions
    # Readers of format 1 look in `notes` for what was left unchecked, so it is repeated there.
    is_partial = result.verdict is Verdict.PARTIAL
    entry["notes"] = result.why + result.notes if is_partial else result.notes
    entry["dialect"] = dict(sorted(result.dialect.items()))
    entry["relocations"] = {count: entry.pop(count) for count in ("checked", "unchecked")}
    entry["pictures"] = entry.pop("pictures")  # Last, as it is long.
    return entry


def finding_entry(finding: Finding) -> dict[str, object]:
    """A finding as JSON. Its further instances are left out, as there may be thousands."""
    return {key: getattr(finding, key) for key in ("rule", "message", "details", "fact")}


def as_junit(report: Report) -> str:
    """One test suite for each linker. A problem of a whole build is one more test case."""
    from xml.etree import ElementTree

    results = list(report.results)
    for build in report.builds:
        if build.problems:
            judgement = Judgement.because(Code.BAD_INPUT, *build.problems)
            results.append(Result.of(judgement, shlex.join(build.command), "build", ""))
    root = ElementTree.Element("testsuites", _counts(results), name="linkspec")
    for linker in dict.fromkeys(result.linker for result in results):
        own = [result for result in results if result.linker == linker]
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=printable(linker))
        for result in own:
            names = {"name": printable(result.label), "classname": printable(linker)}
            case = ElementTree.SubElement(suite, "testcase", names)
            if tag := _JUNIT_ELEMENTS.get(result.verdict):
                element = ElementTree.SubElement(case, tag, type=result.verdict.value)
                element.set("message", printable(_summary(result)))
                element.text = describe(result)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _summary(result: Result) -> str:
    if result.findings and result.verdict in (Verdict.FAIL, Verdict.ERROR):
        return result.findings[0].message
    why = next(iter(result.why), result.verdict.value)
    return f"partial: {why}" if result.verdict is Verdict.PARTIAL else why


def _counts(results: Sequence[Result]) -> dict[str, str]:
    tags = [_JUNIT_ELEMENTS.get(result.verdict) for result in results]
    plurals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    return {"tests": str(len(tags))} | {name: str(tags.count(tag)) for name, tag in plurals.items()}


def is_stream(path: Path) -> bool:
    """Whether the path is a device or a pipe. /dev/stdout counts even if it is redirected to a
    file, but an ordinary file in /dev/shm does not."""
    return path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))


def write_report(path: Path, text: str | bytes) -> None:
    """Replaces the file atomically. A device or a pipe, such as /dev/stdout, is just written to."""
    data = text.encode() if isinstance(text, str) else text
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        partial.write_bytes(data)
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
