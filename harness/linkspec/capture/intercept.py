"""Pauses each program of a build as it starts, so that another can be run in its place.

A seccomp filter is inherited by every descendant, whatever its environment and however it is
linked. Ours matches the system call with which a new program sets up its thread pointer. The kernel
pauses the program there and notifies the listener, which can inspect it through /proc and then let
it continue. To replace the program, the listener first overwrites its next instructions with a call
of `execve`. Nothing uses ptrace, so debuggers and LeakSanitizer work as usual.

`execve` itself would be the obvious call to pause at. But a signal would then make it fail with
EINTR, and a child of vfork still shares its parent's memory. A new program has no signal handlers,
and its memory is its own.
"""

import ctypes
import fcntl
import math
import os
import select
import signal
import socket
import struct
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from linkspec.run.libc import memory_file
from linkspec.toolchain.host import HOST_ARCH


class Abi(NamedTuple):
    word: str
    """The `struct` format of a pointer."""
    held_call: int
    held_argument: int | None
    """The call is held only if this is its first argument."""
    code: str
    """Machine code in hexadecimal. It calls `execve` with the three words at the address `{}`, and
    exits with 127 if that fails."""


ABIS = {  # By AUDIT_ARCH_*.
    # arch_prctl(ARCH_SET_FS). mov $at, %rsp; pop %rdi; pop %rsi; pop %rdx; ...
    0xC000003E: Abi("Q", 158, 0x1002, "48bc{} 5f5e5a b83b000000 0f05 bf7f000000 b8e7000000 0f05"),
    # set_thread_area. mov $at, %esp; pop %ebx; pop %ecx; pop %edx; ...
    0x40000003: Abi("I", 243, None, "bc{} 5b595a b80b000000 cd80 bb7f000000 b8fc000000 cd80"),
    # set_tid_address. ldr x3, =at; ldp x0, x1, [x3]; ldr x2, [x3, 16]; ...
    0xC00000B7: Abi(
        "Q", 96, None, "03010058 600440a9 620840f9 a81b80d2 010000d4 e00f80d2 c80b80d2 010000d4 {}"
    ),
}
_SYS_SECCOMP = {"x86_64": 317, "i386": 354, "aarch64": 277}

# From linux/seccomp.h, linux/filter.h and linux/prctl.h.
_SET_MODE_FILTER, _SPEC_ALLOW, _NEW_LISTENER, _CONTINUE = 1, 4, 8, 1
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTIFICATION = struct.Struct("QI4x4xIQ48x")  # Its id, the process, the ABI and the next address.
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_AT, _ABI_AT, _ARGUMENT_AT = 0, 4, 16
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_SET_NO_NEW_PRIVS, _CAP_SYS_ADMIN = 38, 21
_AT_EXECFN, _PATH_MAX = 31, 4096


@dataclass(frozen=True)
class Process:
    """A process, read through /proc. Methods raise OSError if it is gone or access is denied."""

    id: int

    def path(self, name: str) -> str:
        return f"/proc/{self.id}/{name}"

    def read(self, name: str) -> bytes:
        with open(self.path(name), "rb", buffering=0) as file:
            return file.read()

    def words(self, name: str) -> list[str]:
        return os.fsdecode(self.read(name)).split("\0")[:-1]

    def status(self, key: str) -> str:
        """Return the first value of `key` in /proc/PID/status."""
        return self.read("status").partition(f"\n{key}:".encode())[2].split()[0].decode()

    def stat(self, field: int) -> int:
        """Return a field of /proc/PID/stat, counting from 1."""
        return int(self.read("stat").rpartition(b")")[2].split()[field - 3])

    @property
    def parent(self) -> "Process":
        return Process(self.stat(4))

    @property
    def executable(self) -> str:
        return os.readlink(self.path("exe"))


