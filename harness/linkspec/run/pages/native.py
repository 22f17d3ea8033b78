"""Reading the page states of a real process from the kernel.

Two copies of the program are stopped at the same moment, to confirm that they share pages.
/proc/PID/smaps says which mappings are of a file, and /proc/PID/pagemap has flags for each page.
Only root can read frame numbers, but the flags are enough: see the kernel's admin guide, "Examining
Process Page Tables".
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linkmodel.formats.elf.image import Image
from linkmodel.load.map import PAGE
from linkmodel.load.pages import PageState
from linkspec.run.cpus import cpu_for
from linkspec.run.emulator.kernel_exec import read_program
from linkspec.run.got.tracer import GotTracer, Watch
from linkspec.run.launch import Launch, RunLimits
from linkspec.run.libc import LIBC
from linkspec.run.modules import MappedModule
from linkspec.run.native.process import run_natively
from linkspec.run.native.ptrace import HardwareTracee, Tracee
from linkspec.run.pages.emulated import MOST_PAGES, Tables, span
from linkspec.run.trace import Moment

PR_SET_THP_DISABLE, PR_GET_THP_DISABLE = 41, 42
PRESENT, SWAPPED, OF_FILE, EXCLUSIVE = 1 << 63, 1 << 62, 1 << 61, 1 << 56
ENTRY_SIZE = 8
AREA = re.compile(rb"^(\w+)-(\w+) \S+ \w+ \S+ (\d+) .*?^Anonymous: +(\d+) kB", re.M | re.S)


def kernel_tables(
    launch: Launch, watch: Watch, moment: Moment, limits: RunLimits, stated: Mapping[str, Set[int]]
) -> Tables:
    """The page states at a moment. Raises NoPageStates.

    Each of the `stated` pages that is reported as shared was seen to be one frame in both
    processes."""
    image = read_program(launch)
    if isinstance(image, Image) and not (cpu := cpu_for(image)).is_host:
        raise NoPageStates(f"this host cannot run {cpu.arch.name} programs")
    watch = replace(watch, moments=(moment,))
    found: list[Tables] = []

    def stop_at_moment(action: Callable[[int, dict[str, MappedModule]], None]) -> None:
        failures: list[str] = []

        def observe(tracee: Tracee, tracer: GotTracer) -> None:
            def stopped(now: Moment) -> None:
                if now != moment:  # The process also stops at the moments of `rebind`.
                    return
                try:
                    action(tracee.pid, {module.name: module for module in tracer.reader.modules})
                except (NoPageStates, OSError) as error:
                    failures.append(str(error))

            tracer.on_moment = stopped

        trace = run_natively(launch, watch, limits, HardwareTracee, observe)
        if not found:
            raise NoPageStates(next(iter(failures), trace.untraced or "the moment did not come"))

    def first(pid: int, modules: dict[str, MappedModule]) -> None:
        tables = {name: _table(pid, m) for name, m in modules.items() if m.own or name in stated}

        def second(other: int, twins: dict[str, MappedModule]) -> None:
            for name in stated.keys() & tables.keys() & twins.keys():
                for page in stated[name]:
                    both = {pid: modules[name].base + page, other: twins[name].base + page}
                    if tables[name].get(page) is PageState.SHARED and not in_one_frame(both):
                        raise NoPageStates(
                            f"a second process does not share a clean page of {name}"
                        )
            found.append(tables)

        stop_at_moment(second)

    with _without_huge_pages():
        stop_at_moment(first)
    return found[0]


def _table(pid: int, module: MappedModule) -> dict[int, PageState]:
    pages = span(module)
    if len(pages) > MOST_PAGES:
        return {}
    return {page - module.base: state for page, state in page_states(pid, pages).items()}


@contextmanager
def _without_huge_pages() -> Iterator[None]:
    """With huge pages, one write may fill 512 pages. Child processes inherit this setting."""
    before = LIBC.prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)
    LIBC.prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
    try:
        yield
    finally:
        LIBC.prctl(PR_SET_THP_DISABLE, before & 1, before & ~1, 0, 0)


class NoPageStates(Exception):
    """The kernel gives no page states, or inconsistent ones."""


class Area(NamedTuple):
    pages: range
    is_of_file: bool
    anonymous: int
    """How many bytes of it are the process's own, and in memory."""


def page_states(pid: int, span: range) -> dict[int, PageState]:
    """The state of every mapped page in `span`. A page of a file counts as shared until it has been
    copied, even if this process has not touched it yet."""
    states: dict[int, PageState] = {}
    for area in _areas(pid):
        pages = range(max(area.pages.start, span.start), min(area.pages.stop, span.stop), PAGE)
        flags = _flags(pid, pages)
        part = {page: _state(area, entry) for page, entry in zip(pages, flags, strict=True)}
        swapped = sum(entry & (SWAPPED | OF_FILE) == SWAPPED for entry in flags)
        own = sum(state.is_private for state in part.values()) - swapped
        if pages == area.pages and own * PAGE != area.anonymous:
            raise NoPageStates("smaps and pagemap contradict each other")
        states |= part
    return states


def in_one_frame(addresses: Mapping[int, int]) -> bool:
    """Whether several processes share a page of a file. `addresses` has its address by process id.

    Each process is made to touch it. It must then be a file page in each, and exclusive to none."""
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
        raise NoPageStates(f"{name} is cut short")
    return data
