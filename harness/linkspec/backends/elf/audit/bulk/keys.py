"""Groups the equal rows of several columns, by hashing."""

import numpy as np

from linkmodel.formats.elf.tables import Numbers

_MULTIPLIER = -0x61C8_8646_80B5_83EB


def mixed(first: Numbers, *others: Numbers) -> Numbers:
    """A hash of each row."""
    total = first * _MULTIPLIER
    for column in others:
        total = (total ^ total >> 29 ^ column) * _MULTIPLIER
    return total ^ total >> 32


def leaders(*columns: Numbers) -> Numbers:
    """For each row, the index of the first row of its group. The rows of a group are equal.

    Equal rows are in one group, except in the rare case that another row has the same hash."""
    order = mixed(*columns).argsort(kind="stable")
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for column in columns:
        in_order = column[order]
        is_first[1:] |= in_order[1:] != in_order[:-1]
    found = np.empty_like(order)
    found[order] = order[is_first][is_first.cumsum() - 1]
    return found
