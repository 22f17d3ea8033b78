"""Puts back the instructions that a linker moved away to avoid an erratum of the CPU.

A branch to a veneer that holds one instruction and a branch back does just what that instruction
did. With it back in its place, the rest of the audit need not know. A faulty veneer is left as it
is, and so shows as a change to its section's bytes.
"""

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.abi import PF
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan


def without_veneers(plan: Plan, image: Image) -> bytes:
    if (find_veneers := cpu_of(plan.arch).veneers) is None:
        return image.data
    data, inputs = bytearray(image.data), None
    for load in image.loads:
        code = image.contents(load) if load.flags & PF.X else b""
        for home, veneer, size in find_veneers(code):
            inputs = inputs or b"".join(section.data for section in plan.live if section.is_code)
            there, back = code[home : home + size], code[veneer + size : veneer + 2 * size]
            if not _holds(inputs, there, veneer + size - home, back):
                start = load.offset + home
                data[start : start + size] = code[veneer : veneer + size]
    return bytes(data)


def _holds(inputs: bytes, first: bytes, distance: int, second: bytes) -> bool:
    """A compiler's loop can have the shape of a veneer."""
    found = inputs.find(first, max(-distance, 0))
    while found >= 0 and not inputs.startswith(second, found + distance):
        found = inputs.find(first, found + 1)
    return found >= 0
