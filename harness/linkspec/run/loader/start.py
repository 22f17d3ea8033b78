"""Starting a program in the emulator under the model's loader, in place of ld.so.

`emulate(launch, start=under_model_loader)` gives the same kind of trace as any other run.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import unicorn

from linkmodel.formats.elf.abi import DT, PT
from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.formats.elf.records import encode_name
from linkmodel.formats.errors import FormatError
from linkmodel.load import module as model
from linkmodel.load.bind import Definition
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.loader import LINK_MAP_WORDS, Loader
from linkmodel.load.map import PAGE
from linkmodel.load.scope import Scope, build_scope
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.cpu import BadAddress, Callback
from linkspec.run.emulator.emulate import LinuxProcess, under_system_loader
from linkspec.run.emulator.kernel_exec import build_stack, protection
from linkspec.run.launch import Launch
from linkspec.run.machine import Machine, abstain
from linkspec.run.modules import MappedModule
from linkspec.run.trace import Ended, Ending

GAVE_UP = Ending("exit", LOADER_STATUS)
OTHER_REFUSALS = {
    "load.version": Ending("exit", 1),
    "relocation.text-is-marked": Ending("signal", "SIGSEGV"),
}


def scope_of(launch: Launch, root: Path) -> Scope:
    return build_scope(model.Start(launch.path, launch.folder, launch.env, root))


@dataclass(frozen=True)
class _Emulator:
    """The emulated machine, behind the interface that the model's loader uses."""

    machine: Machine

    def map(self, address: int, size: int, flags: int, data: bytes) -> None:
        self.machine.memory.map(address, size, protection(flags), data)

    def protect(self, address: int, size: int, flags: int) -> None:
        self.machine.memory.protect(address, size, protection(flags))

    def read(self, address: int, size: int) -> bytes:
        return self.machine.memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.machine.memory.write(address, data)

    def call(self, address: int, *arguments: int) -> int:
        return self.machine.call(address, *arguments)


def under_model_loader(process: LinuxProcess, bases: Mapping[Path, int] | None = None) -> None:
    """`bases` has each module's base by its real path. By default the model chooses them."""
    machine, launch = process.machine, process.launch
    guard = _ending_as_a_loader_would
    with guard(process):
        scope = scope_of(launch, process.files.root)
        given = {m: bases[m.path.resolve()] for m in scope.in_memory} if bases else None
        loader = Loader(scope, _Emulator(machine), given)
        loader.map()
        base = loader.bases[scope.program]
        process.system.memory.place_heap(base + max(load.end for load in process.image.loads))
        interpreter_base = loader.bases[scope.interpreter] if scope.interpreter else 0
        build_stack(machine, launch, process.image, base, interpreter_base)
        traced = [as_traced(m, loader.bases[m], launch.folder) for m in scope.in_memory]
        process.tracer.update(traced, loader=range(loader.code, loader.code + PAGE))
        _connect(machine, loader, guard(process))
        _forbid_introspection(machine, loader)
        loader.relocate()
        argc, word = machine.word(machine.sp), machine.cpu.arch.word_size
        loader.initialise((argc, machine.sp + word, machine.sp + (argc + 2) * word))
        machine.pc = base + process.image.header.entry


def under_either_loader(process: LinuxProcess) -> None:
    """Uses the system's ld.so, or the model's loader if ld.so is not installed for this CPU."""
    if process.machine.cpu.lacks_loader_of(process.image):
        under_model_loader(process)
    else:
        under_system_loader(process)


@contextmanager
def _ending_as_a_loader_would(process: LinuxProcess) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        process.system.files.stderr += encode_name(f"{refusal}\n")
        raise Ended(OTHER_REFUSALS.get(refusal.rule, GAVE_UP), str(refusal)) from None
    except (Unmodelled, FormatError, OSError) as error:
        abstain(str(error))
    except BadAddress:
        abstain("the program's tables lead the model's loader to unmapped or protected memory")


def _forbid_introspection(machine: Machine, loader: Loader) -> None:
    """A real loader writes to the dynamic section and the link maps, and the model does not. So the
    emulator abstains if the program reads them."""
    notes = [range(address, address + LINK_MAP_WORDS * loader.word) for address in loader.link_maps]
    for module in loader.modules:
        if dynamic := module.image.segment(PT.DYNAMIC):
            start, image = loader.bases[module] + dynamic.vaddr, module.image
            notes.append(range(start, start + (len(image.dynamic) + 1) * image.elf.dyn.size))

    def noticed(*_: object) -> None:
        machine.defer(partial(abstain, "it reads the loader's own records"))

    for note in filter(None, notes):
        machine.watch(unicorn.UC_HOOK_MEM_READ, noticed, None, note[0], note[-1])


def as_traced(module: model.Module, base: int, folder: Path) -> MappedModule:
    path = module.path.resolve()
    if path.is_relative_to(folder):
        return MappedModule(str(path.relative_to(folder)), module.image, base, own=True)
    name = module.image.tag_string(DT.SONAME) or path.name
    return MappedModule(name, module.image, base, own=False)


def _connect(machine: Machine, loader: Loader, guarded: Callable[[Callback], Callback]) -> None:
    """Sets the traps and registers through which the program calls the model's loader."""
    calls, entries = machine.cpu.loader, loader.entries

    def resolve() -> None:
        """The function is entered as if the call had gone straight to it."""
        target = loader.bind_lazily(*calls.resolver_request(machine))
        if calls.saved_register:
            machine.set(calls.saved_register, machine.word(machine.sp))
        machine.pc, machine.sp = target, machine.sp + calls.resolver_frame

    def tls_get_addr() -> None:
        machine.set(machine.cpu.result, loader.thread_local_address(machine.get(calls.tls_index)))
        machine.leave()

    def finalise() -> None:
        loader.finalise()
        machine.leave()

    for address, work in (
        (entries.resolver, resolve),
        (entries.tls_get_addr, tls_get_addr),
        (entries.finaliser, finalise),
    ):
        # The trap is on the second `nop`, so that a tracer at the entry sees the registers
        # unchanged. The return is never reached, but keeps Unicorn from translating past the page's
        # end.
        code = machine.cpu.nop * 2 + calls.descriptor_function
        machine.memory.write(address & ~machine.cpu.arch.state_bit, code, needs=0)
        machine.trap(address + len(machine.cpu.nop), guarded(work))
    machine.memory.write(entries.descriptor_function, calls.descriptor_function, needs=0)
    calls.set_thread_pointer(machine, loader.thread_pointer)
    machine.set(calls.finaliser, entries.finaliser if loader.scope.dialect.initialises else 0)
    if calls.global_pointer:
        (register, name), program = calls.global_pointer, loader.scope.program
        for symbol in look_up(program.image, name):
            machine.set(register, loader.relocator.address(Definition(program, symbol)))
