"""Runs a program that may hang, flood its output or leave child processes behind."""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

OUTPUT_LIMIT = 1 << 20
_SECONDS_UNREAD = 0.25
"""How long to wait before reading a tool's output. Most tools end sooner, with less output than a
pipe holds, and waking up for each line would cost more."""
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


@dataclass(frozen=True)
class Finished:
    """How a process ended, and what it printed."""

    status: int | None
    """The exit status. None if it did not exit by itself."""
    signal: str | None
    """The signal that killed it, such as `SIGSEGV`. None if it exited, or if we stopped it."""
    stdout: bytes
    stderr: bytes
    stopped: str | None = None
    """Why we stopped it, or why it could not start, as a phrase: `ran for more than 10 s`."""

    @property
    def text(self) -> str:
        return (self.stdout + b"\n" + self.stderr).decode(errors="replace").strip()

    @property
    def ending(self) -> str:
        if self.stopped:
            return self.stopped
        return f"died of {self.signal}" if self.signal else f"exited with {self.status}"


def prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value))


def signal_name(number: int) -> str:
    return next((s.name for s in signal.Signals if s == number), f"signal {number}")


def status_and_signal(code: int) -> tuple[int | None, str | None]:
    """Split an exit status, or a negated signal number, into the fields of `Finished`."""
    return (None, signal_name(-code)) if code < 0 else (code, None)


def describe_exit(code: int) -> str:
    """Describe an exit status, or a negated signal number, as in `exited with 1`."""
    return Finished(*status_and_signal(code), b"", b"").ending


def output_buffers(process: "subprocess.Popen[bytes]") -> dict[int, bytearray]:
    """Make empty buffers for standard output and standard error, keyed by descriptor."""
    return {pipe.fileno(): bytearray() for pipe in (process.stdout, process.stderr) if pipe}


def in_c_locale() -> dict[bytes, bytes]:
    """Return our environment with LC_ALL=C. It stays bytes, to save converting it each time."""
    return {**os.environb, b"LC_ALL": b"C"}


def run_process(
    argv: Sequence[str],
    folder: Path,
    *,
    seconds: float,
    env: Mapping[str, str] | Mapping[bytes, bytes] | None = None,
) -> Finished:
    """Run without a shell. `env` is the whole environment; by default ours, in the C locale."""
    try:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env=in_c_locale() if env is None else env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
    except OSError as error:
        return Finished(None, None, b"", b"", f"could not start: {error.strerror}")
    with process:
        try:
            stdout, stderr, stopped = _watch(process, seconds)
        finally:
            # The process is not reaped yet, so its id cannot have been reused for another group.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if stopped:
        return Finished(None, None, stdout, stderr, stopped)
    return Finished(*status_and_signal(process.returncode), stdout, stderr)


def ends_within(pid: int, seconds: float) -> bool:
    """Wait for a child to end, without reaping it. Return False at once if pidfds are missing."""
    try:
        descriptor = os.pidfd_open(pid)
    except (AttributeError, OSError):  # An older kernel, or a Python that was built for one.
        return False
    try:
        poller = select.poll()
        poller.register(descriptor, select.POLLIN)
        return bool(poller.poll(1000 * seconds))
    finally:
        os.close(descriptor)


def _watch(process: "subprocess.Popen[bytes]", seconds: float) -> tuple[bytes, bytes, str | None]:
    """Read both streams until the process ends. A child that holds them open is not waited for."""
    streams = output_buffers(process)
    deadline = time.monotonic() + seconds
    stopped = None
    ends_within(process.pid, min(seconds, _SECONDS_UNREAD))
    poller, unclosed, pause = select.poll(), len(streams), 0.0001
    for descriptor in streams:
        poller.register(descriptor, select.POLLIN)
    while not stopped:
        ended = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        ready = poller.poll(1000 * (0 if ended else 0.02 if unclosed else pause))
        pause = pause if unclosed else min(pause * 2, 0.02)
        for descriptor, _ in ready:
            streams[descriptor] += (chunk := os.read(descriptor, 1 << 16))
            if not chunk:
                poller.unregister(descriptor)
                unclosed -= 1
        if sum(map(len, streams.values())) > OUTPUT_LIMIT:
            stopped = f"wrote more than {OUTPUT_LIMIT >> 10} KiB of output"
        elif ended and not ready:
            break
        elif time.monotonic() > deadline:
            stopped = f"ran for more than {seconds:g} s"
    stdout, stderr = (bytes(data[:OUTPUT_LIMIT]) for data in streams.values())
    return stdout, stderr, stopped
