"""Relocations in sections that are not loaded, such as DWARF's.

The loader never sees them, so each gets its link-time value. Debugging information may describe
code that was dropped. Such a reference gets a *tombstone*: a value that a debugger knows to
ignore.
"""

import numpy as np

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import distinct
from linkmodel.link.emit.places import Place, Value, constant
from linkmodel.link.emit.references import Reference
from linkmodel.link.emit.relocate.fields import write_fields
from linkmodel.link.emit.relocate.tls import tls_offset
from linkmodel.link.emit.state import DTP_ORIGIN, Link
from linkmodel.link.errors import Unsupported
from linkmodel.link.symbols import ResolvedSymbol


def patch_unloaded(link: Link, chosen: Numbers) -> None:
    if not len(chosen):
        return
    references = link.references
    is_address = link.has_row(lambda row: row.operand in (Operand.SYMBOL, Operand.CALL))
    is_direct = is_address[chosen] & link.is_plain[references.target[chosen]]
    link.patch_from_definitions(chosen[is_direct])

    others = chosen[~is_direct]
    # Work out the operand once for each distinct target and type.
    examples, which = distinct(references.target[others], references.row[others])
    operands = [_operand(link, link.reference(number)) for number in others[examples].tolist()]
    is_lost = np.array([operand is None for operand in operands], bool)[which]
    known = link.anchors.column([operand or constant(0) for operand in operands])
    link.patch(others[~is_lost], known.take(which[~is_lost]))

    lost = others[is_lost]
    sections = link.plan.inputs.listed(references.section[lost])
    write_fields(link, lost, numbers(map(tombstone, sections)))


def _operand(link: Link, reference: Reference) -> Value | None:
    """Returns the first term of the relocation's formula, or None if the target was dropped."""
    section, relocation, target, _ = reference
    row = link.plan.arch.relocations[relocation.type]
    if link.is_dropped(target):
        return place_in_kept_group(link, target)
    match row.operand:
        case Operand.SYMBOL if target.definition.section:
            return link.definition_of(target)  # For an IFUNC this is its own code, not its stub.
        case Operand.SYMBOL | Operand.CALL | Operand.SEGMENT_OFFSET:
            return link.address_of(target)
        case Operand.DTP_OFFSET:
            return tls_offset(link, target, DTP_ORIGIN)
        case Operand.SIZE:
            return constant(target.definition.size)
        case Operand.GOT:
            return link.got
    raise Unsupported(f"{row.name} in {section}, a section that is not loaded")


def tombstone(section: Section) -> int:
    """The value for a reference to dropped code. Zero would end a range or location list early."""
    return 1 if section.name in (".debug_ranges", ".debug_loc") else 0


def place_in_kept_group(link: Link, target: ResolvedSymbol) -> Place | None:
    """For a target in a discarded COMDAT group, returns the same place in the group that was kept.

    This applies only to sections that are not loaded. Objects share DWARF macro tables in this
    way."""
    lost = target.definition.section
    if lost is None or lost.is_loaded or lost not in link.kept_sections:
        return None
    placement = link.placements.get(link.kept_sections[lost])
    return placement.locate(target.definition.value) if placement else None
