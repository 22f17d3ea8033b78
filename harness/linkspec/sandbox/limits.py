"""What one run may use, counted over all of its processes, and measuring it.

The kernel's resource limits are for one process or one file, and its limits on memory count what is
reserved, which stops Go and AddressSanitizer before `main`. So totals are read as the sandbox runs.
"""

import contextlib
import os
import re
from dataclasses import dataclass
from typing import Literal

from linkspec.sandbox.files import TooBig, measure, opened
from linkspec.toolchain.process import Finished

Limit = Literal["time", "memory", "processes", "disk", "output"]
_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s+(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0
    memory_mb: int = 512
    """Memory that it has touched. Go and the sanitizers reserve far more than they use."""
    processes: int = 64
    """Threads count too."""
    disk_mb: int = 64
    """Its folder, inputs included."""
    output_kb: int = 1024

    @property
    def tasks(self) -> int:
        """One more for each CPU, since Go and thread pools start that many unasked."""
        return self.processes + (os.cpu_count() or 1)

    def phrase(self, limit: Limit) -> str:
        return {
            "time": f"ran for more than {self.seconds:g} s",
            "memory": f"used more than {self.memory_mb} MiB of memory",
            "processes": f"had more than {self.processes} processes and threads",
            "disk": f"wrote more than {self.disk_mb} MiB of files",
            "output": f"wrote more than {self.output_kb} KiB of output",
        }[limit]


BUILD_LIMITS = Limits(seconds=300, memory_mb=4096, processes=1024, disk_mb=1024, output_kb=4096)


@dataclass(frozen=True)
class Ran(Finished):
    cpu_seconds: float = 0.0
    """The submission's own, without the cost of confining it."""
    limit: Limit | None = None
    """The one that it was stopped for."""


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
