"""Now that there are addresses, fills in everything that waited for them."""

from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed


def apply_patches(link: Link) -> None:
    """Rules relocation.value and relocation.overflow."""
    got = link.tables[".got.plt"].address
    errors = []
    for reference, row, operand in link.patches:
        place = reference.place
        value = row.compute(operand.value, reference.relocation.addend, place.value, got)
        if row.fits(value):
            place.write(row.encode(value))
        else:
            why = f"overflows: {value:#x} does not fit in {8 * row.size} bits, {row.range.value}"
            errors.append(link.refusal(reference, ErrorKind.OVERFLOW, "relocation.overflow", why))
    if errors:
        raise LinkFailed(*errors)


def fill_tables(link: Link) -> None:
    for place, contents in link.late_writes:
        try:
            place.write(contents())
        except OverflowError as error:
            message = f"{place.anchor.name} is too far from what it refers to"
            problem = LinkError(ErrorKind.OVERFLOW, "relocation.overflow", message)
            raise LinkFailed(problem) from error
