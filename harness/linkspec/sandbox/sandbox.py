"""One confined run, in a folder that is created for it and removed afterwards.

We reach the folder only through a descriptor, and only while no process of the submission runs.
Under bubblewrap it is an in-memory file system that has no name outside the sandbox. supervisor.c
describes the protocol between this module and the sandbox's first process.
"""

import contextlib
import errno
import math
import os
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from linkspec.sandbox import bubblewrap
from linkspec.sandbox.config import SandboxConfig
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.files import make_folder, opened, remove_folder
from linkspec.sandbox.limits import Limit, Limits, Ran
from linkspec.sandbox.meter import Meter, oom_kills
from linkspec.sandbox.users import sandbox_user, tasks_of_others
from linkspec.toolchain.disk_space import require_disk_space
from linkspec.toolchain.process import output_buffers, status_and_signal

_SUPERVISOR_SECONDS = 120.0
"""How long to wait for an answer from the supervisor. This is not a limit on the run itself."""
_OUT_OF_RESOURCES = (errno.EAGAIN, errno.ENOMEM, errno.ENFILE)
_WALK_SECONDS = 0.1


@dataclass(frozen=True)
class Sandbox:
    folder: int
    """A descriptor of the folder in which the command starts."""
    owner: int | None
    """The user id that must own the files that are put there."""
    _supervisor: "subprocess.Popen[bytes]"
    _channel: socket.socket
    _meter: Meter
    _disk: Path | None
    """The sandbox's folder on disk. None if it is in memory."""

    def run(self) -> Ran:
        """Run the command, which can be done only once. All of its processes have ended on
        return."""
        limits, earlier_oom_kills = self._meter.limits, oom_kills()
        self._channel.send(b"!")
        word, number = _receive(self._channel, self._supervisor)[0].split()
        if word == "unstarted":
            why = f"could not start: {os.strerror(int(number))}"
            if int(number) in _OUT_OF_RESOURCES:
                raise ConfinementError(f"the machine is short of resources, and it {why}")
            return Ran(None, None, b"", b"", why)
        streams = output_buffers(self._supervisor)
        limit = self._watch(int(number), streams)
        self._channel.shutdown(socket.SHUT_WR)
        ending = _receive(self._channel, self._supervisor)[0]
        status, microseconds, kilobytes = map(int, ending.split()[1:])
        code = os.waitstatus_to_exitcode(status)
        seconds = microseconds / 1e6
        # A shell reports the death of its child as 128 plus the signal.
        got_sigkill = code in (-signal.SIGKILL, 128 + signal.SIGKILL)
        if self._disk:
            require_disk_space(self._disk)
        # Check once more, so that the result of a short run does not depend on when the meter was
        # read.
        found: dict[Limit, bool] = {
            "output": sum(map(len, streams.values())) > limits.output_kb << 10,
            "memory": kilobytes > limits.memory_mb << 10,
            "disk": code == -signal.SIGXFSZ or self._meter.is_full(),
            "time": got_sigkill and self._meter.is_out_of_time(seconds),  # RLIMIT_CPU sends it.
        }
        limit = limit or next((name for name, passed in found.items() if passed), None)
        stdout, stderr = (bytes(data[: limits.output_kb << 10]) for data in streams.values())
        if limit:
            return Ran(None, None, stdout, stderr, limits.phrase(limit), seconds, limit)
        # make and gcc report a killed child as an ordinary failure.
        killed = got_sigkill or (code != 0 and oom_kills() > earlier_oom_kills)
        return Ran(*status_and_signal(code), stdout, stderr, None, seconds, killed=killed)

    def _watch(self, group: int, streams: dict[int, bytearray]) -> Limit | None:
        """Read the streams until the command ends. Return the limit that it exceeded first, if
        any."""
        meter, poll = self._meter, select.poll()
        for descriptor in (*streams, self._channel.fileno()):
            poll.register(descriptor, select.POLLIN)
        meter.start()
        walked = time.monotonic()
        while True:
            ready = [descriptor for descriptor, _ in poll.poll(meter.seconds_to_reading * 1000)]
            if ready == [self._channel.fileno()]:
                return None
            for descriptor in streams.keys() & ready:
                streams[descriptor] += (chunk := os.read(descriptor, 1 << 16))
                if not chunk:
                    poll.unregister(descriptor)
            if sum(map(len, streams.values())) > meter.limits.output_kb << 10:
                return "output"
            if self._channel.fileno() in ready:
                continue
            if not meter.seconds_to_reading and (limit := meter.read(group)):
                return limit
            if time.monotonic() - walked >= _WALK_SECONDS:
                if meter.is_full():
                    return "disk"
                walked = time.monotonic()


