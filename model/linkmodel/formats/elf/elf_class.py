"""The records whose layout depends on whether a file is ELF32 or ELF64. Both are little-endian.

The two classes also order some fields differently. Here every record is packed and unpacked in
ELF64's order, so that nothing else needs to know.
"""

from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from struct import Struct
from typing import TYPE_CHECKING, Any, NamedTuple

from linkmodel.formats.elf.abi import DT, ELF_MAGIC, SHT
from linkmodel.formats.elf.machines import cpu_name
from linkmodel.formats.elf.records import ELFDATA2LSB, Header, Relocation, as_records
from linkmodel.formats.errors import FormatError, UnsupportedFormat

if TYPE_CHECKING:  # The tables must load without NumPy.
    from linkmodel.formats.elf.places import Places

EI_CLASS, EI_DATA = 4, 5

ABI_TYPE_BITS = 16
"""The model numbers variants of a relocation type in the higher bits. Those are never written."""

_RELA64 = Struct("<QIIq")
"""With r_info taken as its two halves, which are the type and the symbol."""


class _Reordered(Struct):
    """An ELF32 record whose fields are packed and unpacked in ELF64's order."""

    def __new__(cls, layout: str, _: tuple[int, ...]) -> "_Reordered":
        return super().__new__(cls, layout)  # type: ignore[call-arg]

    def __init__(self, layout: str, stored: tuple[int, ...]) -> None:
        """`stored` says which of ELF64's fields each one in the layout is."""
        super().__init__(layout)
        self._to_file = itemgetter(*stored)
        self._from_file = itemgetter(*map(stored.index, range(len(stored))))

    def pack(self, *fields: Any) -> bytes:
        return super().pack(*self._to_file(fields))

    def unpack(self, buffer: Any, /) -> tuple[Any, ...]:
        return tuple(self._from_file(super().unpack(buffer)))

    def unpack_from(self, buffer: Any, offset: int = 0) -> tuple[Any, ...]:
        return tuple(self._from_file(super().unpack_from(buffer, offset)))

    def iter_unpack(self, buffer: Any, /) -> Iterator[tuple[Any, ...]]:
        return map(self._from_file, super().iter_unpack(buffer))


class RelocationFormat(NamedTuple):
    """REL or RELA, and the names that go with it."""

    record: Struct
    type_bits: int
    """How many low bits of r_info hold the type. The rest hold the symbol's index."""
    prefix: str
    section_type: SHT
    table_tag: DT
    size_tag: DT
    entry_size_tag: DT
    count_tag: DT
    android_tag: DT
    android_size_tag: DT
    """These two locate the table in Android's packed form."""

    @property
    def has_addends(self) -> bool:
        return self.section_type is SHT.RELA

    def unpack(self, table: bytes) -> list[Relocation]:
        if self.record.size == _RELA64.size:
            return as_records(Relocation, _RELA64.iter_unpack(table))
        bits, mask = self.type_bits, (1 << self.type_bits) - 1
        rows = self.record.iter_unpack(table)
        if self.has_addends:
            return [Relocation(at, info & mask, info >> bits, addend) for at, info, addend in rows]
        return [Relocation(at, info & mask, info >> bits, 0) for at, info in rows]

    def pack(self, relocation: Relocation) -> bytes:
        offset, kind, symbol, addend = relocation
        half = 1 << 8 * self.record.size // (3 if self.has_addends else 2) - 1
        addend = (addend + half) % (2 * half) - half
        info = symbol << self.type_bits | kind % (1 << min(self.type_bits, ABI_TYPE_BITS))
        return self.record.pack(offset, info, *([addend] if self.has_addends else []))


_REL = (".rel", SHT.REL, DT.REL, DT.RELSZ, DT.RELENT, DT.RELCOUNT)
_RELA = (".rela", SHT.RELA, DT.RELA, DT.RELASZ, DT.RELAENT, DT.RELACOUNT)
_ANDROID_REL = (DT.ANDROID_REL, DT.ANDROID_RELSZ)
_ANDROID_RELA = (DT.ANDROID_RELA, DT.ANDROID_RELASZ)


