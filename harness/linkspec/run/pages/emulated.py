"""Recording every memory access of an emulated run, for the model to work out the page states.

The accesses are the loader's, the program's, and the kernel's on the program's behalf.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import unicorn

from linkmodel.load.errors import Refused
from linkmodel.load.pages import PageState, page_table, pages_of
from linkspec.run.emulator.emulate import LinuxProcess, under_system_loader
from linkspec.run.modules import MappedModule
from linkspec.run.trace import Moment

Tables = Mapping[str, Mapping[int, PageState]]
"""By module, and then by each page's link-time address."""
MOST_PAGES = 1 << 18
"""A larger module gets an empty table."""


def span(module: MappedModule) -> range:
    start = module.base + min(load.vaddr for load in module.image.loads)
    return pages_of(start, module.base + max(load.end for load in module.image.loads) - start)


@dataclass(frozen=True)
class History:
    """The modules at one time, and each address and size that was accessed until then."""

    modules: Mapping[str, MappedModule]
    by_kernel: frozenset[str]
    """The modules that `execve` mapped."""
    read: frozenset[tuple[int, int]]
    written: frozenset[tuple[int, int]]

    def table(self, name: str, only: range | None = None) -> dict[int, PageState]:
        """A module's page states. With `only`, accesses outside those link-time addresses are
        ignored."""
        module = self.modules[name]
        whole = span(module)
        if len(whole) > MOST_PAGES:
            return {}
        low, high = whole.start, whole.stop
        if only is not None:
            low, high = module.base + only.start, module.base + only.stop

        def pages(accesses: Iterable[tuple[int, int]]) -> set[int]:
            near = (a for a in accesses if a[0] < high and low < a[0] + a[1])
            return {page for access in near for page in pages_of(*access)}

        touched = pages(self.read), pages(self.written)
        by_kernel = name in self.by_kernel
        try:
            table = page_table(module.image, module.base, *touched, by_kernel=by_kernel)
        except Refused:
            return {}
        return {page - module.base: state for page, state in table.items()}


class Recorder:
    def __init__(self) -> None:
        self.moments: dict[Moment, History] = {}
        self._process: LinuxProcess | None = None
        self._by_kernel = frozenset[str]()
        self._accesses: tuple[set[tuple[int, int]], set[tuple[int, int]]] = (set(), set())

    def start(self, process: LinuxProcess) -> None:
        """Pass this to `emulate` as its `start`."""
        under_system_loader(process)
        self._process, machine = process, process.machine
        self._by_kernel = frozenset(module.name for module in process.modules())
        stack = machine.memory.at(machine.sp)
        hooks = unicorn.UC_HOOK_MEM_READ, unicorn.UC_HOOK_MEM_WRITE
        for hook, accesses in zip(hooks, self._accesses, strict=True):
            machine.watch(hook, _note, accesses, 0, stack.start if stack else 0)
        machine.memory.listeners.append(self._kernel_access)
        process.tracer.on_moment = lambda moment: self.moments.update({moment: self.now()})

    def now(self) -> History:
        modules = self._process.tracer.reader.modules if self._process else []
        read, written = map(frozenset, self._accesses)
        return History({m.name: m for m in modules}, self._by_kernel, read, written)

    def _kernel_access(self, address: int, size: int, is_write: bool) -> None:
        self._accesses[is_write].add((address, size))


def _note(_uc: Any, _access: int, address: int, size: int, _value: int, accesses: Any) -> None:
    accesses.add((address, size))
