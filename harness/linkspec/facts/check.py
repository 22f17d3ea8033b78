"""Checks the facts that a spec states about one file, in any format."""

import warnings
from typing import Any

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import Unsupported
from linkspec.facts import wording
from linkspec.facts.reader import Entry, Reader, Unseen
from linkspec.facts.wording import complaint, listing, stated_traits
from linkspec.results import Finding, Observations
from linkspec.spec.file_facts import CommonFacts, Hex, SegmentFacts
from linkspec.spec.format import FORMATS
from linkspec.spec.vocabulary import FLAG_TAGS

_RULES = {
    # The rule that a false fact breaks: in a linked file of ELF, Mach-O and PE, and in an input.
    "header": ("structure.header", "macho.structure", "pe.structure", "object.header"),
    "commands": ("", "macho.structure", "", ""),
    "sections": ("table.sections", "macho.structure", "pe.structure", "object.sections"),
    "symbols": ("table.symbols", "macho.symbols", "pe.import-library", "object.symbols"),
    "relocations": (
        *("relocation.dynamic-is-valid", "macho.bind", "pe.base-relocation"),
        "object.relocations",
    ),
    "segments": ("structure.segments", "macho.structure", "", ""),
    "dynamic": ("structure.dynamic", "", "", ""),
    "needed": ("library.needed", "macho.dylibs", "pe.import", ""),
    "exports": ("export.defined", "macho.exports", "pe.export", ""),
    "imports": ("", "", "pe.import", ""),
    "contains": ("layout.contents", "layout.contents", "layout.contents", "object.stages"),
    "lacks": ("layout.contents", "layout.contents", "layout.contents", "object.stages"),
}


def check_facts(file: Reader, facts: CommonFacts) -> Observations:
    """`resolves`, `members`, `order` and `error` cannot be read from a file, so they are
    skipped."""
    seen = Observations()
    is_input = file.name.endswith((".o", ".a", ".i", ".s")) and file.FORMAT != "macho"
    for key, (*linked, of_input) in _RULES.items():
        rule = of_input if is_input and of_input else linked[FORMATS.index(file.FORMAT)]
        for place, name, statement in _statements(key, getattr(facts, key, ())):
            fact = f"{file.name}.{place}"
            try:
                # LIEF warns of each constant for which it has no name.
                with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                    says = _check(file, key, name, statement)
                if says:
                    seen.findings.append(Finding(rule, f"{file.name} {says}", fact=fact))
            except Unseen as reason:
                seen.leave_fact(fact, str(reason), reason.code)
            except UnicodeDecodeError:
                seen.leave_fact(fact, f"LIEF cannot read a name in {file.name} that is not UTF-8")
            except (UnsupportedFormat, Unsupported) as reason:
                seen.leave_fact(fact, f"beyond the model: {reason}")
            except FormatError as damage:
                seen.findings.append(Finding(rule, str(damage), fact=fact))
    return seen


def _statements(key: str, stated: Any) -> list[tuple[str, str, object]]:
    """The statements under one key. Each comes with its path in the spec and the name that it is
    about."""
    if key in ("header", "needed"):
        return [] if stated is None else [(key, "", stated)]
    if isinstance(stated, dict):
        return [(f"{key}.{name}", name, each) for name, each in stated.items()]
    return [(f"{key}.{number}", "", each) for number, each in enumerate(stated)]


def _check(file: Any, key: str, name: str, facts: Any) -> str | None:
    """The complaint, or None if the statement holds."""
    if file.is_left_to_audit(key, facts):
        return None
    kind, stated, fields = key.removesuffix("s"), stated_traits(facts), {}
    match key:
        case "contains" | "lacks":
            return _check_bytes(file.data, facts, is_wanted=key == "contains")
        case "segments":
            return _check_segment(file, facts)
        case "needed":
            found = file.needed()
            return None if file.are_libraries(found, facts) else wording.needs(found, facts)
        case "header":
            fields["what"] = "a header"
            facts = {**stated_traits(facts, "flags"), **stated.get("flags", {})}
        case "sections" if "flags" in stated:
            facts = stated | {"flags": "".join(f for f in file.SECTION_FLAGS if f in facts.flags)}
        case "exports":
            # Whether an export is data shows in the import library, which the audit checks.
            facts = wording.stated_export(facts, "data")
        case "dynamic" | "commands":
            kind, fields["what"] = "tag", f"{'DT' if key == 'dynamic' else 'LC'}_{name.upper()}"
            if name in FLAG_TAGS and facts not in ("present", "absent"):
                kind, facts = "flags", dict.fromkeys(facts.split(), True)
            elif facts not in ("present", "absent"):
                facts = {"path": facts}
    entries = list(getattr(file, key)(name, stated))
    if key == "symbols" and not entries and facts != "absent":
        file.require_listed(name)
    return complaint(file.FORMAT, kind, name, facts, entries, **fields)


def _check_bytes(data: bytes, needle: str | Hex, is_wanted: bool) -> str | None:
    offset, shown = data.find(wording.needle_bytes(needle)), wording.needle_text(needle)
    if is_wanted:
        return f"does not contain {shown}" if offset < 0 else None
    return None if offset < 0 else f"contains {shown}, at offset {offset:#x}"


def _check_segment(file: Any, facts: SegmentFacts) -> str | None:
    name = wording.describe(stated_traits(facts, "absent"))
    if "type" not in facts.LACKS:
        name = f"{facts.type} segment"
        name += f" that holds {listing(facts.holds)}" if facts.holds else ""
    segments = file.segments(facts)
    for held in facts.holds:
        if (holders := file.holders(held)) is None:
            return f"has no section or symbol {held}"
        segments = {number: flags for number, flags in segments.items() if number in holders}
    entries = []
    for flags in segments.values():
        is_exact = facts.flags is None or set(flags) == set(facts.flags)
        fits = is_exact and set(flags).isdisjoint(facts.without or "")
        entries.append(Entry({"fits": fits, "flags": flags}, flags))
    wanted = f"without {facts.without}" if facts.flags is None else f"with flags {facts.flags}"
    stated = {"fits": True, "absent": facts.absent}
    return complaint(file.FORMAT, "segment", name, stated, entries, wanted=wanted)
