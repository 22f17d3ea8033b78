"""The order of the output sections. No ABI fixes it (rule layout.order), but it has reasons.

Sections with the same permissions are neighbours, so that they share a segment. Among the writable
ones, those that become read-only after relocation (RELRO) come first, so that one range covers
them. Zero-filled sections come last, where they take no room in the file.
"""

from enum import IntEnum, auto

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link


class Region(IntEnum):
    """The kinds of output section, in order of address. LARGE is for x86-64's large data."""

    INTERPRETER = auto()
    NOTES = auto()
    CONSTANTS = auto()
    CODE = auto()
    WRITABLE_CODE = auto()
    TLS_DATA = auto()
    TLS_ZEROS = auto()
    RELRO = auto()
    DATA = auto()
    ZEROS = auto()
    LARGE_ZEROS = auto()
    LARGE_CONSTANTS = auto()
    LARGE_DATA = auto()
    UNLOADED = auto()


_RELRO = {
    *(".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"),
    *(".data.rel.ro", ".copy.rel.ro", ".dynamic", ".got"),
}

# Within a region these come first, in this order. The others follow in order of creation.
_CUSTOMARY = """
    .hash .gnu.hash .dynsym .dynstr .gnu.version .gnu.version_d .gnu.version_r
    .rela.dyn .rel.dyn .relr.dyn .rela.plt .rel.plt .rela.iplt .rel.iplt
    .rodata .eh_frame_hdr .eh_frame  .init .plt .plt.got .text
    .preinit_array .init_array .fini_array .data.rel.ro .dynamic .got .got.plt .data  .dynbss .bss
"""
_RANKS = {name: rank for rank, name in enumerate(_CUSTOMARY.split())}


def sort_sections(link: Link) -> None:
    link.sections.sort(key=lambda s: (region_of(link, s), _RANKS.get(s.name, len(_RANKS))))


def region_of(link: Link, section: OutputSection) -> Region:
    flags, is_zeros = section.flags, section.type == SHT.NOBITS
    is_large = flags & link.cpu.large_flag
    if not section.is_loaded:
        return Region.UNLOADED
    if flags & SHF.TLS:
        return Region.TLS_ZEROS if is_zeros else Region.TLS_DATA
    if flags & SHF.EXECINSTR:
        return Region.WRITABLE_CODE if flags & SHF.WRITE else Region.CODE
    if not flags & SHF.WRITE:
        if section.name == ".interp":
            return Region.INTERPRETER
        if section.type == SHT.NOTE:
            return Region.NOTES
        return Region.LARGE_CONSTANTS if is_large else Region.CONSTANTS
    if is_zeros:
        return Region.LARGE_ZEROS if is_large else Region.ZEROS
    # Rule structure.relro. With lazy binding, .got.plt is written after start-up, so must stay
    # writable.
    if section.name in _RELRO or (section.name == ".got.plt" and link.plan.command.bind_now):
        return Region.RELRO
    return Region.LARGE_DATA if is_large else Region.DATA
