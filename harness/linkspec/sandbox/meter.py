"""Measures a running sandbox against its limits.

The kernel's resource limits apply to one process or one file. Its memory limits count reserved
memory, which stops Go and AddressSanitizer before `main`. So the totals are instead sampled from
/proc while the sandbox runs.
"""

import contextlib
import os
import re
import time
from dataclasses import dataclass, field

from linkspec.sandbox.files import TooBig, measure, opened
from linkspec.sandbox.limits import Limit, Limits

READING_SECONDS = 0.02
_LONGEST_SAMPLE = 0.05
"""The most time that one reading counts for. A longer gap means that linkspec itself was
delayed."""
_TICKS = os.sysconf("SC_CLK_TCK")
_MOST_PIDS = 1 << 22
_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s+(\d+)", re.MULTILINE)
# Fields of /proc/PID/stat, after the command's name.
_STATE, _OWN_TIMES, _REAPED_TIMES, _START_TIME = 0, slice(11, 13), slice(13, 15), 19
_ASLEEP, _ZOMBIE = b"S", b"Z"


@dataclass
class Meter:
    limits: Limits
    root: int
    """A descriptor of the folder that the submission can write in."""
    proc: int
    has_namespaces: bool
    """Whether `root` is a file system of its own, and `proc` shows only the sandbox."""
    supervisor: int
    """The supervisor's process id, as `proc` shows it."""
    _started: float = 0.0
    _read_at: float = 0.0
    _cpu_seconds: float = 0.0
    _asleep_seconds: float = 0.0
    _awake_seconds: float = 0.0
    _own_ticks: dict[tuple[int, bytes], int] = field(default_factory=dict)
    """The CPU time of every process seen so far, by its id and its start time."""

    def start(self) -> None:
        self._started = self._read_at = time.monotonic()

    @property
    def seconds_to_reading(self) -> float:
        return max(0.0, self._read_at + READING_SECONDS - time.monotonic())

    def read(self, group: int) -> Limit | None:
        """Take a reading of the process group, and return the limit that it is over, if any."""
        now = time.monotonic()
        sample, self._read_at = min(now - self._read_at, _LONGEST_SAMPLE), now
        members = self._members(group)
        states, kilobytes = self._read_threads(members)
        self._cpu_seconds = max(self._cpu_seconds, self._read_ticks(members) / _TICKS)
        if set(states) - {_ZOMBIE} == {_ASLEEP}:
            self._asleep_seconds += sample
        else:
            self._awake_seconds += sample
        limits, cpu = self.limits, self._cpu_seconds
        over: dict[Limit, bool] = {
            "processes": len(states) > limits.tasks,
            "memory": kilobytes > limits.memory_mb << 10,
            "time": self.is_out_of_time(cpu),
            "idle": self._asleep_seconds > limits.idle_seconds,
            "starved": self._awake_seconds - cpu > limits.starved_seconds(cpu),
        }
        return next((limit for limit, is_over in over.items() if is_over), None)

    def is_out_of_time(self, cpu_seconds: float) -> bool:
        return min(cpu_seconds, time.monotonic() - self._started) > self.limits.seconds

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
        """List the sandbox's processes, oldest first, even if process ids have wrapped around."""
        processes = [int(name) for name in os.listdir(self.proc) if name.isdigit()]
        if self.has_namespaces:
            members = [process for process in processes if process != self.supervisor]
        else:
            members = [process for process in processes if _group_of(process) == group]
        return sorted(members, key=lambda process: (process - group) % _MOST_PIDS)

    def _read_threads(self, members: list[int]) -> tuple[list[bytes], int]:
        """Return the state of every thread, and the kilobytes of memory in use."""
        states: list[bytes] = []
        kilobytes = 0
        for process in members:
            with contextlib.suppress(OSError), opened(f"{process}/task", self.proc) as folder:
                threads = os.listdir(folder)
                states += (stat[_STATE] for thread in threads if (stat := _stat(folder, thread)))
                kilobytes += _kilobytes(folder, threads)
        return states, kilobytes

    def _read_ticks(self, members: list[int]) -> int:
        """Return the CPU time so far. A reaped process's time is with its parent or the supervisor.

        Parents are read before their children, so a child that is reaped meanwhile is not counted
        twice. A parent that ignores SIGCHLD is not credited with its children's time, so earlier
        readings are kept too."""
        total = sum(map(int, _stat(self.proc, self.supervisor)[_REAPED_TIMES]))
        for process in members:
            if stat := _stat(self.proc, process):
                own = self._own_ticks[process, stat[_START_TIME]] = sum(map(int, stat[_OWN_TIMES]))
                total += own + sum(map(int, stat[_REAPED_TIMES]))
        return max(total, sum(self._own_ticks.values()))


def oom_kills() -> int:
    """How many processes the kernel has killed for lack of memory, on the whole machine."""
    found = re.search(rb"\noom_kill (\d+)", _contents("/proc/vmstat"))
    return int(found[1]) if found else 0


def _contents(name: str, folder: int | None = None) -> bytes:
    """Read a file of /proc. It is empty if the process has ended."""
    try:
        with opened(name, folder) as file:
            return os.read(file, 1 << 16)
    except OSError:
        return b""


def _stat(folder: int, task: int | str) -> list[bytes]:
    return _contents(f"{task}/stat", folder).rpartition(b")")[2].split()


def _group_of(process: int) -> int | None:
    try:
        return os.getpgid(process)
    except OSError:
        return None


def _kilobytes(folder: int, threads: list[str]) -> int:
    """Return a process's memory, from the first thread that has not ended."""
    for thread in threads:
        if sizes := _MEMORY.findall(_contents(f"{thread}/status", folder)):
            return sum(map(int, sizes))
    return 0
