"""Results for programs: JSON, and JUnit XML."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from linkspec.report.result import Result, Verdict
from linkspec.report.text import describe, printable

FORMAT = 1

_JUNIT_ELEMENTS = {
    Verdict.FAIL: "failure",
    Verdict.XPASS: "failure",
    Verdict.ERROR: "error",
    Verdict.SKIP: "skipped",
    Verdict.XFAIL: "skipped",
}


def as_json(results: Sequence[Result]) -> str:
    entries = [
        {
            "id": result.id,
            "linker": result.linker,
            "arch": result.arch,
            "verdict": result.verdict,
            "findings": [
                {"rule": f.rule, "message": f.message, "details": f.details, "fact": f.fact}
                for f in result.findings
            ],
            "reasons": result.reasons,
            "notes": result.notes,
            "title": result.title,
            "rule": result.rule,
            "again": result.again,
            "dialect": dict(sorted(result.dialect.items())),
            "relocations": {"checked": result.checked, "unchecked": result.unchecked},
        }
        for result in results
    ]
    return json.dumps({"format": FORMAT, "results": entries}, indent=1) + "\n"


def as_junit(results: Sequence[Result]) -> str:
    """One test suite for each linker."""
    root = ElementTree.Element("testsuites", _counts(results), name="linkspec")
    for linker in dict.fromkeys(result.linker for result in results):
        own = [result for result in results if result.linker == linker]
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=printable(linker))
        for result in own:
            names = {"name": printable(result.id), "classname": printable(linker)}
            case = ElementTree.SubElement(suite, "testcase", names)
            if tag := _JUNIT_ELEMENTS.get(result.verdict):
                causes = [*(finding.message for finding in result.findings), *result.reasons]
                message = printable(causes[0] if causes else result.verdict)
                ElementTree.SubElement(case, tag, message=message).text = describe(result)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _counts(results: Sequence[Result]) -> dict[str, str]:
    tags = [_JUNIT_ELEMENTS.get(result.verdict) for result in results]
    plurals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    return {"tests": str(len(tags))} | {name: str(tags.count(tag)) for name, tag in plurals.items()}


def write_report(path: Path, text: str) -> None:
    """All of it or none. A device or a pipe, such as /dev/stdout, is simply written to."""
    if path.exists() and (not path.is_file() or path.is_relative_to("/dev")):
        with path.open("a", encoding="utf-8") as stream:
            stream.write(text)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
