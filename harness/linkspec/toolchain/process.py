"""Running a program that may hang, flood its output or leave children behind."""

import contextlib
import ctypes
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

OUTPUT_LIMIT = 1 << 20
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


@dataclass(frozen=True)
class Finished:
    status: int | None
    """The exit status. None if it did not exit by itself."""
    signal: str | None
    """Such as `SIGSEGV`. None if it exited, or if we stopped it."""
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


def run_process(
    argv: Sequence[str],
    folder: Path,
    *,
    seconds: float,
    env: Mapping[str, str] | None = None,
    output_limit: int = OUTPUT_LIMIT,
) -> Finished:
    """Run without a shell. `env` is the whole environment; by default ours, in the C locale."""
    try:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env={**os.environ, "LC_ALL": "C"} if env is None else env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
    except OSError as error:
        return Finished(None, None, b"", b"", f"could not start: {error.strerror}")
    with process:
        try:
            stdout, stderr, stopped = _watch(process, seconds, output_limit)
        finally:
            # It is not reaped yet, so its id still names its own group and no other.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    code = process.returncode
    if stopped:
        return Finished(None, None, stdout, stderr, stopped)
    if code < 0:
        return Finished(None, signal_name(-code), stdout, stderr)
    return Finished(code, None, stdout, stderr)


def _watch(
    process: "subprocess.Popen[bytes]", seconds: float, output_limit: int
) -> tuple[bytes, bytes, str | None]:
    """Read both streams until the process ends. A child that holds them open is not waited for."""
    assert process.stdout
    assert process.stderr
    streams = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    deadline = time.monotonic() + seconds
    stopped = None
    with selectors.PollSelector() as selector:
        for descriptor in streams:
            selector.register(descriptor, selectors.EVENT_READ)
        pause = 0.0001
        while not stopped:
            ended = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            ready = selector.select(0 if ended else 0.02 if selector.get_map() else pause)
            pause = pause if selector.get_map() else min(pause * 2, 0.02)
            for key, _ in ready:
                chunk = os.read(key.fd, 1 << 16)
                streams[key.fd] += chunk
                if not chunk:
                    selector.unregister(key.fd)
            if sum(map(len, streams.values())) > output_limit:
                stopped = f"wrote more than {output_limit >> 10} KiB of output"
            elif ended and not ready:
                break
            elif time.monotonic() > deadline:
                stopped = f"ran for more than {seconds:g} s"
    stdout, stderr = (bytes(data[:output_limit]) for data in streams.values())
    return stdout, stderr, stopped
