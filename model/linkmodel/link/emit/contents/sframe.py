"""Joins the objects' `.sframe` sections into one table (rule unwind.sframe).

An unwinder finds one table through PT_GNU_SFRAME and does a binary search in it, so the sections
cannot just be put end to end. As in `.eh_frame`, the records of dropped code are left out.
"""

import numpy as np

from linkmodel.formats.elf.abi import SFRAME
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.sframe import SORTED, START_IS_PC_RELATIVE, write_sframe
from linkmodel.link.columns import numbers
from linkmodel.link.emit.references import References
from linkmodel.link.emit.state import Link
from linkmodel.link.options.command import Output
from linkmodel.link.sframes import read_input_sframes


def add_sframe(link: Link, sections: list[Section]) -> None:
    """Must be called after the code is placed and the other references are collected."""
    form, flags, functions = read_input_sframes(link.plan, sections)
    kept = [
        (link.placements[function.code].locate(function.offset), function)
        for function in functions
        if function.code in link.placements and function.code not in link.folds
    ]
    if not kept:
        return
    output = link.table(SFRAME, sections[0].type)
    unplaced = write_sframe(form, flags & ~SORTED, [(0, each.description) for _, each in kept])

    def contents() -> bytes:
        rows = []
        # The search ends at the last record for an address, so an empty function must come first.
        in_order = sorted((place.value, function.description) for place, function in kept)
        for number, (address, description) in enumerate(in_order):
            origin = form.record_offset(number) if flags & START_IS_PC_RELATIVE else 0
            rows.append((address - output.address - origin, description))
        return write_sframe(form, flags | SORTED, rows)

    if link.plan.command.output is not Output.RELOCATABLE:
        link.append_later(output, len(unplaced), link.plan.arch.word_size, contents)
        return
    output.append(unplaced, link.plan.arch.word_size)
    sites, own = link.plan.inputs.sites, numbers(function.site for _, function in kept)
    added = References(
        sites.section[own],
        sites.offset[own],
        link.rows.of_types(sites.type[own]),
        sites.symbol[own],
        sites.addend[own],
        np.full(len(own), link.anchors.number(output)),
        numbers(map(form.record_offset, range(len(own)))),
    )
    link.references = References.joined(link.references, added)
