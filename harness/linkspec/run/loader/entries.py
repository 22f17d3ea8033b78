"""The ways by which a program's code gets into the model's loader, and back out."""

from collections.abc import Callable

from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.load.bind import Definition
from linkmodel.load.loader import Loader
from linkspec.run.cpu import Callback
from linkspec.run.machine import Machine


def connect(machine: Machine, loader: Loader, guarded: Callable[[Callback], Callback]) -> None:
    calls, entries = machine.cpu.loader, loader.entries

    def resolve() -> None:
        """The function is entered as if the call had gone straight to it."""
        target = loader.bind_lazily(*calls.resolver_request(machine))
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
        # The first `nop` lets whoever watches the entry see the registers and the stack unchanged.
        # The return is never reached. Without it Unicorn would translate on past the page's end.
        machine.memory.write(address, machine.cpu.nop * 2 + calls.descriptor_function, needs=0)
        machine.trap(address + len(machine.cpu.nop), guarded(work))
    machine.memory.write(entries.descriptor_function, calls.descriptor_function, needs=0)
    calls.set_thread_pointer(machine, loader.thread_pointer)
    machine.set(calls.finaliser, entries.finaliser if loader.scope.dialect.initialises else 0)
    if calls.global_pointer:
        (register, name), program = calls.global_pointer, loader.scope.program
        for symbol in look_up(program.image, name):
            machine.set(register, loader.relocator.address(Definition(program, symbol)))
