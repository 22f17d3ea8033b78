"""Builds `.eh_frame`, which says how to unwind each function, and the table that indexes it.

An object has one `.eh_frame` for all its functions, so when some are dropped their records have to
be cut out one by one (rule unwind.frames).
"""

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.abi import SHF, STB
from linkmodel.formats.elf.eh_frame import FrameRecord, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.errors import FormatError
from linkmodel.link.emit.places import OutputSection, Place, Placement
from linkmodel.link.emit.state import Frame, Link, Reference
from linkmodel.link.options.command import Output
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.symbols import ResolvedSymbol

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
        _add_live_records(link, output, section)
    if link.plan.command.output is not Output.RELOCATABLE:
        output.reserve(WORD.size)  # A length of zero ends the table.


def _add_live_records(link: Link, output: OutputSection, section: Section) -> None:
    records = split_eh_frame(section)
    fdes = [record for record in records if _describes_live_code(link, section, record)]
    kept = {fde.offset for fde in fdes} | {fde.cie for fde in fdes}

    places = {0: Place(output, output.size)}
    for record in records:
        places[record.offset] = place = Place(output, output.size)
        if record.offset not in kept:
            continue
        output.append(section.data[record.offset : record.offset + record.size])
        references = _references(link, section, record, place)
        link.references += references
        if record.cie is not None:
            cie_pointer = place.plus(WORD.size)
            cie_pointer.write(WORD.pack(cie_pointer.offset - places[record.cie].offset))
            link.frames.append(Frame(place, references[0]))
    link.placements[section] = Placement(list(places), list(places.values()))


def _describes_live_code(link: Link, section: Section, record: FrameRecord) -> bool:
    if record.function is None:
        return False
    file = link.plan.live[section]
    code = file.section_of(file.symbols[record.function.symbol])
    return code in link.plan.live and code not in link.folds


def _references(link: Link, section: Section, record: FrameRecord, at: Place) -> list[Reference]:
    file = link.plan.live[section]
    references = []
    for relocation in record.relocations:
        row = link.plan.arch.relocations[relocation.type]
        if relocation.offset + row.size > record.offset + record.size:
            raise FormatError(f"{section}: a relocation runs past the record at {record.offset:#x}")
        target = link.plan.targets[file][relocation.symbol]
        symbol = file.symbols[relocation.symbol]
        if relocation is record.function and symbol.bind != STB.LOCAL:
            # An FDE describes the code in its own file, whichever definition won the name.
            definition = definition_of(file, symbol)
            target = ResolvedSymbol(symbol.name, definition, "unwind.frames", is_local=True)
        place = at.plus(relocation.offset - record.offset)
        references.append(Reference(section, relocation, target, place))
    return references


def _code_size(link: Link, frame: Frame) -> int:
    """It follows the function's address, and is as wide. It may have been relocated too."""
    width = link.plan.arch.relocations[frame.function.relocation.type].size
    return int.from_bytes(frame.function.place.plus(width).read(width), "little")


def add_frame_header(link: Link) -> None:
    """The unwinder bisects this table to find an address's FDE (rule unwind.search-table)."""
    if not link.plan.command.eh_frame_hdr or ".eh_frame" not in link.tables:
        return
    header = link.table(".eh_frame_hdr")

    def relative(address: int) -> bytes:
        distance = signed(address - header.address, 8 * link.plan.arch.word_size)
        return distance.to_bytes(WORD.size, "little", signed=True)

    def function(frame: Frame) -> int:
        addend = frame.function.relocation.addend
        return link.definition_of(frame.function.target, addend).value + addend

    def contents() -> bytes:
        # The search ends at the last row for an address, so an empty function must come first.
        rows = sorted((function(f), _code_size(link, f), f.place.value) for f in link.frames)
        return (
            _HEADER_START
            + relative(link.tables[".eh_frame"].address - len(_HEADER_START))
            + WORD.pack(len(rows))
            + b"".join(relative(code) + relative(fde) for code, _, fde in rows)
        )

    link.append_later(header, _HEADER_SIZE + 2 * WORD.size * len(link.frames), WORD.size, contents)
