"""A program's page table as it ends, in rows for `linkspec explain`."""

from itertools import groupby
from typing import NamedTuple

from linkmodel.load.map import PAGE
from linkmodel.load.pages import PageState
from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.slots import file_slots
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import LIMITS, Launch, RunLimits
from linkspec.run.modules import MappedModule
from linkspec.run.pages.emulated import Recorder


class PageRow(NamedTuple):
    """A run of adjacent pages with the same permissions and state."""

    module: str
    start: int
    """A link-time address."""
    pages: int
    permissions: str
    """As its segment has them, before RELRO."""
    state: PageState
    holds_got: bool


def page_table(launch: Launch, limits: RunLimits = LIMITS) -> list[PageRow]:
    """The pages of the build's own modules. Empty if the emulator cannot run the program to its
    end."""
    recorder = Recorder()
    if emulate(launch, Watch(tables=False), limits, recorder.start).untraced:
        return []
    history = recorder.now()
    own = [module for module in history.modules.values() if module.own]
    own.sort(key=lambda module: (module.name != launch.program, module.name))
    return [row for module in own for row in _rows(module, history.table(module.name))]


def _rows(module: MappedModule, table: dict[int, PageState]) -> list[PageRow]:
    slots = file_slots(module.image).values()
    got = {slot.offset - slot.offset % PAGE for slot in slots if slot.kind != "word"}

    def likeness(numbered: tuple[int, int]) -> tuple[int, str, PageState, bool]:
        number, page = numbered
        loads = [s for s in module.image.loads if s.vaddr < page + PAGE and page < s.end]
        return page // PAGE - number, loads[-1].permissions, table[page], page in got

    rows = []
    for (_, permissions, state, holds_got), group in groupby(enumerate(sorted(table)), likeness):
        pages = [page for _, page in group]
        rows.append(PageRow(module.name, pages[0], len(pages), permissions, state, holds_got))
    return rows
