"""Stores values in the fields of many references."""

import numpy as np

from linkmodel.arch.fields import write_values
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.emit.columns import by_label
from linkmodel.link.emit.state import Link


def write_fields(link: Link, chosen: Numbers, values: Numbers, as_addends: bool = False) -> None:
    """Stores each value in its reference's field, all those of one relocation type at once.

    Several relocations may apply to one field, as when one adds a label and the next subtracts
    another. So they are applied in turns: the first at every place, then the second, and so on."""
    if not len(chosen):
        return
    rows, places = link.rows.listed, link.references.place.take(chosen)
    if as_addends:
        rows = [row.in_object for row in rows]
    with link.anchors.contents(places) as (contents, offsets):
        for label, own in by_label(_turns(offsets) * len(rows) + link.references.row[chosen]):
            write_values(rows[label % len(rows)], contents, offsets[own], values[own])


def _turns(offsets: Numbers) -> Numbers:
    """For each offset, how many earlier entries have the same offset."""
    order = offsets.argsort(kind="stable")
    ordered, positions = offsets[order], np.arange(len(order))
    firsts = positions.copy()
    firsts[1:][ordered[1:] == ordered[:-1]] = 0
    turns = np.empty_like(order)
    turns[order] = positions - np.maximum.accumulate(firsts)
    return turns
