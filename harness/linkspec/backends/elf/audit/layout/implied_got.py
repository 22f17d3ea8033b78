"""The GOT's address in an output that has distances from the GOT, and no GOT.

GNU ld drops a GOT that has no entries if no code computes its address. Nothing at run time can
then tell one address from another, so any will do, as long as all the sites count from the same.
"""

from linkspec.backends.elf.audit.decode.values import NoGot
from linkspec.backends.elf.audit.inputs.inventory import GOT
from linkspec.backends.elf.audit.layout.solver import PlacementSolver


def adopt_implied_got(solver: PlacementSolver) -> bool:
    """Takes it from one site whose target has a place. The layout must then be recovered again."""
    memory = solver.memory
    lost = [site for site, trace in solver.sites() if isinstance(trace.trouble, NoGot)]
    if not lost or memory.is_got_computed or memory.stated_got is not None:
        return False
    if (named := solver.inventory.names.get(GOT)) in solver.places:
        memory.stated_got = solver.places[named]
        return True
    memory.stated_got = 0  # Each claim then falls short by the GOT's address.
    for site in lost:
        if site.goal and solver.is_certain(site.goal):
            traces = solver.trace(site.piece, solver.places[site.piece])
            claim = dict(zip(site.piece.references, traces, strict=True))[site].claim
            if claim is not None:
                memory.stated_got = solver.places[site.goal] - claim & memory.mask
                return True
    memory.stated_got = None
    return False
