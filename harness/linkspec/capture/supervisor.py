"""Runs a build so that it ends when the audit does, even if the audit is killed.

A killed process cannot clean up. So the build is started by a child of the audit, the supervisor,
which the kernel signals when its parent dies. The build shares the audit's process group so that it
can use the terminal, and so its processes must be found and signalled one by one. The supervisor
also intercepts the build's programs, because under Yama only an ancestor may inspect a process.
"""

import math
import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from linkspec.capture.intercept import Listener, OnStart, let_pass, start_filtered
from linkspec.capture.snapshot import CaptureError
from linkspec.toolchain.process import PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG, prctl

_GRACE_SECONDS = 5
_STOP = signal.SIGUSR1
_AWAITED = {_STOP, signal.SIGCHLD}
_LEFT_TO_THE_AUDIT = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}


@dataclass
class RunningBuild:
    name: str
    pipe: int
    """A descriptor that becomes readable when the build ends."""
    status: int | None = None
    """The exit status or negated signal number, once `has_ended` has returned True."""

    def has_ended(self) -> bool:
        if self.status is None and select.select([self.pipe], [], [], 0)[0]:
            answer = os.read(self.pipe, 4096).decode()
            if not answer.removeprefix("-").isdigit():
                raise CaptureError(f"cannot run {self.name}: {answer or 'it was interrupted'}")
            self.status = int(answer)
        return self.status is not None


@contextmanager
def supervise(
    command: Sequence[str], environment: Mapping[str, str], scratch: Path, on_start: OnStart | None
) -> Iterator[RunningBuild]:
    """Run a build, and stop it if it is still running at the end of the block.

    If this process is killed, the supervisor removes `scratch`. With `on_start`, each program of
    the build is intercepted."""
    audit, (reading, writing) = os.getpid(), os.pipe()
    if (supervisor := os.fork()) == 0:
        try:
            _run(command, environment, audit, writing, on_start)
            if os.getppid() != audit:
                shutil.rmtree(scratch, ignore_errors=True)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        yield RunningBuild(command[0], reading)
    finally:
        os.close(reading)
        os.kill(supervisor, _STOP)
        os.waitpid(supervisor, 0)


def _run(
    command: Sequence[str],
    environment: Mapping[str, str],
    audit: int,
    pipe: int,
    on_start: OnStart | None,
) -> None:
    """The supervisor: start the build, write its status to `pipe`, and end it when told to stop."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED | _LEFT_TO_THE_AUDIT)
    prctl(PR_SET_CHILD_SUBREAPER, 1)  # A process that loses its parent stays our descendant.
    prctl(PR_SET_PDEATHSIG, _STOP)
    options: dict[str, Any] = {
        "env": environment,
        "close_fds": False,
        "process_group": os.getpgrp(),
    }
    os.setpgid(0, 0)  # Otherwise a signal to the audit's group would kill us too.
    unblock = partial(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
    try:
        if on_start:
            build, listener = start_filtered(command, unblock, **options)
        else:
            build, listener = subprocess.Popen(command, preexec_fn=unblock, **options), Listener()
    except OSError as error:
        os.write(pipe, str(error.strerror).encode())
        return
    signals, has_ended = _signal_pipe(), False
    while os.getppid() == audit:
        listener.serve(let_pass if has_ended or not on_start else on_start, math.inf, signals)
        with suppress(BlockingIOError):
            if _STOP in os.read(signals, 4096):
                break
            with suppress(ChildProcessError, BrokenPipeError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    if ended[0] == build.pid:
                        has_ended = True
                        os.write(pipe, b"%d" % os.waitstatus_to_exitcode(ended[1]))
    # A daemon that a finished build has left, such as a compiler's cache, may stay.
    if not has_ended or os.getppid() != audit:
        _end_descendants(listener)
    signal.set_wakeup_fd(-1)
    listener.hand_over()


def _signal_pipe() -> int:
    """Return a pipe from which the number of each awaited signal can be read."""
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in _AWAITED:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _AWAITED)
    return reading


def _end_descendants(listener: Listener) -> None:
    """Send SIGTERM, so that `make` can remove half-made files, and later SIGKILL."""
    _signal_descendants(signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    with suppress(ChildProcessError):
        while time.monotonic() < deadline + _GRACE_SECONDS:
            if time.monotonic() > deadline:
                _signal_descendants(signal.SIGKILL)
            if not os.waitpid(-1, os.WNOHANG)[0]:
                listener.serve(let_pass, 0.01)


def _signal_descendants(number: int) -> None:
    family = [os.getpid()]
    for pid in family:
        with suppress(OSError):
            for listing in Path(f"/proc/{pid}/task").glob("*/children"):
                family += map(int, listing.read_text().split())
    for pid in family[1:]:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
