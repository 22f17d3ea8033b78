"""Measuring a running sandbox.

The kernel's resource limits are for one process or one file, and its limits on memory count what is
reserved, which stops Go and AddressSanitizer before `main`. So totals are read as the sandbox runs.
"""

import contextlib
import os
import re
from dataclasses import dataclass

from linkspec.sandbox.files import TooBig, measure, opened
from linkspec.sandbox.limits import Limit, Limits

_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s+(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Meter:
    limits: Limits
    root: int
    """A descriptor of the folder that it can write in."""
    proc: int
    has_namespaces: bool
    """Whether `root` is a file system of its own, and `proc` shows only the sandbox."""

    def passed(self, group: int) -> Limit | None:
        """The limit that the process group has gone over, if any."""
        tasks = kilobytes = 0
        for process in self._members(group):
            with contextlib.suppress(OSError), opened(f"{process}/task", self.proc) as folder:
                threads = os.listdir(folder)
                tasks += len(threads)
                kilobytes += _kilobytes(folder, threads)
        if tasks > self.limits.tasks:
            return "processes"
        return "memory" if kilobytes > self.limits.memory_mb << 10 else None

    def is_full(self) -> bool:
        most = self.limits.disk_mb << 20
        if self.has_namespaces:
            disk = os.fstatvfs(self.root)
            entries = disk.f_files - disk.f_ffree
            return (disk.f_blocks - disk.f_bfree) * disk.f_frsize + entries * 1024 > most
        try:
            measure(self.root, most)
        except (TooBig, PermissionError):
            return True
        return False

    def _members(self, group: int) -> list[int]:
        processes = [int(name) for name in os.listdir(self.proc) if name.isdigit()]
        if self.has_namespaces:
            return [process for process in processes if process != 1]
        return [process for process in processes if _group_of(process) == group]


def _group_of(process: int) -> int | None:
    try:
        return os.getpgid(process)
    except OSError:
        return None


def _kilobytes(folder: int, threads: list[str]) -> int:
    """Threads share their memory, but one that has ended shows none."""
    for thread in threads:
        with contextlib.suppress(OSError), opened(f"{thread}/status", folder) as status:
            if sizes := _MEMORY.findall(os.read(status, 1 << 16)):
                return sum(map(int, sizes))
    return 0
