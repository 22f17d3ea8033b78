"""Sections whose flags, names or contents keep a linker from treating them in the usual way."""

import re
from collections.abc import Iterator

from linkmodel.formats.elf.abi import ARRAY_TYPES, EM, SHF, SHN, SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.eh_frame import fde_encoding, frame_bounds, is_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import entry_ends, is_mergeable
from linkmodel.formats.elf.notes import read_notes
from linkmodel.formats.elf.properties import PROPERTY_SECTION, properties_of
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE
from linkmodel.formats.errors import FormatError
from linkmodel.link.check.irregular.results import Irregularities, permitted_error, unknown_input
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.properties import first_without, properties_in_attributes

_LINKERS_OWN = re.compile(
    r"\.(dynamic|dyn(sym|str)|(gnu\.)?hash|gnu\.version(_[dr])?|i?got(\.plt)?|i?plt(\.got|\.sec)?"
    r"|rel[ar]?\.(dyn|i?plt)|eh_frame_hdr|symtab|(sh)?strtab)"
)
_FAMILY = re.compile(r"\.(text|rodata|data|bss|tdata|tbss)(?=\.|$)")
_ORDERED_ROOT = SHF.LINK_ORDER | SHF.GNU_RETAIN
_BUILD_ATTRIBUTES = ".ARM.attributes"
_ROOM_FOR_TABLES = 1 << 24
_PATCHABLE = "__patchable_function_entries"


def check_sections(plan: Plan) -> Irregularities:
    kinds: dict[str, Section] = {}
    must_agree = SHF.TLS | SHF.ALLOC
    if plan.command.output is Output.RELOCATABLE:
        must_agree |= SHF.MERGE
    for section, file in plan.live.items():
        try:
            faults = [*_faults(plan, section), *_link_order_faults(plan, file, section)]
        except FormatError as error:
            yield unknown_input(str(error), section)
        else:
            yield from (unknown_input(f"{section}, which {why}", section) for why in faults)
        first = kinds.setdefault(section.name, section)
        if (first.flags ^ section.flags) & must_agree:
            yield unknown_input(f"{first} and {section}, whose flags conflict", first, section)
    for section in plan.inputs.all_sections:
        why = _refusal(plan, section)
        if why and section not in plan.discarded:
            yield permitted_error(f"{section} {why}")
        if section.name == PROPERTY_SECTION and section.type == SHT.NOTE:
            yield from _check_properties(plan, section)
        if section.name == _BUILD_ATTRIBUTES and plan.arch.machine == EM.AARCH64:
            yield from _check_build_attributes(plan, section)
    yield from (
        permitted_error(f"a linker may object to {each}") for each in plan.properties.unknown
    )
    yield from _check_signatures(plan)
    is_final = plan.command.output is not Output.RELOCATABLE
    if is_final and sum(not _FAMILY.match(name) for name in kinds) >= SHN.LORESERVE:
        yield permitted_error("the output has more sections than a dynamic symbol can name")
    size = sum(section.size + section.align for section in plan.live if section.is_loaded)
    start = max([plan.command.image_base or 0, *dict(plan.command.section_starts).values()])
    if start + 2 * size + _ROOM_FOR_TABLES >> 8 * plan.arch.word_size:
        yield permitted_error("the output may not fit in the address space")


def _check_properties(plan: Plan, section: Section) -> Irregularities:
    data, word = section.data, plan.arch.word_size
    notes = list(read_notes(data, 0, len(data), word))
    try:
        properties_of(notes, plan.arch.machine, word)
    except FormatError as error:
        yield permitted_error(f"{section}, in which {error}")
    if any(data[notes[-1].end if notes else 0 :]):
        yield permitted_error(f"{section} ends inside a note")


def _check_signatures(plan: Plan) -> Irregularities:
    """A section symbol has no name, so lld takes all groups with such a signature for
    duplicates."""
    nameless = [
        group
        for file in plan.objects
        for group, table in zip(file.groups, _group_tables(file), strict=True)
        if group.is_comdat and not file.symbols[table.info].name
    ]
    if len({group.signature for group in nameless}) > 1:
        members = (section for group in nameless for section in group.sections)
        yield unknown_input("COMDAT groups whose signatures are section symbols", *members)


