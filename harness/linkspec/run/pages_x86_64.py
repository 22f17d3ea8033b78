"""Stopping a real process without writing to it.

An ordinary breakpoint is a byte stored into the code, and that store alone would end the sharing
of its page. The CPU's four debug registers stop a program and leave its memory as it is.
"""

import errno

from linkspec.run.cpu import Cpu
from linkspec.run.ptrace import Tracee, ptrace

POKEUSER = 6
U_DEBUGREG = 848
"""Its offset in `struct user`."""
ADDRESS_REGISTERS, CONTROL_REGISTER = range(4), 7


class UntouchedTracee(Tracee):
    def __init__(self, pid: int, cpu: Cpu) -> None:
        super().__init__(pid, cpu)
        self._armed: dict[int, int] = {}
        """The register that holds each address."""

    def plant(self, address: int) -> None:
        if address in self._armed:
            return
        free = [n for n in ADDRESS_REGISTERS if n not in self._armed.values()]
        if not free:
            raise OSError(errno.ENOSPC, "the moment needs more than four hardware breakpoints")
        self._armed[address] = free[0]
        self._set(free[0], address)
        self._enable()

    def lift(self, address: int) -> None:
        if self._armed.pop(address, None) is not None:
            self._enable()

    def hit(self) -> int | None:
        """The CPU stops before the instruction, so the pc needs no correction."""
        address = self.get(self.cpu.pc)
        return address if address in self._armed else None

    def _enable(self) -> None:
        self._set(CONTROL_REGISTER, sum(1 << 2 * n for n in self._armed.values()))

    def _set(self, register: int, value: int) -> None:
        ptrace(POKEUSER, self.pid, U_DEBUGREG + 8 * register, value)
