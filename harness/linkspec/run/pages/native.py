"""Asking the kernel about a moment: two real processes are stopped there side by side."""

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import replace

from linkmodel.formats.elf.image import Image
from linkmodel.load.pages import PageState
from linkspec.run.cpus import CPUS
from linkspec.run.emulator.kernel_exec import read_program
from linkspec.run.got.tracer import GotTracer, Watch
from linkspec.run.launch import Launch, RunLimits
from linkspec.run.libc import LIBC
from linkspec.run.modules import MappedModule
from linkspec.run.native.process import run_natively
from linkspec.run.native.ptrace import Tracee, UntouchedTracee
from linkspec.run.native.smaps import NoAccount, in_one_frame, page_states
from linkspec.run.pages.emulated import MOST_PAGES, Tables, span
from linkspec.run.trace import Moment

PR_SET_THP_DISABLE, PR_GET_THP_DISABLE = 41, 42


def kernel_tables(
    launch: Launch, watch: Watch, moment: Moment, limits: RunLimits, stated: Mapping[str, Set[int]]
) -> Tables:
    """Raises NoAccount. Each of the `stated` pages that is called shared has been seen to be one
    frame in both processes."""
    image = read_program(launch)
    if isinstance(image, Image) and not (cpu := CPUS[image.header.machine]).is_host:
        raise NoAccount(f"this host cannot run {cpu.arch.name} programs")
    watch = replace(watch, moments=(moment,))
    found: list[Tables] = []

    def stop_at_moment(action: Callable[[int, dict[str, MappedModule]], None]) -> None:
        failures: list[str] = []

        def observe(tracee: Tracee, tracer: GotTracer) -> None:
            def stopped(now: Moment) -> None:
                if now != moment:  # It is one at which a slot is rebound.
                    return
                try:
                    action(tracee.pid, {module.name: module for module in tracer.reader.modules})
                except (NoAccount, OSError) as error:
                    failures.append(str(error))

            tracer.on_moment = stopped

        trace = run_natively(launch, watch, limits, UntouchedTracee, observe)
        if not found:
            raise NoAccount(next(iter(failures), trace.untraced or "the moment did not come"))

    def first(pid: int, modules: dict[str, MappedModule]) -> None:
        tables = {name: _table(pid, m) for name, m in modules.items() if m.own or name in stated}

        def second(other: int, twins: dict[str, MappedModule]) -> None:
            for name in stated.keys() & tables.keys() & twins.keys():
                for page in stated[name]:
                    both = {pid: modules[name].base + page, other: twins[name].base + page}
                    if tables[name].get(page) is PageState.SHARED and not in_one_frame(both):
                        raise NoAccount(f"a second process does not share a clean page of {name}")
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
    """With them one write may fill 512 pages. The setting passes on to child processes."""
    before = LIBC.prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)
    LIBC.prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
    try:
        yield
    finally:
        LIBC.prctl(PR_SET_THP_DISABLE, before & 1, before & ~1, 0, 0)
