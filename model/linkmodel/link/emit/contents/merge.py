"""Keeps one copy of each string or constant in the mergeable sections (rule layout.merged).

With SHF_MERGE the compiler promises that no code depends on where an entry lies in its section. So
each entry is placed by itself, and equal entries share one place.
"""

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.link.columns import numbers
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link
from linkmodel.link.records import entry_columns


def merge_sections(link: Link, output: OutputSection, sections: list[Section]) -> None:
    if not sections:
        return
    inputs = link.plan.inputs
    entries = entry_columns(inputs, inputs.among(sections))
    copies: dict[bytes, int] = {}
    copy_of_entry = numbers(copies.setdefault(entry, len(copies)) for entry in entries.contents())

    # Code may rely on whatever alignment an entry had, so the one copy gets the strictest.
    section_align = inputs.sections.align[entries.section].view(np.uint64)
    had = np.gcd(entries.offset.view(np.uint64), section_align)
    alignments = np.ones(len(copies), np.uint64)
    np.maximum.at(alignments, copy_of_entry, had)

    placed = numbers(output.append_all(copies, alignments.tolist()))
    starts, offsets = entries.offset.tolist(), placed[copy_of_entry].tolist()
    firsts = (entries.offset == 0).nonzero()[0].tolist()
    for section, first, stop in zip(sections, firsts, [*firsts[1:], len(starts)], strict=True):
        link.placements[section] = Placement(output, starts[first:stop], offsets[first:stop])
