"""Sections whose flags, names or contents keep a linker from treating them in the usual way."""

import re
from collections.abc import Iterator

from linkmodel.formats.elf.abi import ARRAY_TYPES, EM, SHF, SHN, SHT
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, inflate, method_of
from linkmodel.formats.elf.eh_frame import fde_encoding, frame_bounds, is_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import entry_ends, is_mergeable
from linkmodel.formats.elf.notes import read_notes
from linkmodel.formats.elf.properties import PROPERTY_SECTION, properties_of
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE
from linkmodel.formats.errors import FormatError
from linkmodel.link.check.irregular.results import (
    Irregularities,
    doubtful,
    refusable,
    unreadable,
    violation,
)
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.properties import first_without, properties_in_attributes

_LINKERS_OWN = re.compile(
    r"\.(dynamic|dyn(sym|str)|(gnu\.)?hash|gnu\.version(_[dr])?|i?got(\.plt)?|i?plt(\.got|\.sec)?"
    r"|rel[ar]?\.(dyn|i?plt)|eh_frame_hdr|symtab|(sh)?strtab)"
)
_FAMILY = re.compile(r"\.(text|rodata|data|bss|tdata|tbss)(?=\.|$)")
_ANY_CIE = re.compile(rb"\0{4}[\1\3\4][^\0]*\0(?:[\x80-\xff]*[\0-\x7f]){3}")
"""Its ID, version and augmentation, two factors and a register."""
_ORDERED_ROOT = SHF.LINK_ORDER | SHF.GNU_RETAIN
_BUILD_ATTRIBUTES = ".ARM.attributes"
_ROOM_FOR_TABLES = 1 << 24
_UNASSIGNED_METHODS = range(ELFCOMPRESS_ZSTD + 1, 0x60000000)
_PATCHABLE = "__patchable_function_entries"


def check_sections(plan: Plan) -> Irregularities:
    kinds: dict[str, Section] = {}
    must_agree = SHF.TLS | SHF.ALLOC
    if plan.command.output is Output.RELOCATABLE:
        must_agree |= SHF.MERGE
    for section, file in plan.live.items():
        try:
            faults = [*_faults(plan, section), *_link_order_faults(plan, file, section)]
            broken = list(_violations(file, section))
        except FormatError as error:
            yield from unreadable(error, section)
        else:
            yield from (doubtful(f"{section}, which {why}", section) for why in faults)
            yield from (violation(f"{section} {why}") for why in broken)
        first = kinds.setdefault(section.name, section)
        if (first.flags ^ section.flags) & must_agree:
            yield doubtful(f"{first} and {section}, whose flags conflict", first, section)
    for section in plan.inputs.all_sections:
        why = _refusal(plan, section)
        if why and section not in plan.discarded:
            yield refusable(f"{section} {why}")
        if section.is_compressed and section in plan.live:
            method = method_of(plan.arch.elf, section.data) or 0
            if method in _UNASSIGNED_METHODS:
                yield violation(f"{section} has the unassigned compression type {method}")
        if section.name == PROPERTY_SECTION and section.type == SHT.NOTE:
            yield from _check_properties(plan, section)
        if section.name == _BUILD_ATTRIBUTES and plan.arch.machine == EM.AARCH64:
            yield from _check_build_attributes(plan, section)
    yield from (refusable(f"a linker may look at {each}") for each in plan.properties.unknown)
    for kind in plan.properties.conflicts:
        yield violation(f"the objects have different values of the GNU property {kind:#x}")
    yield from _check_signatures(plan)
    is_final = plan.command.output is not Output.RELOCATABLE
    if is_final and sum(not _FAMILY.match(name) for name in kinds) >= SHN.LORESERVE:
        yield refusable("the output has more sections than a dynamic symbol can name")
    size = sum(section.size + section.align for section in plan.live if section.is_loaded)
    start = max([plan.command.image_base or 0, *dict(plan.command.section_starts).values()])
    if start + 2 * size + _ROOM_FOR_TABLES >> 8 * plan.arch.word_size:
        yield refusable("the output may not fit in the address space")


def _violations(file: ElfFile, section: Section) -> Iterator[str]:
    """Of the gABI, and for unwind records of the LSB."""
    if section.flags & SHF.LINK_ORDER and section.link >= len(file.sections):
        yield "describes a section that does not exist"
    if section.is_compressed:
        if section.is_loaded:
            yield "is both compressed and loaded"
    elif section.flags & SHF.MERGE and section.entsize and section.size % section.entsize:
        yield "is mergeable, and does not hold whole entries"
    elif is_eh_frame(section):
        end = 0
        for start, size, cie in frame_bounds(section):
            end = start + size
            if cie == start and not _ANY_CIE.match(section.data, start + WORD.size, end):
                yield f"has a CIE at {start:#x} that is cut short or has no known version"
        if (section.size - end) % WORD.size:
            yield "ends inside the length of a record"


def _check_properties(plan: Plan, section: Section) -> Irregularities:
    data, word = section.data, plan.arch.word_size
    notes = list(read_notes(data, 0, len(data), word))
    try:
        properties_of(notes, plan.arch.machine, word)
    except FormatError as error:
        yield violation(f"{section}, in which {error}")
    if any(data[notes[-1].end if notes else 0 :]):
        yield violation(f"{section} ends inside a note")


def _check_signatures(plan: Plan) -> Irregularities:
    """A section symbol has no name of its own, so to lld all such signatures are equal."""
    nameless = [
        group
        for file in plan.objects
        for group, table in zip(file.groups, _group_tables(file), strict=True)
        if group.is_comdat and not file.symbols[table.info].name
    ]
    if len({group.signature for group in nameless}) > 1:
        members = (section for group in nameless for section in group.sections)
        yield doubtful("COMDAT groups whose signatures are section symbols", *members)


def _group_tables(file: ElfFile) -> Iterator[Section]:
    return (section for section in file.sections if section.type == SHT.GROUP)


def _check_build_attributes(plan: Plan, section: Section) -> Irregularities:
    """Newer linkers turn them into properties, and older ones go by the notes alone."""
    file = plan.inputs.objects[plan.inputs.sections.file[plan.inputs.number_of[section]]]
    try:
        stated = properties_in_attributes(file).items()
    except FormatError as error:
        yield doubtful(f"{section}: {error}")
        return
    if any(first_without(plan.arch, [file], kind, bits) for kind, bits in stated):
        yield doubtful(f"{section}, which claims more than its object's {PROPERTY_SECTION}")
    else:
        yield refusable(f"{section} is read by only some linkers")


def _faults(plan: Plan, section: Section) -> Iterator[str]:
    """Raises FormatError if its contents are damaged."""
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
            yield "is not a run of loaded records"
        if any(relocation.offset >= end for relocation in section.relocations):
            yield "has a relocation in no record"


def _link_order_faults(plan: Plan, file: ElfFile, section: Section) -> Iterator[str]:
    if not (section.flags & SHF.LINK_ORDER and section.link):
        return
    described = file.sections[section.link] if section.link < len(file.sections) else None
    if described is None or described not in plan.live:
        yield "describes a section that is not in the output"
    elif is_mergeable(described) or is_eh_frame(described):
        yield f"describes {described.name}, which is not kept in one piece"


def _refusal(plan: Plan, section: Section) -> str:
    """These count even in a section that is not live."""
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
        return "ends inside a symbol's number"
    if section.type == SHT.LLVM_DEPENDENT_LIBRARIES:
        *names, rest = bytes(section.data).split(b"\0")
        if rest or any(name.endswith((b".o", b".so")) for name in names):
            return "has an unfinished name, or names a file that is not an archive"
    return ""
