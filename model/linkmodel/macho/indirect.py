"""The indirect symbol table, which names the symbol of each stub and each symbol pointer.

dyld no longer reads it. Debuggers do, and so do libraries that rebind a function at run time.
"""

from collections.abc import Iterator
from typing import NamedTuple

from linkmodel.formats.errors import FormatError
from linkmodel.macho.abi import INDIRECT_SYMBOL_ABS, INDIRECT_SYMBOL_LOCAL, WORD, S
from linkmodel.macho.file import MachO, Section

POINTER_TYPES = (S.NON_LAZY_SYMBOL_POINTERS, S.LAZY_SYMBOL_POINTERS)


class Entry(NamedTuple):
    section: Section
    address: int
    position: int
    """In the indirect symbol table."""
    name: str | None
    """None for a pointer to a local or absolute symbol."""


def indirect_entries(file: MachO) -> Iterator[Entry]:
    for section in file.sections:
        if section.type not in (*POINTER_TYPES, S.SYMBOL_STUBS):
            continue
        size = section.stub_size if section.type == S.SYMBOL_STUBS else WORD
        if not size or section.size % size:
            raise FormatError(f"{file.name}: {section} does not hold whole entries")
        first, count = section.first_indirect, section.size // size
        if first + count > len(file.indirect_symbols):
            raise FormatError(f"{file.name}: {section} runs beyond the indirect symbol table")
        for n, index in enumerate(file.indirect_symbols[first : first + count]):
            is_local = index and not index & ~(INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS)
            if not is_local and index >= len(file.symbols):
                raise FormatError(f"{file.name}: indirect symbol {first + n} is no symbol")
            name = None if is_local else file.symbols[index].name
            yield Entry(section, section.address + n * size, first + n, name)
