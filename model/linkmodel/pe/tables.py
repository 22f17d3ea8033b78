"""The tables by which images are joined at load time: exports, imports and base relocations."""

from collections.abc import Iterator
from itertools import count
from struct import Struct, iter_unpack
from typing import NamedTuple

from linkmodel.formats.errors import FormatError
from linkmodel.pe.abi import BASED, BASED_SIZES, BY_ORDINAL, DIRECTORY, PAGE_SIZE, WORD
from linkmodel.pe.image import Image

_EXPORT_DIRECTORY = Struct("<12x7I")
_IMPORT_DESCRIPTOR = Struct("<II4xII")
_DELAY_DESCRIPTOR = Struct("<5I8xI")
_BLOCK = Struct("<II")
_BLOCK_ALIGNMENT = 4
_MOST_ORDINALS = 0x10000
_MOST_SLOTS = 0x10000
_HINT_SIZE = 2


class Exported(NamedTuple):
    """One used entry of the export address table."""

    ordinal: int
    address: int
    forward: str | None
    """`other.name` or `other.#7`. An address within the export directory is such a string."""


class ExportTable(NamedTuple):
    dll: str
    entries: dict[int, Exported]
    """By ordinal."""
    names: tuple[tuple[str, int], ...]
    """Each name with its ordinal, in the file's order. A loader assumes that they are sorted."""

    def named(self, name: str) -> Exported | None:
        return next((self.entries.get(n) for known, n in self.names if known == name), None)


class ImportSlot(NamedTuple):
    """One word of an import address table, with what the lookup table beside it asks for."""

    address: int
    dll: str
    wanted: str | int
    """A name or an ordinal."""
    is_delayed: bool = False

    def __str__(self) -> str:
        wanted = f"#{self.wanted}" if isinstance(self.wanted, int) else self.wanted
        return f"{wanted} from {self.dll}"


class Descriptor(NamedTuple):
    """All that an image imports from one DLL."""

    address: int
    dll: str
    lookup_table: int
    slots: tuple[ImportSlot, ...]
    is_bound: bool
    """It has a time stamp, which claims that its slots already hold the right addresses."""
    handle: int | None = None
    """For a delay-loaded DLL: the address of the variable that holds its module handle."""


def read_exports(image: Image) -> ExportTable:
    span = image.directory(DIRECTORY.EXPORT)
    if not span:
        return ExportTable("", {}, ())
    fields = image.unpack(_EXPORT_DIRECTORY, span.start, "the export directory")
    dll, first, size, named, addresses, pointers, ordinals = fields
    if first + size > _MOST_ORDINALS or named > _MOST_ORDINALS:
        raise FormatError(f"{image.name} exports more than ordinals can count")

    def column(form: str, address: int, length: int, what: str) -> list[int]:
        data = image.read(address, length * Struct(form).size, what)
        return [value for (value,) in iter_unpack(form, data)]

    entries = {
        ordinal: Exported(ordinal, at, image.string(at, "a forwarder") if at in span else None)
        for ordinal, at in enumerate(column("<I", addresses, size, "the export addresses"), first)
        if at
    }
    names = (image.string(at, "an export's name") for at in column("<I", pointers, named, "names"))
    numbers = (first + n for n in column("<H", ordinals, named, "the export ordinals"))
    pairs = tuple(zip(names, numbers, strict=True))
    return ExportTable(image.string(dll, "the DLL's own name"), entries, pairs)


def read_imports(image: Image) -> tuple[Descriptor, ...]:
    descriptors = []
    for at in _rows(image, DIRECTORY.IMPORT, _IMPORT_DESCRIPTOR):
        lookup, stamp, name, table = image.unpack(_IMPORT_DESCRIPTOR, at, "an import descriptor")
        dll, lookup = image.string(name, "an imported DLL's name"), lookup or table
        slots = _slots(image, dll, lookup, table, False)
        descriptors.append(Descriptor(at, dll, lookup, slots, bool(stamp)))
    return tuple(descriptors)


def read_delay_imports(image: Image) -> tuple[Descriptor, ...]:
    """The descriptors in the delay import directory. No loader reads that, and GNU ld leaves it
    empty."""
    rows = _rows(image, DIRECTORY.DELAY_IMPORT, _DELAY_DESCRIPTOR)
    return tuple(read_delay_descriptor(image, at) for at in rows)


def read_delay_descriptor(image: Image, at: int) -> Descriptor:
    fields = image.unpack(_DELAY_DESCRIPTOR, at, "a descriptor")
    uses_rvas, name, handle, table, lookup, stamp = fields
    if uses_rvas != 1:
        raise FormatError(f"{image.name} has no delay-load descriptor at {at:#x}")
    dll = image.string(name, "a delay-loaded DLL's name")
    return Descriptor(at, dll, lookup, _slots(image, dll, lookup, table, True), bool(stamp), handle)


def _rows(image: Image, kind: DIRECTORY, form: Struct) -> Iterator[int]:
    """A row of zeros ends the table, whatever size the directory gives."""
    if span := image.directory(kind):
        for at in count(span.start, form.size):
            if not any(image.read(at, form.size, "a directory of imports")):
                return
            yield at


def _slots(
    image: Image, dll: str, lookup: int, table: int, is_delayed: bool
) -> tuple[ImportSlot, ...]:
    slots: list[ImportSlot] = []
    while entry := image.word(lookup + WORD * len(slots), f"the lookup table for {dll}"):
        wanted: str | int = entry & 0xFFFF
        if entry != BY_ORDINAL | entry & 0xFFFF:
            wanted = image.string(entry + _HINT_SIZE, f"a name imported from {dll}")
        address = table + WORD * len(slots)
        image.word(address, f"the import address table for {dll}")
        slots.append(ImportSlot(address, dll, wanted, is_delayed))
        if len(slots) > _MOST_SLOTS:
            raise FormatError(f"{image.name}: the lookup table for {dll} has no end")
    return tuple(slots)


def read_base_relocations(image: Image) -> tuple[tuple[int, BASED], ...]:
    """The fields to which a loader adds the distance by which it moved the image. Repeats are
    kept."""
    span = image.directory(DIRECTORY.BASERELOC)
    found, at = [], span.start
    while at < span.stop:
        page, size = image.unpack(_BLOCK, at, "a block of base relocations")
        is_aligned = not (at % _BLOCK_ALIGNMENT or size % 2 or page % PAGE_SIZE)
        if size < _BLOCK.size or at + size > span.stop or not is_aligned:
            raise FormatError(f"{image.name} has a damaged block of base relocations at {at:#x}")
        entries = image.read(at + _BLOCK.size, size - _BLOCK.size, "a block of base relocations")
        for (entry,) in iter_unpack("<H", entries):
            kind, offset = divmod(entry, PAGE_SIZE)
            if kind in BASED_SIZES:
                image.read(page + offset, BASED_SIZES[kind], "a base relocation's field")
                found.append((page + offset, BASED(kind)))
            elif kind != BASED.ABSOLUTE:
                raise FormatError(f"{image.name} has a base relocation of type {kind}")
        at += size
    return tuple(found)
