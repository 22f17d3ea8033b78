"""Checking every fact that is read off a file's bytes. The file may be garbage."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkspec.backends.elf.facts import dynamic, relocations, sections, segments, symbols
from linkspec.backends.elf.facts.subject import Subject, Unseen
from linkspec.results import Finding, Observations
from linkspec.spec.file_facts import FileFacts


class _Kind(NamedTuple):
    check: Callable[..., str | None]
    linked_rule: str
    object_rule: str = "structure.header"
    """Of facts that only a linked file has, an object can break only this."""


_KINDS = {
    "header": _Kind(segments.check_header, "structure.header", "object.header"),
    "sections": _Kind(sections.check_section, "table.sections", "object.sections"),
    "symbols": _Kind(symbols.check_symbol, "table.symbols", "object.symbols"),
    "relocations": _Kind(
        relocations.check_relocation, "relocation.dynamic-is-valid", "object.relocations"
    ),
    "segments": _Kind(segments.check_segment, "structure.segments"),
    "dynamic": _Kind(dynamic.check_tag, "structure.dynamic"),
    "needed": _Kind(dynamic.check_needed, "library.needed"),
    "exports": _Kind(dynamic.check_export, "export.defined"),
    "contains": _Kind(sections.check_contains, "layout.contents", "object.stages"),
    "lacks": _Kind(sections.check_lacks, "layout.contents", "object.stages"),
}


def check_file_facts(name: str, facts: FileFacts, folder: Path) -> Observations:
    """`resolves`, `members` and `error` are not read off a file, and are left alone."""
    subject = Subject(name, folder)
    seen = Observations()
    for key, kind in _KINDS.items():
        rule = kind.object_rule if name.endswith((".o", ".a", ".i", ".s")) else kind.linked_rule
        for fact, arguments in _statements(f"{name}.{key}", key, getattr(facts, key)):
            try:
                if complaint := kind.check(subject, *arguments):
                    seen.findings.append(Finding(rule, f"{name} {complaint}", fact=fact))
            except Unseen as reason:
                seen.leave_fact(fact, str(reason), reason.code)
            except UnsupportedFormat as reason:
                seen.leave_fact(fact, str(reason))
            except FormatError as damage:
                seen.findings.append(Finding(rule, str(damage), fact=fact))
    return seen


def _statements(fact: str, key: str, stated: Any) -> Iterator[tuple[str, tuple[object, ...]]]:
    if key in ("header", "needed"):
        if stated is not None:
            yield fact, (stated,)
        return
    for place, statement in stated.items() if isinstance(stated, dict) else enumerate(stated):
        yield f"{fact}.{place}", (place, statement)
