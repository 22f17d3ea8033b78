"""The last step: writes the sections, their headers and the ELF header as one file."""

from linkmodel.formats.elf.abi import ET, PT, SHF, SHT
from linkmodel.formats.elf.compressed import METHODS, deflate
from linkmodel.formats.elf.records import SectionHeader, align_up
from linkmodel.formats.elf.write import StringTable, check_file_size, write_elf
from linkmodel.link.check.abi_flags import merged_flags
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link
from linkmodel.link.emit.tables.notes import fill_build_id
from linkmodel.link.errors import Unsupported
from linkmodel.link.options.command import Output
from linkmodel.link.symbols import Kind

_FILE_TYPES = {
    Output.PROGRAM: ET.EXEC,
    Output.PIE: ET.DYN,
    Output.SHARED: ET.DYN,
    Output.RELOCATABLE: ET.REL,
}


def number_sections(link: Link) -> None:
    for number, section in enumerate(link.sections, 1):
        for part in (section, *section.parts):
            part.number = number


def _compress_debug_sections(link: Link) -> None:
    """`--compress-debug-sections`: each debug section becomes a header and a compressed stream.

    This comes last, because a place in such a section is an offset in its uncompressed contents."""
    method = METHODS.get(link.plan.command.compress_debug or "none")
    if method is None:
        return
    for section in link.sections:
        if section.name.startswith(".debug_") and not section.is_loaded:
            packed = deflate(link.plan.arch.elf, method, section.data, section.align)
            if len(packed) < section.size:
                section.data, section.size = packed, len(packed)
                section.flags |= SHF.COMPRESSED
                section.align = link.plan.arch.word_size


def join_parts(section: OutputSection) -> None:
    """Copies a section's parts into it. Gaps in code get no-ops, as `.init` runs through them."""
    section.data = bytearray()
    for part in sorted((part for part in section.parts if part.size), key=lambda p: p.address):
        section.data += section.fill(part.address - section.address - len(section.data))
        section.data += part.data.ljust(part.size, b"\0")
    section.data += section.fill(section.size - len(section.data))


def _flat_image(link: Link) -> bytes:
    """Rule link.binary-output: each section at its load address, counted from the lowest."""
    stored = [section for section in link.sections if section.is_loaded and section.data]
    base, image = min((section.load_address for section in stored), default=0), bytearray()
    for section in sorted(stored, key=lambda section: section.load_address):
        check_file_size(section.load_address - base, "the output")
        if section.load_address - base < len(image):
            raise Unsupported(f"a flat output in which {section.name} overlaps another section")
        image += bytes(section.load_address - base - len(image)) + section.data
    return bytes(image)


def write_file(link: Link) -> bytes:
    """Rules structure.header and table.sections."""
    for section in link.sections:
        if section.parts and section.type != SHT.NOBITS:
            join_parts(section)
    if link.plan.command.is_flat:
        return _flat_image(link)
    _compress_debug_sections(link)
    names = StringTable()
    name_table = link.add_section(".shstrtab", SHT.STRTAB, 0)
    name_offsets = [names.add(section.name) for section in link.sections]
    name_table.append(names.data)

    # Sections that are not loaded come after all the segments in the file.
    ends = [segment.offset + segment.filesz for segment in link.segments if segment.type == PT.LOAD]
    ends += (
        s.file_offset + len(s.data)
        for s in link.sections
        if link.segments and s.is_loaded and s.data
    )
    free = max(ends, default=link.plan.arch.elf.ehdr.size)
    for section in link.sections:
        if not (link.segments and section.is_loaded):
            section.file_offset = align_up(free, min(section.align, link.plan.arch.page_size))
            free = section.file_offset + len(section.data)

    image = write_elf(
        elf=link.plan.arch.elf,
        flags=merged_flags(link.plan),
        file_type=_FILE_TYPES[link.plan.command.output],
        machine=link.plan.arch.machine,
        entry=_entry(link),
        uses_gnu_symbols=link.uses_gnu_symbols
        or any(section.flags & SHF.GNU_RETAIN for section in link.sections),
        segments=link.segments,
        sections=[
            (_header(s, n), s.data) for s, n in zip(link.sections, name_offsets, strict=True)
        ],
    )
    fill_build_id(link, image)
    return bytes(image)


def _header(section: OutputSection, name: int) -> SectionHeader:
    return SectionHeader(
        name=name,
        type=section.type,
        flags=section.flags,
        addr=section.address,
        offset=section.file_offset,
        size=section.size,
        link=section.link.number if section.link else 0,
        info=section.info if isinstance(section.info, int) else section.info.number,
        addralign=section.align,
        entsize=section.entsize,
    )


def _entry(link: Link) -> int:
    """Returns the entry point: the entry symbol, or else a number given to `-e`, or else the start
    of `.text` (rule structure.entry)."""
    command, symbol = link.plan.command, link.plan.entry
    if command.output is Output.RELOCATABLE:
        return 0
    if symbol and symbol.definition.kind not in (Kind.UNDEFINED, Kind.SHARED):
        return link.address_of(symbol).value
    name = command.entry or "_start"
    try:
        return int(name, 8 if name.isdigit() and name.startswith("0") else 0)
    except ValueError:
        if not (command.is_program or command.has("e", "entry")):
            return 0
    text = link.section_named(".text")
    address = text.address if text else 0
    if command.entry or command.default_entry == name:
        link.warnings.append(f"cannot find the entry symbol `{name}`; starting at {address:#x}")
    return address
