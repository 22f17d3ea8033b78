"""Reads the output's `.eh_frame` as an unwinder does, as a sequence of CIEs and FDEs."""

from struct import Struct
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.eh_frame import (
    CIE,
    PC_BEGIN_OFFSET,
    PE_FORMAT,
    PE_PCREL,
    PE_SIGNED,
    PE_SIZES,
    fde_encoding,
)
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import WORD, Segment
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, numbers_at, positions, wrapped
from linkmodel.link.columns import numbers
from linkspec.backends.elf.audit.result import Layout

_START = Struct("<II")
"""A record's length, and how far back its CIE is."""
_CIE_MARK = b"\0\0\0\0\x01z"


class Records(NamedTuple):
    """The records of `.eh_frame` as columns, in order of address."""

    address: Numbers
    size: Numbers
    """Including the length field."""
    cie: Numbers
    """For an FDE, the index of its CIE. NONE for a CIE, and for an FDE whose CIE pointer is
    wrong."""
    is_cie: Flags
    """The record is a CIE that could be decoded."""
    is_fde: Flags
    """The record is an FDE that could be decoded. The next two columns are valid only for these."""
    function: Numbers
    code_size: Numbers
    terminators: list[int]
    """The addresses of the zero words. Some linkers leave the inputs' ones among the records."""


def find_start(image: Image, layout: Layout) -> int | None:
    """Find the start of `.eh_frame` in an output that has no `.eh_frame_hdr`.

    A CIE that the linker made may come before the first one from the inputs."""
    fdes = layout.frames.address
    if not len(fdes):
        starts = (_first_cie(image, layout, load, load.vaddr + load.filesz) for load in image.loads)
        return next((start for start in starts if start is not None), None)
    pointers = fdes + WORD.size
    known = int((pointers - image.numbers_at(pointers, WORD.size)).view(np.uint64).min())
    load = image.load_at(known)
    start = _first_cie(image, layout, load, known) if load else None
    is_before = start is not None and _leads_to(image, start, known)
    return start if is_before else known


def _first_cie(image: Image, layout: Layout, load: Segment, end: int) -> int | None:
    """Find the first bytes before `end` that look like a CIE and lie in no input section."""
    _, starts, ends = layout.extents
    shift = load.offset - load.vaddr
    found = image.data.find(_CIE_MARK, load.offset + WORD.size, end + shift)
    while found >= 0:
        address = found - WORD.size - shift
        if CIE.match(image.data, found) and not ((starts <= address) & (address < ends)).any():
            return address
        found = image.data.find(_CIE_MARK, found + 1, end + shift)
    return None


def _leads_to(image: Image, address: int, goal: int) -> bool:
    """Whether following the records' lengths from `address` arrives exactly at `goal`."""
    while address < goal:
        address += WORD.size + image.unpack(WORD, address)[0]
    return address == goal


def read_records(image: Image, layout: Layout, start: int, last: int) -> Records:
    """Read every record up to the one at `last`, and then continue while they look valid.

    Nothing marks the end of `.eh_frame`, unless it has a terminator."""
    section_starts = layout.extents[1][layout.extents[1] < layout.extents[2]]
    stored = image.stored_from(start)
    limit = section_starts[section_starts > max(start, last)].min(initial=2**64 - 1)
    data = bytes(stored[: int(limit) - start])
    offsets, terminators = _walk(data, min(last - start, len(data) - WORD.size))
    data += bytes(PC_BEGIN_OFFSET + 16)  # So that any record has the fields of an FDE.

    offset = numbers(offsets)
    size = WORD.size + numbers_at(data, offset, WORD.size)
    back = numbers_at(data, offset + WORD.size, WORD.size)
    encoding = np.full(len(offset) + 1, NONE)  # The extra entry is for the index NONE.
    cies, word = (back == 0).nonzero()[0], image.elf.addr.size
    bounds = zip(offset[cies].tolist(), size[cies].tolist(), strict=True)
    encoding[cies] = [fde_encoding(data[at + WORD.size : at + n], word) for at, n in bounds]
    cie = np.where(back, positions(offset + WORD.size - back, offset), NONE)
    address = offset + wrapped([start])

    function, code_size = np.zeros((2, len(offset)), np.int64)
    is_fde = np.zeros(len(offset), bool)
    for form in set(encoding[cies].tolist()) - {NONE}:
        width = PE_SIZES.get(form & PE_FORMAT, word)
        own = (encoding[cie] == form) & (size >= PC_BEGIN_OFFSET + 2 * width)
        field = offset[own] + PC_BEGIN_OFFSET
        origin = address[own] + PC_BEGIN_OFFSET if form & PE_PCREL else 0
        function[own] = origin + numbers_at(data, field, width, bool(form & PE_SIGNED))
        code_size[own] = numbers_at(data, field + width, width)
        is_fde |= own
    if word == WORD.size:
        function &= 0xFFFFFFFF
    is_cie, ends = encoding[:-1] != NONE, [start + at for at in terminators]
    return Records(address, size, cie, is_cie, is_fde, function, code_size, ends)


def _walk(data: bytes, last: int) -> tuple[list[int], list[int]]:
    """Return the offsets of the records, and those of the terminators."""
    offsets, terminators, offset, unpack = [], [], 0, WORD.unpack_from
    while offset <= last:
        if length := unpack(data, offset)[0]:
            offsets.append(offset)
        else:
            terminators.append(offset)
        offset += 4 + length
    while offset + _START.size <= len(data):
        length, back = _START.unpack_from(data, offset)
        cie_id = offset + WORD.size + (WORD.size - back if back else 0)
        is_inside = WORD.size < length <= len(data) - offset - WORD.size
        if not (is_inside and cie_id > 0 and CIE.match(data, cie_id)):
            break
        offsets.append(offset)
        offset += WORD.size + length
    if data[offset : offset + WORD.size] == bytes(WORD.size):
        terminators.append(offset)
    return offsets, terminators
