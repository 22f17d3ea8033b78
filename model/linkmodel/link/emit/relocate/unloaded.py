"""References from sections that are not loaded, such as DWARF's.

No loader sees them, so each gets its link-time value. Debugging information describes dropped code
too, and such a reference gets a value that a debugger knows to ignore.
"""

from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.file import Section
from linkmodel.link.emit.places import Place, Value, constant
from linkmodel.link.emit.relocate.words import tls_offset
from linkmodel.link.emit.state import DTP_ORIGIN, Link, Patch, Reference
from linkmodel.link.errors import Unsupported
from linkmodel.link.symbols import ResolvedSymbol


def patch_unloaded(link: Link, reference: Reference, row: RelocationType) -> None:
    section, relocation, target, place = reference
    operand: Value
    if link.is_dropped(target):
        twin = kept_twin(link, target)
        if twin is None:
            place.write(row.encode(tombstone(section), place.read(row.size)))
            return
        operand = twin
    elif row.operand is Operand.SYMBOL and target.definition.section:
        # For an IFUNC this is its own code, not its stub.
        operand = link.definition_of(target, relocation.addend)
    elif row.operand in (Operand.SYMBOL, Operand.CALL):
        operand = link.address_of(target, relocation.addend)
    elif row.operand is Operand.DTP_OFFSET:
        operand = tls_offset(link, target, DTP_ORIGIN)
    elif row.operand is Operand.SIZE:
        operand = constant(target.definition.size)
    elif row.operand is Operand.GOT:
        operand = link.got
    else:
        raise Unsupported(f"{section} is not loaded, yet uses {row.name}")
    link.patches.append(Patch(reference, row, operand))


def tombstone(section: Section) -> int:
    """The value for a reference to dropped code. Zeros would end a range or location list."""
    return 1 if section.name in (".debug_ranges", ".debug_loc") else 0


def kept_twin(link: Link, target: ResolvedSymbol) -> Place | None:
    """The same place in the COMDAT group that won. Files share their macro tables this way."""
    lost = target.definition.section
    if lost is None or lost.is_loaded or lost not in link.twins:
        return None
    placement = link.placements.get(link.twins[lost])
    return placement.locate(target.definition.value) if placement else None
