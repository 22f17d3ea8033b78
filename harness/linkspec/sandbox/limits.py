"""The resource limits of one sandboxed run, summed over its processes, and how the run ended."""

import os
from dataclasses import dataclass
from typing import Literal

from linkspec.toolchain.process import Finished

Limit = Literal["time", "idle", "starved", "memory", "processes", "disk", "output"]

_IDLE_FACTOR = 2
_WAIT_FACTOR = 9
"""With this factor, a submission that gets a tenth of a CPU is never stopped as starved."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0
    """CPU time. A run that ends within this much elapsed time is also within the limit."""
    memory_mb: int = 512
    """Memory that the run has touched. Go and the sanitizers reserve far more than they use."""
    processes: int = 64
    """Threads count too."""
    disk_mb: int = 64
    """The size of the run's folder, including the inputs."""
    output_kb: int = 1024

    @property
    def tasks(self) -> int:
        """The limit on processes and threads, plus one for each CPU, as Go and thread pools
        need."""
        return self.processes + (os.cpu_count() or 1)

    @property
    def idle_seconds(self) -> float:
        """The total time for which all of the run's threads may be asleep."""
        return _IDLE_FACTOR * self.seconds

    def starved_seconds(self, cpu_seconds: float) -> float:
        """How long a run that has had this much CPU time may be kept waiting for a CPU."""
        return self.seconds + _WAIT_FACTOR * cpu_seconds

    @property
    def longest(self) -> float:
        """The most elapsed seconds that a run can take, unless linkspec itself is delayed.

        It may compute, sleep and wait up to each limit. One more second is allowed for stopping
        it."""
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
    """How a sandboxed run ended."""

    cpu_seconds: float = 0.0
    """The submission's own CPU time, without the cost of confining it."""
    limit: Limit | None = None
    """The limit for which it was stopped, if any."""
    killed: bool = False
    """Whether the likely cause of its failure is a SIGKILL that neither linkspec nor a limit
    sent."""

    @property
    def machine_fault(self) -> str:
        """How the machine spoiled the run, which should then be repeated. Empty if it did not."""
        if self.killed:
            return "was killed from outside, as happens when the machine runs out of memory"
        return self.ending if self.limit == "starved" else ""
