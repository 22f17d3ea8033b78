"""Accounts for every byte of the output as checked, free for a named reason, or unchecked.

Beside its faults, a check yields `checked`, `free` or `unchecked` for the bytes that it has looked
at, and is then said to *own* them. A byte that no check owns is unchecked, unless it is zero
padding.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, distinct
from linkmodel.link.columns import numbers
from linkspec.results import (
    UNCHECKED_RELOCATION,
    ByteAccount,
    ByteRange,
    Code,
    Owned,
    Reason,
    Standing,
)

_NO_OWNER = "no input, table or header accounts for them"
_MOST_RANGES, _MOST_UNLOADED = 20, 2

Explainer = Callable[[Numbers, Numbers, Flags], Iterable[Owned]]
"""Is given the runs of bytes that have no owner: their starts and ends in the file, and whether
each is all zeros. It may own any of them, each as a whole."""


class Freedom(StrEnum):
    """Why a byte may hold any value. Changing one must never change what the program does."""

    ZERO_PADDING = "zeros between other things"
    UNREAD_FIELD = "a field of the headers that neither Linux nor a loader reads"
    IGNORED_TAG_VALUE = "the value of a dynamic tag that the loader ignores or overwrites"
    SPARE_TAGS = "spare entries at the end of the dynamic section"
    BUILD_ID = "the value of the build id"
    CODE_FILL = "no-ops or traps between pieces of code"
    ALIGNMENT_GAP = "padding that only aligns the next section, and that no code runs into"
    OVERWRITTEN = "a word that a dynamic relocation overwrites"
    COPIED = "room for a variable that the loader copies from a library"
    RESERVED_WORD = "a reserved word of the GOT, which the loader sets or ignores"
    UNUSED_ENTRY = "a merged string or constant that nothing refers to"
    UNUSED_SECTION = "an input section that nothing leads to"
    UNUSED_CODE = "a PLT entry, lazy path or thunk that nothing leads to"
    UNUSED_SLOT = "a GOT slot that nothing reads"
    SPARE_RELOCATION = "a harmless dynamic relocation for a word that nothing reads"
    OBJECT_PADDING = "padding between the input sections of an output of -r"
    IDLE_OBJECT_FRAME = "an unwind record for no code, in an output of -r"
    IMPORT_SIZE = "the size of an undefined dynamic symbol, which no loader reads"
    UNUSED_SYMBOL = "the value and size of a local or linker-made symbol that nothing refers to"
    UNUSED_STRING = "a string that nothing points to"
    UNUSED_UNWIND_RECORD = "the body of an unwind record that describes no live code"
    ONLY_USE_OF_GOT = "the only distance from a GOT whose address no code computes"
    COMMENT = "the names of the tools, in .comment"


def checked(address: int | Numbers, size: int | Numbers, in_file: bool = False) -> Owned:
    """Own bytes in which any other value would be a fault, or would have the same meaning.

    `address` and `size` may be columns. With `in_file`, `address` is a file offset."""
    return Owned(Standing.CHECKED, "", address, size, in_file)


def free(why: Freedom, address: int | Numbers, size: int | Numbers, in_file: bool = False) -> Owned:
    """Own bytes that may hold any value. This overrides `checked`, so a check can own a whole table
    and then except some of its fields."""
    return Owned(Standing.FREE, why.value, address, size, in_file)


def unchecked(
    why: str, address: int | Numbers, size: int | Numbers, in_file: bool = False
) -> Owned:
    """Mark bytes as unchecked. This overrides both `checked` and `free`."""
    return Owned(Standing.UNCHECKED, why, address, size, in_file)


def unexplained(why: str, address: int, size: int, in_file: bool = False) -> tuple[Reason, Owned]:
    """Mark a table's value as unchecked. The verdict is `partial` even if it is not loaded."""
    return Reason(Code.UNCHECKED_TABLE, why), unchecked(why, address, size, in_file)


def account_for(
    image: Image, owned: Iterable[Owned], explain: Explainer | None = None
) -> ByteAccount:
    return _account(image.data, image.loads, owned, partial(_file_spans, image), explain)


def account_for_object(
    data: bytes, loads: Sequence[Segment], owned: Iterable[Owned]
) -> ByteAccount:
    """Account for the output of `-r`, by file offsets. `loads` covers what will later be loaded."""
    in_file = (each for each in owned if each.in_file)
    return _account(data, loads, in_file, partial(_file_spans, None))


