"""Now that there are addresses, fills in everything that waited for them."""

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Operand, RelocationType
from linkmodel.link.emit.places import Value
from linkmodel.link.emit.state import Link, Patch
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed


def apply_patches(link: Link) -> None:
    """Rules relocation.value and relocation.overflow."""
    got = link.got.value
    high_parts = _high_parts(link)

    def value_of(patch: Patch) -> int:
        reference, row, operand = patch
        start = value_of(high_parts[operand]) if row.operand is Operand.PAIRED else operand.value
        return row.compute(start, reference.relocation.addend, reference.place.value, got)

    errors = []
    bits = 8 * link.plan.arch.word_size
    for patch in link.patches:
        reference, row, _ = patch
        place, value = reference.place, value_of(patch)
        if row.fits(signed(value, bits)) and row.is_aligned(value):
            place.write(row.encode(value, place.read(row.size)))
        else:
            why = f"overflows: {value:#x} {_misfit(row, value)}"
            errors.append(link.refusal(reference, ErrorKind.OVERFLOW, "relocation.overflow", why))
    if errors:
        raise LinkFailed(*errors)


def _high_parts(link: Link) -> dict[Value, Patch]:
    """The low half of a distance names the instruction with the high half, not the target."""
    named = {operand for _, row, operand in link.patches if row.operand is Operand.PAIRED}
    if not named:
        return {}
    high_parts = (patch for patch in link.patches if patch.row.is_high_part)
    return {patch.reference.place: patch for patch in high_parts if patch.reference.place in named}


def _misfit(row: RelocationType, value: int) -> str:
    if row.immediate and not row.is_aligned(value):
        return f"is not a multiple of {row.immediate.align}"
    return f"does not fit in {row.width} bits, {row.range.value}"


def fill_tables(link: Link) -> None:
    for place, contents in link.late_writes:
        try:
            place.write(contents())
        except OverflowError as error:
            message = f"{place.anchor.name} is too far from what it refers to"
            problem = LinkError(ErrorKind.OVERFLOW, "relocation.overflow", message)
            raise LinkFailed(problem) from error
