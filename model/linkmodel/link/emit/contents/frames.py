"""Builds `.eh_frame`, which says how to unwind each function, and the table that indexes it.

`.eh_frame` is a list of records. An FDE describes one function, and points back to a CIE, which has
what several FDEs share. An object has one `.eh_frame` for all its functions, so when some are
dropped their records have to be cut out one by one (rule unwind.frames).
"""

import numpy as np

from linkmodel.arch.fields import read_words, write_words
from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE, Flags, Numbers
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import by_label
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import Link
from linkmodel.link.options.command import Output

# Version 1, then how the three kinds of field are encoded: DW_EH_PE_pcrel | sdata4, udata4, and
# datarel | sdata4.
_HEADER_START = bytes([1, 0x1B, 0x03, 0x3B])
_HEADER_SIZE = 12


def add_frames(link: Link, sections: list[Section]) -> None:
    if not sections:
        return
    output = link.table(".eh_frame")
    output.align = link.plan.arch.word_size
    for section in sections:
        output.flags |= section.flags & SHF.WRITE
    _add_live_records(link, output, sections)
    if link.plan.command.output is not Output.RELOCATABLE:
        output.reserve(WORD.size)  # A length of zero ends the table.


def _add_live_records(link: Link, output: OutputSection, sections: list[Section]) -> None:
    """Copies the FDEs of live code and the CIEs that they use."""
    inputs, records = link.plan.inputs, link.plan.frames
    is_kept = _describes_live_code(link) & inputs.among(sections)[records.section]
    fdes = is_kept.nonzero()[0]
    is_kept[records.cie[fdes]] = True
    link.frames = kept = is_kept.nonzero()[0]
    _check_relocations(link, kept)

    # A record that is cut out takes no room, and so has the place of the one that follows it.
    placed = np.concatenate(([output.size], records.size * is_kept)).cumsum()
    starts, sizes = records.offset[kept].tolist(), records.size[kept].tolist()
    copied = zip(inputs.listed(records.section[kept]), starts, sizes, strict=True)
    output.append(b"".join([host.data[start : start + size] for host, start, size in copied]))
    # An FDE's second word is the distance back to its CIE, which may have changed.
    cie_pointers = placed[fdes] + WORD.size
    write_words(output.data, cie_pointers, WORD.size, cie_pointers - placed[records.cie[fdes]])
    _note_placements(link, output, sections, placed.tolist())


def _describes_live_code(link: Link) -> Flags:
    """For each record, whether it is an FDE whose function is in the output."""
    code = link.plan.frames.code
    is_copied = link.plan.is_live & ~link.plan.inputs.among(link.folds)
    describes: Flags = (code != NONE) & is_copied[code]
    return describes


def _check_relocations(link: Link, kept: Numbers) -> None:
    """Each relocation's field must lie within its record, since records move separately."""
    inputs, records = link.plan.inputs, link.plan.frames
    sites = records.sites_of(kept)
    record = kept.repeat(records.first_site[kept + 1] - records.first_site[kept])
    ends = (
        inputs.sites.offset[sites] + link.rows.sizes[link.rows.of_types(inputs.sites.type[sites])]
    )
    overrun = record[ends > records.offset[record] + records.size[record]]
    if len(overrun):
        section = inputs.all_sections[records.section[overrun[0]]]
        start = records.offset[overrun[0]]
        raise FormatError(f"{section}: a relocation runs past the record at {start:#x}")


def _note_placements(
    link: Link, output: OutputSection, sections: list[Section], placed: list[int]
) -> None:
    """Records each record as a piece of its section. `placed` has their output offsets."""
    records = link.plan.frames
    hosts = numbers(map(link.plan.inputs.number_of.__getitem__, sections))
    firsts, stops = (records.section.searchsorted(at).tolist() for at in (hosts, hosts + 1))
    starts = records.offset.tolist()
    for section, first, stop in zip(sections, firsts, stops, strict=True):
        pieces = {0: placed[first]} | dict(zip(starts[first:stop], placed[first:stop], strict=True))
        link.placements[section] = Placement(output, list(pieces), list(pieces.values()))
    link.relocated += sections


def add_frame_header(link: Link) -> None:
    """Adds `.eh_frame_hdr`, a table that is sorted by address. The unwinder finds an address's FDE
    in it by binary search (rule unwind.search-table)."""
    if not link.plan.command.eh_frame_hdr or ".eh_frame" not in link.tables:
        return
    header, frames = link.table(".eh_frame_hdr"), link.tables[".eh_frame"]
    fdes = link.frames[link.plan.frames.cie[link.frames] != NONE]

    def relative(addresses: Numbers) -> bytes:
        distances = signed(addresses - signed(header.address, 64), 8 * link.plan.arch.word_size)
        if (distances != signed(distances, 8 * WORD.size)).any():
            raise OverflowError
        return distances.astype("<i4").tobytes()

    def contents() -> bytes:
        start = numbers([signed(frames.address - len(_HEADER_START), 64)])
        rows = _search_rows(link, fdes)
        return _HEADER_START + relative(start) + WORD.pack(len(fdes)) + relative(rows)

    link.append_later(header, _HEADER_SIZE + 2 * WORD.size * len(fdes), WORD.size, contents)


def _search_rows(link: Link, fdes: Numbers) -> Numbers:
    """Returns the address of each FDE's function and of the FDE itself, sorted by the first."""
    records, sites = link.plan.frames, link.plan.inputs.sites
    site = records.function[fdes]
    place = link.placed.locate(records.section[fdes], records.offset[fdes])
    addend = sites.addend[site]
    function = link.anchors.values(link.definitions_of(sites.symbol[site], addend)) + addend

    # The size of the code follows its address, and is as wide. It may have been relocated too.
    code_size = np.zeros_like(function)
    contents = link.tables[".eh_frame"].data + bytes(2 * int(link.rows.sizes.max()))
    for width, own in by_label(link.rows.sizes[link.rows.of_types(sites.type[site])]):
        code_size[own] = read_words(contents, place.offset[own] + PC_BEGIN_OFFSET + width, width)

    # The search ends at the last row for an address, so an empty function must come first.
    order = np.lexsort((code_size.view(np.uint64), function.view(np.uint64)))
    return np.array((function, link.anchors.values(place))).T[order]
