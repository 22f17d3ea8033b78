"""Stopping a real process without writing to it.

An ordinary breakpoint is a byte stored into the code, and that store alone would end the sharing
of its page. The CPU's debug registers stop a program and leave its memory as it is.
"""

import errno

from linkspec.run.cpu import RuntimeCpu
from linkspec.run.native.ptrace import Tracee


class UntouchedTracee(Tracee):
    def __init__(self, pid: int, cpu: RuntimeCpu) -> None:
        super().__init__(pid, cpu)
        self._armed: list[int] = []

    def plant(self, address: int) -> None:
        if address not in self._armed:
            self._arm([*self._armed, address])

    def lift(self, address: int) -> None:
        if address in self._armed:
            self._arm([other for other in self._armed if other != address])

    def hit(self) -> int | None:
        """The CPU stops before the instruction, so the pc needs no correction."""
        address = self.get(self.cpu.pc)
        return address if address in self._armed else None

    def _arm(self, addresses: list[int]) -> None:
        if self.cpu.debugging.set_hardware_breakpoints is None:
            raise OSError(errno.ENOSYS, "this CPU's hardware breakpoints are not used")
        self.cpu.debugging.set_hardware_breakpoints(self.pid, addresses)
        self._armed = addresses
