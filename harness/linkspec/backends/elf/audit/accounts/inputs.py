"""Marks the bytes that come from the inputs as checked: sections, merged entries, unwind records.

No more comparing is needed here. A piece was given its address only because its bytes match there,
and each of its relocations has been checked at that address.
"""

import numpy as np

from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.records import WORD
from linkspec.backends.elf.audit.accounts.routes import Routes, columns
from linkspec.backends.elf.audit.inputs.confirmed import Confirmed
from linkspec.backends.elf.audit.inputs.pieces import Role
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.ownership import (
    Freedom,
    checked,
    free,
    unchecked,
)
from linkspec.backends.elf.audit.tally import Faults
from linkspec.recover.pattern import Span
from linkspec.results import UNCHECKED_RELOCATION, Owned

_WHOLE = (Role.SECTION, Role.COMMON, Role.ENTRY)


def own_inputs(routes: Routes) -> Faults:
    recovery, solver, tls = routes.recovery, routes.solver, routes.memory.tls
    spans = [*routes.other_copies]
    for piece, (start, end) in solver.occupancy.spans.items():
        if piece.role is Role.COPY:
            yield free(Freedom.COPIED, start, end - start)
        elif piece.unit is None and piece.role in _WHOLE:
            if piece.is_thread_local and tls:  # `.tbss` has no bytes in the file.
                end = min(end, tls.vaddr + tls.filesz)
            if start < end:
                spans.append((start, end))
    yield from _own_unwind_records(recovery, spans)
    yield checked(*columns(spans))
    if recovery.confirmed:
        yield _own_fixed_units(recovery, recovery.confirmed)
    for site in routes.unchecked:
        start, end = (solver.address(site.piece, offset) for offset in site.span)
        yield unchecked(UNCHECKED_RELOCATION, start, end - start)


def _own_unwind_records(recovery: Recovery, spans: list[Span]) -> Faults:
    """Add the span of each FDE that the solver placed, and of its CIE, including their padding."""
    solver, frames, read = recovery.solver, recovery.frames, recovery.memory.read
    records, is_cie = set(), {}
    for fde, cie in recovery.inventory.unwindings:
        if (address := solver.places.get(fde)) is None:
            continue
        place = frames.cie_of(address)
        if (cie, place) not in is_cie:
            fits = solver.places.get(cie) == place or frames.fits(cie, place)
            is_cie[cie, place] = fits and not any(read(place + WORD.size, WORD.size))
        records.add(address)
        if is_cie[cie, place]:
            records.add(place)
        else:
            yield unchecked(
                "an FDE whose CIE differs from the input's CIE", address, PC_BEGIN_OFFSET
            )
    for address in records:
        length = int.from_bytes(read(address, WORD.size), "little")
        spans.append((address, address + WORD.size + length))


def _own_fixed_units(recovery: Recovery, confirmed: Confirmed) -> Owned:
    """Mark the units that the bulk check confirmed. An unwind record includes its padding."""
    units = np.flatnonzero(confirmed.is_fixed)
    address, size = confirmed.address[units], confirmed.size[units]
    records = slice(
        *units.searchsorted((confirmed.units.first_record, confirmed.units.first_entry))
    )
    size[records] = WORD.size + recovery.memory.image.numbers_at(address[records], WORD.size)
    return checked(address, size)
