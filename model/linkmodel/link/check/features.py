"""The features of an object that the model understands. Any other becomes an unknown of the plan.

Numbers in the OS-specific ranges have GNU's and LLVM's meanings. Those in the processor-specific
ranges differ for each CPU. Relocation types have their own tables, in `arch`.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import ARRAY_TYPES, EM, RELOCATION_TYPES, SHF, SHN, SHT, STB, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.notes import note_alignment, read_notes
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import NONE, InputColumns
from linkmodel.link.errors import LinkError, Unknown, UnknownKind, bad_input
from linkmodel.link.plan import Plan


class Features(NamedTuple):
    section_types: tuple[int, ...] = ()
    section_flags: tuple[int, ...] = ()
    section_indices: tuple[int, ...] = ()
    """The reserved values of st_shndx, such as SHN_ABS."""


_ON_ANY_CPU = Features(
    section_types=(
        *(SHT.NULL, SHT.PROGBITS, SHT.NOBITS, SHT.NOTE, *ARRAY_TYPES),
        *(SHT.SYMTAB, SHT.SYMTAB_SHNDX, SHT.STRTAB, SHT.GROUP, *RELOCATION_TYPES),
        *(SHT.LLVM_ADDRSIG, SHT.LLVM_DEPENDENT_LIBRARIES),
        0x6FFFFFF4,  # SHT_GNU_SFRAME
        0x6FFF4C01,  # SHT_LLVM_LINKER_OPTIONS, which is marked SHF_EXCLUDE and ignored.
        0x6FFF4C02,  # SHT_LLVM_CALL_GRAPH_PROFILE before LLVM 13.
        0x6FFF4C09,  # SHT_LLVM_CALL_GRAPH_PROFILE, which only suggests an order.
        0x6FFF4C08,  # SHT_LLVM_BB_ADDR_MAP_V0. It and the next two are copied for profilers.
        0x6FFF4C0A,  # SHT_LLVM_BB_ADDR_MAP
        0x6FFF4C0D,  # SHT_LLVM_JT_SIZES
        0x6FFF4C0B,  # SHT_LLVM_OFFLOADING, which the compiler's driver takes out.
        0x6FFF4C0C,  # SHT_LLVM_LTO, which only an option brings into use.
    ),
    section_flags=(
        *(SHF.WRITE, SHF.ALLOC, SHF.EXECINSTR, SHF.MERGE, SHF.STRINGS, SHF.INFO_LINK),
        *(SHF.LINK_ORDER, SHF.GROUP, SHF.TLS, SHF.COMPRESSED, SHF.GNU_RETAIN, SHF.EXCLUDE),
    ),
    section_indices=(SHN.ABS, SHN.COMMON, SHN.XINDEX),
)
_ATTRIBUTES = 0x70000003
_BY_CPU: dict[int, Features] = {
    EM.X86_64: Features((SHT.X86_64_UNWIND,), (SHF.X86_64_LARGE,), (SHN.X86_64_LCOMMON,)),
    # Its attributes stand for GNU properties. The flag is SHF_AARCH64_PURECODE.
    EM.AARCH64: Features((_ATTRIBUTES,), (0x20000000,)),
    EM.ARM: Features((0x70000001, _ATTRIBUTES), (0x20000000,)),  # The index, and SHF_ARM_PURECODE.
    EM.RISCV: Features((_ATTRIBUTES,)),
}
_NOTES = {
    # By owner. GNU's are the ABI tag, the build id, gold's version and the properties.
    b"GNU": (1, 3, 4, 5),
    b"Go": (1, 2, 3, 4),
    b"stapsdt": (3,),
    b"FDO": (0xCAFE1A7E, 0x407C0C0A),  # A package's description, and what it may dlopen.
    b"Android": (1,),
    b"GA": (0x100, 0x101),  # GNU build attributes, whose values follow that in the name.
}

_DIRECTIVES = {0x6FFF4C05: "SHT_LLVM_SYMPART"}
"""Section types that the model does not implement, and that may change the whole link."""

_IS_ODD_BINDING = np.array([number not in tuple(STB) for number in range(16)])
_IS_ODD_TYPE = np.array([number not in tuple(STT) for number in range(16)])


def check_features(plan: Plan) -> Iterator[LinkError | Unknown]:
    known, inputs = _features_of(plan.arch.machine), plan.inputs
    types = set(inputs.sections.type.tolist())
    for kind in sorted(types.difference(known.section_types)):
        sections = inputs.listed((inputs.sections.type == kind).nonzero()[0])
        what = f"the section type {_DIRECTIVES.get(kind) or hex(kind)}"
        yield _about_sections(plan, what, sections)._replace(is_confined=kind not in _DIRECTIVES)
    odd_flags = inputs.sections.flags & ~sum(known.section_flags)
    for flags, having in _by_value(odd_flags, odd_flags != 0):
        what = f"the section flags {flags % 2**64:#x}"
        yield _about_sections(plan, what, inputs.listed(having))
    if SHT.NOTE in types:
        yield from _check_notes(inputs)
    yield from _check_symbols(plan, known)
    for kind in types & RELOCATION_TYPES - {SHT.REL, SHT.RELA}:
        first = inputs.all_sections[(inputs.sections.type == kind).argmax()]
        yield bad_input(f"{first} is a CREL section, which not every linker reads").permitted()


@cache
def _features_of(machine: int) -> Features:
    own = _BY_CPU.get(machine, Features())
    return Features(*((*common, *more) for common, more in zip(_ON_ANY_CPU, own, strict=True)))


def _by_value(column: Numbers, chosen: Flags) -> Iterator[tuple[int, Numbers]]:
    """Each value that the chosen entries have, with the positions of those that have it."""
    positions = chosen.nonzero()[0]
    for value in dict.fromkeys(column[positions].tolist()):
        yield value, positions[column[positions] == value]


def _message(what: str, first: object, count: int) -> str:
    return f"{what} of {first}" + (f" and {count - 1} more" if count > 1 else "")


def _about_sections(plan: Plan, what: str, sections: list[Section]) -> Unknown:
    """An unknown that covers these sections, and those that their sh_link and sh_info name."""
    inputs, affected = plan.inputs, list(sections)
    for section in sections:
        own = inputs.objects[inputs.sections.file[inputs.number_of[section]]].sections
        affected += (
            own[number] for number in (section.link, section.info) if 0 < number < len(own)
        )
    message = _message(what, sections[0], len(sections))
    return Unknown(UnknownKind.INPUT, message, sections=tuple(dict.fromkeys(affected)))


def _check_notes(inputs: InputColumns) -> Iterator[Unknown]:
    """Unknown notes. Linkers act only on GNU's and copy any other, so no other affects a check."""
    found: dict[tuple[bytes, int] | None, list[Section]] = {}
    for section in inputs.listed((inputs.sections.type == SHT.NOTE.value).nonzero()[0]):
        for note in dict.fromkeys(() if section.is_compressed else _notes_in(section)):
            if note is None or note[1] not in _NOTES.get(note[0], ()):
                found.setdefault(note, []).append(section)
    for note, sections in found.items():
        what = "a broken note"
        if note:
            what = f"the note type {note[1]:#x} of {decode_name(note[0])!r}"
        more = f" and {len(sections) - 1} more" if len(sections) > 1 else ""
        is_read = note[0] == b"GNU" if note else sections[0].name.startswith(".note.gnu")
        affected = tuple(sections) if is_read else ()
        yield Unknown(UnknownKind.INPUT, f"{what} in {sections[0]}{more}", sections=affected)


