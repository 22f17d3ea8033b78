"""What one run may use, counted over all of its processes, and how it ended."""

import os
from dataclasses import dataclass
from typing import Literal

from linkspec.toolchain.process import Finished

Limit = Literal["time", "idle", "starved", "memory", "processes", "disk", "output"]

_IDLE_FACTOR = 2
_WAIT_FACTOR = 9
"""A submission that gets a tenth of a CPU is never stopped as starved."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0
    """CPU time. A run that ends within this much elapsed time is also within the limit."""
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

    @property
    def idle_seconds(self) -> float:
        """For how long, in total, all of its threads may be asleep."""
        return _IDLE_FACTOR * self.seconds

    def starved_seconds(self, cpu_seconds: float) -> float:
        """For how long a run that has had this much CPU time may be kept waiting for more."""
        return self.seconds + _WAIT_FACTOR * cpu_seconds

    @property
    def longest(self) -> float:
        """The most elapsed seconds that a run can take, unless linkspec itself is held up.

        It may compute, sleep and wait up to each limit. One more second is for stopping it."""
        return self.seconds + self.idle_seconds + self.starved_seconds(self.seconds) + 1

    def phrase(self, limit: Limit) -> str:
        return {
            "time": f"ran for more than {self.seconds:g} s of CPU time",
            "idle": (
                f"ran for more than {self.seconds:g} s, "
                f"and for {self.idle_seconds:g} s it was waiting, not computing"
            ),
            "starved": "was kept waiting for the CPU or the disk, as the machine is too busy",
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
    killed: bool = False
    """It failed, and a SIGKILL that neither linkspec nor a limit sent is the likely cause."""

    @property
    def machine_fault(self) -> str:
        """The run says nothing about the submission, and should be tried again."""
        if self.killed:
            return "was killed from outside, as happens when the machine runs out of memory"
        return self.ending if self.limit == "starved" else ""
