"""One run of a firmware image from reset, checked against the spec's `run`.

Flash holds what was programmed, and is erased elsewhere. RAM starts as garbage. The program
reports through two ports: a byte stored at the first is output, and one stored at the second ends
the run with that status.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import unicorn

from linkmodel.formats.elf.image import Image
from linkspec.run.behaviour_facts import RunResult, check_behaviour
from linkspec.run.board.flash import Stored, flash_contents
from linkspec.run.cpu import BadAddress, Core, RuntimeCpu
from linkspec.run.cpus import cpu_for
from linkspec.run.cpus._generic import start_at
from linkspec.run.machine import Machine, fault
from linkspec.run.memory import EXECUTE, READ, WRITE
from linkspec.run.subject import Subject
from linkspec.run.trace import Ended, Ending, Trace
from linkspec.spec.board import BLOCK, Board
from linkspec.spec.run_facts import Run
from linkspec.spec.values import unknown
from linkspec.toolchain.errors import BuildError

RULE = "load.from-reset"
ERASED, GARBAGE = b"\xff", b"\xa5"
_OUTPUT_PORT, _EXIT_PORT = 0, 4
_FAULT = Ending("stopped", "stopped at a fault")


def check_firmware(run: Run, subject: Subject, image: Image) -> RunResult:
    assert run.board
    trace = _BoardRun(run.board, image, subject).run()
    seen = check_behaviour(run, subject.program, trace, subject.folder)
    remarks: tuple[str, ...] = ()
    if seen.findings and trace.ending.kind != "refused":
        remarks = _BoardRun(run.board, image, subject).first_blank_read()
    seen.findings[:] = (
        replace(each, rule=RULE, details=(*each.details, *remarks)) for each in seen.findings
    )
    return RunResult(seen, trace)


def _core_of(cpu: RuntimeCpu, name: str | None) -> Core:
    """A CPU with no list of cores gets a plain one, which starts at the boot address."""
    plain = Core(cpu.unicorn, start_at, cpu.interrupt, cpu.invalid_instruction, cpu.prepare)
    cores = cpu.cores or {cpu.arch.name: plain}
    if name is not None and name not in cores:
        raise BuildError(f"run.board.core: {unknown('core', name, cores)}")
    return cores[name or next(iter(cores))]


def _end(ending: Ending) -> NoReturn:
    raise Ended(ending)


class _BoardRun:
    def __init__(self, board: Board, image: Image, subject: Subject) -> None:
        self._board, self._image, self._limits = board, image, subject.limits
        self._flash = [bank.addresses for bank in board.flash]
        self._contents: list[Stored] = []
        self._output = bytearray()
        self._has_exited = False

    def run(self, watch: Callable[[Machine], None] = lambda machine: None) -> Trace:
        cpu = cpu_for(self._image)
        core = _core_of(cpu, self._board.core)
        with Machine(core.in_place_of(cpu), self._limits) as machine:
            try:
                self._power_on(machine)
                watch(machine)
                core.reset(machine, self._board.flash[0].origin)
                machine.resume()
            except BadAddress as address:
                ending, cause = _FAULT, f"the CPU needs the memory at {address}, and there is none"
            except Ended as ended:
                ending, cause = self._explain(ended, machine.pc)
        return Trace(ending, bytes(self._output), cause=cause, untraced="firmware has no GOT")

    def _power_on(self, machine: Machine) -> None:
        self._contents = flash_contents(self._image, self._flash)
        for bank in self._board.flash:
            machine.memory.map(bank.origin, bank.length, READ | EXECUTE, ERASED * bank.length)
        for part in self._contents:
            machine.memory.write(part.address, part.data, needs=0)
        for bank in self._board.ram:
            access = READ | WRITE | EXECUTE
            machine.memory.map(bank.origin, bank.length, access, GARBAGE * bank.length)
        machine.uc.mmio_map(self._board.ports, BLOCK, lambda *_: 0, None, self._store, machine)
        machine.on_system_call = partial(fault, "SIGSYS", "a system call, and there is no kernel")
        machine.on_halt = partial(fault, "SIGSTOP", "a wait for an interrupt that never comes")

    def _store(self, _uc: Any, port: int, _size: int, value: int, machine: Machine) -> None:
        if self._has_exited:  # Unicorn may run on for a few instructions.
            return
        if port == _EXIT_PORT:
            self._has_exited = True
            machine.defer(partial(_end, Ending("exit", value & 0xFF)))
        elif port != _OUTPUT_PORT:
            machine.defer(partial(fault, "SIGBUS", "a write to no port", self._board.ports + port))
        elif len(self._output) < self._limits.output:
            self._output.append(value & 0xFF)
        else:
            machine.defer(partial(_end, Ending("stopped", self._limits.too_loud)))

    def _explain(self, ended: Ended, pc: int) -> tuple[Ending, str]:
        """The ending and its cause. A board has no signals, so what would raise one is just a
        fault."""
        if ended.ending.kind == "signal":
            address = pc if ended.address is None else ended.address
            return _FAULT, f"{ended.cause}, at {self._place(address)}"
        if ended.ending.kind == "abstained" and self._is_erased(pc):
            return _FAULT, f"an invalid instruction, at {self._place(pc)}"
        if ended.ending.kind == "stopped":
            return ended.ending, f"it was last at {self._place(pc)}"
        return ended.ending, ""

    def _place(self, address: int) -> str:
        if part := self._stored_at(address):
            return f"{address:#x} in {part.name}"
        if self._is_erased(address):
            return f"{address:#x} in erased flash"
        if any(address in bank.addresses for bank in self._board.ram):
            return f"{address:#x} in RAM"
        return hex(address)

    def _is_erased(self, address: int) -> bool:
        return any(address in bank for bank in self._flash) and not self._stored_at(address)

    def _stored_at(self, address: int) -> Stored | None:
        return next((part for part in self._contents if part.address <= address < part.end), None)

    def first_blank_read(self) -> tuple[str, ...]:
        """Runs it again, to find the first read of memory in which nothing was stored.

        A sound program may read padding in that way, so this is only used to explain a failure."""
        written: set[int] = set()
        remarks: list[str] = []

        def on_write(_uc: Any, _access: int, address: int, size: int, *_: Any) -> None:
            written.update(range(address, address + size))

        def on_read(machine: Machine, _uc: Any, _access: int, address: int, *_: Any) -> None:
            is_blank = address not in written and not self._stored_at(address)
            if is_blank and machine.memory.at(address) and not remarks:
                remarks.append(f"it read {self._place(address)}, where nothing had been stored")
                machine.defer(partial(_end, _FAULT))

        def watch(machine: Machine) -> None:
            machine.watch(unicorn.UC_HOOK_MEM_WRITE, on_write)
            machine.watch(unicorn.UC_HOOK_MEM_READ, partial(on_read, machine))

        self.run(watch)
        return tuple(remarks)
