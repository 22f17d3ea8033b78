"""Writes a small object for the model's own use, from a few sections and global symbols."""

from collections.abc import Sequence

from linkmodel.formats.elf.abi import ET, SHT
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.elf.records import SectionHeader, align_up
from linkmodel.formats.elf.write import StringTable, write_elf

Part = tuple[str, int, int, int, bytes]
"""A section's name, type, flags, alignment and contents."""


def small_object(
    elf: ElfClass, machine: int, flags: int, parts: Sequence[Part], symbols: Sequence[Symbol]
) -> bytes:
    """The parts and the symbols are numbered from 1. A part of type SHT_REL relocates the part
    before it. The object does not ask for an executable stack."""
    names = StringTable()
    table = bytes(elf.sym.size) + b"".join(
        elf.sym.pack(
            names.add(s.name), s.bind << 4 | s.type, s.visibility, s.shndx, s.value, s.size
        )
        for s in symbols
    )
    parts = [*parts, (".note.GNU-stack", SHT.PROGBITS, 0, 1, b"")]
    parts.append((".symtab", SHT.SYMTAB, 0, elf.addr.size, table))
    names.add_all([".strtab", *(name for name, *_ in parts)])
    parts.append((".strtab", SHT.STRTAB, 0, 1, bytes(names.data)))
    sections: list[tuple[SectionHeader, bytearray]] = []
    offset = elf.ehdr.size
    for name, kind, own_flags, align, data in parts:
        header = SectionHeader(
            names.add(name), kind, own_flags, 0, offset, len(data), 0, 0, align, 0
        )
        if kind == SHT.SYMTAB:
            header = header._replace(link=len(parts), info=1, entsize=elf.sym.size)
        elif kind == SHT.REL:
            table_number, size = len(parts) - 1, elf.rel.record.size
            header = header._replace(link=table_number, info=len(sections), entsize=size)
        sections.append((header, bytearray(data)))
        offset = align_up(offset + len(data), elf.addr.size)
    fields = {"file_type": ET.REL, "machine": machine, "flags": flags, "entry": 0}
    return bytes(
        write_elf(elf=elf, uses_gnu_symbols=False, segments=(), sections=sections, **fields)
    )