@dataclass(frozen=True)
class HeldProcess(Process):
    """A process that the filter has paused."""

    abi: Abi
    next_address: int
    listener: int
    notification: int

    @contextmanager
    def _memory(self) -> Iterator[int]:
        memory = os.open(self.path("mem"), os.O_RDWR)
        try:
            yield memory
        finally:
            os.close(memory)

    def started_path(self) -> str:
        """Return the path that `execve` was given. For a script, `executable` is its
        interpreter."""
        vector = dict(struct.iter_unpack(2 * self.abi.word, self.read("auxv")))
        with self._memory() as memory:
            text = os.pread(memory, _PATH_MAX, vector.get(_AT_EXECFN, 0))
        return os.fsdecode(text.partition(b"\0")[0])

    def replace(self, argv: Sequence[str], environment: Sequence[str], message: bytes) -> None:
        """Make the process run `argv`, plus one argument: a descriptor from which to read
        `message`."""
        with self._memory() as memory, memory_file() as file:
            os.pwrite(file.fileno(), message, 0)
            # This fails unless the process is still held, so its id has not been reused.
            request = bytearray(struct.pack("QIIII", self.notification, 0, file.fileno(), 0, 0))
            descriptor = fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, request)
            # The stack below the program's own arguments will not be needed again.
            at, data = lay_out(self.abi, self.stat(28), [*argv, str(descriptor)], environment)
            code = call_of_execve(self.abi, at)
            # Check that there is room for the code.
            os.pread(memory, 1, self.next_address + len(code))
            # The code goes first, as this write may be refused.
            os.pwrite(memory, code, self.next_address)
            os.pwrite(memory, data, at)


def lay_out(
    abi: Abi, end: int, argv: Sequence[str], environment: Sequence[str]
) -> tuple[int, bytes]:
    """Lay out the arguments of `execve` and their data below `end`. Return the address and
    bytes."""
    strings = [os.fsencode(text) + b"\0" for text in (*argv, *environment)]
    word = struct.calcsize(abi.word)
    table_size = (3 + len(strings) + 2) * word
    at = (end - table_size - sum(map(len, strings))) & -16
    pointers = [at + table_size + sum(map(len, strings[:n])) for n in range(len(strings))]
    table = [pointers[0], at + 3 * word, at + (4 + len(argv)) * word]
    table += [*pointers[: len(argv)], 0, *pointers[len(argv) :], 0]
    return at, struct.pack(f"{len(table)}{abi.word}", *table) + b"".join(strings)


def call_of_execve(abi: Abi, arguments_at: int) -> bytes:
    return bytes.fromhex(abi.code.format(struct.pack(abi.word, arguments_at).hex()))


OnStart = Callable[[HeldProcess], None]


def let_pass(process: HeldProcess) -> None:
    pass


class Listener:
    """Receives the filter's notifications. With no descriptor, `serve` only waits.

    Once the descriptor is closed, no descendant can start a program."""

    def __init__(self, descriptor: int = -1) -> None:
        self.descriptor = descriptor
        self.is_needed = descriptor >= 0
        """False once every process that has the filter has gone."""

    def serve(self, handle: OnStart, seconds: float, *others: int) -> None:
        """Handle one program's start, unless the time passes or one of `others` is readable
        first."""
        poll = select.poll()
        for descriptor in (self.descriptor, *others) if self.is_needed else others:
            poll.register(descriptor, select.POLLIN)
        events = dict(poll.poll(None if seconds == math.inf else seconds * 1000)).get(
            self.descriptor, 0
        )
        if events & select.POLLHUP:
            self.is_needed = False
        if not events & select.POLLIN:
            return
        answer = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(self.descriptor, _RECEIVE, answer)
        except (FileNotFoundError, InterruptedError):  # It has been killed, or we were signalled.
            return
        notification, process, abi, address = _NOTIFICATION.unpack(answer)
        try:
            handle(HeldProcess(process, ABIS[abi], address, self.descriptor, notification))
        finally:
            with suppress(FileNotFoundError):
                reply = struct.pack("QqiI", notification, 0, 0, _CONTINUE)
                fcntl.ioctl(self.descriptor, _SEND, reply)

    def hand_over(self) -> None:
        """Fork a process that lets the remaining programs start, and that ends with the last of
        them.

        Without it, a daemon that the build has left running could start no more programs."""
        self.serve(let_pass, 0)
        if self.is_needed and os.fork() == 0:
            try:
                os.setsid()
                os.chdir("/")
                for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {self.descriptor}:
                    with suppress(OSError):
                        os.close(descriptor)
                while self.is_needed:
                    self.serve(let_pass, math.inf)
            finally:
                os._exit(0)


