"""Records which bytes of the hosts have been checked. Positions are offsets in `Hosts.data`."""

from collections.abc import Iterator

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Numbers
from linkspec.backends.elf.audit.offsets.hosts import Hosts
from linkspec.backends.elf.audit.ownership import checked, unchecked
from linkspec.results import Owned

_LONGEST_ENTRY = 0xFFFF


class JudgedBytes:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._spans = [np.zeros((2, 0), np.int64)]
        self._left: list[tuple[str, Numbers, Numbers]] = []
        self._entry_sizes = np.zeros(len(hosts.data), np.uint16)
        self._lowest_entry, self._highest_entry = len(hosts.data), 0

    def add(self, hosts: Numbers, offsets: Numbers, sizes: Numbers) -> None:
        stored = np.minimum(sizes, self._hosts.stored[hosts] - offsets)
        self._spans.append(np.array((self._hosts.origin[hosts] + offsets, stored)))

    def add_entries(self, starts: Numbers, sizes: Numbers) -> None:
        """Record small entries, such as strings. Each may be added many times at no extra cost."""
        if len(starts):
            self._entry_sizes[starts] = np.minimum(sizes, _LONGEST_ENTRY)
            self._lowest_entry = min(self._lowest_entry, int(starts.min()))
            self._highest_entry = max(self._highest_entry, int(starts.max()))

    def leave(self, why: str, hosts: Numbers, offsets: Numbers, sizes: Numbers) -> None:
        """Record fields that are unchecked, though the rest of their section is checked."""
        stored = np.minimum(sizes, self._hosts.stored[hosts] - offsets)
        self._left.append((why, self._hosts.origin[hosts] + offsets, stored))

    def owned(self) -> Iterator[Owned]:
        hosts, lowest = self._hosts, self._lowest_entry
        entries = (self._entry_sizes[lowest : self._highest_entry + 1] != 0).nonzero()[0] + lowest
        starts, sizes = np.hstack([*self._spans, (entries, self._entry_sizes[entries])])
        is_stored = starts < hosts.file_size
        yield checked(starts[is_stored], sizes[is_stored], in_file=True)
        for why, fields, widths in self._left:
            is_stored = fields < hosts.file_size
            message = f"they are relocated, and {why}"
            yield unchecked(message, fields[is_stored], widths[is_stored], in_file=True)
        for packed, plain in zip(hosts.file.sections, hosts.plain, strict=True):
            if plain and plain is not packed and self._is_all_judged(plain, starts, sizes):
                yield checked(packed.offset, packed.size, in_file=True)

    def _is_all_judged(self, host: Section, starts: Numbers, sizes: Numbers) -> bool:
        """Whether all of a section was checked. Only then are its compressed bytes checked."""
        low = int(self._hosts.origin[host.number])
        high = low + host.size
        if any(((low <= fields) & (fields < high)).any() for _, fields, _ in self._left):
            return False
        own = ((low <= starts) & (starts < high)).nonzero()[0]
        own = own[starts[own].argsort()]
        reached = np.append(low, np.maximum.accumulate(starts[own] + sizes[own]))
        following = np.append(starts[own], high)
        gaps = np.array((reached, following))[:, reached < following].T.tolist()
        return not any(self._hosts.data[start:end].strip(b"\0") for start, end in gaps)
