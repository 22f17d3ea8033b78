"""Applies the relocations and fills in the tables, now that everything has an address.

Read `apply_patches` first. `choose_states` is only for Arm, and `_high_parts` only for RISC-V.
"""

import numpy as np

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import PT, STT
from linkmodel.formats.elf.tables import NONE, Numbers, positions, unsigned
from linkmodel.link.emit.relocate.fields import write_fields
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed


def choose_states(link: Link) -> None:
    """Sets or clears bit 0 of each operand, which selects Thumb (rule relocation.interworking)."""
    patches, targets = link.patches, link.references.target
    chosen = patches.is_wanted & link.has_row(lambda row: row.states is not None)
    if not chosen.any():
        return
    # A PLT entry counts as a function, whatever the type of its symbol.
    is_entry = link.targets.names_where(lambda target: target.preemptible)
    types = np.where(is_entry, STT.FUNC.value, link.targets.type)
    for row, own in link.by_row(chosen.nonzero()[0]):
        assert row.states
        value = link.anchors.values(patches.operand.take(own))
        wanted = row.states.symbol(value, types[targets[own]], link.references.addend[own])
        patches.operand.offset[own] += wanted - value


def apply_patches(link: Link) -> None:
    """Fills in the field of every patch (rules relocation.value and relocation.overflow).

    A relocation's row computes a value from the operand (S, L or G + GOT, as the scan chose), the
    addend A and the place P, checks that the value fits, and stores it in the field. Here each of
    those is an array, with one number for each reference, so a row does all its references at
    once."""
    got = link.got.value
    operand = link.anchors.values(link.patches.operand)
    addend, place = link.references.addend, link.anchors.values(link.references.place)
    value = np.zeros_like(place)

    patched, bits = link.patches.is_wanted.nonzero()[0], 8 * link.plan.arch.slot_size
    overflows: list[int] = []
    for row, own in sorted(link.by_row(patched), key=lambda g: g[0].operand is Operand.PAIRED):
        if row.operand is Operand.PAIRED:  # These come last, as they use the others' values.
            operand[own] = value[_high_parts(link, own)]
        elif row.operand is Operand.SEGMENT_OFFSET:
            operand[own] = [_offset_in_segment(link, n, operand.item(n)) for n in own.tolist()]
        value[own] = result = row.compute(operand[own], addend[own], place[own], signed(got, 64))
        overflows += own[~(row.fits(signed(result, bits)) & row.is_aligned(result))].tolist()
    if overflows:
        raise LinkFailed(*(_overflow(link, n, operand.item(n), got) for n in sorted(overflows)))
    write_fields(link, patched, value[patched])


def _high_parts(link: Link, low_parts: Numbers) -> Numbers:
    """Returns the reference that has the high half of the distance, for each of these low halves.

    On RISC-V the symbol of a low half is a label on the instruction with the high half."""
    is_high_part = link.patches.is_wanted & link.has_row(lambda row: row.is_high_part)
    high_parts = is_high_part.nonzero()[0][::-1]  # Of two at one place, the later one holds.
    named = link.patches.operand.take(low_parts)
    found = positions(named.keys, link.references.place.take(high_parts).keys)
    if len(lost := low_parts[found == NONE]):
        reference, why = link.reference(lost.item(0)), "does not name the high half of a distance"
        raise LinkFailed(link.refusal(reference, ErrorKind.BAD_INPUT, "relocation.value", why))
    return high_parts[found]


def _offset_in_segment(link: Link, number: int, address: int) -> int:
    """Returns how far a reference's symbol lies from the start of its segment."""
    reference = link.reference(number)
    starts = [s.vaddr for s in link.segments if s.type == PT.LOAD and s.vaddr <= address <= s.end]
    if not starts or link.address_of(reference.target).is_absolute:
        why = "counts from the segment of a symbol that is in none"
        raise LinkFailed(link.refusal(reference, ErrorKind.BAD_INPUT, "relocation.value", why))
    return address - max(starts)


def _overflow(link: Link, number: int, operand: int, got: int) -> LinkError:
    reference = link.reference(number)
    row, addend = link.plan.arch.relocations[reference.relocation.type], reference.relocation.addend
    if operand + addend < 0 and row.operand not in (Operand.TP_OFFSET, Operand.DTP_OFFSET):
        operand = unsigned(operand)  # Columns are signed, so a high address looks negative.
    value = row.compute(operand, addend, reference.place.value, got)
    why = f"overflows: {value:#x} {_describe_overflow(row, value)}"
    return link.refusal(reference, ErrorKind.OVERFLOW, "relocation.overflow", why)


def _describe_overflow(row: RelocationType, value: int) -> str:
    if row.immediate and not row.is_aligned(value) and row.ahead:
        return "is not the address of code that this branch can go to"
    if row.immediate and not row.is_aligned(value):
        return f"is not a multiple of {row.immediate.align}"
    return f"does not fit in {row.width} bits, {row.range.value}"


def fill_tables(link: Link) -> None:
    """Writes the contents that had to wait for addresses."""
    for place, contents in link.late_writes:
        try:
            place.write(contents())
        except OverflowError as error:
            message = f"{place.anchor.name} is too far from what it refers to"
            problem = LinkError(ErrorKind.OVERFLOW, "relocation.overflow", message)
            raise LinkFailed(problem) from error
