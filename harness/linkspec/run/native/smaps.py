"""The kernel's own account of a stopped process's pages.

/proc/PID/smaps says which mappings are of a file, and /proc/PID/pagemap has flags for each page.
Frame numbers are for root alone, but the flags are enough: see the kernel's admin guide,
"Examining Process Page Tables".
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from linkmodel.load.map import PAGE
from linkmodel.load.pages import PageState

PRESENT, SWAPPED, OF_FILE, EXCLUSIVE = 1 << 63, 1 << 62, 1 << 61, 1 << 56
ENTRY_SIZE = 8
AREA = re.compile(rb"^(\w+)-(\w+) \S+ \w+ \S+ (\d+) .*?^Anonymous: +(\d+) kB", re.M | re.S)


class NoAccount(Exception):
    """The kernel gives no page states, or inconsistent ones."""


class Area(NamedTuple):
    pages: range
    is_of_file: bool
    anonymous: int
    """How many bytes of it are the process's own, and in memory."""


def page_states(pid: int, span: range) -> dict[int, PageState]:
    """Of every mapped page in `span`. A file's page counts as shared until it has been copied,
    whether or not this process has it mapped just now."""
    states: dict[int, PageState] = {}
    for area in _areas(pid):
        pages = range(max(area.pages.start, span.start), min(area.pages.stop, span.stop), PAGE)
        flags = _flags(pid, pages)
        part = {page: _state(area, entry) for page, entry in zip(pages, flags, strict=True)}
        swapped = sum(entry & (SWAPPED | OF_FILE) == SWAPPED for entry in flags)
        own = sum(state.is_private for state in part.values()) - swapped
        if pages == area.pages and own * PAGE != area.anonymous:
            raise NoAccount("smaps and pagemap contradict each other")
        states |= part
    return states


def in_one_frame(addresses: Mapping[int, int]) -> bool:
    """Given one page of a file, by its address in each of some processes: once all have touched
    it, it is the file's in each, and none has it to itself."""
    for pid, page in addresses.items():
        _read(pid, "mem", 1, page)
    entries = (_flags(pid, range(at, at + PAGE, PAGE))[0] for pid, at in addresses.items())
    return all(entry & (PRESENT | OF_FILE | EXCLUSIVE) == PRESENT | OF_FILE for entry in entries)


def _state(area: Area, entry: int) -> PageState:
    if area.is_of_file:
        is_copy = entry & (PRESENT | SWAPPED) and not entry & OF_FILE
        return PageState.COPIED if is_copy else PageState.SHARED
    if entry & (SWAPPED | EXCLUSIVE):
        return PageState.ZERO_FILLED
    return PageState.ZERO_PAGE if entry & PRESENT else PageState.UNTOUCHED


def _areas(pid: int) -> Iterator[Area]:
    for start, end, inode, anonymous in AREA.findall(Path(f"/proc/{pid}/smaps").read_bytes()):
        yield Area(range(int(start, 16), int(end, 16), PAGE), inode != b"0", int(anonymous) << 10)


def _flags(pid: int, pages: range) -> list[int]:
    if not pages:
        return []
    data = _read(pid, "pagemap", len(pages) * ENTRY_SIZE, pages.start // PAGE * ENTRY_SIZE)
    return list(memoryview(data).cast("Q"))


def _read(pid: int, name: str, size: int, offset: int) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
        data = os.pread(file.fileno(), size, offset)
    if len(data) != size:
        raise NoAccount(f"{name} is cut short")
    return data
