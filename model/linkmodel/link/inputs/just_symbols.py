"""`--just-symbols`: takes a file's symbols, at the addresses that they have, and none of its bytes.

With it, code can be linked against a program that is already in memory, such as one in ROM.
"""

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ET, SHN
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.properties import PROPERTY_SECTION
from linkmodel.formats.elf.small_object import small_object
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.inputs.objects import global_symbols


def only_symbols(name: str, data: bytes) -> bytes:
    """An object that has the file's global definitions as absolute symbols."""
    file = read_elf(name, data)
    if file.header.type not in (ET.REL, ET.EXEC) or any(s.is_common for s in file.symbols):
        raise UnsupportedFormat(f"--just-symbols of {name}, whose names have no fixed addresses")
    symbols = [s._replace(shndx=SHN.ABS) if s.shndx else s for s in global_symbols(file)]
    # GNU ld counts the file's properties with those of the objects.
    notes = (s for s in file.sections if s.name == PROPERTY_SECTION)
    parts = [(s.name, s.type, s.flags, s.align, s.data) for s in notes]
    return small_object(
        class_of(file.header), file.header.machine, file.header.flags, parts, symbols
    )
