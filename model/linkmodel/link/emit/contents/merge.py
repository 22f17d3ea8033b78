"""Keeps one copy of each string or constant in the mergeable sections (rule layout.merged).

The compiler has promised that nothing depends on where such an entry lies, so each becomes a piece
of its own, and equal pieces share a place.
"""

from math import gcd

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import split_mergeable
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link


def merge_sections(link: Link, output: OutputSection, sections: list[Section]) -> None:
    entries = {section: split_mergeable(section) for section in sections}

    # Code may rely on whatever alignment an entry had, so the one copy gets the strictest.
    alignments: dict[bytes, int] = {}
    for section, own in entries.items():
        for offset, entry in own:
            alignments[entry] = max(alignments.get(entry, 1), gcd(offset, section.align))

    places = {entry: output.append(entry, align) for entry, align in alignments.items()}
    for section, own in entries.items():
        starts = [offset for offset, _ in own]
        link.placements[section] = Placement(starts, [places[entry] for _, entry in own])
