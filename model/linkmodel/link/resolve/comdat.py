"""COMDAT groups: an inline function or a template is compiled into every object that uses it.

Each copy is a group of sections with a signature, and the link keeps one group per signature.
"""

from collections.abc import Sequence

from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.variance.dialect import Dialect


def discard_duplicate_groups(objects: Sequence[ElfFile], dialect: Dialect) -> frozenset[Section]:
    """comdat.one-group-kept"""
    copies: dict[str, list[tuple[Section, ...]]] = {}
    for file in objects:
        grouped = {section for group in file.groups for section in group.sections}
        for group in (group for group in file.groups if group.is_comdat):
            copies.setdefault(group.signature, []).append(group.sections)
        for section in file.sections:  # Before groups, a section's name was its signature.
            if section.name.startswith(".gnu.linkonce.") and section not in grouped:
                copies.setdefault(section.name, []).append((section,))
    discarded: set[Section] = set()
    for groups in (groups for groups in copies.values() if len(groups) > 1):
        discarded.update(*(groups[1:] if dialect("comdat") == "first" else groups[:-1]))
    return frozenset(discarded)
