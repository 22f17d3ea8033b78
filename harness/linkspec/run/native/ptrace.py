"""A real process under ptrace, with the breakpoints and reads that the tracer needs.

It is stopped at every system call, to notice libraries as they are mapped. Tracing ends if it
starts a thread or another process, since a breakpoint would kill a thread that is not traced.
"""

import ctypes
import errno
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from linkmodel.formats.elf.records import decode_name
from linkspec.run.cpu import BadAddress, Callback, RuntimeCpu
from linkspec.run.libc import ptrace
from linkspec.run.modules import Mapped

TRACEME, SINGLESTEP, DETACH, SYSCALL = 0, 9, 17, 24
SETOPTIONS, GETREGSET, SETREGSET = 0x4200, 0x4204, 0x4205
O_TRACESYSGOOD, O_TRACEEXIT, O_EXITKILL = 0x1, 0x40, 0x100000
NT_PRSTATUS = 1
SYSTEM_CALL_STOP = signal.SIGTRAP | 0x80
EXIT_STOP = signal.SIGTRAP | 6 << 8
LEAVES_THE_TRACER = ("clone", "clone3", "fork", "vfork", "execve")


def next_stop(pid: int) -> int | None:
    """Waits for a stop and returns its cause, or None if the process has ended. It is not reaped,
    so its id cannot be reused."""
    result = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    return result.si_status if result and result.si_code == os.CLD_TRAPPED else None


class Tracee:
    """Create it when the process is stopped just after `execve`."""

    def __init__(self, pid: int, cpu: RuntimeCpu) -> None:
        self.pid, self.cpu = pid, cpu
        self.proc = Path(f"/proc/{pid}")
        word = ctypes.c_uint64 if cpu.arch.word_size == 8 else ctypes.c_uint32
        self._registers = (word * len(cpu.debugging.registers))()
        self._traps: dict[int, list[Callback]] = {}
        self._original_code: dict[int, bytes] = {}
        ptrace(SETOPTIONS, pid, 0, O_TRACESYSGOOD | O_TRACEEXIT | O_EXITKILL)
        self._memory = os.open(self.proc / "mem", os.O_RDWR)

    def close(self) -> None:
        os.close(self._memory)

    def _transfer_registers(self, request: int) -> None:
        registers = self._registers
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(registers), ctypes.sizeof(registers))
        ptrace(request, self.pid, NT_PRSTATUS, ctypes.addressof(vector))

    def get(self, register: str) -> int:
        return int(self._registers[self.cpu.debugging.registers.index(register)])

    def read(self, address: int, size: int) -> bytes:
        with suppress(OSError, OverflowError):
            if len(data := os.pread(self._memory, size, address)) == size:
                return data
        raise BadAddress(f"{address:#x}")

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, self.cpu.arch.word_size), "little")

    def set_word(self, address: int, value: int) -> None:
        os.pwrite(self._memory, self.cpu.arch.elf.addr.pack(value), address)

    def is_writable(self, address: int) -> bool:
        """Whether the program itself could write there. A debugger can write to any mapped page."""
        return any(m.start <= address < m.end and "w" in allowed for m, allowed in self._maps())

    def mappings(self) -> list[Mapped]:
        return [mapped for mapped, _ in self._maps() if mapped.path.startswith("/")]

    def _maps(self) -> Iterator[tuple[Mapped, str]]:
        for line in decode_name((self.proc / "maps").read_bytes()).split("\n"):
            if fields := line.split(maxsplit=5):
                start, end = (int(edge, 16) for edge in fields[0].split("-"))
                yield Mapped(start, end, "".join(fields[5:]), int(fields[2], 16)), fields[1]

    def auxiliary(self, key: int) -> int:
        pairs = self.cpu.arch.elf.dyn.iter_unpack((self.proc / "auxv").read_bytes())
        return next((int(value) for tag, value in pairs if tag == key), 0)

    def trap(self, address: int, callback: Callback) -> None:
        self._traps.setdefault(address, []).append(callback)
        self.insert_breakpoint(address)

    def untrap(self, address: int, callback: Callback) -> None:
        self._traps[address].remove(callback)
        if not self._traps[address]:
            del self._traps[address]
            self.remove_breakpoint(address)

    def insert_breakpoint(self, address: int) -> None:
        with suppress(BadAddress):  # Where there is no memory, no instruction will run.
            if address not in self._original_code:
                self._original_code[address] = self.read(
                    address, len(self.cpu.debugging.breakpoint)
                )
                os.pwrite(self._memory, self.cpu.debugging.breakpoint, address)

    def remove_breakpoint(self, address: int) -> None:
        with suppress(KeyError, OSError):  # Its module may have been unmapped.
            os.pwrite(self._memory, self._original_code.pop(address), address)

    def hit(self) -> int | None:
        """After a SIGTRAP: the trap that caused it, if one did, with the pc put back there."""
        address = self.get(self.cpu.pc) - self.cpu.debugging.breakpoint_advance
        if address not in self._original_code:
            return None
        self._registers[self.cpu.debugging.registers.index(self.cpu.pc)] = address
        self._transfer_registers(SETREGSET)
        return address

    def follow(self, on_system_call: Callable[[str], None]) -> str | None:
        """Runs the process until it is about to exit, while its memory can still be read. Returns
        None then, or else the reason why tracing ended earlier."""
        stepping_over, deliver = None, 0
        while True:
            ptrace(SYSCALL if stepping_over is None else SINGLESTEP, self.pid, 0, deliver)
            stop, deliver = next_stop(self.pid), 0
            if stop is None:
                return "it was killed"
            if stop == EXIT_STOP:
                return None
            self._transfer_registers(GETREGSET)
            if stepping_over is not None:
                self.insert_breakpoint(stepping_over)
                stepping_over, deliver = None, 0 if stop == signal.SIGTRAP else stop
            elif stop == SYSTEM_CALL_STOP:
                number = self.get(self.cpu.debugging.system_call)
                name = self.cpu.linux.system_calls.get(number, "")
                if name in LEAVES_THE_TRACER:
                    for address in self._traps:
                        self.remove_breakpoint(address)
                    return f"it calls {name}, which is not followed"
                on_system_call(name)
            elif stop == signal.SIGTRAP and (trap := self.hit()) is not None:
                callbacks = self._traps[trap]
                for callback in list(callbacks):
                    if callback in callbacks:
                        callback()
                if trap in self._traps:
                    self.remove_breakpoint(trap)
                    stepping_over = trap
            else:
                deliver = stop


class HardwareTracee(Tracee):
    """Uses hardware breakpoints, which leave the memory unchanged. An ordinary breakpoint is
    written into the code, which would turn a shared page into a private copy."""

    def __init__(self, pid: int, cpu: RuntimeCpu) -> None:
        super().__init__(pid, cpu)
        self._armed: list[int] = []

    def insert_breakpoint(self, address: int) -> None:
        if address not in self._armed:
            self._arm([*self._armed, address])

    def remove_breakpoint(self, address: int) -> None:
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
