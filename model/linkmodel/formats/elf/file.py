"""ELF's linking view: sections, symbols and relocations, as the section headers describe them.

A linker reads its objects this way. A loader never does: its view is in `image`.
"""

from collections.abc import Sequence
from dataclasses import field
from typing import ClassVar, NamedTuple

from linkmodel.formats.elf.abi import SHF, SHN, STT
from linkmodel.formats.elf.records import Header
from linkmodel.formats.elf.tables import Relocations, Tables
from linkmodel.formats.frozen import frozen_by_type
from linkmodel.formats.part import FilePart

# Looking up a member of an enum is as slow as a call, so the most used ones are kept as constants.
COMMON_INDICES = frozenset((SHN.COMMON, SHN.X86_64_LCOMMON))
_ALLOC, _EXECINSTR, _SECTION = SHF.ALLOC.value, SHF.EXECINSTR.value, STT.SECTION.value


class Symbol(NamedTuple):
    name: str
    value: int
    """An offset in its section, an absolute value, or the alignment of a COMMON."""
    size: int
    bind: int
    type: int
    visibility: int
    shndx: int
    """The raw st_shndx, which is SHN_XINDEX if the index is too large for it. Use it to recognise
    SHN_UNDEF, SHN_ABS and SHN_COMMON, since a real section of a large file may have such a
    number."""
    cpu_flags: int = 0
    """The rest of st_other."""
    section_number: int = 0
    """The index of the section that it lies in, however large. Zero if it lies in none."""

    @property
    def is_common(self) -> bool:
        return self.shndx in COMMON_INDICES


@frozen_by_type
class Section:
    """One section of one file. Two sections are equal only if they are the same section."""

    file: str
    number: int
    """Its index in the section header table."""
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    align: int
    entsize: int
    link: int
    info: int
    source: FilePart = field(repr=False)
    """The bytes of the whole file."""
    contents: bytes | None = field(repr=False)
    """None until `data` is first read. A link of C++ never reads most of its sections."""
    relocations: Relocations = field(repr=False)
    """The relocations that patch this section, in the file's order. Read for objects only."""
    may_shrink: bool = False
    """Its relocations allow a linker to delete some of its bytes."""

    @property
    def data(self) -> bytes:
        """Empty for SHT_NOBITS."""
        contents = self.contents
        if contents is None:
            contents = self.source.read(self.offset, self.size)
            object.__setattr__(self, "contents", contents)
        return contents

    @property
    def is_loaded(self) -> bool:
        return self.flags & _ALLOC != 0

    @property
    def is_code(self) -> bool:
        return self.flags & _EXECINSTR != 0

    @property
    def is_compressed(self) -> bool:
        return bool(self.flags & SHF.COMPRESSED) or self.name.startswith(".zdebug")

    def __str__(self) -> str:
        return f"{self.file}:{self.name}"


class Group(NamedTuple):
    """Sections that are kept or dropped together."""

    signature: str
    is_comdat: bool
    sections: tuple[Section, ...]


@frozen_by_type
class ElfFile:
    """An object, or a linked file as its section headers describe it."""

    name: str
    """As messages give it: `main.o`, or `libx.a(member.o)`."""
    header: Header = field(repr=False)
    sections: tuple[Section, ...] = field(repr=False)
    """By section index, so the null section comes first."""
    symbols: Sequence[Symbol] = field(repr=False)
    """`.symtab` by symbol index, so the null symbol comes first."""
    groups: tuple[Group, ...] = field(repr=False)
    tables: Tables = field(default_factory=Tables, repr=False)
    """The same sections, symbols and relocations, as NumPy arrays."""
    may_have_versions: bool = field(default=False, repr=False)
    """Its string table has an `@`, so a symbol may be versioned. Few objects have one."""
    is_ir: ClassVar[bool] = False
    """It stands for an LTO object, and has only that object's symbols."""

    def section_of(self, symbol: Symbol) -> Section | None:
        return self.sections[symbol.section_number] if symbol.section_number else None

    def symbol_name(self, index: int) -> str:
        """The symbol's name, or for a section symbol the name of its section."""
        symbol = self.symbols[index]
        if symbol.type == _SECTION and symbol.section_number:
            return self.sections[symbol.section_number].name
        return symbol.name
