"""Chained fixups, the newer form of rebases and binds.

Each pointer in the file encodes its own fixup, and the distance to the next such pointer. A table
gives only the first pointer of each page, and the imported names. Nothing is bound lazily.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from linkmodel.arch.immediate import signed
from linkmodel.formats.stream import Stream
from linkmodel.macho.abi import WORD
from linkmodel.macho.file import Segment
from linkmodel.macho.opcodes import Fixup

_PTR_64, _PTR_64_OFFSET = 2, 6
_IMPORT, _IMPORT_ADDEND, _IMPORT_ADDEND64 = 1, 2, 3
_NO_START = 0xFFFF
_STRIDE = 4


def read_chains(table: Stream, segments: Sequence[Segment], base: int) -> Iterator[Fixup]:
    version, starts, first, names, count, form, compression = (table.number(4) for _ in range(7))
    if version or compression or form not in (_IMPORT, _IMPORT_ADDEND, _IMPORT_ADDEND64):
        table.refuse("has an unknown version, or form of imports or of names")
    table.at = first
    imports = [_import(table, form, names) for _ in range(count)]
    table.at = starts
    offsets = [table.number(4) for _ in range(table.number(4))]
    if len(offsets) > len(segments):
        table.refuse("names more segments than there are")
    for segment, offset in zip(segments, offsets, strict=False):
        if offset:
            yield from _in_segment(replace(table, at=starts + offset), segment, base, imports)


def _import(table: Stream, form: int, names: int) -> Fixup:
    if form == _IMPORT_ADDEND64:
        word, addend, bits = table.number(8), table.number(8, signed=True), 16
        name = word >> 32
    else:
        word, bits = table.number(4), 8
        addend = table.number(4, signed=True) if form == _IMPORT_ADDEND else 0
        name = word >> 9
    ordinal = word % (1 << bits)
    if ordinal > (1 << bits) - 16:
        ordinal = signed(ordinal, bits)
    text = replace(table, at=names + name).string()
    return Fixup("bind", 0, text, ordinal, addend, weak_import=bool(word >> bits & 1))


def _in_segment(
    table: Stream, segment: Segment, base: int, imports: list[Fixup]
) -> Iterator[Fixup]:
    _, page_size, form, offset, _, pages = map(table.number, (4, 2, 2, 8, 4, 2))
    if form not in (_PTR_64, _PTR_64_OFFSET):
        table.refuse(f"has the pointer format {form}, which is not one for this CPU")
    if base + offset != segment.address or page_size not in (0x1000, 0x4000):
        table.refuse(f"misplaces the pages of {segment.name}")
    for page in range(pages):
        at = table.number(2)
        while at != _NO_START:
            place = page * page_size + at
            if at >= page_size or place + WORD > len(segment.data):
                table.refuse(f"has a chain that leaves its page of {segment.name}")
            word = int.from_bytes(segment.data[place : place + WORD], "little")
            address = segment.address + place
            if not word >> 63:
                target = word % (1 << 36) + (base if form == _PTR_64_OFFSET else 0)
                yield Fixup("rebase", address, addend=target | (word >> 36 & 0xFF) << 56)
            elif (number := word & 0xFFFFFF) < len(imports):
                named = imports[number]
                yield replace(named, address=address, addend=named.addend + (word >> 24 & 0xFF))
            else:
                table.refuse(f"has no import {number}, which the pointer at {address:#x} names")
            step = word >> 51 & 0xFFF
            at = at + step * _STRIDE if step else _NO_START
