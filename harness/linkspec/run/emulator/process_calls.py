"""The system calls on the process itself: its end, its identity and its signals.

There is one thread. A signal's default action is carried out, which is all that `abort` and
`raise` need. Running a handler is left to the real CPU.
"""

import errno
from signal import SIGCHLD, SIGCONT, SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH
from struct import pack

from linkspec.run.emulator.file_calls import as_int, failure
from linkspec.run.emulator.kernel_exec import STACK_SIZE
from linkspec.run.machine import Machine, abstain, fault
from linkspec.run.trace import Ended, Ending
from linkspec.toolchain.process import signal_name

PID = 4242
SIG_DFL, SIG_IGN = 0, 1
SIGNALS = range(1, 65)
HARMLESS = (SIGCHLD, SIGCONT, SIGURG, SIGWINCH)
STOPPING = (SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU)
FUTEX_WAKE, FUTEX_COMMAND = 1, 0x7F
RLIMIT_STACK = 3


class ProcessCalls:
    """Each public method is the system call of its name, and fails by raising OSError."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._memory = machine, machine.memory
        self._actions: dict[int, bytes] = {}
        self._blocked = 0
        self._pending: set[int] = set()

    def exit_group(self, status: int) -> int:
        raise Ended(Ending("exit", status & 0xFF))

    def getpid(self) -> int:
        return PID

    exit = exit_group
    gettid = set_tid_address = getpid

    def rseq(self) -> int:
        """libc works without this call, so it may fail."""
        raise failure(errno.ENOSYS)

    set_robust_list = rseq

    def futex(self, _address: int, operation: int) -> int:
        if operation & FUTEX_COMMAND != FUTEX_WAKE:
            abstain("it waits for another thread")
        return 0

    def getrandom(self, buffer: int, size: int) -> int:
        """The same bytes each time, so that a run can be repeated."""
        data = bytes((167 * n + 13) % 256 for n in range(min(size, 256)))
        self._memory.write(buffer, data)
        return len(data)

    def prlimit64(self, _pid: int, resource: int, new: int, old: int) -> int:
        if new or as_int(resource) != RLIMIT_STACK:
            abstain("it uses resource limits")
        self._memory.write(old, pack("<Qq", STACK_SIZE, -1))
        return 0

    def ugetrlimit(self, resource: int, old: int) -> int:
        if as_int(resource) != RLIMIT_STACK:
            abstain("it uses resource limits")
        self._memory.write(old, pack("<Ii", STACK_SIZE, -1))
        return 0

    def rt_sigaction(self, number: int, new: int, old: int) -> int:
        number, size = as_int(number), self._machine.cpu.linux.sigaction_size
        if number not in SIGNALS or (new and number in (SIGKILL, SIGSTOP)):
            raise failure(errno.EINVAL)
        previous = self._actions.get(number, bytes(size))
        if new:
            self._actions[number] = self._memory.read(new, size)
        if old:
            self._memory.write(old, previous)
        return 0

    def rt_sigprocmask(self, how: int, new: int, old: int) -> int:
        previous = self._blocked
        if new:
            if as_int(how) not in range(3):
                raise failure(errno.EINVAL)
            mask = int.from_bytes(self._memory.read(new, 8), "little")
            self._blocked = (previous | mask, previous & ~mask, mask)[as_int(how)]
        if old:
            self._memory.write(old, previous.to_bytes(8, "little"))
        self._deliver()
        return 0

    def kill(self, pid: int, number: int) -> int:
        if as_int(pid) != PID:
            abstain("it signals another process")
        if as_int(number) in SIGNALS:
            self._pending.add(as_int(number))
        elif as_int(number):
            raise failure(errno.EINVAL)
        self._deliver()
        return 0

    tkill = kill

    def tgkill(self, _group: int, thread: int, number: int) -> int:
        return self.kill(thread, number)

    def _handler(self, number: int) -> int:
        action = self._actions.get(number, b"")
        return int.from_bytes(action[: self._machine.cpu.arch.word_size], "little")

    def handles(self, signal: str) -> bool:
        return any(signal_name(n) == signal and self._handler(n) > SIG_IGN for n in self._actions)

    def _deliver(self) -> None:
        for number in sorted(self._pending):
            if self._blocked >> (number - 1) & 1 and number not in (SIGKILL, SIGSTOP):
                continue
            self._pending.remove(number)
            handler = self._handler(number)
            if handler == SIG_IGN or (handler == SIG_DFL and number in HARMLESS):
                continue
            if number in STOPPING:
                abstain("it stops itself")
            fault(signal_name(number), "the program raised it")
