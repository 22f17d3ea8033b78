"""Checks a Mach-O spec's `run`: the program is emulated under the model of dyld."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Literal

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.macho.abi import MH, PAGE_SIZES, WORD, S
from linkmodel.macho.cpus import CODE
from linkmodel.macho.dyld import Dyld, Halted, Module
from linkmodel.macho.file import Segment
from linkmodel.macho.image import Image
from linkmodel.macho.indirect import POINTER_TYPES, Entry, indirect_entries
from linkmodel.macho.opcodes import Fixup
from linkmodel.macho.plan import Plan
from linkspec.backends.backend import Examination
from linkspec.backends.macho.audit import MachOAudit
from linkspec.backends.macho.check_structure import unloadable
from linkspec.backends.macho.pointers import LAZY_RULE
from linkspec.backends.macho.system import System
from linkspec.facts.macho import SYSTEM_LIBRARY
from linkspec.run.behaviour_facts import RunResult
from linkspec.run.cpus import CPUS
from linkspec.run.freestanding.run import ModelRun
from linkspec.run.machine import Machine, abstain, fault
from linkspec.run.subject import ABSENT
from linkspec.run.trace import LAZY, ZERO, Ended, Ending, Meaning, Slot, SlotTable, Snapshot, Visit
from linkspec.spec.run_facts import Run
from linkspec.toolchain.files import read_regular_file


def check_run(found: Examination[Plan, MachOAudit]) -> RunResult:
    assert found.spec.run
    program = found.build.steps[-1].output
    if unplanned := [name for name in found.links if name not in found.audits]:
        why = f"{unplanned[0]} was not audited, so the model of dyld may not support it"
        return RunResult.not_run(why)
    if found.plans[program].command.type is not MH.EXECUTE:
        return RunResult.not_run(f"{program} is not an executable")
    with Machine(CPUS[found.build.cpu]) as machine:
        return DyldRun(machine, found, found.spec.run).check()


class DyldRun(ModelRun[MachOAudit]):
    RULES = ("macho.bind", LAZY_RULE)

    def __init__(self, machine: Machine, found: Examination[Plan, MachOAudit], run: Run) -> None:
        super().__init__(machine, found.build.folder, found.audits, run)
        self._cpu, self._plans = machine.cpu.arch.name, found.plans
        self._images: dict[Module, Image] = {}
        self._pointers: dict[Module, list[Entry]] = {}
        self._modules: list[Module] = []

    def _load_and_call(self) -> int:
        try:
            return self._load_and_run()
        except Halted as why:
            fault("SIGABRT", str(why))
        except UnsupportedFormat as why:
            abstain(str(why))
        except FormatError as damage:
            raise Ended(Ending("refused", str(damage))) from None

    def _load_and_run(self) -> int:
        system = System(self._process, self._bind_lazily, self._system_names())
        self._dyld = Dyld(self._name, self._read, {SYSTEM_LIBRARY: system.module})
        self._modules = self._dyld.modules
        images = {module: module.image for module in self._modules if module.image}
        for module, image in images.items():
            self._map(module, image)
        for module, image in images.items():
            for fixup in image.fixups:
                self._apply(module, fixup)
            for segment in image.segments:
                self._memory.protect(*self._pages(module, segment), segment.final_protection)
            self._watch(partial(self._locate, module))
        program = self._dyld.program
        if (entry := images[program].entry) is None:
            raise FormatError(f"{program.name} has no LC_MAIN")
        arguments = self._arguments()
        for module in (m for m in self._dyld.in_order_of_initialising() if m in images):
            image = images[module]
            for address, is_pointer in image.initialisers():
                offset = image.base + module.slide + image.number(address, 4)
                function = self._machine.word(address + module.slide) if is_pointer else offset
                self._machine.call(function, *arguments)
        self._start = self._snapshot()
        system.exit(self._machine.call(entry + program.slide, *arguments))

    def _system_names(self) -> set[str]:
        return {
            name
            for plan in (audit.layout.plan for audit in self._audits.values() if audit.layout)
            for name in plan.imported_names
            if (library := plan.symbols[name].library) and library.install_name == SYSTEM_LIBRARY
        }

    def _read(self, path: str) -> bytes | None:
        """dyld is given only the files that the spec linked."""
        file = os.path.normpath(self._run.replace.get(path, path))
        if file == ABSENT or file not in self._audits:
            return None
        return read_regular_file(self._folder / file)

    def _pages(self, module: Module, segment: Segment) -> tuple[int, int]:
        return segment.address + module.slide, segment.size + -segment.size % PAGE_SIZES[self._cpu]

    def _map(self, module: Module, image: Image) -> None:
        why = "is for another CPU" if image.file.cpu != self._cpu else next(unloadable(image), None)
        if why:
            raise FormatError(f"{module.name} {why}")
        entries = indirect_entries(image.file)
        pointers = [each for each in entries if each.section.type in POINTER_TYPES and each.name]
        if not all(image.segment_at(entry.address, WORD) for entry in pointers):
            raise FormatError(f"{module.name} has symbol pointers that are not mapped")
        for segment in (segment for segment in image.segments if segment.size):
            self._memory.map(*self._pages(module, segment), segment.protection, segment.data)
        end = max(segment.address + segment.size for segment in image.segments)
        span_of_all = range(image.base + module.slide, end + module.slide)
        self._process.modules[module.name] = span_of_all, module.slide
        self._images[module], self._pointers[module] = image, pointers

    def _arguments(self) -> tuple[int, int, int, int]:
        """Sets up the arguments of `main`: argc, argv, an empty environment and an empty `apple`
        vector."""
        machine, name = self._machine, os.fsencode(self._name) + b"\0"
        argv = machine.sp - 512
        self._memory.write(argv, (argv + 2 * WORD).to_bytes(WORD, "little") + bytes(WORD) + name)
        machine.sp = argv
        return 1, argv, argv + WORD, argv + WORD

    def _apply(self, module: Module, fixup: Fixup) -> None:
        if (value := self._dyld.value(module, fixup)) is not None:
            self._machine.set_word(fixup.address + module.slide, value)

    def _bind_lazily(self) -> None:
        """dyld_stub_binder. It preserves the registers, which hold the arguments of the call."""
        machine = self._machine
        pushed = machine.word(machine.sp), machine.word(machine.sp + WORD)
        offset, cookie = CODE[self._cpu].binder_arguments(*pushed)
        module = next((m for m in self._images if cookie in self._process.modules[m.name][0]), None)
        fixup = self._images[module].lazy_bind_at(offset) if module else None
        if module is None or fixup is None:
            raise Halted("dyld's binder is asked for no image, or for no entry of its table")
        before = self._slot(module, fixup.address, fixup.name, "plt")
        self._apply(module, fixup)
        after = self._slot(module, fixup.address, fixup.name, "plt")
        self._visits.append(Visit(module.name, before, after.holds))
        machine.sp += 2 * WORD
        machine.pc = machine.word(fixup.address + module.slide)

    def _locate(self, module: Module, name: str) -> int | None:
        if name in module.exports:
            return module.address(name)
        audit = self._audit_of(module.name)
        address = audit.layout.locate(name) if audit and audit.layout else None
        return None if address is None else address + module.slide

    def _address_of(self, name: str) -> int | None:
        return next(filter(None, (self._locate(module, name) for module in self._modules)), None)

    def _snapshot(self) -> Snapshot:
        """The slots are those that the indirect symbol table names."""
        return {
            module.name: SlotTable(tuple(self._slots(module)), (), image.is_chained)
            for module, image in self._images.items()
        }

    def _slots(self, module: Module) -> Iterator[Slot]:
        for section, address, _, name in self._pointers[module]:
            is_lazy = section.type == S.LAZY_SYMBOL_POINTERS
            yield self._slot(module, address, name or "", "plt" if is_lazy else "got")

    def _slot(self, module: Module, address: int, name: str, kind: Literal["plt", "got"]) -> Slot:
        word, image = self._slot_value(module.name, address), self._images[module]
        is_lazy = kind == "plt" and CODE[self._cpu].helper(image, word - module.slide)
        return Slot(name, None, kind, address, LAZY if is_lazy else self._meaning(word, name))

    def _meaning(self, word: int, likeliest: str) -> Meaning:
        """Names the definition at the address `word`. Of several names, `likeliest` is
        preferred."""
        for module in self._modules:
            span, _ = self._process.modules.get(module.name, ((), 0))
            audit = self._audit_of(module.name)
            atom = audit and audit.layout and audit.layout.recovery.piece_at(word - module.slide)
            own = [s.name for s in atom.symbols if not s.name.startswith("ltmp")] if atom else []
            for name in (likeliest, *own, *module.exports):
                if self._locate(module, name) == word:
                    return Meaning("definition", name, module.name)
            if word in span:
                return Meaning("other", file=module.name)
        return Meaning("other") if word else ZERO

    def _resolve(self, module: str, slot: Slot) -> int | None:
        (home,) = (each for each in self._images if each.name == module)
        lazy = (fixup for fixup in self._images[home].lazy_binds if fixup.address == slot.offset)
        return next((self._dyld.value(home, fixup) for fixup in lazy), None)

    def _why_unlocated(self, name: str) -> str | None:
        for file, audit in self._audits.items():
            is_kept = any(s.name == name for atom in self._plans[file].live for s in atom.symbols)
            if is_kept and not (audit.layout and audit.layout.locate(name)):
                return f"the audit could not tell where {file} has {name}"
        return None

    def _why_no_lazy_slot(self, module: str, name: str) -> str | None:
        plan = self._plans.get(self._run.replace.get(module, module))
        is_chained = any(m.name == module and image.is_chained for m, image in self._images.items())
        is_asked = plan and plan.command.has("-fixup_chains", "-no_fixup_chains")
        if plan and is_chained and not is_asked and name in plan.imported_names:
            return "the linker chose chained fixups, which have no lazy pointers"
        return None
