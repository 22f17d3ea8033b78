"""An emulated process with no kernel and no system loader, for Mach-O and PE programs.

The system's functions are host functions: Python functions that run when the program jumps to an
address that is set aside for them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from linkspec.run.cpu import BadAddress
from linkspec.run.machine import Machine, fault
from linkspec.run.memory import EXECUTE, READ, WRITE
from linkspec.run.trace import Ended, Ending, Trace

_STACK_TOP, _STACK_SIZE = 0x7FFF_0000_0000, 8 << 20
_HOST_FUNCTION_SIZE = 16


class BareProcess:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.memory = machine, machine.memory
        self.streams = {1: bytearray(), 2: bytearray()}
        """Standard output and standard error."""
        self.modules: dict[str, tuple[range, int]] = {}
        """By name: each loaded module's addresses, and what was added to the addresses in its
        file."""
        self._hosted = 0
        self.memory.map(_STACK_TOP - _STACK_SIZE, _STACK_SIZE, READ | WRITE)
        machine.sp = _STACK_TOP - self.memory.page_size

    def host(self, function: Callable[[], int | None]) -> int:
        """Adds a host function, and returns its address. The function returns its result to the
        program, or sets the pc itself and returns None."""
        machine, address = self.machine, self._host_page + self._hosted * _HOST_FUNCTION_SIZE
        self._hosted += 1

        def called() -> None:
            if (result := function()) is not None:
                machine.leave()
                machine.set(machine.cpu.result, result)

        machine.trap(address, called)
        return address

    @cached_property
    def _host_page(self) -> int:
        self.memory.map(_STACK_TOP + 0x10000, self.memory.page_size, EXECUTE)
        return _STACK_TOP + 0x10000

    def argument(self, number: int) -> int:
        return self.machine.get(self.machine.cpu.arguments[number])

    def write(self, stream: int, address: int, size: int) -> bool:
        if stream not in self.streams:
            return False
        if size + len(self.streams[stream]) > self.machine.limits.output:
            raise Ended(Ending("stopped", self.machine.limits.too_loud))
        self.streams[stream] += self.memory.read(address, size)
        return True

    def run(self, start: Callable[[], int]) -> Trace:
        """`start` loads and calls the program, and returns its status. It may raise Ended."""
        try:
            try:
                trace = Trace(Ending("exit", start() & 0xFF))
            except BadAddress as address:
                fault("SIGSEGV", f"it gives the system the bad address {address}")
        except Ended as ended:
            trace = Trace(ended.ending, cause=ended.cause + self._place(ended.address))
        return replace(
            trace,
            stdout=bytes(self.streams[1]),
            stderr=bytes(self.streams[2]),
            modules=tuple(self.modules),
            untraced=str(trace.ending) if trace.ending.is_cut_short else None,
        )

    def _place(self, address: int | None) -> str:
        if address is None:
            return ""
        for name, (span, moved) in self.modules.items():
            if address in span:
                return f", at {address - moved:#x} in {name}"
        return f", at {address:#x}"