def _group_tables(file: ElfFile) -> Iterator[Section]:
    return (section for section in file.sections if section.type == SHT.GROUP)


def _check_build_attributes(plan: Plan, section: Section) -> Irregularities:
    """Newer linkers turn AArch64's build attributes into properties, and older ones ignore them."""
    file = plan.inputs.objects[plan.inputs.sections.file[plan.inputs.number_of[section]]]
    try:
        stated = properties_in_attributes(file).items()
    except FormatError as error:
        yield unknown_input(f"{section}: {error}")
        return
    if any(first_without(plan.arch, [file], kind, bits) for kind, bits in stated):
        yield unknown_input(f"{section}, which claims more than its object's {PROPERTY_SECTION}")
    else:
        yield permitted_error(f"{section} is read by only some linkers")


def _faults(plan: Plan, section: Section) -> Iterator[str]:
    """What makes the section's meaning unclear. Raises FormatError if its contents are damaged."""
    flags, word = section.flags, plan.arch.word_size
    if _LINKERS_OWN.fullmatch(section.name):
        yield "has the name of a section that the linker makes"
    family = _FAMILY.match(section.name)
    if family and (
        not section.is_loaded or family[1].startswith(("td", "tb")) != bool(flags & SHF.TLS)
    ):
        yield "has flags that do not suit its name"
    if flags & SHF.TLS and flags & (SHF.ALLOC | SHF.WRITE) != SHF.ALLOC | SHF.WRITE:
        yield "is thread-local, and is not loaded and writable"
    if section.type in ARRAY_TYPES and section.size % word:
        yield "is not an array of addresses"
    if flags & SHF.COMPRESSED:
        if section.is_loaded:
            yield "is compressed, and is loaded"
        inflate(plan.arch.elf, str(section), section.data)
    elif is_mergeable(section):
        entry_ends(section)
    elif is_eh_frame(section):
        end = 0
        for start, size, cie in frame_bounds(section):
            end = start + size
            if cie == start and fde_encoding(section.data[start + WORD.size : end], word) == NONE:
                yield f"has a damaged or unusual CIE at {start:#x}"
        if section.size - end not in (0, WORD.size) or not section.is_loaded:
            yield "is not loaded, or has bytes after its last record"
        if any(relocation.offset >= end for relocation in section.relocations):
            yield "has a relocation outside its records"


def _link_order_faults(plan: Plan, file: ElfFile, section: Section) -> Iterator[str]:
    if not (section.flags & SHF.LINK_ORDER and section.link):
        return
    described = file.sections[section.link] if section.link < len(file.sections) else None
    if described is None or described not in plan.live:
        yield "describes a section that is not in the output"
    elif is_mergeable(described) or is_eh_frame(described):
        yield f"describes {described.name}, which is not kept in one piece"


def _refusal(plan: Plan, section: Section) -> str:
    """Why a linker may refuse the section even if it is not live. Empty if there is no reason."""
    if section.flags & SHF.MERGE and section.size and not section.is_compressed:
        if section.flags & SHF.WRITE:
            return "is both mergeable and writable"
        if section.entsize and section.size % section.entsize:
            return "is mergeable, and does not hold whole entries"
    if section.flags & _ORDERED_ROOT == _ORDERED_ROOT and section not in plan.live:
        return "is to be retained, though what it describes is not"
    if section.name == _PATCHABLE and plan.command.gc_sections and not section.link:
        return "does not say which code it describes, so --gc-sections cannot tell if it is live"
    if section.type == SHT.LLVM_ADDRSIG and section.data[-1:] >= b"\x80":
        return "ends inside a symbol index"
    if section.type == SHT.LLVM_DEPENDENT_LIBRARIES:
        *names, rest = bytes(section.data).split(b"\0")
        if rest or any(name.endswith((b".o", b".so")) for name in names):
            return "has an unterminated name, or names a file that is not an archive"
    return ""
