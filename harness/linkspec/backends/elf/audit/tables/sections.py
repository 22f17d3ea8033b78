"""Checks the section headers, if the output has any. Loaders ignore them, but other tools do
not."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.abi import DT, PF, SHF, SHN, SHT, STB
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import HALF, WORD, align_up
from linkmodel.formats.elf.tables import symbol_table
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.section_order import family_of
from linkspec.backends.elf.audit.hints import section_view
from linkspec.backends.elf.audit.ownership import Freedom, checked, free
from linkspec.backends.elf.audit.segments.program_headers import takes_room
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "table.sections"
_TAGS: dict[int, DT] = {
    SHT.DYNSYM: DT.SYMTAB,
    SHT.HASH: DT.HASH,
    SHT.GNU_HASH: DT.GNU_HASH,
    SHT.GNU_VERSYM: DT.VERSYM,
    SHT.GNU_VERDEF: DT.VERDEF,
    SHT.GNU_VERNEED: DT.VERNEED,
}
_LINKS: dict[int, SHT] = {
    **dict.fromkeys((SHT.SYMTAB, SHT.DYNSYM, SHT.DYNAMIC), SHT.STRTAB),
    **dict.fromkeys((SHT.GNU_VERDEF, SHT.GNU_VERNEED), SHT.STRTAB),
    **dict.fromkeys((SHT.HASH, SHT.GNU_HASH, SHT.GNU_VERSYM), SHT.DYNSYM),
    **dict.fromkeys((SHT.GROUP, SHT.SYMTAB_SHNDX), SHT.SYMTAB),
}
_COUNTS: dict[int, DT] = {SHT.GNU_VERDEF: DT.VERDEFNUM, SHT.GNU_VERNEED: DT.VERNEEDNUM}
_SYMBOL_TABLES = (SHT.SYMTAB, SHT.DYNSYM)
_LOCAL = bytes([STB.LOCAL])
_NEAR = 1 << 30
_PERMISSIONS = {SHF.WRITE: PF.W, SHF.EXECINSTR: PF.X}


def read_section_view(image: Image) -> ElfFile | None:
    """Read the output by its section headers, or return None if it has none.

    Raises UnsupportedFormat if the ELF header's fields for them hold junk, and FormatError if the
    table is damaged."""
    header = image.header
    if not header.shoff:
        return None
    # In a truncated file e_shoff is near the end. A junk value is usually far beyond it.
    is_near = header.shoff < len(image.data) + _NEAR
    if header.shentsize == image.elf.shdr.size and is_near:
        if header.shnum:
            return section_view(image)
        with suppress(FormatError):  # A file with more than 65,279 sections has zero there too.
            return section_view(image)
    raise UnsupportedFormat("e_shoff, e_shnum and e_shentsize lead to no table")


def check_section_headers(plan: Plan, image: Image, output: ElfFile) -> Faults:
    yield from check_links(output)
    in_memory = _in_memory(plan, output)
    for section in in_memory:
        yield from _check_loaded(image, section)
    for low, high in pairwise(sorted(in_memory, key=lambda section: section.address)):
        if low.address + low.size > high.address:
            yield Fault(_RULE, "overlap", f"the headers of {low.name} and {high.name} overlap")
    for section in in_memory:
        tag = _TAGS.get(section.type)
        if tag and image.tags.get(tag, section.address) != section.address:
            yield Fault(_RULE, "tag", f"the header of {section.name} disagrees with DT_{tag.name}")
    yield from check_debug_stripped(plan, output)
    for section in output.sections:
        if plan.command.strip == "all" and section.type == SHT.SYMTAB:
            yield Fault("table.symbols", "strip", f"{section.name} was not stripped, despite -s")
    yield from _check_attributes(plan, image, output)
    yield from _check_dynamic_tables(image, in_memory, len(output.sections))
    yield from _account_for_headers(image, output, in_memory)


def check_debug_stripped(plan: Plan, output: ElfFile) -> Faults:
    """Check that `-S` and `-s` leave no debug section, in an object or in a linked file."""
    if plan.command.strip == "none":
        return
    kept = _debug_names(output.sections)
    is_partial = plan.command.output is Output.RELOCATABLE
    if kept and is_partial and _debug_given(plan).issubset(kept):
        why = "all of them were kept, as lld does on purpose under -r"
        message = f"the debug sections were not stripped, and are unchecked: {why}"
        yield Reason(Code.UNCHECKED_OPTION, message, "-S")
        return
    for name in kept:
        yield Fault(_RULE, "strip", f"{name} was not stripped, as an option asked")


def _debug_given(plan: Plan) -> set[str]:
    """The names of the debug sections that a linker which strips nothing is sure to keep."""
    optional = SHF.GROUP | SHF.LINK_ORDER | SHF.EXCLUDE
    inputs = (s for s in plan.inputs.all_sections if s not in plan.script.discarded)
    return set(_debug_names(section for section in inputs if not section.flags & optional))


def _debug_names(sections: Iterable[Section]) -> list[str]:
    return [s.name for s in sections if s.name.startswith(".debug_") and s.size and not s.is_loaded]


def _check_dynamic_tables(image: Image, sections: list[Section], count: int) -> Faults:
    """Check the headers of the dynamic tables, which a later link uses to read a library."""
    entry_sizes: dict[int, int] = {SHT.DYNSYM: image.elf.sym.size, SHT.GNU_VERSYM: HALF.size}
    for section in sections:
        if section.size < len(image.symbols) * entry_sizes.get(section.type, 0):
            message = (
                f"the header of {section.name} leaves out some of {len(image.symbols)} symbols"
            )
            yield Fault(_RULE, "size", message)
        tag = _COUNTS.get(section.type)
        if tag and image.tags.get(tag, section.info) != section.info:
            yield Fault(_RULE, "tag", f"sh_info of {section.name} disagrees with DT_{tag.name}")
        if section.type == SHT.DYNSYM and not section.size % image.elf.sym.size:
            indices = symbol_table(image.elf, section.data)["shndx"]
            if (highest := indices[indices < SHN.LORESERVE.value].max(initial=0)) >= count:
                message = (
                    f"a symbol in {section.name} is in section {highest}, which does not exist"
                )
                yield Fault("table.symbols", "section", message)


def is_unmapped(image: Image, offset: int, size: int) -> bool:
    """Whether no segment loads these bytes of the file.

    A section header may be wrong, so it is trusted to account only for such bytes."""
    return all(offset + size <= s.offset or s.offset + s.filesz <= offset for s in image.loads)


def _account_for_headers(image: Image, output: ElfFile, in_memory: list[Section]) -> Faults:
    """Mark as checked only the fields that have one right value.

    A linker may name and divide its output sections as it likes, so their names, types, flags,
    sizes and alignments stay unchecked."""
    size, word = image.elf.shdr.size, image.elf.addr.size
    address_at, link_at = 2 * WORD.size + word, 2 * WORD.size + 4 * word
    for section in output.sections:
        if section.name == ".comment" and is_unmapped(image, section.offset, section.size):
            yield free(Freedom.COMMENT, section.offset, len(section.data), in_file=True)
    if not is_unmapped(image, image.header.shoff, len(output.sections) * size):
        return
    for section in output.sections:
        if section.type in _LINKS:
            start = image.header.shoff + section.number * size
            has_info = section.type in _SYMBOL_TABLES or section.type in _COUNTS
            yield checked(start + link_at, (1 + has_info) * WORD.size, in_file=True)
    for section in in_memory:
        if section.type != SHT.NOBITS:  # sh_addr and sh_offset must agree.
            start = image.header.shoff + section.number * size
            yield checked(start + address_at, 2 * word, in_file=True)


def check_section_starts(linked: Linked, output: ElfFile | None) -> Faults:
    """Check the addresses that `--section-start`, `-Ttext` and their like give to sections."""
    plan, image = linked.plan, linked.image
    sections = _in_memory(plan, output) if output else []
    for name, start in dict(plan.command.section_starts).items():
        named = [section for section in sections if section.name == name]
        if not named:
            yield from _check_start_by_inputs(linked, name, start)
        elif not any(start <= s.address <= align_up(start, s.align) for s in named):
            loads = filter(None, (image.load_at(section.address) for section in named))
            message = f"{name} is at {named[0].address:#x}, though {start:#x} was asked for"
            fault = Fault("structure.options", "start", message)
            yield fault.exempt("address-applies-to-segment", any(s.vaddr == start for s in loads))


def _check_start_by_inputs(linked: Linked, name: str, start: int) -> Faults:
    """With no section header of that name, look for one of its input sections at the address."""
    plan, layout = linked.plan, linked.layout
    if plan.script.lays_out or plan.command.is_flat:
        return  # The check of the script, or of the flat image, compares the addresses.
    loaded = (section for section in plan.live if takes_room(section))
    inputs = [section for section in loaded if (family_of(section.name) or section.name) == name]
    if inputs and all(layout.address(s) != align_up(start, s.align) for s in inputs):
        message = f"the address given for {name} was not checked: no section header has that name"
        yield Reason(Code.UNCHECKED_OPTION, message, name)


def check_links(output: ElfFile) -> Faults:
    """Check sh_link and sh_info, in an object or in a linked file."""
    elf = class_of(output.header)
    for section in output.sections:
        wanted = _LINKS.get(section.type)
        linked = output.sections[section.link] if section.link < len(output.sections) else None
        if wanted and (linked is None or linked.type != wanted):
            message = f"sh_link of {section.name} does not lead to a SHT_{wanted.name} section"
            yield Fault(_RULE, "link", message)
        if section.type in _SYMBOL_TABLES and not section.size % elf.sym.size:
            table = symbol_table(elf, section.data)
            if linked and int(table["name"].max(initial=0)) >= max(linked.size, 1):
                message = f"a name in {section.name} lies outside its string table"
                yield Fault("table.symbols", "name", message)
            binds = (table["info"] >> 4).tobytes()
            if binds[: section.info].strip(_LOCAL) or _LOCAL in binds[section.info :]:
                message = f"sh_info of {section.name} does not part its local symbols from the rest"
                yield Fault("table.symbols", "locals", message)


def _in_memory(plan: Plan, output: ElfFile) -> list[Section]:
    unmapped = plan.script.unmapped_outputs
    return [s for s in output.sections if takes_room(s) and s.name not in unmapped]


def _check_loaded(image: Image, section: Section) -> Faults:
    name, address = section.name, section.address
    load = image.load_at(address)
    if load is None or address + section.size > load.end:
        yield Fault(_RULE, "place", f"the header of {name} puts it outside the loaded segments")
        return
    if section.type != SHT.NOBITS and section.offset - address != load.offset - load.vaddr:
        yield Fault(_RULE, "offset", f"{name} is not loaded from the offset that its header gives")
    if address % section.align:
        message = f"{name} at {address:#x} lacks its own alignment {section.align}"
        yield Fault(_RULE, "align", message, subject=name)
    for flag, permission in _PERMISSIONS.items():
        if section.flags & flag and not load.flags & permission:
            message = f"{name} has SHF_{flag.name}, but its segment is {load.permissions}"
            yield Fault(_RULE, "flags", message)


def _check_attributes(plan: Plan, image: Image, output: ElfFile) -> Faults:
    """Check that the optional segment for build attributes agrees with their section's header."""
    name, kind = plan.arch.attributes, cpu_of(plan.arch).attributes_segment
    section = next((section for section in output.sections if name and section.name == name), None)
    for segment in image.segments:
        described = segment.offset, segment.filesz
        if segment.type == kind and section and described != (section.offset, section.size):
            message = f"the program header for {name} disagrees with its section header"
            yield Fault(_RULE, "attributes", message)
