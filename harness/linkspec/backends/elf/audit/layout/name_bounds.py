"""The range of values that each linker-defined symbol may have, given the recovered layout.

Linkers differ on exactly where `_end` or `_etext` lies, so only what its name promises is required.
"""

from collections.abc import Callable

import numpy as np

from linkmodel.formats.elf.abi import PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_down, align_up
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.recover.pattern import Span


def bounds_of(recovery: Recovery, name: str) -> Span | None:
    """The least and the greatest value that the symbol may have, or None if any will do."""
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
