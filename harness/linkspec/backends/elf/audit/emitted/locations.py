"""Finds the locations of the output's records, and those that the inputs' sites should now have."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.formats.elf.abi import CREL_TYPES, RELOCATION_TYPES, SHT
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import (
    NONE,
    Flags,
    Numbers,
    Table,
    positions,
    relocation_table,
    wrapped,
)
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkmodel.link.records import position
from linkspec.backends.elf.audit.offsets.hosts import Hosts, Place
from linkspec.backends.elf.audit.result import Layout

_UNLOADED = 1 << 62
"""This bit marks a location in an unloaded section. No CPU has such an address."""


def origins(output: ElfFile) -> Numbers:
    """Return the location of the start of each output section."""
    numbered = position(np.arange(len(output.sections)), np.zeros(1, np.int64)) | _UNLOADED
    is_loaded = [section.is_loaded or not section.number for section in output.sections]
    return np.where(is_loaded, wrapped(s.address for s in output.sections), numbered)


class Records(NamedTuple):
    """The output's records, as columns. `host` is the index of the section that each applies to."""

    host: Numbers
    location: Numbers
    type: Numbers
    symbol: Numbers
    addend: Numbers
    start: Numbers
    """The file offset of the record itself."""
    size: Numbers


def read_records(elf: ElfClass, output: ElfFile) -> Records:
    """Read the relocation tables that are not loaded. Raises FormatError if one is damaged."""
    parts = [np.zeros((len(Records._fields), 0), np.int64)]
    starts, sections = origins(output), output.sections
    for table in sections:
        if table.type not in RELOCATION_TYPES or table.is_loaded or not table.size:
            continue
        entries, size = _entries(elf, table)
        if not 0 < table.info < len(sections):
            raise FormatError(f"sh_info of {table.name} does not lead to a section")
        if table.link >= len(sections) or sections[table.link].type != SHT.SYMTAB:
            raise FormatError(f"sh_link of {table.name} does not lead to .symtab")
        host = sections[table.info]
        if len(entries) and entries["symbol"].max() >= len(output.symbols):
            raise FormatError(f"{table.name} names a symbol that does not exist")
        columns = np.empty((len(Records._fields), len(entries)), np.int64)
        columns[0], columns[5], columns[6] = host.number, table.offset, size
        columns[1:5] = [entries[f].astype(np.int64) for f in ("offset", "type", "symbol", "addend")]
        # GNU ld gives some sections an address though they are not loaded.
        columns[1] += 0 if host.is_loaded else starts[host.number] - host.address
        columns[5] += size * np.arange(len(entries))
        parts.append(columns)
    return Records(*np.hstack(parts))


def _entries(elf: ElfClass, table: Section) -> tuple[Table, int]:
    """Return a table's entries and the size of one.

    The size is 0 for CREL, whose entries depend on each other and so have no bytes of their own."""
    if table.type in CREL_TYPES:
        from linkmodel.formats.elf.packed import decode_crel

        return decode_crel(elf, table.name, table.data)[0], 0
    form = elf.rela if table.type == SHT.RELA else elf.rel
    size = form.record.size
    if table.size % size or table.entsize != size:
        raise FormatError(f"{table.name} does not consist of entries of {size} bytes")
    return relocation_table(form, table.data), size


class Locations:
    """The locations of the input sections that are copied whole, and of the unwind records."""

    def __init__(
        self, plan: Plan, layout: Layout, hosts: Hosts, unloaded: Mapping[Section, Place]
    ) -> None:
        self._plan, self._layout, self._hosts = plan, layout, hosts
        self.origins = origins(hosts.file)
        own = numbers(map(plan.inputs.number_of.__getitem__, unloaded))
        self.is_known: Flags = np.append(layout.is_placed, False)
        """For each input section, whether its location is known. The extra entry is for NONE."""
        self.is_known[own] = True
        self._starts = np.zeros(len(layout.is_placed), np.int64)
        self._starts[own] = self.origins[numbers(p.section.number for p in unloaded.values())]
        self._starts[own] += numbers(place.offset for place in unloaded.values())
        self._frames, self._frame_starts = self._find_frames()

    def of(self, sections: Numbers, offsets: Numbers) -> Numbers:
        """Return the locations of offsets in input sections. They are valid only if `is_known`."""
        addresses = self._layout.addresses(sections, offsets)
        return np.where(
            self._layout.is_placed[sections], addresses, self._starts[sections] + offsets
        )

    def sites(self) -> tuple[Numbers, Numbers]:
        """Return the numbers of the sites whose locations are known, and those locations."""
        inputs, frames = self._plan.inputs, self._plan.frames
        whole = inputs.sites_of(self.is_known.nonzero()[0])
        in_frames = frames.sites_of(self._frames)
        moves = self._frame_starts - frames.offset[self._frames]
        moves = moves.repeat(np.diff(frames.first_site)[self._frames])
        located = self.of(inputs.sites.section[whole], inputs.sites.offset[whole])
        return np.append(whole, in_frames), np.append(
            located, inputs.sites.offset[in_frames] + moves
        )

    def are_inside(self, locations: Numbers) -> Flags:
        """Whether each location lies in a section or an unwind record whose sites are all known."""
        sections = self.is_known.nonzero()[0]
        sizes = self._plan.inputs.sections.size[sections]
        starts = np.append(self.of(sections, 0 * sections), self._frame_starts)
        frame_ends = self._frame_starts + self._plan.frames.size[self._frames]
        order = starts.argsort()
        reach = np.maximum.accumulate(np.append(self.of(sections, sizes), frame_ends)[order])
        reach = np.append(reach, np.iinfo(np.int64).min)
        is_inside: Flags = locations < reach[starts[order].searchsorted(locations, "right") - 1]
        return is_inside

    def host_of(self, locations: Numbers) -> Numbers:
        """Return the index of the output section that holds each location, or NONE."""
        stored = self._hosts.stored.nonzero()[0]
        stored = stored[self.origins[stored].argsort()]
        hosts = stored[self.origins[stored].searchsorted(locations, "right") - 1]
        offsets = locations - self.origins[hosts]
        return np.where((offsets >= 0) & (offsets < self._hosts.stored[hosts]), hosts, NONE)

    def words_at(self, locations: Numbers, size: int) -> Numbers:
        """Return the word at each location, or zero if the file has no bytes there."""
        hosts, stored = self.host_of(locations), self._hosts.stored
        offsets = locations - self.origins[hosts]
        is_there = (hosts != NONE) & (offsets <= stored[hosts] - size)
        starts = (self._hosts.origin[hosts] + offsets) * is_there
        return np.where(is_there, read_words(self._hosts.data, starts, size), 0)

    def _find_frames(self) -> tuple[Numbers, Numbers]:
        """Return the numbers and the addresses of the FDEs that were found, and of their CIEs."""
        found, frames = self._layout.frames, self._plan.frames
        fdes = positions(
            position(found.section, found.offset), position(frames.section, frames.offset)
        )
        pointers = found.address + WORD.size
        cies = np.array((frames.cie[fdes], pointers - self.words_at(pointers, WORD.size)))
        records, starts = np.hstack(((fdes, found.address), np.unique(cies, axis=1)))
        return records, starts
