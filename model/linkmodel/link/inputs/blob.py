"""`-b binary`: any file as an object, with its bytes in `.data` and three names for them."""

import re

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ET, SHF, SHN, SHT, STB
from linkmodel.formats.elf.records import SectionHeader, align_up
from linkmodel.formats.elf.write import StringTable, write_elf

_DATA, _STRINGS = 1, 4
"""The numbers of two of its sections."""


def wrap_blob(arch: Arch, flags: int, path: str, data: bytes) -> bytes:
    """Rule link.binary-input. `flags` is the e_flags of the link's other objects."""
    elf, names = arch.elf, StringTable()
    stem = "_binary_" + re.sub("[^0-9A-Za-z]", "_", path)
    places = {"start": (_DATA, 0), "end": (_DATA, len(data)), "size": (SHN.ABS, len(data))}
    symbols = bytes(elf.sym.size) + b"".join(
        elf.sym.pack(names.add(f"{stem}_{edge}"), STB.GLOBAL << 4, 0, section, value, 0)
        for edge, (section, value) in places.items()
    )
    plain = SectionHeader(0, SHT.PROGBITS, 0, 0, 0, 0, 0, 0, 1, 0)
    table = plain._replace(type=SHT.SYMTAB, link=_STRINGS, info=1, entsize=elf.sym.size)
    parts = [
        (plain._replace(name=names.add(".data"), flags=SHF.ALLOC | SHF.WRITE), data),
        (plain._replace(name=names.add(".note.GNU-stack")), b""),
        (table._replace(name=names.add(".symtab")), symbols),
        (plain._replace(name=names.add(".strtab"), type=SHT.STRTAB), bytes(names.data)),
    ]
    sections, offset = [], elf.ehdr.size
    for header, contents in parts:
        sections.append((header._replace(offset=offset, size=len(contents)), bytearray(contents)))
        offset = align_up(offset + len(contents), arch.word_size)
    fields = {"file_type": ET.REL, "machine": arch.machine, "flags": flags, "entry": 0}
    return bytes(
        write_elf(elf=elf, uses_gnu_symbols=False, segments=(), sections=sections, **fields)
    )
