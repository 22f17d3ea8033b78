"""Keeping a real process within its limits, and ending whatever it has started.

Time spent waiting for a CPU is not counted, so that a busy host makes no program look hung.
"""

import mmap
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from linkspec.run.launch import RunLimits
from linkspec.run.libc import ptrace
from linkspec.run.native.ptrace import DETACH, next_stop
from linkspec.toolchain.process import ends_within

TOO_SLOW_TO_TRACE = "it stops too often to be traced"
WAITS_FOR_US = (b"R", b"t")  # The states of waiting for a CPU, and for the tracer.
_SECONDS_UNWATCHED = 0.01
"""Most programs end within this time, which saves starting the watchdog's thread."""
STATE, RESIDENT_PAGES = 0, 21  # Fields of /proc/PID/stat, after the command's name.


@dataclass
class Child:
    pid: int
    stopped: str | None = None
    """Why the watchdog killed it."""
    status: int = 0

    def kill(self) -> None:
        """Kills its process group. The child is not reaped yet, so its id cannot belong to
        another."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        """Waits for it to end. If it is traced, this detaches from it."""
        while (stop := next_stop(self.pid)) is not None:
            is_signal = stop != signal.SIGTRAP and stop in signal.valid_signals()
            with suppress(ProcessLookupError):
                ptrace(DETACH, self.pid, 0, stop if is_signal else 0)


@contextmanager
def supervised(
    process: "subprocess.Popen[bytes]", limits: RunLimits, is_traced: bool = True
) -> Iterator[Child]:
    """After the block, wait for the child and end its group."""
    child, done = Child(process.pid), threading.Event()
    clock = time.pthread_getcpuclockid(threading.get_ident())
    watchdog = threading.Thread(target=_enforce, args=(child, limits, clock, done), daemon=True)
    try:
        if is_traced:
            watchdog.start()
        yield child
        if not (is_traced or ends_within(child.pid, _SECONDS_UNWATCHED)):
            watchdog.start()
        child.wait()
    finally:
        done.set()
        if watchdog.is_alive():
            watchdog.join()
        child.kill()
        child.wait()
        child.status = process.wait()


def _enforce(child: Child, limits: RunLimits, tracer_clock: int, done: threading.Event) -> None:
    asleep, pause = 0.0, 0.02
    tracer_deadline = time.clock_gettime(tracer_clock) + limits.cpu_seconds
    while not child.stopped and not done.wait(pause):
        fields = Path(f"/proc/{child.pid}/stat").read_bytes().rpartition(b")")[2].split()
        asleep += 0 if fields[STATE] in WAITS_FOR_US else pause
        if int(fields[RESIDENT_PAGES]) * mmap.PAGESIZE > limits.memory:
            child.stopped = limits.too_large
        elif asleep > limits.sleep_seconds:
            child.stopped = f"slept for more than {limits.sleep_seconds} s"
        elif time.clock_gettime(tracer_clock) > tracer_deadline:
            child.stopped = TOO_SLOW_TO_TRACE
    if child.stopped:
        child.kill()
