"""One emulated CPU with its memory, on top of Unicorn. It knows nothing of ELF or of Linux.

The hooks only record an event and stop Unicorn. The event is handled before Unicorn is started
again, when it is safe to change mappings, add traps, raise an exception or call into the program.
"""

import mmap
import threading
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NoReturn, Self

import unicorn
from unicorn.unicorn_py3.unicorn import Uc, UcError

from linkspec.run.cpu import Callback, RuntimeCpu
from linkspec.run.launch import LIMITS, RunLimits
from linkspec.run.memory import EXECUTE, WRITE, Memory
from linkspec.run.trace import Ended, Ending

# An `until` address for Unicorn. With 0, a jump to NULL would look like a clean stop.
NEVER = 2**64 - 1
ACCESSES = {
    unicorn.UC_MEM_READ_UNMAPPED: "a read of unmapped memory",
    unicorn.UC_MEM_WRITE_UNMAPPED: "a write to unmapped memory",
    unicorn.UC_MEM_FETCH_UNMAPPED: "a jump to unmapped memory",
    unicorn.UC_MEM_READ_PROT: "a read of inaccessible memory",
    unicorn.UC_MEM_WRITE_PROT: "a write to read-only memory",
    unicorn.UC_MEM_FETCH_PROT: "a jump to memory that is not executable",
}


def abstain(reason: str) -> NoReturn:
    """Ends the run, because the emulator cannot tell what a real system would do next."""
    raise Ended(Ending("abstained", reason))


def fault(signal: str, cause: str, address: int | None = None) -> NoReturn:
    raise Ended(Ending("signal", signal), cause, address)


def _resident_bytes() -> int:
    with open("/proc/self/statm", "rb", buffering=0) as file:
        return int(file.read(128).split()[1]) * mmap.PAGESIZE


