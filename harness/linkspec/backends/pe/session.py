"""One run of a program under the model loader, with its import address tables read as meanings."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from linkmodel.pe.abi import DELAY_HELPER
from linkmodel.pe.loader import Loader, LoadFailed, Module
from linkmodel.pe.tables import ImportSlot
from linkspec.backends.pe.cpu import THREAD_BLOCK, EmulatedSpace, prepare_thread
from linkspec.backends.pe.file_facts import SYSTEM_DLL
from linkspec.backends.pe.kernel32 import Kernel32
from linkspec.backends.pe.result import Audit
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.freestanding.process import Process
from linkspec.run.freestanding.tracer import SlotTracer
from linkspec.run.machine import Ended, Machine, abstain
from linkspec.run.subject import ABSENT
from linkspec.run.trace import LAZY, ZERO, Got, Meaning, Slot, Snapshot, Trace, Visit
from linkspec.spec.run_facts import Run
from linkspec.toolchain.links import read_regular_file


class Session(EmulatedSpace):
    """To the loader it is the host, and to the tracer the loader. `audits` has every image."""

    def __init__(
        self, machine: Machine, folder: Path, audits: Mapping[str, Audit], run: Run, moves: bool
    ) -> None:
        super().__init__(machine)
        self._machine = machine
        self._folder, self._audits, self._run = folder, audits, run
        self._program = list(audits)[-1]
        self._process = Process(machine)
        self._system = Kernel32(self._process, lambda: self._loader)
        self._loader: Loader = Loader(self, self._system.find, moves)
        self.tracer = SlotTracer(self._process, self, run, self._program, unprotects=True)

    def trace(self) -> Trace:
        return self.tracer.finish(self._process.run(self._start))

    def _start(self) -> int:
        prepare_thread(self._machine)
        try:
            program = self._loader.load(self._program)
            if program.image.is_dll:
                raise LoadFailed(f"{program.name} is a DLL, and not a program")
            self._loader.attach()
            self.tracer.started()
            self._system.exit(self.call(program.base + program.image.entry))
        except LoadFailed as failure:
            self._system.complain(failure)
            return LOADER_STATUS
        except Ended as ended:
            if ended.address is not None and ended.address in THREAD_BLOCK:
                abstain("it reads its thread environment block, which the model lacks")
            raise

    def read_file(self, name: str) -> tuple[str, bytes] | None:
        """Windows looks beside the program, and minds no case."""
        home = Path(self._program).parent
        wanted = {name.lower(), str(home / name).lower()}
        known = next((n for n in (*self._audits, *self._run.replace) if n.lower() in wanted), None)
        file = self._run.replace.get(known, known) if known else ABSENT
        data = None if file == ABSENT else read_regular_file(self._folder / file)
        return (known, data) if known and data is not None else None

    def call(self, address: int, *arguments: int) -> int:
        return self._machine.call(address, *arguments)

    def mapped(self, module: Module) -> None:
        span = range(module.base, module.base + module.image.size)
        self._process.modules[module.name] = span, module.base
        self.tracer.watch(lambda name: self._locate(module, name))
        if helper := self._locate(module, DELAY_HELPER):
            self._machine.trap(helper, lambda: self._visited(module))

    def _audit(self, module: Module) -> Audit | None:
        return self._audits.get(self._run.replace.get(module.name, module.name))

    def _locate(self, module: Module, name: str) -> int | None:
        audit = self._audit(module)
        address = audit.address_of(name) if audit else None
        if address is None and (export := module.export(name)) and not export.forward:
            address = export.address
        return None if address is None else module.base + address

    def address_of(self, name: str) -> int | None:
        found = (self._locate(module, name) for module in self._loader.modules.values())
        return next(filter(None, found), None)

    def _slots(self, module: Module) -> dict[ImportSlot, str]:
        audit = self._audit(module)
        served = dict.fromkeys(module.slots) | (audit.slots if audit else {})
        return {slot: i.symbol if i else str(slot.wanted) for slot, i in served.items()}

    def snapshot(self) -> Snapshot:
        return {
            module.name: Got(tuple(self._read_slots(module)), (), binds_now=False)
            for module in self._loader.modules.values()
        }

    def _read_slots(self, module: Module) -> Iterator[Slot]:
        for slot, name in self._slots(module).items():
            word = int.from_bytes(self._memory.read(module.base + slot.address, 8, 0), "little")
            stub = module.image.word(slot.address) - module.image.base + module.base
            holds = LAZY if slot.is_delayed and word == stub else self._meaning(word, name)
            yield Slot(name, None, "plt" if slot.is_delayed else "got", slot.address, holds)

    def _meaning(self, word: int, likeliest: str) -> Meaning:
        for name in (name for name, address in self._system.addresses.items() if address == word):
            return Meaning("definition", name, SYSTEM_DLL)
        for module in self._loader.modules.values():
            if word in self._process.modules[module.name][0]:
                audit, exported = self._audit(module), (name for name, _ in module.exports.names)
                asked = (likeliest, *(rebind.to for rebind in self._run.rebind))
                names = (*asked, *exported, *(audit.plan.symbols if audit else ()))
                found = next((name for name in names if word in self._places(module, name)), None)
                return Meaning("definition" if found else "other", found or "", module.name)
        return Meaning("other") if word else ZERO

    def _places(self, module: Module, name: str) -> list[int | None]:
        """An export may stand for another symbol, and may have only an ordinal."""
        audit = self._audit(module)
        own = (export for export in (audit.plan.exports if audit else ()) if export.name == name)
        entries = filter(None, (module.export(export.ordinal or name) for export in own))
        return [self._locate(module, name), *(module.base + entry.address for entry in entries)]

    def original(self, module: str, slot: Slot) -> int | None:
        home = self._loader.modules[module.lower()]
        if slot.holds != LAZY:
            return self._machine.word(home.base + slot.offset)
        (lazy,) = (each for each in self._slots(home) if each.address == slot.offset)
        try:
            address = self._loader.find(lazy.dll, lazy.wanted)
            self._loader.attach()
        except LoadFailed:
            return None
        return address

    def _visited(self, module: Module) -> None:
        """The delay-load helper is entered, with the slot as its second argument."""
        machine, offset = self._machine, self._process.argument(1) - module.base

        def read() -> Slot | None:
            return next((slot for slot in self._read_slots(module) if slot.offset == offset), None)

        if (before := read()) is None:
            return
        visits, number = self._process.visits, len(self._process.visits)
        visits.append(Visit(module.name, before, before.holds))
        back, sp = machine.cpu.return_point(machine)

        def returned() -> None:
            if machine.sp == sp:
                machine.untrap(back, returned)
                visits[number] = Visit(module.name, before, (read() or before).holds)

        machine.trap(back, returned)
