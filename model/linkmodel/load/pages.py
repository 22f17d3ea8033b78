"""What loading costs in memory: the state of each page (rules pages.shared, pages.on-demand).

Mapping a file uses no memory by itself. All processes that map a page share the kernel's one cached
copy of it. When a process first writes to the page, the kernel gives it a private copy.

A page of .bss has no memory until it is used. A read maps the kernel's one shared page of zeros,
and only a write gives the process a page of its own.

So each page that the loader patches costs memory again in every process. That is why code is made
position-independent, and the addresses that it needs are gathered in the GOT.
"""

from collections.abc import Iterable
from enum import StrEnum

from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.load.map import PAGE, regions


class PageState(StrEnum):
    SHARED = "shared"
    COPIED = "copied"
    UNTOUCHED = "untouched"
    ZERO_PAGE = "zero-page"
    ZERO_FILLED = "zero-filled"

    @property
    def is_private(self) -> bool:
        """Whether each process needs memory of its own for such a page."""
        return self in (PageState.COPIED, PageState.ZERO_FILLED)


AFTER_READ = {PageState.UNTOUCHED: PageState.ZERO_PAGE}
AFTER_WRITE = {
    PageState.SHARED: PageState.COPIED,
    PageState.UNTOUCHED: PageState.ZERO_FILLED,
    PageState.ZERO_PAGE: PageState.ZERO_FILLED,
}


def pages_of(address: int, size: int) -> range:
    end = align_up(address + size, PAGE)
    return range(align_down(address, PAGE), end, PAGE) if size else range(0)


def page_table(
    image: Image, base: int, read: Iterable[int], written: Iterable[int], *, by_kernel: bool
) -> dict[int, PageState]:
    """The state of each page of a module, after the pages in `read` and `written` were accessed.

    The order of the accesses does not matter. A write copies a page even if it changes nothing."""
    table: dict[int, PageState] = {}
    for region in regions(image, base, by_kernel=by_kernel):
        table |= dict.fromkeys(range(region.start, region.file_end, PAGE), PageState.SHARED)
        table |= dict.fromkeys(range(region.file_end, region.end, PAGE), PageState.UNTOUCHED)
        if region.cleared:
            table[region.file_end - PAGE] = PageState.COPIED
    for pages, change in ((read, AFTER_READ), (written, AFTER_WRITE)):
        for page in table.keys() & pages:
            table[page] = change.get(table[page], table[page])
    return table
