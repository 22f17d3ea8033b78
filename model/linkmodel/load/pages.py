"""A process's page table, as far as it covers its modules (rules pages.shared, pages.on-demand).

Mapping costs no memory. A page of a file is the kernel's one cached copy, for all processes, until
a process writes to it. A page of zeros is nothing at all until it is read, then the kernel's one
page of zeros, and only a write gives it memory. This is why code should need no patching: every
page that the loader patches is paid for again in each process.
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
        """Whether each process pays for it."""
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
    """The state of each page of a module, once those pages have been read and written.

    The order of the accesses makes no difference. Nor does the value: a write of what is there
    already copies the page all the same.
    """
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
