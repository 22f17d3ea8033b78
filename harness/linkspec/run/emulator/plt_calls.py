"""Following calls through the PLT in the emulator, one instruction at a time.

Only `explain` needs this, and it runs the program once more for it.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import unicorn

from linkspec.run.cpu import BadAddress
from linkspec.run.emulator.emulate import LinuxProcess, emulate, under_system_loader
from linkspec.run.got.slots import file_slots, lazy_target
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch
from linkspec.run.machine import abstain
from linkspec.run.modules import MODULES_CHANGE, MappedModule

CALLS_A_SLOT = 2
_MOST_ATTEMPTS = 64
_MOST_STEPS = 100_000
_LONGEST_CALL = 3
"""The most instructions from a call site to the PLT. If it takes more, the branch was not taken."""


class CallSite(NamedTuple):
    """A call through the PLT. The addresses are the module's link-time addresses."""

    module: str
    address: int
    plt_entry: int
    slot: int


class Executed(NamedTuple):
    address: int
    """With the state bit, such as Thumb's."""
    code: bytes
    slot_holds: int
    """The value of the GOT slot just before the instruction ran."""
    reads: list[int]
    """The addresses that it read."""


@dataclass
class Call:
    site: CallSite
    module: MappedModule
    modules: Sequence[MappedModule]
    """The modules that were mapped at the time."""
    steps: list[Executed] = field(default_factory=list)
    """The instructions from the call to the first of the function, inclusive."""
    resolver_step: int | None = None
    """The position in `steps` of the resolver's first instruction, if the call went there."""
    relocation_index: int | None = None
    """The index of the PLT relocation that was passed to the resolver."""


def follow_calls(launch: Launch, sites: Sequence[CallSite]) -> list[Call]:
    """The first calls through each slot that reached their function, in the order in which they
    ran.

    The run ends once the program itself has made enough calls through one slot."""
    calls: list[Call] = []

    def start(process: LinuxProcess) -> None:
        under_system_loader(process)
        _Follower(process, sites, calls).watch()

    emulate(launch, Watch(tables=False), start=start)
    return calls


class _Follower:
    def __init__(self, process: LinuxProcess, sites: Sequence[CallSite], calls: list[Call]) -> None:
        self._process, self._machine, self._reader = process, process.machine, process.tracer.reader
        self._waiting, self._calls = list(sites), calls
        self._followed: Counter[tuple[str, int]] = Counter()
        self._attempts = 0
        self._call: Call | None = None
        self._hooks: list[int] = []
        self._traps: dict[CallSite, partial[None]] = {}

    def watch(self) -> None:
        def after(system_call: str) -> None:
            if system_call in MODULES_CHANGE:
                self._trap_sites()

        self._process.system.listeners.append(after)
        self._trap_sites()

    def _trap_sites(self) -> None:
        modules = {module.name: module for module in self._reader.modules}
        for site in [site for site in self._waiting if site.module in modules]:
            self._waiting.remove(site)
            module = modules[site.module]
            self._traps[site] = partial(self._begin, site, module)
            self._machine.trap(module.base + site.address, self._traps[site])

    def _begin(self, site: CallSite, module: MappedModule) -> None:
        has_enough = self._followed[site.module, site.slot] >= CALLS_A_SLOT
        if has_enough or self._attempts >= _MOST_ATTEMPTS or module not in self._reader.modules:
            self._machine.untrap(module.base + site.address, self._traps.pop(site))
        elif self._call is None:
            self._attempts += 1
            self._call = Call(site, module, tuple(self._reader.modules))
            if not self._hooks:
                uc = self._machine.uc
                self._hooks.append(uc.hook_add(unicorn.UC_HOOK_CODE, self._stepped))
                self._hooks.append(self._machine.watch(unicorn.UC_HOOK_MEM_READ, self._read))
                uc.ctl_flush_tb()  # Code that is already translated calls no hook.

    def _stop_stepping(self) -> None:
        while self._hooks:
            self._machine.uc.hook_del(self._hooks.pop())
        self._machine.uc.ctl_flush_tb()

    def _read(self, _uc: object, _access: int, address: int, *_: object) -> None:
        if self._call and self._call.steps:
            self._call.steps[-1].reads.append(address)

    def _stepped(self, _uc: object, address: int, size: int, _data: None) -> None:
        call, self._call = self._call, None
        if call is None:
            self._machine.defer(self._stop_stepping)
            return
        with suppress(BadAddress):  # The program is about to fault on that address.
            self._record(call, address, size)
            if self._has_arrived(call):
                self._calls.append(call)
                self._count(call.site)
            elif not self._is_lost(call):
                self._call = call

    def _count(self, site: CallSite) -> None:
        self._followed[site.module, site.slot] += 1
        is_programs = site.module == self._process.launch.program
        if is_programs and self._followed[site.module, site.slot] == CALLS_A_SLOT:
            self._machine.defer(partial(abstain, "the calls have been seen"))

    def _record(self, call: Call, address: int, size: int) -> None:
        machine, module = self._machine, call.module
        resolver = self._reader.reserved_word(module, machine.cpu.arch.reserved_words.resolver)
        if address + machine.cpu.state(machine) == resolver and call.resolver_step is None:
            call.resolver_step = len(call.steps)
            _, call.relocation_index = machine.cpu.loader.resolver_request(machine)
        code = bytes(machine.memory.read(address, size, needs=0))
        address += machine.cpu.state(machine)
        call.steps.append(Executed(address, code, machine.word(module.base + call.site.slot), []))

    def _has_arrived(self, call: Call) -> bool:
        last = call.steps[-1]
        unbound = lazy_target(call.module, file_slots(call.module.image)[call.site.slot])
        return last.address == last.slot_holds != unbound and self._entered_plt(call)

    def _is_lost(self, call: Call) -> bool:
        steps = len(call.steps)
        return steps > _MOST_STEPS or (steps > _LONGEST_CALL and not self._entered_plt(call))

    def _entered_plt(self, call: Call) -> bool:
        entry = call.module.base + call.site.plt_entry
        return any(step.address == entry for step in call.steps[: _LONGEST_CALL + 1])
