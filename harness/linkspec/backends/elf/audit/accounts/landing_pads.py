"""Checks that the linker's own code has landing pads, if the output claims IBT or BTI.

The compiler puts a landing pad in each function that an indirect branch may reach. The linker must
put one in each PLT entry whose address is taken, at the code that a lazy slot first points to, and
at the target of each indirect branch in its own thunks.
"""

from collections.abc import Container

from linkmodel.formats.elf.properties import FEATURES, claims_landing_pads
from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "plt.landing-pads"


def check_landing_pads(routes: Routes, lazy: Container[int]) -> Faults:
    memory, solver = routes.memory, routes.solver
    if not ((routes.users or routes.thunks) and claims_landing_pads(memory.image)):
        return
    pads, feature = memory.cpu.linkage.landing_pads, FEATURES[memory.arch.machine].names[0]
    if pads is None:
        message = f"the output claims {feature}, and the landing pads of its PLT are unchecked"
        yield Reason(Code.UNCHECKED_TABLE, message, ".plt")
        return

    def code(address: int) -> bytes:
        return memory.read(address, memory.cpu.longest)

    lacks = f"is no landing pad, though the output claims {feature}"
    for address, (name, _) in routes.users.items():
        entry, slot = f"the PLT entry of {name} at {address:#x}", routes.stubs[address].slot
        if not code(address).startswith(pads.for_calls):
            first = memory.cpu.decode(code(address))
            if address in routes.taken:
                details = ("it stands for the function, or is called through a register",)
                yield Fault(_RULE, f"{feature} entry", f"{entry} {lacks}", details)
            elif first and first.operations == ():
                # Only direct calls reach this entry, so it needs no landing pad. But a no-op in the
                # pad's place is unexplained, and may be a damaged pad.
                message = f"{entry} has a no-op in place of the landing pad that {feature} asks for"
                yield Reason(Code.UNCHECKED_TABLE, message, ".plt")
        unbound = memory.number(slot) or 0
        if slot in lazy and not code(unbound).startswith(pads.for_jumps):
            message = f"the lazy slot of {name} holds {unbound:#x}, which {lacks}"
            yield Fault(_RULE, f"{feature} lazy", message)
    for address, site in routes.thunks.items():
        thunk = solver.tracer.stubs.thunk(address)
        if thunk is None or not thunk.is_indirect or not memory.load_at(thunk.destination.number):
            continue
        if not code(destination := thunk.destination.number).startswith(pads.for_jumps):
            message = f"the thunk at {address:#x} jumps to {destination:#x}, which {lacks}"
            details = (f"used by  {describe.site(solver, site)}",)
            yield Fault(_RULE, f"{feature} thunk", message, details, str(site))