class Machine:
    """Use it in a `with` block, within which the limits are enforced."""

    def __init__(self, cpu: RuntimeCpu["Machine"], limits: RunLimits = LIMITS) -> None:
        self.cpu = cpu
        self.limits = limits
        self.uc = Uc(*cpu.unicorn)
        self.uc.ctl_set_tcg_buffer_size(8 << 20)  # The default takes 1 GiB of address space.
        self.uc.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)  # The default aliases high addresses.
        self.memory = Memory(self.uc, cpu.arch.page_size, limits)
        self.on_system_call: Callback = partial(abstain, "it makes a system call")
        self.on_halt: Callback = partial(abstain, "Unicorn halted")
        self.trusts: Callable[[str], bool] = lambda path: False
        """Whether a file's code needs no inspection. System libraries use only what CPUID
        offers."""
        self._traps: dict[int, tuple[int, list[Callback]]] = {}
        self._event: Callback | None = None
        self._handled: int | None = None
        """A trap whose callbacks have run, and whose instruction has not."""
        self._depth = 0
        self._inspected: dict[int, bytes] = {}
        """The blocks that were inspected. The key is the end address, since a trap splits a
        block."""
        self._over_limit: Ending | None = None
        self._closing = threading.Event()
        self.uc.hook_add(unicorn.UC_HOOK_INTR, self._interrupted)
        self.uc.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._bad_access)
        cpu.prepare(self)
        if cpu.inspect:
            self.uc.hook_add(unicorn.UC_HOOK_EDGE_GENERATED, self._translated, cpu.inspect)

    def __enter__(self) -> Self:
        clock = time.pthread_getcpuclockid(threading.get_ident())
        allowed = (clock, time.clock_gettime(clock) + self.limits.cpu_seconds, _resident_bytes())
        self._watchdog = threading.Thread(target=self._enforce_limits, args=allowed, daemon=True)
        self._watchdog.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._watchdog.join()
        # Uc has no close(), and its hooks keep it alive until a full garbage collection.
        vars(self.uc)["_Uc__finalizer"]()
        self.memory.release()
        del self.uc  # Any further use of it would crash the host.

    def _enforce_limits(self, clock: int, deadline: float, resident: int) -> None:
        while not self._closing.wait(0.02):
            if time.clock_gettime(clock) > deadline:
                self._over_limit = Ending("stopped", self.limits.too_long)
            elif _resident_bytes() - resident > self.limits.memory:
                self._over_limit = Ending("stopped", self.limits.too_large)
            if self._over_limit:
                self.uc.emu_stop()

    def get(self, register: str) -> int:
        return int(self.uc.reg_read(self.cpu.registers[register]))

    def set(self, register: str, value: int) -> None:
        self.uc.reg_write(self.cpu.registers[register], value % (1 << 8 * self.cpu.arch.word_size))

    @property
    def pc(self) -> int:
        return self.get(self.cpu.pc)

    @pc.setter
    def pc(self, address: int) -> None:
        self.set(self.cpu.pc, address)

    @property
    def sp(self) -> int:
        return self.get(self.cpu.sp)

    @sp.setter
    def sp(self, address: int) -> None:
        self.set(self.cpu.sp, address)

    def word(self, address: int) -> int:
        return int.from_bytes(self.memory.read(address, self.cpu.arch.word_size), "little")

    def is_writable(self, address: int) -> bool:
        region = self.memory.at(address)
        return bool(region and region.access & WRITE)

    def set_word(self, address: int, value: int) -> None:
        size = self.cpu.arch.word_size
        self.memory.write(address, (value % (1 << 8 * size)).to_bytes(size, "little"))

    def trap(self, address: int, callback: Callback) -> None:
        """Call back before the instruction there runs. Traps are called in the order set."""
        address &= ~self.cpu.arch.state_bit
        if address not in self._traps:
            hook = self.uc.hook_add(unicorn.UC_HOOK_CODE, self._trapped, None, address, address)
            self._traps[address] = (hook, [])
            self.memory.forget_code(address, address + 1)
        self._traps[address][1].append(callback)

    def untrap(self, address: int, callback: Callback) -> None:
        address &= ~self.cpu.arch.state_bit
        hook, callbacks = self._traps[address]
        callbacks.remove(callback)
        if not callbacks:
            self.uc.hook_del(hook)
            del self._traps[address]
            self.memory.forget_code(address, address + 1)
            self._handled = None if self._handled == address else self._handled

    def watch(self, kind: int, callback: Callable[..., None], *more: Any) -> int:
        """Adds a hook for reads or writes of memory. The arguments are those of Unicorn's
        `hook_add`."""
        if (mend := self.cpu.after_watched_access) is None:
            return int(self.uc.hook_add(kind, callback, *more))

        def mended(*arguments: Any) -> None:
            mend(self)
            callback(*arguments)

        return int(self.uc.hook_add(kind, mended, *more))

    def resume(self) -> NoReturn:
        """Run from the pc until the program ends, which raises Ended."""
        while True:
            self._run_to_event()

    def call(self, address: int, *arguments: int) -> int:
        """Call one of the program's functions, and leave the registers as they were."""
        saved, returned = self.uc.context_save(), list[int]()
        for register, value in zip(self.cpu.arguments, arguments, strict=False):
            self.set(register, value)
        back = self._return_page + 4 * self._depth  # Each level of nesting has its own address.
        self._depth += 1
        self.cpu.push_return(self, back, arguments[len(self.cpu.arguments) :])
        self.pc = address

        def note_result() -> None:
            returned.append(self.get(self.cpu.result))

        self.trap(back, note_result)
        while not returned:
            self._run_to_event()
        self.untrap(back, note_result)
        self._depth -= 1
        self.uc.context_restore(saved)
        self._handled = None
        return returned[0]

    def leave(self) -> None:
        """Return from the function that has just been entered."""
        self.pc, self.sp = self.cpu.return_point(self)

    @cached_property
    def _return_page(self) -> int:
        """The page to which `call` returns. It holds nops, as Unicorn calls no hook at an illegal
        opcode."""
        size = self.memory.page_size
        page = self.memory.free_range(size, self.cpu.linux.pie_base // 2)
        self.memory.map(page, size, EXECUTE, self.cpu.nop * (size // len(self.cpu.nop)))
        return page

    def defer(self, event: Callback) -> None:
        """Call this from a hook. It stops Unicorn, and `event` is then called."""
        self._event = self._event or event
        self.uc.emu_stop()

    def _run_to_event(self) -> None:
        if self._over_limit:
            raise Ended(self._over_limit)
        try:
            self.uc.emu_start(self.pc + self.cpu.state(self), NEVER)
        except UcError as error:
            if not self._event and error.errno == unicorn.UC_ERR_INSN_INVALID:
                self.cpu.invalid_instruction(self)
            elif not self._event:
                abstain(f"Unicorn gave up: {error}")
        event, self._event = self._event, None
        if event is None and not self._over_limit:
            self.on_halt()
        if event is not None:
            event()

    def _trapped(self, _uc: Uc, address: int, _size: int, _data: None) -> None:
        if self._handled == address:
            self._handled = None
        elif address in self._traps:
            self.defer(partial(self._run_traps, address))

    def _run_traps(self, address: int) -> None:
        callbacks = self._traps[address][1]
        for callback in list(callbacks):
            if callback in callbacks:
                callback()
        self._handled = address if self.pc == address and address in self._traps else None

    def _translated(self, _uc: Uc, block: Any, _previous: Any, inspect: Any) -> None:
        region = self.memory.at(block.pc)
        if region and not self.trusts(region.path):
            code = self.memory.read(block.pc, block.size, needs=0)
            if not self._inspected.get(block.pc + block.size, b"").endswith(code):
                self._inspected[block.pc + block.size] = code
                inspect(self, block.pc, code)

    def _interrupted(self, _uc: Uc, number: int, _data: None) -> None:
        self.defer(partial(self.cpu.interrupt, self, number))

    def _bad_access(self, _uc: Uc, access: int, address: int, *_: Any) -> bool:
        region = self.memory.at(address)
        if region and region.past_file and region.protection:
            self.defer(partial(fault, "SIGBUS", "an access beyond the file's end", address))
        elif region and region.protection == EXECUTE and access == unicorn.UC_MEM_READ_PROT:
            self.defer(partial(abstain, "it reads execute-only memory, which some CPUs allow"))
        elif not region and self.memory.at(address & ~self.cpu.tag_bits):
            self.defer(partial(abstain, "it uses an address with a tag"))
        else:
            self.defer(partial(fault, "SIGSEGV", ACCESSES[access], address))
        return False
