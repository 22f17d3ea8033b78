"""Accounts for the bytes of an output of `-r`. What a later link will load counts as loaded."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from linkmodel.formats.elf.abi import PF, PT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable, split_mergeable
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.ownership import Freedom, account_for_object, checked, free
from linkspec.backends.elf.audit.tally import Faults
from linkspec.results import ByteAccount, Owned

_RUN_THROUGH = (".init", ".fini")
"""The inputs of these sections are parts of one function, so padding between them is executed."""


def account_for_partial(output: ElfFile, data: bytes, owned: Iterable[Owned]) -> ByteAccount:
    loads = [
        Segment(PT.LOAD, PF.R, s.offset, s.address, s.address, s.size, s.size, s.align)
        for s in output.sections
        if s.is_loaded and s.data
    ]
    return account_for_object(data, loads, owned)


def own_padding(search: Search) -> Faults:
    """Mark as free the gaps between input sections that are small enough to be for alignment."""
    extents = defaultdict(list)
    for section, (host, offset) in (search.likely | search.firm).items():
        if host.is_loaded and host.data and host.name not in _RUN_THROUGH:
            extents[host].append((offset, offset + section.size))
    starts, sizes = [], []
    for host, own in extents.items():
        # An output section may end in padding that aligns an empty input section.
        for (_, end), (start, _) in pairwise([*sorted(own), (host.size, host.size)]):
            if 0 < start - end < host.align:
                starts.append(host.offset + end)
                sizes.append(start - end)
    yield free(Freedom.OBJECT_PADDING, numbers(starts), numbers(sizes), in_file=True)


def own_merged_entries(plan: Plan, search: Search) -> Faults:
    """Mark each merged entry that occurs in an input as checked.

    An entry that is referred to was checked with the reference. One that is not has no effect, but
    is still accounted for only if an input has it."""
    inputs = plan.inputs
    wanted: dict[tuple[str, int, int], set[bytes]] = defaultdict(set)
    for section in inputs.listed(
        (plan.is_live & inputs.is_loaded & inputs.is_mergeable).nonzero()[0]
    ):
        wanted[section.name, section.flags, section.entsize].update(e for _, e in _entries(section))
    starts, sizes = [], []
    for (name, flags, entsize), entries in wanted.items():
        for host in search.finder.hosts.named[name]:
            for offset, entry in _entries(replace(host, flags=flags, entsize=entsize)):
                if entry in entries:
                    starts.append(host.offset + offset)
                    sizes.append(len(entry))
    yield checked(numbers(starts), numbers(sizes), in_file=True)


def _entries(section: Section) -> list[tuple[int, bytes]]:
    with suppress(FormatError):
        return split_mergeable(section) if is_mergeable(section) else []
    return []
