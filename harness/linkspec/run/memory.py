"""An emulated process's address space: whole pages, where a new mapping replaces what it covers.

The bytes are kept in anonymous mappings of the host, and Unicorn is given pointers into them. So a
page costs nothing until it is touched, and splitting a region copies no memory.
"""

import ctypes
import mmap
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unicorn.unicorn_py3.unicorn import Uc

from linkmodel.formats.elf.records import align_down
from linkspec.run.cpu import BadAddress
from linkspec.run.launch import RunLimits
from linkspec.run.trace import Ended, Ending

# Linux's PROT_ bits, which are Unicorn's too.
READ, WRITE, EXECUTE = 1, 2, 4
MAP_NORESERVE = 0x4000


def _out_of_room(reason: str) -> Ended:
    """A mapping that would pass the emulator's limits makes it abstain."""
    return Ended(Ending("abstained", reason))


class MappedRegion(NamedTuple):
    start: int
    end: int
    protection: int
    path: str
    """The file that it was mapped from, or empty."""
    offset: int
    past_file: bool
    """It lies beyond its file's end, where any access raises SIGBUS."""
    store: mmap.mmap
    origin: int
    """The address that the store's first byte has."""

    def cut(self, start: int, end: int) -> "MappedRegion":
        start, end = max(start, self.start), min(end, self.end)
        return self._replace(start=start, end=end, offset=self.offset + start - self.start)

    @property
    def access(self) -> int:
        """The accesses that really succeed. A writable page can also be read."""
        return 0 if self.past_file else self.protection | (READ if self.protection & WRITE else 0)


class Memory:
    def __init__(self, uc: Uc, page_size: int, limits: RunLimits) -> None:
        self._uc = uc
        self._limits = limits
        self.page_size = page_size
        self.regions: list[MappedRegion] = []
        self._recent: MappedRegion | None = None
        self.reads_imply_execution = False
        """Makes readable pages executable too, for all that is mapped or protected from now on."""
        self.listeners: list[Callable[[int, int, bool], None]] = []
        """Each is called with the address and size of every `read` and `write`, and True for a
        write."""

    def release(self) -> None:
        """Give the host its memory back, once Unicorn is closed."""
        self.regions, self._recent = [], None

    def at(self, address: int) -> MappedRegion | None:
        if not (self._recent and self._recent.start <= address < self._recent.end):
            self._recent = next((r for r in self.regions if r.start <= address < r.end), None)
        return self._recent

    def within(self, start: int, end: int) -> list[MappedRegion]:
        return [r for r in self.regions if r.start < end and start < r.end]

    def free_range(self, size: int, below: int, alignment: int = 0) -> int:
        """The highest place for `size` bytes that ends at or under `below`."""
        alignment = alignment or self.page_size
        start = align_down(below - size, alignment)
        for region in sorted(self.regions, key=lambda region: -region.start):
            if region.start < start + size and start < region.end:
                start = align_down(region.start - size, alignment)
        if start <= 0:
            raise _out_of_room(f"there is no room for {size} bytes")
        return start

    def map(
        self,
        start: int,
        size: int,
        protection: int,
        data: bytes | memoryview = b"",
        path: str = "",
        offset: int = 0,
        past_file: bool = False,
    ) -> None:
        """Map whole pages, which hold `data` and then zeros."""
        self.unmap(start, size)
        if size + sum(r.end - r.start for r in self.regions) > self._limits.address_space:
            raise _out_of_room(f"it maps more than {self._limits.address_space >> 30} GiB")
        try:
            store = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | MAP_NORESERVE)
        except OSError as error:
            raise _out_of_room(f"the host cannot map {size} bytes for it") from error
        store[: len(data)] = data
        end, protection = start + size, self._implied(protection)
        self._add(MappedRegion(start, end, protection, path, offset, past_file, store, start))

    def unmap(self, start: int, size: int) -> list[MappedRegion]:
        """Returns the parts that were removed."""
        removed = []
        for region in self.within(start, start + size):
            self.forget_code(region.start, region.end)
            self._uc.mem_unmap(region.start, region.end - region.start)
            self.regions.remove(region)
            self._recent = None
            for rest in (region.cut(region.start, start), region.cut(start + size, region.end)):
                if rest.start < rest.end:
                    self._add(rest)
            removed.append(region.cut(start, start + size))
        return removed

    def protect(self, start: int, size: int, protection: int) -> None:
        for region in self.unmap(start, size):
            self._add(region._replace(protection=self._implied(protection)))

    def _implied(self, protection: int) -> int:
        return protection | (EXECUTE if self.reads_imply_execution and protection & READ else 0)

    def _add(self, region: MappedRegion) -> None:
        if len(self.regions) >= self._limits.mappings:
            raise _out_of_room(f"it makes more than {self._limits.mappings} mappings")
        host = ctypes.addressof(ctypes.c_char.from_buffer(region.store))
        host += region.start - region.origin
        self._uc.mem_map_ptr(region.start, region.end - region.start, region.access, host)
        self.regions.append(region)

    def forget_code(self, start: int, end: int) -> None:
        """Drops Unicorn's translations of this range. It checks bytes, permissions and hooks only
        when it translates."""
        for region in self.within(start, end):
            if region.access & EXECUTE:
                self._uc.ctl_remove_cache(max(start, region.start), min(end, region.end))

    def _pieces(self, address: int, size: int, needs: int) -> Iterator[tuple[MappedRegion, slice]]:
        end = address + size
        while address < end:
            region = self.at(address)
            if region is None or region.access & needs != needs:
                raise BadAddress(f"{address:#x}")
            stop = min(end, region.end)
            yield region, slice(address - region.origin, stop - region.origin)
            address = stop

    def read(self, address: int, size: int, needs: int = READ) -> bytes:
        data = b"".join(region.store[part] for region, part in self._pieces(address, size, needs))
        for listener in self.listeners:
            listener(address, size, False)
        return data

    def write(self, address: int, data: bytes, needs: int = WRITE) -> None:
        """With `needs=0` it ignores the pages' permissions."""
        done = 0
        for region, part in list(self._pieces(address, len(data), needs)):
            region.store[part] = data[done : done + part.stop - part.start]
            done += part.stop - part.start
        self.forget_code(address, address + len(data))
        for listener in self.listeners:
            listener(address, len(data), True)

    def string(self, address: int) -> bytes:
        """The C string at an address. Reading stops after 4096 bytes, the longest path that Linux
        takes."""
        text = b""
        while b"\0" not in text and len(text) < 4096:
            here = address + len(text)
            text += self.read(here, self.page_size - here % self.page_size)
        return text.partition(b"\0")[0]
