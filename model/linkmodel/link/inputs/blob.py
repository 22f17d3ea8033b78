"""`-b binary`: wraps any file as an object, with its bytes in `.data` and three symbols."""

import re

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.small_object import small_object

_DATA = 1
"""The index of `.data` in that object."""


def wrap_blob(arch: Arch, flags: int, path: str, data: bytes) -> bytes:
    """Rule link.binary-input. `flags` is the e_flags of the link's other objects."""
    stem = "_binary_" + re.sub("[^0-9A-Za-z]", "_", path)
    places = {"start": (_DATA, 0), "end": (_DATA, len(data)), "size": (SHN.ABS, len(data))}
    symbols = [
        Symbol(f"{stem}_{edge}", value, 0, STB.GLOBAL, STT.NOTYPE, STV.DEFAULT, section)
        for edge, (section, value) in places.items()
    ]
    part = ".data", SHT.PROGBITS, SHF.ALLOC | SHF.WRITE, 1, data
    return small_object(arch.elf, arch.machine, flags, [part], symbols)


def is_blob(file: ElfFile) -> bool:
    is_named = any(symbol.name.startswith("_binary_") for symbol in file.symbols)
    return is_named and not any(section.is_code for section in file.sections)
