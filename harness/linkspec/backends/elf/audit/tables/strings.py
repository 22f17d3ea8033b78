"""Accounts for the bytes of a string table."""

import numpy as np

from linkmodel.formats.elf.tables import Numbers
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unchecked
from linkspec.backends.elf.audit.tally import Faults


def own_strings(table: bytes, offset: int, judged: Numbers, others: Numbers, why: str) -> Faults:
    """Mark each string of the table at this file offset as checked, unchecked or free.

    `judged` holds the offsets of the strings that were checked, and `others` those that are used
    but were not checked. The rest are unused, and so free. One string may be the tail of
    another."""
    ends = (np.frombuffer(table, np.uint8) == 0).nonzero()[0] + 1
    if not len(ends):
        return
    size = int(ends[-1])
    yield checked(offset, size, in_file=True)
    is_start = np.zeros(size + 1, bool)
    is_start[np.minimum(judged, size)] = True
    if len(others := others[others < size]):
        others = others[~is_start[others]]
        is_start[others] = True
        lengths = ends[ends.searchsorted(others, "right")] - others
        yield unchecked(why, offset + others, lengths, in_file=True)
    is_start[size] = True
    unused = (~is_start[ends]).nonzero()[0]
    if len(unused):
        starts, used = ends[unused], is_start.nonzero()[0]
        stops = np.minimum(used[used.searchsorted(starts)], ends[unused + 1])
        yield free(Freedom.UNUSED_STRING, offset + starts, stops - starts, in_file=True)
