"""The fields of the headers that hold addresses, and the names that the linker makes.

Linkers differ on where exactly `_end` or `_etext` lies. Each is held only to what its name says.
"""

from collections.abc import Callable

import numpy as np

from linkmodel.formats.elf.abi import PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_down, align_up
from linkspec.backends.elf.audit.decode.values import Value
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.seeds import header_fields
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Span

_RULE = "resolution.linker-made"


def check_header_fields(recovery: Recovery) -> Faults:
    solver = recovery.solver
    for field, holds, target in header_fields(recovery.plan, recovery.memory.image):
        goal, distance = recovery.inventory.goal(target)
        if goal is None or goal not in solver.places:
            continue
        address = solver.address(goal, distance) & solver.memory.mask

        start = solver.start_of(goal, distance, holds) if holds and goal in solver.guessed else None
        if holds == address or (start is not None and solver.fits(goal, start)):
            continue
        rule = "layout.init-order" if field.startswith("DT_") else "structure.entry"
        here = solver.memory.here
        is_at = "nothing" if holds is None else describe.value(solver, Value(holds, here))
        should = f"{address:#x}  {describe.definition(target.name, target.definition)}"
        details = f"reaches  {is_at}", f"should   {should}"
        yield Fault(rule, field, f"{field} is not {target.name}", details)


def check_made_names(recovery: Recovery) -> Faults:
    solver = recovery.solver
    for name, piece in list(recovery.inventory.names.items()):
        usual = recovery.plan.arch.gnu_aliases.get(name, name)
        bounds = bounds_of(recovery, usual) if solver.is_certain(piece) else None
        if bounds and not bounds[0] <= solver.places[piece] <= bounds[1]:
            low, high = bounds
            wanted = f"{low:#x}" if low == high else f"between {low:#x} and {high:#x}"
            message = f"{name} is {solver.places[piece]:#x}, and should be {wanted}"
            yield Fault(_RULE, name, message, describe.placed_by(solver, piece))


def bounds_of(recovery: Recovery, name: str) -> Span | None:
    """The least and the greatest value that a name of the linker's may have."""
    image, page = recovery.memory.image, recovery.plan.arch.page_size
    lowest = align_down(min(load.vaddr for load in image.loads), page)
    highest = align_up(max(load.end for load in image.loads), page)

    def spans(wanted: Callable[[Section], object]) -> list[Span]:
        numbers, *edges = recovery.certain_sections
        starts, ends = (column.view(np.uint64).tolist() for column in edges)
        rows = zip(recovery.plan.inputs.listed(numbers), starts, ends, strict=True)
        found = [
            (start, end)
            for section, start, end in rows
            if start != end and not section.flags & SHF.TLS.value and wanted(section)
        ]
        for section, words in recovery.inventory.words.items():
            certain = filter(recovery.solver.is_certain, words) if wanted(section) else ()
            found += map(recovery.solver.occupancy.spans.__getitem__, certain)
        return found

    def end_of(wanted: Callable[[Section], object]) -> int:
        return max((end for _, end in spans(wanted)), default=lowest)

    is_data_end = name.lstrip("_") in ("end", "edata")
    if is_data_end and not spans(lambda s: s.name in (".data", ".bss")):
        # An empty section is in no segment, yet lies where the next one would start.
        highest += 2 * (recovery.plan.command.max_page_size or recovery.plan.arch.max_page_size)

    match name:
        case "__ehdr_start":
            header = next((load.vaddr for load in image.loads if load.offset == 0), None)
            return None if header is None else (header, header)
        case "_DYNAMIC":
            dynamic = image.segment(PT.DYNAMIC)
            return (dynamic.vaddr, dynamic.vaddr) if dynamic else None
        case "_GLOBAL_OFFSET_TABLE_":
            # It is only a base to count from, and a script may put an empty table anywhere.
            return None if recovery.plan.script.lays_out else (lowest, highest)
        case "__dso_handle":
            return lowest, highest
        case "__executable_start":
            return lowest, min((start for start, _ in spans(bool)), default=highest)
        case "etext" | "_etext" | "__etext":
            return end_of(lambda s: s.is_code and s.name.startswith(".text")), highest
        case "edata" | "_edata":
            return end_of(lambda s: s.name == ".data"), highest
        case "__bss_start":
            zeros = spans(lambda s: s.name == ".bss" and s.type == SHT.NOBITS)
            if not zeros:
                return None
            # Start-up code may clear everything from here on.
            data = (end for _, end in spans(lambda s: s.name == ".data") if end <= min(zeros)[0])
            return max(data, default=lowest), min(zeros)[0]
        case "end" | "_end":
            places, pieces = recovery.solver.places, recovery.inventory.commons.values()
            commons = (places[piece] + piece.size for piece in pieces if piece in places)
            return max(end_of(lambda s: s.name.startswith((".bss", ".data"))), *commons, 0), highest
    return None