def _account(
    data: bytes,
    loads: Sequence[Segment],
    owned: Iterable[Owned],
    spans: Callable[[Owned], Iterable[tuple[int, int]]],
    explain: Explainer | None = None,
) -> ByteAccount:
    kinds = {(Standing.UNCHECKED, _NO_OWNER): 0}
    marks = [
        (*span, kind)
        for each in sorted(owned, key=lambda each: each.standing)
        for kind in [kinds.setdefault((each.standing, each.why), len(kinds))]
        for span in spans(each)
    ]
    edges = (edge for load in loads for edge in (load.offset, load.offset + load.filesz))
    starts, ends, kind_of_run = _runs(marks, [*edges], len(data))
    is_zeros = np.maximum.reduceat(np.frombuffer(data, np.uint8), starts) == 0
    if explain:
        for each in explain(*(column[kind_of_run == 0] for column in (starts, ends, is_zeros))):
            kind = kinds.setdefault((each.standing, each.why), len(kinds))
            kind_of_run[starts.searchsorted(each.start)] = kind
    padding = kinds.setdefault((Standing.FREE, Freedom.ZERO_PADDING.value), len(kinds))
    kind_of_run[is_zeros & (kind_of_run == 0)] = padding

    sizes = np.bincount(kind_of_run, ends - starts, len(kinds)).astype(np.int64).tolist()
    totals = Counter(dict(zip(kinds, sizes, strict=True)))
    is_unchecked: NDArray[np.bool_] = np.array([kind[0] is Standing.UNCHECKED for kind in kinds])
    runs = is_unchecked[kind_of_run]
    whys = [why for _, why in kinds]
    ranges: list[ByteRange] = []
    loads = sorted(loads, key=lambda load: load.offset)
    offsets = [load.offset for load in loads]
    reach = list(accumulate((load.offset + load.filesz for load in loads), max))
    # Debug sections may have very many unchecked fields, so most are counted but not listed.
    is_loaded = starts < np.array([0, *reach])[np.searchsorted(offsets, starts, "right")]
    unlisted = (runs & ~is_loaded & (kind_of_run != 0)).nonzero()[0][_MOST_UNLOADED:]
    runs[unlisted] = False
    for start, end, kind in zip(
        *(c[runs].tolist() for c in (starts, ends, kind_of_run)), strict=True
    ):
        if not kind:
            size, (start, end) = end - start, _without_zeros(data, start, end)
            totals[Standing.FREE, Freedom.ZERO_PADDING.value] += size - (end - start)
        near = loads[bisect_right(reach, start) : bisect_left(offsets, end)]
        ranges += _split_by_segment(near, start, end, whys[kind])
    ranges.sort(key=lambda each: (each.address is None, each.why == UNCHECKED_RELOCATION))
    loaded = [each for each in ranges if each.address is not None]
    return ByteAccount(
        checked=totals[Standing.CHECKED, ""],
        free={why: n for (standing, why), n in totals.items() if standing is Standing.FREE and n},
        unchecked=sum(each.size for each in ranges) + int((ends - starts)[unlisted].sum()),
        unchecked_loaded=sum(each.size for each in loaded),
        ranges=(*loaded[:_MOST_RANGES], *ranges[len(loaded) :][:_MOST_UNLOADED]),
    )


def _runs(
    marks: list[tuple[int, int, int]], breaks: list[int], size: int
) -> tuple[Numbers, Numbers, Numbers]:
    """Divide a file into runs of one kind each, and return their starts, ends and kinds.

    Each mark is a start, an end and a kind, and overrides earlier marks. A run also ends at each of
    the `breaks`."""
    offsets = [0, size, *breaks, *(offset for mark in marks for offset in mark[:2])]
    clipped = numbers(min(offset, size) for offset in offsets)
    edges = distinct(clipped)
    positions = edges.searchsorted(clipped)
    kinds, spans = np.zeros(len(edges), np.int64), positions[2 + len(breaks) :].tolist()
    for first, stop, mark in zip(spans[::2], spans[1::2], marks, strict=True):
        kinds[first:stop] = mark[2]
    is_edge = np.append(True, kinds[1:] != kinds[:-1])
    is_edge[positions[: 2 + len(breaks)]] = True
    edges = edges[is_edge]
    return edges[:-1], edges[1:], kinds[is_edge][:-1]


def _file_spans(image: Image | None, owned: Owned) -> Iterable[tuple[int, int]]:
    """The file offsets of some owned bytes. Memory that the file lacks, like `.bss`, has none."""
    first, size = owned.start, owned.size
    if isinstance(first, int) and isinstance(size, int):
        if owned.in_file or image is None:
            return [(first, first + size)] if first >= 0 else []
        load = image.load_at(first)
        if load is None:
            return []
        start = load.offset + first - load.vaddr
        return [(start, min(start + size, load.offset + load.filesz))]
    if owned.in_file or image is None:
        starts = np.asarray(first)
        ends = starts + size
    else:
        loads = image.loads_at(np.asarray(first))
        origins, stored, offsets = image.load_columns[:, loads]
        starts = np.where(loads == NONE, 0, first - origins + offsets)
        ends = np.minimum(starts + size, offsets + stored)
    is_some = (starts >= 0) & (ends > starts)
    order = starts[is_some].argsort()
    starts, reach = starts[is_some][order], np.maximum.accumulate(ends[is_some][order])
    # Most spans touch the next one, and it is quicker to mark them together.
    breaks = (starts[1:] > reach[:-1]).nonzero()[0]
    firsts = [*starts[:1].tolist(), *starts[breaks + 1].tolist()]
    return zip(firsts, [*reach[breaks].tolist(), *reach[-1:].tolist()], strict=True)


def _without_zeros(data: bytes, start: int, end: int) -> tuple[int, int]:
    run = data[start:end]
    return end - len(run.lstrip(b"\0")), start + len(run.rstrip(b"\0"))


def _split_by_segment(
    loads: Sequence[Segment], start: int, end: int, why: str
) -> Iterator[ByteRange]:
    for load in loads:
        low, high = max(start, load.offset), min(end, load.offset + load.filesz)
        if low < high:
            if start < low:
                yield ByteRange(start, low - start, None, why)
            yield ByteRange(low, high - low, load.vaddr + low - load.offset, why)
            start = high
    if start < end:
        yield ByteRange(start, end - start, None, why)
