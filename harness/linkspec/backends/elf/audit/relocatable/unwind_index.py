"""Accounts for the entries that GNU ld adds to `.ARM.exidx`, even under `-r`."""

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.plan import Plan
from linkmodel.link.unwind_index import CANNOT_UNWIND, ENTRY
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.tally import Faults


def own_end_marks(plan: Plan, output: ElfFile, search: Search) -> Faults:
    """Mark as checked each EXIDX_CANTUNWIND entry that follows an input's entries, and points to
    the end of the code that those describe."""
    if not (index := plan.arch.unwind_index):
        return
    places = search.likely | search.firm
    for part, (host, offset) in places.items():
        mark = host.data[(at := offset + part.size) : at + ENTRY.size]
        if part.type != index.section_type or len(mark) < ENTRY.size:
            continue
        code = plan.live[part].sections[part.link]
        sites = [site for site in host.relocations if 0 <= site.offset - at < ENTRY.size]
        if [(site.offset, site.type) for site in sites] == [(at, index.offset_type)]:
            symbol, (distance, how) = output.symbols[sites[0].symbol], ENTRY.unpack(mark)
            start = output.section_of(symbol), symbol.value + signed(distance, 31) - code.size
            if how == CANNOT_UNWIND and distance >> 31 == 0 and start == places.get(code):
                yield checked(host.offset + at, ENTRY.size, in_file=True)
