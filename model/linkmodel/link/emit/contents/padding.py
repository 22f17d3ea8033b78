"""Aligns code on a CPU whose linkers may delete instructions (rule layout.alignment).

There the assembler cannot know how much padding an alignment will need. It writes the most that
could be needed, and marks it. Even a linker that shortens nothing else must delete the surplus.
"""

from linkmodel.formats.elf.file import Section
from linkmodel.formats.errors import FormatError
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link


def copy_with_exact_padding(link: Link, output: OutputSection, section: Section) -> Placement:
    """The section starts as strictly aligned as anything in it, so no address is needed."""
    runs = sorted(
        (r.offset, r.addend) for r in section.relocations if r.type == link.cpu.padding_type
    )
    strictest = max([section.align, *(_alignment(size) for _, size in runs)])
    placement = Placement([0], [output.reserve(0, strictest)])
    for offset, size in runs:
        if not placement.starts[-1] <= offset <= offset + size <= section.size:
            raise FormatError(f"{section}: the padding at {offset:#x} overlaps, or lies outside it")
        output.append(section.data[placement.starts[-1] : offset])
        needed = -output.size % _alignment(size)
        if needed > size:
            raise FormatError(f"{section}: the padding at {offset:#x} is too short to align it")
        output.append(link.cpu.nops(needed))
        placement.starts.append(offset + size)
        placement.places.append(output.reserve(0))
    output.append(section.data[placement.starts[-1] :])
    return placement


def _alignment(padding: int) -> int:
    """The next power of two."""
    return 1 << padding.bit_length()
