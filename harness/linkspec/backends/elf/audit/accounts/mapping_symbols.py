"""Checks the Arm mapping symbols that cover the linker's own code.

`$a`, `$t` and `$d` say that Arm code, Thumb code or data follows. A debugger relies on them to
disassemble a veneer or a PLT entry, and to choose the kind of breakpoint to write there.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.tables.symtab import MAPPED, is_mapping_symbol
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_own_mapping_symbols(routes: Routes) -> Faults:
    """An output section without any mapping symbols is skipped, as they may have been stripped."""
    file, wanted = routes.recovery.hints.file, dict(_own_code(routes))
    if not (file and wanted):
        return
    marks: defaultdict[int, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for symbol in filter(is_mapping_symbol, file.symbols):
        marks[symbol.section_number][routes.memory.plain(symbol.value)].add(symbol.name[1])
    for section in (each for each in file.sections if each.is_code and each.number in marks):
        if section.name in routes.recovery.plan.script.unmapped_outputs:
            continue
        letters = marks[section.number]
        starts = sorted(letters)
        for address, letter in wanted.items():
            count = bisect_right(starts, address)
            found = letters[starts[count - 1]] if count else {letter}
            if 0 <= address - section.address < section.size and letter not in found:
                what = f"the linker's {MAPPED[letter]} at {address:#x}"
                message = f"in .symtab, {what} is marked as {MAPPED[min(found)]}"
                is_unmarked = routes.solver.occupancy.within(starts[count - 1], 1)
                fault = Fault("table.symbols", "own-mapping", message)
                yield fault.exempt("veneers-unmarked", when=is_unmarked)


def _own_code(routes: Routes) -> Iterator[tuple[int, str]]:
    """Yield the address and the right mapping letter of each veneer, PLT entry and literal word."""
    thunks = {address: routes.solver.tracer.stubs.thunk(address) for address in routes.thunks}
    for address, code in (*routes.stubs.items(), *thunks.items()):
        if code:
            (start, _), *words = code.spans
            yield start, "a" if address == start else "t"
            yield from ((word, "d") for word, _ in words)
