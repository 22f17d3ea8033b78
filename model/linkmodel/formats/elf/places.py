"""An object's relocations together with the bytes that they patch.

On some CPUs the addend or the width of a relocation is not in its entry, and must be read from the
place that it patches.
"""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


class Places:
    def __init__(
        self, entries: NDArray[np.void], counts: Mapping[int, int], read: Callable[[int], bytes]
    ) -> None:
        """`counts` says how many entries each section has, in order, and `read` gives its bytes."""
        self.entries, self._counts, self._read = entries, counts, read

    @cached_property
    def _sections(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        """The sections' bytes end to end, and for each entry its section's start and size in
        them."""
        contents = list(map(self._read, self._counts))
        sizes, counts = np.array(list(map(len, contents)), np.int64), list(self._counts.values())
        data = np.frombuffer(b"".join((*contents, b"\0")), np.uint8)
        return data, (sizes.cumsum() - sizes).repeat(counts), sizes.repeat(counts)

    def around(self, first: int, stop: int) -> NDArray[np.int16]:
        """A row for each entry, with the bytes at these distances from its place.

        Where its section has no such byte, the row has -1."""
        data, start, size = self._sections
        offset = np.minimum(self.entries["offset"], len(data) + abs(first)).astype(np.int64)
        at = offset[:, None] + np.arange(first, stop)
        found: NDArray[np.int16] = data.take(at + start[:, None], mode="clip").astype(np.int16)
        found[(at < 0) | (at >= size[:, None])] = -1
        return found

    def by_type(self, values: Mapping[int, int]) -> NDArray[np.int64]:
        """For each entry, the value for its type, or zero."""
        table = np.zeros(max(values) + 2, np.int64)
        table[list(values)] = list(values.values())
        return table.take(self.entries["type"], mode="clip")

    def numbers(self, sizes: NDArray[np.int64]) -> NDArray[np.int64]:
        """The signed number at each place, given its size. No size is above four bytes."""
        words = self.around(0, 4).astype(np.uint8).view("<i4")[:, 0].astype(np.int64)
        unused_bits = 64 - 8 * sizes
        return words << unused_bits >> unused_bits
