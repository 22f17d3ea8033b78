"""Finds the GOT slots, PLT entries and thunks that the output really uses.

A *route* leads from a relocation, or from a dynamic symbol, through such entries to its target. If
every relocation could be followed, then any other entry that the linker made is unused.
"""

from collections.abc import Container
from functools import cached_property
from itertools import chain

import numpy as np

from linkmodel.arch.table import Base, Operand
from linkmodel.formats.elf.abi import STT
from linkmodel.formats.elf.tables import NONE, Numbers, wrapped
from linkspec.backends.elf.audit.decode.stubs import Stub
from linkspec.backends.elf.audit.decode.tracing import Trace
from linkspec.backends.elf.audit.inputs.pieces import Reference
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.sites.relocations import is_other_copy, wraps_round
from linkspec.recover.pattern import Span

_INDEX_PAIRS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)
_FUNC = STT.FUNC.value


def columns(spans: list[Span]) -> tuple[Numbers, Numbers]:
    """Turn spans into an array of their starts and an array of their sizes."""
    edges = wrapped(chain.from_iterable(spans))
    return edges[::2], edges[1::2] - edges[::2]


class Routes:
    def __init__(self, recovery: Recovery, wrong: Container[Reference], is_complete: bool) -> None:
        self.recovery, self.solver, self.memory = recovery, recovery.solver, recovery.memory
        self.is_complete = is_complete
        """Whether every relocation was checked, so that no route is missing."""
        self.slots: dict[int, int] = {}
        """The size of each GOT slot, by its address. A TLS descriptor is one slot of two words."""
        self.stubs: dict[int, Stub] = {}
        """The PLT entries, by address."""
        self.users: dict[int, tuple[str, Reference | None]] = {}
        """For each PLT entry that is used correctly: its function's name, and one site that uses
        it, or None if a dynamic symbol does."""
        self.taken: set[int] = set()
        """The PLT entries whose address is taken, so that an indirect branch may reach them."""
        self.thunks: dict[int, Reference] = {}
        """One site that uses each thunk, by the thunk's address."""
        self.fields: set[int] = set()
        """The addresses of the solver's sites that a dynamic relocation may fill in."""
        self.other_copies: list[Span] = []
        """Duplicates of merged entries, where a site uses another copy than the one placed."""
        self.unchecked: list[Reference] = []

        solver, self._may_patch_code = self.solver, self.memory.image.has_text_relocations
        for site, trace in solver.sites():
            is_right = solver.agrees(site, trace) or wraps_round(solver, site, trace)
            if is_right or site in wrong:
                self._follow(site, trace, is_right)
            elif trace.trouble or not is_other_copy(recovery, site, trace):
                self.unchecked.append(site)
            else:
                self._follow(site, trace, True)
                if site.goal and site.goal.is_shareable and trace.claim is not None:
                    self.other_copies.append((trace.claim, trace.claim + site.goal.size))
        self._follow_symbols()

    def _follow(self, site: Reference, trace: Trace, is_right: bool) -> None:
        reading, word = trace.reading, self.memory.slot_size
        if not (site.is_call and site.type.size < word and not self._may_patch_code):
            self.fields.add(self.solver.address(site.piece, site.offset))
        if reading is None:
            return
        if (slot := reading.slot) is not None:
            subject = (reading.steps[0] if reading.steps else site).type.operand
            is_descriptor = subject is Operand.TLS_DESCRIPTOR and not reading.is_rewritten
            self.slots[slot] = 2 * word if is_descriptor else word
            if subject in _INDEX_PAIRS and not reading.is_rewritten:
                self.slots[slot + word] = word
        for thunk in reading.thunks:
            self.thunks.setdefault(thunk, site)
        if trace.stub is not None and self._add_stub(trace.stub) and is_right:
            self.users.setdefault(trace.stub, (site.target.name, site))
            is_direct = site.is_call and slot is None and site.type.base is Base.PLACE
            if not (is_direct and site.piece.section and site.piece.section.is_code):
                self.taken.add(trace.stub)

    def _add_stub(self, address: int) -> bool:
        if address not in self.stubs:
            stub = self.solver.tracer.stub_at(address)
            if stub is None or not stub.is_understood:
                return False
            self.stubs[address] = stub
            self.slots.setdefault(stub.slot, self.memory.slot_size)
        return True

    def _follow_symbols(self) -> None:
        """Add the canonical PLT entries, of imports and of IFUNCs that are exported as
        functions."""
        symbols = self.memory.image.symbols
        if not symbols:
            return
        targets = self.recovery.plan.target_columns
        ifuncs = {targets.names[n].name for n in targets.name[self.ifuncs].tolist() if n != NONE}
        for symbol in symbols:
            is_stub = symbol.type == _FUNC and symbol.name in ifuncs if symbol.shndx else True
            if is_stub and symbol.value and self._add_stub(symbol.value):
                self.users.setdefault(symbol.value, (symbol.name, None))
                self.taken.add(symbol.value)

    @cached_property
    def ifuncs(self) -> Numbers:
        """The numbers of the input symbols that resolve to an IFUNC defined in an object."""
        targets = self.recovery.plan.target_columns
        return np.flatnonzero((targets.type == STT.GNU_IFUNC.value) & (targets.section != NONE))

    @cached_property
    def resolvers(self) -> set[int]:
        """The addresses of the resolvers of those IFUNCs, as far as they were placed."""
        plan, targets = self.recovery.plan, self.recovery.plan.target_columns
        sections = plan.inputs.listed(targets.section[self.ifuncs])
        return {
            self.solver.address(piece, offset)
            for section, offset in zip(sections, targets.value[self.ifuncs].tolist(), strict=True)
            if (piece := self.recovery.inventory.whole(section)) and piece in self.solver.places
        }
