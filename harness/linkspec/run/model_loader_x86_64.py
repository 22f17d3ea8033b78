"""The few instructions by which x86-64 code gets into the model's loader and back out."""

from collections.abc import Callable

from linkmodel.load.loader import DESCRIPTOR_FUNCTION, FINALISER, RESOLVER, Loader
from linkspec.run.cpu import Callback
from linkspec.run.machine import Machine

NOP, RET = b"\x90", b"\xc3"
DROP_WORD = b"\x48\x8d\x64\x24\x08"  # lea 8(%rsp), %rsp
SECOND_WORD = b"\x48\x8b\x40\x08"  # mov 8(%rax), %rax


def connect(machine: Machine, loader: Loader, guarded: Callable[[Callback], Callback]) -> None:
    def resolve() -> None:
        """The PLT pushed two words. The function takes the place of one, and `ret` goes there."""
        target = loader.bind_lazily(*machine.cpu.loader.resolver_request(machine))
        machine.set_word(machine.sp + 8, target)

    def tls_get_addr() -> None:
        machine.set("rax", loader.thread_local_address(machine.get("rdi")))

    for address, work, code in (
        (RESOLVER, resolve, DROP_WORD + RET),
        (loader.tls_get_addr, tls_get_addr, RET),
        (FINALISER, loader.finalise, RET),
    ):
        # The `nop` lets whoever watches the entry see the registers and the stack unchanged.
        machine.memory.write(address, NOP + code, needs=0)
        machine.trap(address + len(NOP), guarded(work))
    machine.memory.write(DESCRIPTOR_FUNCTION, SECOND_WORD + RET, needs=0)
    machine.set("fs_base", loader.thread_pointer)
    machine.set("rdx", FINALISER if loader.scope.dialect.initialises else 0)