class ImplicitAddends(NamedTuple):
    """How to find the addends of REL entries, which are stored in the places that they patch."""

    complete: Callable[["Places"], None]
    """Fills in the addends of an object's entries."""
    dynamic: Mapping[int, int]
    """For each dynamic relocation type with an addend, the distance from the place to that word."""


class RelocationEncoding(NamedTuple):
    """What the readers must be told of a CPU's relocations. The defaults are for plain RELA."""

    implicit_addends: ImplicitAddends | None = None
    measure: Callable[["Places"], None] | None = None
    """If the CPU's table has variants of a type, this chooses the variant of each RELA entry."""
    deletion_marks: frozenset[int] = frozenset()
    """The types that allow a linker to delete bytes."""


class ElfClass(NamedTuple):
    number: int
    """The value of e_ident[EI_CLASS]."""
    ehdr: Struct
    phdr: Struct
    shdr: Struct
    sym: Struct
    """Name, info, other, section index, value, size."""
    dyn: Struct
    chdr: Struct
    """What a compressed section starts with: the method, the size and the alignment."""
    addr: Struct
    rel: RelocationFormat
    rela: RelocationFormat

    def wrap(self, number: int) -> int:
        """The number, reduced to an unsigned word."""
        return number % (1 << 8 * self.addr.size)


ELF32 = ElfClass(
    number=1,
    ehdr=Struct("<16sHHIIIIIHHHHHH"),
    phdr=_Reordered("<IIIIIIII", (0, 2, 3, 4, 5, 6, 1, 7)),
    shdr=Struct("<IIIIIIIIII"),
    sym=_Reordered("<IIIBBH", (0, 4, 5, 1, 2, 3)),
    dyn=Struct("<iI"),
    chdr=Struct("<III"),
    addr=Struct("<I"),
    rel=RelocationFormat(Struct("<II"), 8, *_REL, *_ANDROID_REL),
    rela=RelocationFormat(Struct("<IIi"), 8, *_RELA, *_ANDROID_RELA),
)
ELF64 = ElfClass(
    number=2,
    ehdr=Struct("<16sHHIQQQIHHHHHH"),
    phdr=Struct("<IIQQQQQQ"),
    shdr=Struct("<IIQQQQIIQQ"),
    sym=Struct("<IBBHQQ"),
    dyn=Struct("<qQ"),
    chdr=Struct("<I4xQQ"),
    addr=Struct("<Q"),
    rel=RelocationFormat(Struct("<QQ"), 32, *_REL, *_ANDROID_REL),
    rela=RelocationFormat(Struct("<QQq"), 32, *_RELA, *_ANDROID_RELA),
)
LARGEST_HEADER = ELF64.ehdr.size
_CLASSES = {elf.number: elf for elf in (ELF32, ELF64)}


def class_of(header: Header) -> ElfClass:
    return _CLASSES[header.ident[EI_CLASS]]


def read_header(name: str, data: bytes) -> Header:
    if not data.startswith(ELF_MAGIC):
        raise FormatError(f"{name} is not an ELF file")
    if len(data) < ELF32.ehdr.size:
        raise FormatError(f"{name} ends inside its ELF header")
    if data[EI_CLASS] not in _CLASSES or data[EI_DATA] not in (1, 2):
        raise FormatError(f"{name} has no valid ELF class and byte order")
    if data[EI_DATA] != ELFDATA2LSB:
        raise UnsupportedFormat(f"{name} is for {cpu_name(data)}")
    ehdr = _CLASSES[data[EI_CLASS]].ehdr
    if len(data) < ehdr.size:
        raise FormatError(f"{name} ends inside its ELF header")
    return Header._make(ehdr.unpack_from(data))


def with_header(data: bytes, **fields: Any) -> bytes:
    """The file, with these fields of its ELF header replaced."""
    header = read_header("", data)
    ehdr = class_of(header).ehdr
    return ehdr.pack(*header._replace(**fields)) + data[ehdr.size :]
