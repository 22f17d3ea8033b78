"""Checks a PE spec's `run`: the program is emulated under the model's loader.

By default it runs twice, at its preferred base and at another. If both runs are right, it is also
run under Wine.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from linkmodel.pe.abi import DELAY_HELPER
from linkmodel.pe.liveness import RUN_AT_START
from linkmodel.pe.loader import Loader, LoadFailed, Module, has_dynamic_base
from linkmodel.pe.plan import Plan
from linkmodel.pe.tables import ImportSlot
from linkspec.backends.backend import Examination
from linkspec.backends.pe.result import PeAudit
from linkspec.backends.pe.system import THREAD_BLOCK, WINDOWS_CPU, EmulatedSpace, Kernel32
from linkspec.backends.pe.wine import check_under_wine, find_wine, suits_wine
from linkspec.facts.pe import SYSTEM_DLL
from linkspec.results import Observations
from linkspec.run.behaviour_facts import LOADER_STATUS, RunResult
from linkspec.run.cpu import on_return
from linkspec.run.freestanding.run import ModelRun
from linkspec.run.machine import Machine, abstain
from linkspec.run.subject import ABSENT
from linkspec.run.trace import LAZY, ZERO, Ended, Meaning, Slot, SlotTable, Snapshot, Visit
from linkspec.spec.pe import PeRun
from linkspec.toolchain.files import read_regular_file


def check_run(found: Examination[Plan, PeAudit]) -> RunResult:
    run = found.spec.run
    assert isinstance(run, PeRun)
    if unplanned := [name for name in found.links if name not in found.audits]:
        why = f"{unplanned[0]} was not audited, so the model's loader may not support it"
        return RunResult.not_run(why)
    seen, trace = _run_once(found, run, moves=run.base == "moved")
    images = filter(None, (audit.image for audit in found.audits.values()))
    if run.base == "moved" and not any(map(has_dynamic_base, images)):
        seen.leave_fact("run.base", "no image of this run is marked as relocatable")
    if run.base is None and not seen.findings and not seen.unchecked_facts:
        seen, moved = _run_once(found, run, moves=True)
        _lead_with("at a moved base, ", seen)
        trace = moved if seen.findings else trace
    if found.native and not seen.findings and suits_wine(run) and (wine := find_wine()):
        real = check_under_wine(wine, run, found.build.folder, list(found.audits))
        _lead_with("under Wine, ", real)
        seen.add(real)
    return RunResult(seen, trace)


def _lead_with(lead: str, seen: Observations) -> None:
    seen.findings[:] = (replace(f, message=lead + f.message) for f in seen.findings)


def _run_once(found: Examination[Plan, PeAudit], run: PeRun, moves: bool) -> RunResult:
    sections = (section for audit in found.audits.values() for section in audit.plan.kept)
    remarks = [reason.message for audit in found.audits.values() for reason in audit.reasons]
    if table := next((section for section in sections if section.group in RUN_AT_START), None):
        remarks.append(f"the start-up code runs no constructors, such as those in {table}")
    with Machine(WINDOWS_CPU) as machine:
        return WindowsRun(machine, found, run, moves).check(remarks)


class WindowsRun(ModelRun[PeAudit], EmulatedSpace):
    """Its public methods implement `Host`, the interface that the model's loader uses."""

    RULES = ("pe.import", "pe.delay-load")

    def __init__(
        self, machine: Machine, found: Examination[Plan, PeAudit], run: PeRun, moves: bool
    ) -> None:
        ModelRun.__init__(self, machine, found.build.folder, found.audits, run)
        EmulatedSpace.__init__(self, machine)
        self._system = Kernel32(self._process, lambda: self._loader)
        self._loader: Loader = Loader(self, self._system.find, moves)

    def _load_and_call(self) -> int:
        self._machine.set("gs_base", THREAD_BLOCK.start)
        try:
            program = self._loader.load(self._name)
            if program.image.is_dll:
                raise LoadFailed(f"{program.name} is a DLL, and not a program")
            self._loader.attach()
            self._start = self._snapshot()
            self._system.exit(self.call(program.base + program.image.entry))
        except LoadFailed as failure:
            self._system.complain(failure)
            return LOADER_STATUS
        except Ended as ended:
            if ended.address is not None and ended.address in THREAD_BLOCK:
                abstain("it reads its thread environment block, which the model lacks")
            raise

    def read_file(self, name: str) -> tuple[str, bytes] | None:
        """Windows looks beside the program, and ignores case."""
        home = Path(self._name).parent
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
        self._watch(lambda name: self._locate(module, name))
        if helper := self._locate(module, DELAY_HELPER):
            self._machine.trap(helper, lambda: self._visited(module))

    def _locate(self, module: Module, name: str) -> int | None:
        audit = self._audit_of(module.name)
        address = audit.address_of(name) if audit else None
        if address is None and (export := module.export(name)) and not export.forward:
            address = export.address
        return None if address is None else module.base + address

    def _address_of(self, name: str) -> int | None:
        found = (self._locate(module, name) for module in self._loader.modules.values())
        return next(filter(None, found), None)

    def _slots(self, module: Module) -> dict[ImportSlot, str]:
        audit = self._audit_of(module.name)
        served = dict.fromkeys(module.slots) | (audit.slots if audit else {})
        return {slot: i.symbol if i else str(slot.wanted) for slot, i in served.items()}

    def _snapshot(self) -> Snapshot:
        return {
            module.name: SlotTable(tuple(self._read_slots(module)), (), binds_now=False)
            for module in self._loader.modules.values()
        }

    def _read_slots(self, module: Module) -> Iterator[Slot]:
        for slot, name in self._slots(module).items():
            word = self._slot_value(module.name, slot.address)
            stub = module.image.word(slot.address) - module.image.base + module.base
            holds = LAZY if slot.is_delayed and word == stub else self._meaning(word, name)
            yield Slot(name, None, "plt" if slot.is_delayed else "got", slot.address, holds)

    def _meaning(self, word: int, likeliest: str) -> Meaning:
        """Names the definition at the address `word`. Of several names, `likeliest` is
        preferred."""
        for name, address in self._system.addresses.items():
            if address == word:
                return Meaning("definition", name, SYSTEM_DLL)
        for module in self._loader.modules.values():
            if word in self._process.modules[module.name][0]:
                audit = self._audit_of(module.name)
                exported = (name for name, _ in module.exports.names)
                asked = (likeliest, *(rebind.to for rebind in self._run.rebind))
                names = (*asked, *exported, *(audit.plan.symbols if audit else ()))
                found = next((name for name in names if word in self._places(module, name)), None)
                return Meaning("definition" if found else "other", found or "", module.name)
        return Meaning("other") if word else ZERO

    def _places(self, module: Module, name: str) -> list[int | None]:
        """The addresses that a name may mean. An export may rename a symbol, or have only an
        ordinal."""
        audit = self._audit_of(module.name)
        own = (export for export in (audit.plan.exports if audit else ()) if export.name == name)
        entries = filter(None, (module.export(export.ordinal or name) for export in own))
        return [self._locate(module, name), *(module.base + entry.address for entry in entries)]

    def _resolve(self, module: str, slot: Slot) -> int | None:
        home = self._loader.modules[module.lower()]
        (lazy,) = (each for each in self._slots(home) if each.address == slot.offset)
        try:
            address = self._loader.find(lazy.dll, lazy.wanted)
            self._loader.attach()
        except LoadFailed:
            return None
        return address

    def _visited(self, module: Module) -> None:
        """Records a call of the delay-load helper, whose second argument is the slot."""
        offset = self._process.argument(1) - module.base

        def read() -> Slot | None:
            return next((slot for slot in self._read_slots(module) if slot.offset == offset), None)

        if (before := read()) is None:
            return
        number = len(self._visits)
        self._visits.append(Visit(module.name, before, before.holds))

        def returned() -> None:
            self._visits[number] = Visit(module.name, before, (read() or before).holds)

        on_return(self._machine, returned)

    def _why_unlocated(self, name: str) -> str | None:
        for file, audit in self._audits.items():
            own = ((f, s) for f in audit.plan.objects for s in f.symbols.values() if s.name == name)
            is_live = any(f.section_of(s) in audit.plan.live for f, s in own)
            if is_live and audit.address_of(name) is None:
                return f"the audit could not tell where {file} has {name}"
        return None
