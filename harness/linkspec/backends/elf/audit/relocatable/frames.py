"""Checks the unwind records in an output of `-r`.

A linker may reorder them, so each FDE is found by the function that it describes.
"""

from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, is_among, positions
from linkmodel.link.columns import InputColumns, of_types
from linkmodel.link.records import FrameColumns, frame_columns, position
from linkspec.backends.elf.audit.offsets.finder import LONGEST_FIELD, clear_fields
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.offsets.merged import equal_runs
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.offsets.sites import Sites, by_type, field_size
from linkspec.backends.elf.audit.ownership import Freedom, checked, free
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.tally import Fault, Faults


class _Records(NamedTuple):
    """The unwind records of the inputs, or of the output."""

    columns: FrameColumns
    data: bytes
    """Their sections, concatenated, with zeros in the relocated fields."""
    start: Numbers
    """The offset of each record in `data`."""
    code: Numbers
    """The section of an FDE's function, or NONE."""
    offset: Numbers
    """The offset of the function in that section."""
    is_empty: Flags
    """The FDE covers no bytes. It may then share its address with another, and GNU ld drops it."""


def check_frames(reader: PartialReader, search: Search) -> Faults:
    """Check that each FDE of live code, and its CIE, keeps its bytes and its relocations."""
    plan, inputs = reader.plan, reader.plan.inputs
    has_frames = reader.columns.is_eh_frame
    if not (has_frames.any() or len(plan.frames.section)):
        return
    old = _records(plan.arch, inputs, plan.frames)
    new = _records(plan.arch, reader.columns, frame_columns(reader.columns, has_frames))
    counts = np.diff(old.columns.first_site)
    is_live = (old.code != NONE) & plan.is_live[old.code] & (inputs.sections.size[old.code] != 0)
    is_firm = search.hosts[old.code] != NONE
    search.unchecked["their function fits in several places"] += int(
        counts[is_live & ~is_firm].sum()
    )

    fdes = (is_live & is_firm).nonzero()[0]
    code, offsets = old.code[fdes], old.offset[fdes]
    wanted = position(search.hosts[code], search.starts[code] + offsets) * 2 + old.is_empty[fdes]
    kept = positions(wanted, position(new.code, new.offset) * 2 + new.is_empty)
    for at in ((kept == NONE) & ~old.is_empty[fdes]).nonzero()[0]:
        search.checked += 1
        section = inputs.all_sections[code[at]]
        message = f"{section}+{offsets[at]:#x} has lost its unwind record"
        yield search.blame(Fault(RULE, "frame", message), section)

    fdes, kept = fdes[kept != NONE], kept[kept != NONE]
    before = np.column_stack((fdes, old.columns.cie[fdes])).ravel()
    after = np.column_stack((kept, new.columns.cie[kept])).ravel()
    is_same = _have_same_bytes(old, before, new, after)
    for record in before[~is_same]:
        search.checked += 1
        section = inputs.all_sections[old.columns.section[record]]
        message = f"the unwind record at {section}+{old.columns.offset[record]:#x} has changed"
        yield search.blame(Fault(RULE, "frame", message), section)

    search.judged.add(*(column[after] for column in new.columns[:3]))
    yield from _own_idle_records(reader, new)

    has_sites = is_same & (counts[before] > 0)
    before, after = before[has_sites], after[has_sites]
    if len(before):
        hosts = reader.columns.listed(new.columns.section[after])
        shifts = (new.columns.offset[after] - old.columns.offset[before]).tolist()
        sections = inputs.listed(old.columns.section[before])
        placed = list(zip(sections, map(Place, hosts, shifts), strict=True))
        sites = Sites.at(inputs, placed, old.columns.sites_of(before), counts[before].tolist())
        yield from search.check(sites, reader.read)


def _own_idle_records(reader: PartialReader, new: _Records) -> Faults:
    """Mark as free the FDEs of dropped code, which lld and gold leave for a later link to drop."""
    columns = new.columns
    is_in_use = (new.code != NONE) & ~new.is_empty
    is_in_use[columns.cie[is_in_use]] = True
    # Each record's length and CIE pointer were validated when the section was split.
    starts = reader.finder.hosts.origin[columns.section] + columns.offset
    yield checked(starts, PC_BEGIN_OFFSET, in_file=True)
    bodies, sizes = starts + PC_BEGIN_OFFSET, columns.size - PC_BEGIN_OFFSET
    yield free(Freedom.IDLE_OBJECT_FRAME, bodies[~is_in_use], sizes[~is_in_use], in_file=True)


def _records(arch: Arch, files: InputColumns, columns: FrameColumns) -> _Records:
    hosts, host_of = np.unique(columns.section, return_inverse=True)
    contents = [section.data for section in files.listed(hosts)]
    start = np.cumsum([0, *map(len, contents)])[host_of] + columns.offset
    data = np.frombuffer(bytearray().join((*contents, bytes(2 * LONGEST_FIELD))), np.uint8)
    owners = np.arange(len(start)).repeat(np.diff(columns.first_site))
    # GNU ld leaves the relocations of the records that it drops, with the type NONE.
    is_in_force = files.sites.type[columns.sites] != 0
    sites, owners = columns.sites[is_in_force], owners[is_in_force]
    fields = (start - columns.offset)[owners] + files.sites.offset[sites]
    for row, own in by_type(arch, files.sites.type[sites]):
        if row:
            clear_fields(arch, row, data, fields[own])

    first = positions(np.arange(len(start)), owners)
    fdes = ((first != NONE) & (columns.cie != NONE)).nonzero()[0]
    fdes = fdes[fields[first[fdes]] == start[fdes] + PC_BEGIN_OFFSET]
    sites = sites[first[fdes]]
    code, offset = np.full((2, len(start)), NONE)
    code[fdes] = files.symbols.section[files.sites.symbol[sites]]
    offset[fdes] = files.symbols.value[files.sites.symbol[sites]] + files.sites.addend[sites]
    # The function's size follows its address, in a field of the same width.
    sizes = start[fdes] + PC_BEGIN_OFFSET + of_types(arch, field_size, files.sites.type[sites])
    is_empty = np.zeros(len(start), bool)
    is_empty[fdes] = (read_words(data, sizes, 4) == 0) & ~is_among(sizes, fields)
    return _Records(columns, data.tobytes(), start, code, offset, is_empty)


def _have_same_bytes(old: _Records, before: Numbers, new: _Records, after: Numbers) -> Flags:
    """Compare records, ignoring the length, the CIE pointer, relocated fields and padding."""
    sides = (old, before), (new, after)
    shared = np.minimum(old.columns.size[before], new.columns.size[after])
    starts = [records.start[rows] + PC_BEGIN_OFFSET for records, rows in sides]
    is_same = equal_runs(old.data, starts[0], new.data, starts[1], shared - PC_BEGIN_OFFSET)
    for records, rows in sides:
        padding = records.columns.size[rows] - shared
        zeros = bytes(int(padding.max(initial=0)))
        is_same &= equal_runs(records.data, records.start[rows] + shared, zeros, 0 * rows, padding)
    return is_same
