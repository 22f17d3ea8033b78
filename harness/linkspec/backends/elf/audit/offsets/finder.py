"""Finds where an input section *fits* in the output: where all but its relocated fields match."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from linkmodel.arch.fields import write_words
from linkmodel.arch.shrinking import shrinking_of
from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.abi import ET
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.columns import InputColumns, numbers
from linkspec.backends.elf.audit.offsets.hosts import Hosts, Place, expand
from linkspec.backends.elf.audit.offsets.sites import by_type, in_batches
from linkspec.recover.pattern import Needle, Pattern

LONGEST_FIELD = 16

_PREFIX = 256
_ANCHOR_RANGE = 1 << 14
_MOST_PLACES = 200_000
_MOST_COMPARED = 1 << 28
_LEAST_BUDGET, _SCANS_OF_OUTPUT = 1 << 30, 64
_STEP_COST = 256
"""The cost of trying one host or place, in bytes scanned."""


class TooCostly(Exception):
    """A search was given up, so there may be places that it did not find."""


class Budget:
    """How many more bytes some searches may scan between them. Without a limit, looking for every
    input section in all of its host would take quadratic time."""

    def __init__(self, hosts: Hosts) -> None:
        self._left = _LEAST_BUDGET + _SCANS_OF_OUTPUT * len(hosts.data)

    def spend(self, size: int) -> None:
        self._left -= size + _STEP_COST
        if self._left < 0:
            raise TooCostly


def padded_to(arch: Arch, section: Section) -> dict[int, int]:
    """The offsets that a later link will align by cutting padding, each with its alignment."""
    shrinking = shrinking_of(arch) if section.is_code else None
    slacks = shrinking.slacks(section.data, section.relocations, 0) if shrinking else ()
    return {slack.end: slack.align for slack in slacks if slack.align}


def clear_fields(
    arch: Arch, row: RelocationType | None, buffer: NDArray[np.uint8], offsets: Numbers
) -> None:
    """Clear the bits that a linker writes. An unknown relocation type is taken to write a word."""
    if row and row.immediate:
        for byte, bits in enumerate(row.mask):
            buffer[offsets + byte] &= 0xFF ^ bits
    else:
        write_words(buffer, offsets, row.size if row else arch.word_size, np.zeros(1, np.int64))


class Finder:
    def __init__(self, arch: Arch, inputs: InputColumns, output: ElfFile, data: bytes) -> None:
        self.arch, self.inputs, self.hosts = arch, inputs, Hosts(arch.elf, output, data)
        self.expand = cache(partial(expand, arch.elf))
        self.padded_to = cache(partial(padded_to, arch))
        self._masks: dict[Section, NDArray[np.uint8]] = {}
        self._anchor = cache(self._anchor_of)

    def plain(self, section: Section) -> Section:
        """The section without its compression, or as it is if it cannot be decompressed."""
        return self.expand(section) or section

    def prepare(self, sections: Iterable[Section]) -> None:
        """Make the masks of these sections' fixed bits, which is faster for many at once."""
        for batch in in_batches(section for section in sections if section.relocations):
            self._add_masks(batch)

    def _add_masks(self, sections: list[Section]) -> None:
        inputs, sizes = self.inputs, [len(self.plain(section).data) for section in sections]
        starts = list(accumulate((size + LONGEST_FIELD for size in sizes), initial=0))
        masks = np.full(starts.pop(), 0xFF, np.uint8)
        sites = inputs.sites_of(numbers(map(inputs.number_of.__getitem__, sections)))
        counts = [len(section.relocations) for section in sections]
        offsets, ends = inputs.sites.offset[sites], numbers(sizes).repeat(counts)
        # A field outside its section goes to the spare bytes after it.
        fields = numbers(starts).repeat(counts) + np.where(
            offsets < 0, ends, np.minimum(offsets, ends)
        )
        is_relocatable = self.hosts.file.header.type == ET.REL
        for row, own in by_type(self.arch, inputs.sites.type[sites]):
            # A later link adds a label difference to the field's contents, so -r must keep those.
            if not (row and row.is_sum and is_relocatable):
                clear_fields(self.arch, row, masks, fields[own])
        for section, start, size in zip(sections, starts, sizes, strict=True):
            self._masks[section] = masks[start : start + size]

    def _mask(self, section: Section) -> NDArray[np.uint8]:
        if section not in self._masks:
            self._add_masks([section])
        return self._masks[section]

    def fits(self, section: Section, place: Place) -> bool:
        own, (host, offset) = self.plain(section), place
        is_host = host.name == own.name or host in self.hosts.named[own.name]
        if not is_host or not 0 <= offset <= host.size - own.size:
            return False
        if offset % own.align and self.padded_to(host).get(offset, 0) < own.align:
            return False
        if not (own.data and host.data):  # SHT_NOBITS stands for zeros.
            return not (own.data + host.data[offset : offset + own.size]).strip(b"\0")
        if not section.relocations:
            return host.data.startswith(own.data, offset)
        mask = self._mask(section)
        if own.size > 16 * _PREFIX and not _agree(own.data, host.data, offset, mask[:_PREFIX]):
            return False
        return _agree(own.data, host.data, offset, mask)

    def _anchor_of(self, section: Section) -> Needle:
        data = self.plain(section).data[:_ANCHOR_RANGE]
        mask = self._mask(section)[:_ANCHOR_RANGE].tobytes() if section.relocations else None
        return Pattern(data, mask).anchor()

    def places(
        self, section: Section, hosts: Sequence[Section], first: int, budget: Budget
    ) -> Iterator[Place]:
        """Yield each place where the section fits, from offset `first` on, then from the start."""
        own = self.plain(section)
        start, anchor = self._anchor(section)
        is_anchored = any(anchor)
        tries = min(_MOST_PLACES, _MOST_COMPARED // (len(own.data) + 1) + 2)
        for lowest, highest in ((first, 2**64), (0, first - 1)):
            for host in hosts:
                budget.spend(0)
                at, last = lowest, min(highest, host.size - own.size)
                while at <= last:
                    if is_anchored:
                        end = last + start + len(anchor)
                        found = host.data.find(anchor, min(at + start, len(host.data)), end)
                        budget.spend(max((len(host.data) if found < 0 else found) - at, 0))
                        if found < 0:
                            break
                        at = found - start
                    if (tries := tries - 1) < 0:
                        raise TooCostly
                    if self.fits(section, Place(host, at)):
                        yield Place(host, at)
                    step = 1 if self.padded_to(host) else own.align
                    at += step - at % step


def _agree(own: bytes, host: bytes, offset: int, mask: NDArray[np.uint8]) -> bool:
    size = len(mask)
    differences = np.frombuffer(own, np.uint8, size) ^ np.frombuffer(host, np.uint8, size, offset)
    differences &= mask
    return not np.count_nonzero(differences)