@contextlib.contextmanager
def open_sandbox(
    config: SandboxConfig,
    command: Sequence[str],
    limits: Limits,
    task: Literal["link", "build"] = "link",
) -> Iterator[Sandbox]:
    user = None if config.mechanism == "none" else sandbox_user()
    with contextlib.ExitStack() as stack:
        try:
            root = bubblewrap.ROOT
            if config.mechanism != "bubblewrap":
                root = Path(tempfile.mkdtemp(prefix="sandbox-", dir=config.scratch))
                stack.callback(remove_folder, root)
                if user:
                    os.chown(root, user, user)
            channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.enter_context(channel)
            rlimits = _kernel_limits(limits, tasks_of_others(user, config.mechanism))
            settings = (theirs.fileno(), config.mechanism, task, user or 0, *rlimits)
            words = (*map(str, settings), str(root), *config.grants, "--", *command)
            with theirs:
                supervisor = subprocess.Popen(
                    [*config.supervisor_command(limits, user), *words],
                    env=config.environment(root, builds_as_us=task == "build" and not user),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            stack.enter_context(supervisor)
            stack.callback(channel.close)  # This ends the supervisor, so it precedes the wait.
            channel.settimeout(_SUPERVISOR_SECONDS)
            _, (top, proc) = _receive(channel, supervisor)
            stack.callback(os.close, top)
            stack.callback(os.close, proc)
            make_folder("work", top, user)
            folder = stack.enter_context(opened("work", top))
            has_namespaces = config.mechanism == "bubblewrap"
            meter = Meter(
                limits, top, proc, has_namespaces, 1 if has_namespaces else supervisor.pid
            )
            disk = None if root == bubblewrap.ROOT else root
            yield Sandbox(folder, user, supervisor, channel, meter, disk)
        except OSError as error:
            raise ConfinementError(f"the sandbox failed: {error}") from None


def _kernel_limits(limits: Limits, other_tasks: int) -> tuple[int, int, int]:
    """Return rlimits that hold between the meter's readings, and are a little looser than it."""
    processes = limits.tasks + 8 + other_tasks
    # Even with every CPU, a process cannot use this much within `seconds` of elapsed time.
    cpu_seconds = math.ceil(limits.seconds + 1) * (os.cpu_count() or 1)
    return processes, (limits.disk_mb + 1) << 20, cpu_seconds


def _receive(
    channel: socket.socket, supervisor: "subprocess.Popen[bytes]"
) -> tuple[str, list[int]]:
    try:
        data, descriptors, _, _ = socket.recv_fds(channel, 4096, 2)
    except TimeoutError:
        supervisor.kill()
        raise ConfinementError("the sandbox's supervisor does not answer") from None
    text = data.decode(errors="replace")
    if text.startswith("failed "):
        raise ConfinementError(text.replace("failed", "could not", 1))
    if not text:
        supervisor.wait()
        assert supervisor.stderr
        os.set_blocking(supervisor.stderr.fileno(), False)
        said = (supervisor.stderr.read(400) or b"").decode(errors="replace").strip()
        status = supervisor.returncode
        raise ConfinementError(said or f"the sandbox's supervisor ended with status {status}")
    return text, descriptors
