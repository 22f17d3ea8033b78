"""The system calls on memory, with which a loader maps libraries and protects RELRO."""

import errno

from linkmodel.formats.elf.records import align_up
from linkspec.run.emulator.file_calls import FileCalls, failure
from linkspec.run.emulator.kernel_exec import MMAP_GAP, map_file
from linkspec.run.machine import Machine, abstain
from linkspec.run.memory import EXECUTE, READ, WRITE

MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANONYMOUS = 0x1, 0x2, 0x10, 0x20
MAP_WITHOUT_EFFECT = 0x800 | 0x4000 | 0x8000 | 0x20000  # DENYWRITE, NORESERVE, POPULATE, STACK
PROT_GROWSDOWN = 0x1000000
PROT_ALL = READ | WRITE | EXECUTE
HEAP_GAP = 1 << 20
"""The space between .bss and the heap. Linux's is random, so no program may rely on there being
none."""


class MemoryCalls:
    """Each public method is the system call of its name, and fails by raising OSError."""

    def __init__(self, machine: Machine, files: FileCalls) -> None:
        self._memory, self._files = machine.memory, files
        self._limit = machine.cpu.linux.address_limit
        self._heap = self._break = 0

    def _pages(self, address: int, size: int) -> int:
        if address % self._memory.page_size:
            raise failure(errno.EINVAL)
        if address + size > self._limit:
            raise failure(errno.ENOMEM)
        return align_up(size, self._memory.page_size)

    def mmap(self, start: int, size: int, allowed: int, flags: int, fd: int, offset: int) -> int:
        known = MAP_SHARED | MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS | MAP_WITHOUT_EFFECT
        if flags & ~known or (flags & MAP_SHARED and allowed & WRITE and not flags & MAP_ANONYMOUS):
            abstain(f"it calls mmap with the flags {flags:#x}")
        page = self._memory.page_size
        if not size or offset % page or not flags & (MAP_SHARED | MAP_PRIVATE):
            raise failure(errno.EINVAL)
        file = None if flags & MAP_ANONYMOUS else self._files.descriptor(fd).file
        size = self._pages(start if flags & MAP_FIXED else 0, size)
        if flags & MAP_FIXED and start < page:
            raise failure(errno.EPERM)
        if not flags & MAP_FIXED:
            start = align_up(start, page)
            if not 0 < start <= self._limit - size or self._memory.within(start, start + size):
                start = self._memory.free_range(size, self._limit - MMAP_GAP)
        if file is None:
            self._memory.map(start, size, allowed & PROT_ALL)
        elif file.is_folder or not file.path:
            raise failure(errno.ENODEV)
        else:
            map_file(self._memory, start, size, allowed & PROT_ALL, file.data, file.path, offset)
        return start

    def mmap2(self, start: int, size: int, allowed: int, flags: int, fd: int, pages: int) -> int:
        return self.mmap(start, size, allowed, flags, fd, pages * 4096)

    def munmap(self, start: int, size: int) -> int:
        if not size:
            raise failure(errno.EINVAL)
        self._memory.unmap(start, self._pages(start, size))
        return 0

    def mprotect(self, start: int, size: int, allowed: int) -> int:
        end = start + self._pages(start, size)
        if allowed & PROT_GROWSDOWN and (stack := self._memory.at(start)):
            start = stack.start
        mapped = (r.cut(start, end) for r in self._memory.within(start, end))
        if sum(r.end - r.start for r in mapped) != end - start:
            raise failure(errno.ENOMEM)
        if start < end:
            self._memory.protect(start, end - start, allowed & PROT_ALL)
        return 0

    def place_heap(self, program_end: int) -> None:
        self._heap = self._break = align_up(program_end, self._memory.page_size) + HEAP_GAP

    def brk(self, wanted: int) -> int:
        old, new = (align_up(end, self._memory.page_size) for end in (self._break, wanted))
        if not self._heap <= wanted <= self._limit or (new > old and self._memory.within(old, new)):
            return self._break
        if new > old:
            self._memory.map(old, new - old, READ | WRITE)
        elif new < old:
            self._memory.unmap(new, old - new)
        self._break = wanted
        return wanted
