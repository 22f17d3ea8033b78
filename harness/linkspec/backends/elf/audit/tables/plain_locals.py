"""Matches the local symbols of a large `.symtab` with the inputs', without decoding their names."""

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, positions
from linkmodel.link.columns import InputColumns
from linkspec.backends.elf.audit.bulk.keys import mixed
from linkspec.backends.elf.audit.symbol_attributes import Linked

_LOW_BITS = 0x0101_0101_0101_0101
_HIGH_BITS = ~0x7F7F_7F7F_7F7F_7F7F
_MOST_WORDS = 64
"""Names are compared for this many 8-byte words. The caller checks symbols with longer names."""


def plain_locals(linked: Linked, rows: Numbers, output: ElfFile) -> Flags:
    """For each output symbol, whether it lies in its section and equals one of these input
    symbols."""
    inputs, listed = linked.plan.inputs, InputColumns([output])
    own, theirs, layout = inputs.symbols, listed.symbols, linked.layout
    value = layout.addresses(own.section[rows], own.value[rows])
    size = layout.addresses(own.section[rows], own.value[rows] + own.size[rows]) - value
    old = value, size, own.type[rows]
    new = theirs.value, theirs.size, theirs.type
    (old_text, old_start), (new_text, new_start) = inputs.name_table(), listed.name_table()
    old_key = mixed(*old, *_first_words(old_text, old_start[rows]))
    match = positions(mixed(*new, *_first_words(new_text, new_start)), old_key)

    entries = np.flatnonzero((match != NONE) & (theirs.bind == 0) & (theirs.section != NONE))
    for wanted, found in zip(old, new, strict=True):
        entries = entries[wanted[match[entries]] == found[entries]]
    hosts = output.tables.sections[theirs.section[entries]]
    value = theirs.value[entries].view(np.uint64)
    entries = entries[(hosts["addr"] <= value) & (value - hosts["addr"] < hosts["size"])]

    is_plain = np.zeros(len(match), bool)
    for offset in range(0, 8 * _MOST_WORDS, 8):
        if not len(entries):
            break
        wanted, has_ended = _name_words(old_text, old_start[rows[match[entries]]] + offset)
        is_same = wanted == _name_words(new_text, new_start[entries] + offset)[0]
        is_plain[entries[is_same & has_ended]] = True
        entries = entries[is_same & ~has_ended]
    return is_plain


def _first_words(text: bytes, starts: Numbers) -> tuple[Numbers, Numbers]:
    """Return the first 16 bytes of each name, which tell apart most labels that share an
    address."""
    first, has_ended = _name_words(text, starts)
    return first, _name_words(text, np.where(has_ended, starts, starts + 8))[0]


def _name_words(text: bytes, starts: Numbers) -> tuple[Numbers, Flags]:
    """Return eight bytes of each name, padded with zeros, and whether the name ends within them."""
    words = read_words(text, starts, 8)
    ends = (words - _LOW_BITS) & ~words & _HIGH_BITS  # Its lowest bit is in the first zero byte.
    return words & (ends ^ (ends - 1)), ends != 0
