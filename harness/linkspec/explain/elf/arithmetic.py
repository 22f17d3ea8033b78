"""One relocation's sum, with the link's own numbers. A sum is shown only if it gives the bytes."""

from linkmodel.arch import immediate
from linkmodel.arch.table import Base, RelocationType
from linkspec.backends.elf.audit.result import Site


def signed(value: int, bits: int = 64) -> str:
    value = immediate.signed(value, bits)
    return f"({value:#x})" if value < 0 else f"{value:#x}"


def worked(site: Site, row: RelocationType, bits: int) -> tuple[str, int] | None:
    """The equation and its result, where an address has so many bits."""
    if site.operand is None:
        return None
    addend, modulus = site.relocation.addend, 1 << bits
    operand = site.operand % modulus
    got = (operand + addend - site.field) % modulus  # The field itself tells what it counts from.
    result = row.compute(operand, addend, site.place, got)
    is_offset = row.operand.is_thread_local and row.base is Base.ZERO
    terms = f"{signed(operand, bits if is_offset else 64)} + {signed(addend)}"
    if row.base is Base.PAGE:
        terms = f"Page({terms}) - Page({site.place:#x})"
    elif row.base is not Base.ZERO:
        terms += f" - {signed(row.origin(site.place, got))}"
    result = immediate.signed(result, bits if is_offset or row.base is not Base.ZERO else 64)
    return f"{row.formula} = {terms} = {result:#x}", result


def tell_storing(row: RelocationType, place: int, stored: bytes) -> list[str]:
    lines = []
    if row.is_part:
        lines.append(f"of that, this instruction supplies {row.decode(stored):#x}")
    inside = " among the instruction's own bits" if row.immediate else ""
    return [*lines, f"stored at {place:#x}{inside}, low byte first: {stored.hex(' ')}"]
