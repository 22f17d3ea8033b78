"""Watching the real ld.so in the emulator, and comparing what it does with the model's predictions.

glibc and musl both call `_dl_debug_state`, for debuggers, once everything is relocated and before
any initialiser runs. At that point the list of modules and every relocated word are compared. After
it, each lazy binding is compared as it is written, and each initialiser as it is called.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import unicorn

from linkmodel.formats.errors import FormatError
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.initialise import initialisers
from linkmodel.load.loader import is_freestanding
from linkmodel.load.module import Module
from linkmodel.load.relocate import Relocator
from linkmodel.load.scope import Scope
from linkspec.run.cpu import BadAddress, Callback
from linkspec.run.emulator.emulate import LinuxProcess, under_system_loader
from linkspec.run.loader.fixups import FixupCheck
from linkspec.run.loader.start import scope_of
from linkspec.run.modules import MODULES_CHANGE

R_MAP, R_STATE, RT_CONSISTENT = 1, 3, 0
"""Words of `struct r_debug`."""
L_LD, L_NEXT = 2, 3
"""Words of `struct link_map`."""
MOST_MODULES = 500


class LoaderObserver:
    def __init__(self) -> None:
        self.disagreements: list[str] = []
        self.scope: Scope | None = None
        self.is_freestanding = False
        self.refusal: Refused | None = None
        """Set if the model expects the loader to give up before the program starts."""
        self.obstacle: str | None = None
        """Why the model can make no prediction."""
        self.fixup_check: FixupCheck | None = None
        self.bases: dict[Path, int] = {}
        self.is_loaded = False
        """The real loader has relocated everything."""
        self._awaited: list[tuple[Module, int]] = []
        self._due_before_entry = 0
        self._called: list[int] = []

    def start(self, process: LinuxProcess) -> None:
        """Pass this to `emulate` as its `start`."""
        self._process, self._machine = process, process.machine
        self._word_size = process.machine.cpu.arch.word_size
        under_system_loader(process)
        self._find_bases()
        self._loader = next((m for m in process.modules() if m.runs(self._machine.pc)), None)
        self._ask_model(self._gather)
        if self.obstacle or not self._loader:
            return
        if not (hooks := self._loader.definitions("_dl_debug_state")):
            self.obstacle = "the interpreter does not export _dl_debug_state"
            return
        self._debug_state = self._loader.address(hooks[0])
        self._machine.trap(self._debug_state, self._state_changed)
        self._held: set[tuple[int, int]] = set()
        stack = self._machine.memory.at(self._machine.sp)
        self._writes = self._machine.watch(
            unicorn.UC_HOOK_MEM_WRITE, self._written, None, 0, stack.start if stack else 0
        )
        process.system.listeners.append(self._after_system_call)
        self._ask_model(self._predict)

    def _ask_model(self, question: Callback) -> None:
        """Calls the model, and records the reason if it refuses the program or cannot predict."""
        try:
            question()
        except Refused as refusal:
            self.refusal = refusal
        except (Unmodelled, FormatError, BadAddress, OSError) as error:
            self.obstacle = str(error)

    def _gather(self) -> None:
        self.scope = scope_of(self._process.launch, self._process.files.root)
        self.is_freestanding = is_freestanding(self.scope)

    def _written(self, _uc: Any, _access: int, address: int, size: int, value: int, _: Any) -> None:
        self._held.add((address, value % (1 << 8 * size)))

    def _find_bases(self) -> None:
        for module in self._process.modules():
            first = next(load for load in module.image.loads if load.filesz)
            if region := self._machine.memory.at(module.base + first.vaddr):
                self.bases[Path(region.path)] = module.base

    def _after_system_call(self, name: str) -> None:
        if name in MODULES_CHANGE:
            self._find_bases()
            self._ask_model(self._predict)

    def _predict(self) -> None:
        """This runs once every module has an address, so that no IFUNC resolver is missed."""
        if not self.scope or self.fixup_check or self.refusal or self.obstacle:
            return
        paths = {module: module.path.resolve() for module in self.scope.in_memory}
        if set(paths.values()) <= set(self.bases):
            bases = {module: self.bases[path] for module, path in paths.items()}
            self.fixup_check = FixupCheck(self._machine, Relocator(self.scope, bases))

    def _state_changed(self) -> None:
        self._ask_model(self._compare)

    def _compare(self) -> None:
        record = self._debug_record()
        if self._machine.word(record + R_STATE * self._word_size) & 0xFFFFFFFF != RT_CONSISTENT:
            return
        self._machine.untrap(self._debug_state, self._state_changed)
        self._machine.uc.hook_del(self._writes)
        self.is_loaded = True
        if self.refusal or self.obstacle or not self.scope:
            return
        loaded = list(self._link_map(record))
        predicted = [module.path.resolve() for module in self.scope.modules]
        if loaded != predicted or not self.fixup_check:
            message = f"ld.so loads {self._listed(loaded)}, the model {self._listed(predicted)}"
            self.disagreements.append(message)
            return
        self.disagreements += self.fixup_check.differences(self._held)
        self.fixup_check.watch_bindings()
        bases, word = self.fixup_check.relocator.bases, self._machine.word
        self._awaited += initialisers(self.scope, bases, word, by_libc=False)
        self._due_before_entry = len(self._awaited)
        self._awaited += initialisers(self.scope, bases, word, by_libc=True)
        for function in {function for _, function in self._awaited}:
            self._machine.trap(function, partial(self._entered, function))

    def _debug_record(self) -> int:
        """glibc exports the record, and musl a pointer to it."""
        assert self._loader
        if records := self._loader.definitions("_r_debug"):
            return self._loader.address(records[0])
        if pointers := self._loader.definitions("_dl_debug_addr"):
            return self._machine.word(self._loader.address(pointers[0]))
        raise Unmodelled("the interpreter exports neither _r_debug nor _dl_debug_addr")

    def _link_map(self, record: int) -> Iterator[Path]:
        entry = self._machine.word(record + R_MAP * self._word_size)
        for _ in range(MOST_MODULES):
            if not entry:
                return
            region = self._machine.memory.at(self._machine.word(entry + L_LD * self._word_size))
            yield Path(region.path if region else "")
            entry = self._machine.word(entry + L_NEXT * self._word_size)

    def _listed(self, paths: list[Path]) -> str:
        folder = self._process.launch.folder
        return " ".join(str(path).removeprefix(f"{folder}/") for path in paths)

    def _entered(self, function: int) -> None:
        """Only calls from the system's code count, as the program may call an initialiser too."""
        try:
            caller = self._machine.memory.at(self._machine.cpu.return_point(self._machine)[0])
        except BadAddress:
            return
        if caller and self._process.files.is_system(caller.path):
            self._called.append(function)

    def order_of_initialisers(self, reached_entry: bool) -> Iterator[str]:
        """Yields a message if the order was not as predicted. The run may end before all are
        called."""
        calls = iter(self._called)
        for number, (module, function) in enumerate(self._awaited):
            if function not in calls:
                due = {function for _, function in self._awaited[:number]}
                if set(self._called) - due or (reached_entry and number < self._due_before_entry):
                    yield f"an initialiser of {module} is not called when the model expects it"
                return