def _notes_in(section: Section) -> Iterator[tuple[bytes, int] | None]:
    """The owner and type of each. None stands for bytes that are no whole note."""
    data, end = section.data, 0
    for note in read_notes(data, 0, len(data), note_alignment(section.align)):
        (name, kind), end = note.kind, note.end
        if name or kind or note.contents:  # Zeros are padding.
            yield b"GA" if name.startswith(b"GA") else name.rstrip(b"\0"), kind
    if any(data[end:]):
        yield None


def _check_symbols(plan: Plan, known: Features) -> Iterator[Unknown]:
    symbols, variant = plan.inputs.symbols, plan.arch.variant_calls
    is_odd_index = symbols.shndx >= SHN.LORESERVE.value
    for index in known.section_indices:
        is_odd_index &= symbols.shndx != int(index)
    odd_flags = symbols.cpu_flags & ~variant.symbol_flag if variant else symbols.cpu_flags
    for field, column, is_odd in (
        ("binding", symbols.bind, _IS_ODD_BINDING[symbols.bind]),
        ("type", symbols.type, _IS_ODD_TYPE[symbols.type]),
        ("section index", symbols.shndx, is_odd_index),
        ("st_other flags", odd_flags, odd_flags != 0),
    ):
        if np.count_nonzero(is_odd):
            for value, having in _by_value(column, is_odd):
                yield _about_symbols(plan, f"the {field} {value:#x}", having)


def _about_symbols(plan: Plan, what: str, numbers: Numbers) -> Unknown:
    """An unknown that covers these global symbols, and each local one's section and users."""
    inputs, targets = plan.inputs, plan.target_columns
    positions: Iterable[int] = targets.name[numbers].tolist()
    names = tuple(targets.names[position].name for position in positions if position != NONE)
    local = numbers[targets.name[numbers] == NONE]
    homes = inputs.symbols.section[local]
    users = inputs.sites.section[np.isin(inputs.sites.symbol, local)]
    sections = tuple(dict.fromkeys(inputs.listed(np.append(homes[homes != NONE], users))))
    owner = int(inputs.first_symbol.searchsorted(numbers[0], "right")) - 1
    file = inputs.objects[owner]
    first = f"symbol {file.symbol_name(numbers[0] - inputs.first_symbol[owner])} in {file.name}"
    return Unknown(UnknownKind.INPUT, _message(what, first, len(numbers)), names, sections=sections)
