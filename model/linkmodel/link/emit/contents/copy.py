"""Copies the input sections, and finds where each of their relocations now applies."""

from itertools import groupby

import numpy as np

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import NONE
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.emit.contents.thunks import reserve_island
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.references import References
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import Unsupported
from linkmodel.link.options.command import Output
from linkmodel.link.resolve.init_arrays import is_reversed


def copy_section(link: Link, output: OutputSection, section: Section) -> None:
    """Appends an input section to an output section, and records where it went."""
    if section.name.startswith(".zdebug"):
        raise Unsupported(f"{section}, which uses the old .zdebug compression; use -gz=zlib")
    reserve_island(link, output, section, is_after=False)
    if section.type == SHT.NOBITS:
        placement = Placement.whole(output.reserve(section.size, section.align))
    elif section.is_compressed:
        placement = Placement.whole(output.append(*_inflate(link, section)))
    elif section.may_shrink and link.plan.command.output is not Output.RELOCATABLE:
        placement = _copy_with_exact_padding(link, output, section)
    else:
        placement = Placement.whole(output.append(section.data, section.align))
    reserve_island(link, output, section, is_after=True)
    link.placements[section] = placement
    link.relocated.append(section)


def copy_array(link: Link, output: OutputSection, section: Section) -> None:
    """Appends pointers to constructors or destructors. `.ctors` ran backwards, so is reversed."""
    word = link.plan.arch.word_size
    if is_reversed(section):
        starts = list(range(0, section.size, word)) or [0]
        places = [output.append(section.data[s : s + word], word) for s in starts[::-1]]
        offsets = [place.offset for place in places[::-1]]
        link.placements[section] = Placement(output, starts, offsets)
    else:
        # Align only to a word: padding would be an entry that calls address zero.
        link.placements[section] = Placement.whole(output.append(section.data, word))
    link.relocated.append(section)


def collect_references(link: Link) -> None:
    """Makes a reference for each relocation of what was kept, once every section is placed."""
    inputs, sites, frames = link.plan.inputs, link.plan.inputs.sites, link.plan.frames
    runs = [numbers(())]
    for is_frames, sections in groupby(link.relocated, is_eh_frame):
        if is_frames:
            runs.append(frames.sites_of(link.frames))
        else:
            runs.append(inputs.sites_of(numbers(map(inputs.number_of.__getitem__, sections))))
    kept = np.concatenate(runs)

    # An FDE describes the code in its own file, even if another file's definition of the function's
    # name won.
    targets = link.targets.of_symbol[sites.symbol]
    functions = frames.function[frames.function != NONE]
    targets[functions] = sites.symbol[functions]

    section, offset = sites.section[kept], sites.offset[kept]
    row, place = link.rows.of_types(sites.type[kept]), link.placed.locate(section, offset)
    link.references = References(section, offset, row, targets[kept], sites.addend[kept], *place)


def _inflate(link: Link, section: Section) -> tuple[bytes, int]:
    data, align = inflate(link.plan.arch.elf, str(section), section.data)
    table = section.relocations.table
    offsets = np.minimum(table["offset"], len(data) + 1).astype(np.int64)
    ends = offsets + link.rows.sizes[link.rows.of_types(table["type"].astype(np.int64))]
    if align & (align - 1) or (ends > len(data)).any():
        raise FormatError(f"{section} has a bad alignment, or a relocation outside it")
    return data, align


def _copy_with_exact_padding(link: Link, output: OutputSection, section: Section) -> Placement:
    """Copies code on a CPU whose linkers may delete instructions (rule layout.alignment).

    On RISC-V the assembler cannot know how much padding an alignment will need. It writes the most
    that could be needed, and marks it with a relocation. Even a linker that shortens nothing else
    must delete the surplus. The section is given the strictest alignment of anything in it, so the
    surplus can be computed before there are addresses."""
    table = section.relocations.table
    marks = table[table["type"] == link.cpu.padding_type].tolist()
    runs = sorted((offset, size) for offset, _, _, size in marks)
    strictest = max([section.align, *(_alignment(size) for _, size in runs)])
    placement = Placement.whole(output.reserve(0, strictest))
    for offset, size in runs:
        if not placement.starts[-1] <= offset <= offset + size <= section.size:
            raise FormatError(f"{section}: the padding at {offset:#x} overlaps, or lies outside it")
        output.append(section.data[placement.starts[-1] : offset])
        needed = -output.size % _alignment(size)
        if needed > size:
            raise FormatError(f"{section}: the padding at {offset:#x} is too short to align it")
        output.append(link.cpu.nops(needed))
        placement.starts.append(offset + size)
        placement.offsets.append(output.size)
    output.append(section.data[placement.starts[-1] :])
    return placement


def _alignment(padding: int) -> int:
    """The alignment that this much padding asks for, which is the next power of two."""
    return 1 << padding.bit_length()
