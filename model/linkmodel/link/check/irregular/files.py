"""Irregularities in the tables of objects and libraries, in archives and in version scripts."""

import re
from collections import Counter
from collections.abc import Iterator

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import (
    ET,
    RELOCATION_TYPES,
    SHF,
    SHN,
    SHT,
    STB,
    VER_NDX_GLOBAL,
    VERSYM_HIDDEN,
)
from linkmodel.formats.elf.elf_class import LARGEST_HEADER, class_of, read_header
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.tables import symbol_table
from linkmodel.formats.errors import FormatError
from linkmodel.link.check.irregular.results import (
    LARGEST_ALIGNMENT,
    Irregularities,
    permitted_error,
    unknown_input,
)
from linkmodel.link.errors import ambiguous
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import is_bitcode
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.versions import read_nodes

_EI_VERSION = 6
_SYMBOL_TABLES = (SHT.SYMTAB, SHT.DYNSYM)
_LINKS: dict[int, tuple[SHT, ...]] = {
    **dict.fromkeys((*_SYMBOL_TABLES, SHT.DYNAMIC, SHT.GNU_VERDEF, SHT.GNU_VERNEED), (SHT.STRTAB,)),
    **dict.fromkeys((SHT.GROUP, SHT.SYMTAB_SHNDX, SHT.GNU_VERSYM), _SYMBOL_TABLES),
}
_KEYWORDS = ("extern", "global", "local")
_PLAIN_NAME = re.compile(r"[A-Za-z_.$][\w.]*")
_BEYOND_THE_START = re.compile(r"[*?[\\].*", re.DOTALL)
_PLAIN_GLOB = re.compile(r"(?:[^\\[]|\[[!^]?(?:\w-\w|[^-\]\\])+\])*")


def check_object(file: ElfFile) -> Irregularities:
    yield from (unknown_input(f"{file.name}, in which {why}") for why in _table_faults(file))
    relocations = [section for section in file.sections if section.type in RELOCATION_TYPES]
    for number, count in Counter(table.info for table in relocations).items():
        patched = file.sections[number]
        if count > 1:
            yield permitted_error(f"{patched} has {count} relocation sections")
        if patched.type in (SHT.NULL, SHT.STRTAB, *_LINKS, *RELOCATION_TYPES):
            yield permitted_error(f"{patched} is a table for the linker, yet has relocations")
    for table in relocations:
        if table.link >= len(file.sections) or file.sections[table.link].type != SHT.SYMTAB:
            yield unknown_input(f"{table}, which names no symbol table", file.sections[table.info])
    groups = Counter(section for group in file.groups for section in group.sections)
    for section in file.sections:
        is_marked = bool(section.flags & SHF.GROUP)
        if section.type not in RELOCATION_TYPES and groups[section] != is_marked:
            yield unknown_input(f"{section}, whose SHF_GROUP flag and groups disagree", section)


def _table_faults(file: ElfFile) -> Iterator[str]:
    """Breaches of those rules of the gABI on which the model's reader does not depend."""
    header, elf, sections = file.header, class_of(file.header), file.sections
    if (header.version, header.ident[_EI_VERSION], header.ehsize) != (1, 1, elf.ehdr.size):
        yield "the ELF header has a wrong version or size"
    names = sections[sections[0].link if header.shstrndx == SHN.XINDEX else header.shstrndx]
    if not _holds_strings(names, int(file.tables.sections["name"].max())):
        yield "the sections' names are not in a string table"
    types = Counter(section.type for section in sections)
    if any(types[kind] > 1 for kind in (*_SYMBOL_TABLES, SHT.SYMTAB_SHNDX)):
        yield "there is more than one symbol table"
    entry_sizes: dict[int, int] = dict.fromkeys(_SYMBOL_TABLES, elf.sym.size)
    entry_sizes |= {SHT.REL: elf.rel.record.size, SHT.RELA: elf.rela.record.size}
    for section in sections[1:]:
        linked, wanted = sections[section.link : section.link + 1], _LINKS.get(section.type)
        size = entry_sizes.get(section.type)
        if section.align > LARGEST_ALIGNMENT:
            yield f"{section.name} has the alignment {section.align:#x}"
        if wanted and not (linked and linked[0].type in wanted):
            yield f"sh_link of {section.name} does not lead to a SHT_{wanted[0].name} section"
        elif size and (section.entsize != size or section.size % size):
            yield f"{section.name} does not have entries of {size} bytes"
        elif section.type in _SYMBOL_TABLES:
            table = symbol_table(elf, section.data)
            is_local = table["info"] >> 4 == STB.LOCAL.value
            if not (0 < section.info == is_local.sum() and is_local[: section.info].all()):
                yield f"sh_info of {section.name} is not the index of its first non-local symbol"
            if not _holds_strings(linked[0], int(table["name"].max(initial=0))):
                yield f"the names of {section.name} are not in a string table"