def needs_no_new_privileges() -> bool:
    """Whether a filter needs PR_SET_NO_NEW_PRIVS, as it does without CAP_SYS_ADMIN."""
    return not int(Process(os.getpid()).status("CapEff"), 16) >> _CAP_SYS_ADMIN & 1


def start_filtered(
    command: Sequence[str], prepare: Callable[[], object] = lambda: None, **options: Any
) -> tuple["subprocess.Popen[bytes]", Listener]:
    """Start a command under the filter, with `prepare` as `preexec_fn`. Raises OSError."""
    ours, theirs = socket.socketpair()

    def set_filter() -> None:
        prepare()
        try:
            socket.send_fds(theirs, [b"+"], [_set_filter()])
        except OSError as error:
            os._exit(error.errno or 1)

    with ours:
        with theirs:
            process = subprocess.Popen(command, preexec_fn=set_filter, **options)
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    if not descriptors:
        code = process.wait()
        why = os.strerror(code) if code > 0 else signal.strsignal(-code or signal.SIGSYS)
        raise OSError(None, f"a seccomp listener is refused: {why}")
    os.set_inheritable(descriptors[0], False)
    return process, Listener(descriptors[0])


def _set_filter() -> int:
    steps = []
    for number, abi in ABIS.items():
        tests = [(_ABI_AT, number), (_CALL_AT, abi.held_call)]
        if abi.held_argument is not None:
            tests.append((_ARGUMENT_AT, abi.held_argument))
        for done, (offset, value) in enumerate(tests, 1):
            to_next_abi = 2 * (len(tests) - done) + 1
            steps += [(_LOAD, 0, 0, offset), (_JUMP_IF_EQUAL, 0, to_next_abi, value)]
        steps.append((_RETURN, 0, 0, _NOTIFY))
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    if needs_no_new_privileges():
        libc.prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    # Without _SPEC_ALLOW, older kernels would slow the build down with a Spectre mitigation.
    call = (_SYS_SECCOMP[HOST_ARCH], _SET_MODE_FILTER, _NEW_LISTENER | _SPEC_ALLOW)
    if (descriptor := libc.syscall(*map(ctypes.c_long, call), program)) < 0:
        raise OSError(ctypes.get_errno(), "seccomp")
    return int(descriptor)


def obstacle() -> str:
    """Return why programs cannot be intercepted here, or "" if a trial with a shell succeeds."""
    if HOST_ARCH not in _SYS_SECCOMP:
        return f"interception is not implemented for {HOST_ARCH}"
    shell = ["/bin/sh", "-c"]
    replaced: list[str] = []

    def replace_once(process: HeldProcess) -> None:
        if not replaced:
            replaced.append(process.started_path())
            process.replace([*shell, "exit 7"], [], b"")

    try:
        child, listener = start_filtered([*shell, ":"], env={}, stderr=subprocess.DEVNULL)
    except OSError as error:
        return str(error.strerror)
    try:
        while child.poll() is None:
            listener.serve(replace_once, 0.001)
    except OSError as error:
        child.kill()
        child.wait()
        return f"a starting program cannot be changed: {error.strerror}"
    finally:
        os.close(listener.descriptor)
    return "" if child.returncode == 7 else "a test program could not be replaced"
