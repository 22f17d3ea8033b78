"""What one run may use, counted over all of its processes."""

import os
from dataclasses import dataclass
from typing import Literal

from linkspec.toolchain.process import Finished

Limit = Literal["time", "memory", "processes", "disk", "output"]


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