def _holds_strings(section: Section, last_offset: int) -> bool:
    return section.type == SHT.STRTAB and last_offset < section.size and section.data[-1] == 0


def check_library(library: Library) -> Irregularities:
    """The model reads a library's program headers, but other linkers read its section headers."""
    image = library.image
    try:
        file = read_elf(library.name, image.data)
    except FormatError as error:
        yield unknown_input(str(error))
        return
    if not file.sections:
        yield permitted_error(f"{library.name} has no section headers")
        return
    faults = list(_table_faults(file))
    listed = sum(s.size for s in file.sections if s.type == SHT.DYNSYM) // image.elf.sym.size
    if listed < len(image.symbols):
        faults.append("the section headers leave out dynamic symbols")
    for symbol in image.symbols:
        index = symbol.versym & ~VERSYM_HIDDEN
        is_local = symbol.is_defined and symbol.bind != STB.LOCAL and not index
        if is_local or (index > VER_NDX_GLOBAL and symbol.version is None):
            faults.append(f"{symbol.name} has the version index {index}")
    yield from (unknown_input(f"{library.name}, in which {why}") for why in faults)


def check_archives(plan: Plan) -> Irregularities:
    """Some linkers read every member, whether or not it is needed."""
    for archive in dict.fromkeys(f for f, _ in plan.found if isinstance(f, InputArchive)):
        for member in (m for m in archive.members if not is_bitcode(m.part.read(0, 4))):
            try:
                header = read_header(member.name, member.part.read(0, LARGEST_HEADER))
                arch = arch_for(header)  # The plan's may be a variant of it.
                if header.type != ET.REL or not arch or arch.name != plan.arch.name:
                    yield permitted_error(f"{member.name} is not an object for {plan.arch.name}")
            except FormatError as error:
                yield permitted_error(str(error))


def check_version_scripts(plan: Plan) -> Irregularities:
    command = plan.command
    nodes = read_nodes(command, command.version_scripts)
    lists = read_nodes(command, (*command.dynamic_lists, *command.export_lists))
    names = Counter(node.name for node in nodes)
    if None in names and len(nodes) > 1:
        yield unknown_input("a version script with an anonymous version and another version")
    yield from (
        unknown_input(f"the version {n}, declared twice") for n in names if n and names[n] > 1
    )
    versioned = {target.name for target in plan.symbols.values() if target.definition.version}
    # Many scripts repeat `local: *` in each version, and that is one scope.
    owners = {(p.text, p.is_local or node.name) for node in nodes for p in node.patterns}
    for text, count in Counter(text for text, _ in owners).items():
        if count > 1 and text not in versioned:
            yield permitted_error(f"the version script gives {text} more than one version or scope")
    for name in (name for name in names if name and not _PLAIN_NAME.fullmatch(name)):
        yield unknown_input(f"the version name {name}, which linkers read in different ways")
    if len(nodes) < len(command.version_scripts) or len(lists) != len(command.dynamic_lists):
        yield permitted_error("a version script is empty, or a dynamic list is not one list")
    for node in lists:
        if node.name or any(pattern.is_local for pattern in node.patterns):
            yield unknown_input("a dynamic list with a version or a local part")
    for pattern in (pattern for node in (*nodes, *lists) for pattern in node.patterns):
        message = f"the pattern {pattern.text}, which linkers read in different ways"
        if pattern.text in _KEYWORDS:
            yield unknown_input(message)
        elif pattern.is_glob and not _PLAIN_GLOB.fullmatch(pattern.text):
            # However it is read, it matches only names with its literal prefix.
            widest = pattern._replace(text=_BEYOND_THE_START.sub("*", pattern.text))
            matched = [each.name for each in plan.symbols.values() if widest.matches(each.name)]
            yield ambiguous(message, *matched) if matched else permitted_error(message)
