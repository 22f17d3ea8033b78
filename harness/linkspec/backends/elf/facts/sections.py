"""`sections`, `contains` and `lacks`. Like every check here, each returns its complaint or None."""

from linkmodel.formats.elf.file import Section
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.spec.file_facts import Hex, SectionFacts
from linkspec.spec.vocabulary import SECTION_FLAGS, SECTION_TYPES


def check_section(subject: Subject, name: str, stated: SectionFacts | str) -> str | None:
    found = [section for section in subject.sections if section.name == name]
    if stated == "absent":
        return f"has a section {name}, which should be absent" if found else None
    if not found:
        return f"has no section {name}"
    if isinstance(stated, str):
        return None
    wrong = wording.closest(_differences(stated, section) for section in found)
    return f"has a section {name} with {wrong}" if wrong else None


def _differences(facts: SectionFacts, section: Section) -> list[str]:
    stated = wording.stated_traits(facts, "contains")
    if facts.flags is not None:
        stated["flags"] = wording.in_order(facts.flags, SECTION_FLAGS)
    found = {
        "size": section.size,
        "type": wording.word_for(section.type, SECTION_TYPES),
        "flags": wording.letters_for(section.flags, SECTION_FLAGS),
        "align": section.align,
    }
    missing = [n for n in facts.contains if wording.needle_bytes(n) not in section.data]
    lacking = [f"contents that lack {wording.needle_text(needle)}" for needle in missing]
    return wording.differences(stated, found) + lacking


def check_contains(subject: Subject, _: int, needle: str | Hex) -> str | None:
    if wording.needle_bytes(needle) in subject.data:
        return None
    return f"does not contain {wording.needle_text(needle)}"


def check_lacks(subject: Subject, _: int, needle: str | Hex) -> str | None:
    offset = subject.data.find(wording.needle_bytes(needle))
    return None if offset < 0 else f"contains {wording.needle_text(needle)}, at offset {offset:#x}"
