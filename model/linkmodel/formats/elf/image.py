"""ELF's execution view: what the kernel and a loader see of a program or a shared library.

Everything here is reached from the program headers. Section headers and `.symtab` may be missing
or wrong in a file that runs well, so they are never consulted. Addresses are link-time addresses.
Tables are parsed on first use, and raise FormatError if they are damaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from struct import Struct
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import DF, DF_1, DT, ET, PT, VER_FLG_BASE, VERSYM_HIDDEN
from linkmodel.formats.elf.elf_class import (
    ElfClass,
    ImplicitAddends,
    RelocationEncoding,
    RelocationFormat,
    class_of,
)
from linkmodel.formats.elf.records import (
    HALF,
    VERDAUX,
    VERDEF,
    VERNAUX,
    VERNEED,
    WORD,
    Header,
    Segment,
    as_records,
    decode_name,
    names_at,
)
from linkmodel.formats.elf.tables import (
    NO_RELOCATIONS,
    NONE,
    RELOCATION,
    Flags,
    Numbers,
    Relocations,
    Table,
    joined,
    numbers_at,
    relocation_table,
    symbol_fields,
    symbol_table,
    unsigned,
    wrapped,
)
from linkmodel.formats.errors import FormatError

if TYPE_CHECKING:
    from linkmodel.formats.elf.packed import AndroidTable

GNU_HASH_HEADER = Struct("<IIII")


class Version(NamedTuple):
    name: str
    library: str | None
    """The library that must provide it, or None for a version that this file defines."""
    hash: int
    flags: int


class DynamicSymbol(NamedTuple):
    name: str
    value: int
    size: int
    bind: int
    type: int
    visibility: int
    shndx: int
    cpu_flags: int
    """The rest of st_other."""
    version: str | None
    versym: int
    """Its entry in the version table: an index into `Image.versions`, and the hidden bit."""

    @property
    def is_defined(self) -> bool:
        return self.shndx != 0  # SHN_UNDEF

    @property
    def is_hidden_version(self) -> bool:
        """True for `name@VERSION`, which serves only references that ask for that version."""
        return bool(self.versym & VERSYM_HIDDEN)


@dataclass(frozen=True, eq=False)
class Image:
    name: str
    data: bytes = field(repr=False)
    header: Header = field(repr=False)
    segments: tuple[Segment, ...] = field(repr=False)
    implicit_addends: ImplicitAddends | None = field(repr=False)

    @cached_property
    def elf(self) -> ElfClass:
        return class_of(self.header)

    @cached_property
    def relocation_format(self) -> RelocationFormat:
        return self.elf.rel if self.implicit_addends else self.elf.rela

    @cached_property
    def loads(self) -> tuple[Segment, ...]:
        return tuple(s for s in self.segments if s.type == PT.LOAD and s.memsz)

    def segment(self, kind: int) -> Segment | None:
        return self._first_segments.get(kind)

    @cached_property
    def _first_segments(self) -> dict[int, Segment]:
        return {segment.type: segment for segment in reversed(self.segments)}

    def load_at(self, address: int) -> Segment | None:
        """Where segments overlap, the later one is mapped over the earlier."""
        for load in reversed(self.loads):
            if 0 <= address - load.vaddr < load.memsz:
                return load
        return None

    def loads_at(self, addresses: Numbers) -> Numbers:
        """`load_at` for many addresses. Each result is a position in `loads`, or NONE."""
        found, wanted = np.full(len(addresses), NONE), addresses.view(np.uint64)
        for number, load in enumerate(self.loads):
            first, last = np.uint64(load.vaddr), np.uint64(min(load.end, 2**64) - 1)
            found[(first <= wanted) & (wanted <= last)] = number
        return found

    def numbers_at(self, addresses: Numbers, size: int, is_signed: bool = False) -> Numbers:
        """The integer of this size at each address, as `read` would give it."""
        loads = self.loads_at(addresses)
        origins, stored, offsets = self.load_columns[:, loads]
        distances = addresses - origins
        is_stored: Flags = (distances >= 0) & (distances <= stored - size)
        found = np.zeros(len(addresses), np.int64)
        found[is_stored] = numbers_at(self.data, (offsets + distances)[is_stored], size, is_signed)
        if is_stored.all():
            return found
        others = (self.read(unsigned(address), size) for address in addresses[~is_stored])
        found[~is_stored] = wrapped(int.from_bytes(b, "little", signed=is_signed) for b in others)
        return found

    @cached_property
    def load_columns(self) -> Numbers:
        """p_vaddr, p_filesz and p_offset of each load. An empty one is appended, for the index
        NONE."""
        fields = (n for load in self.loads for n in (load.vaddr, load.filesz, load.offset))
        return wrapped((*fields, 0, 0, 0)).reshape(-1, 3).T

    def contents(self, segment: Segment) -> bytes:
        """The segment's bytes in the file. There are too few if the file is truncated."""
        return self.data[segment.offset : segment.offset + segment.filesz]

    def read(self, address: int, size: int) -> bytes:
        """Bytes as they are loaded, before any relocation. They must lie in one segment."""
        if size == 0:
            return b""
        load = self.load_at(address)
        if load is None or address + size > load.end:
            raise FormatError(f"{self.name}: {size} bytes at {address:#x} are not loaded")
        start, end = load.offset + address - load.vaddr, load.offset + load.filesz
        if start + size <= end:
            return self.data[start : start + size]
        return self.data[start:end].ljust(size, b"\0")

    def stored_from(self, address: int) -> memoryview:
        """The file's bytes from this address to the end of its segment, without copying them."""
        load = self.load_at(address)
        if load is None:
            return memoryview(b"")
        return memoryview(self.data)[load.offset + address - load.vaddr : load.offset + load.filesz]

    def file_offset(self, address: int) -> int:
        load = self.load_at(address)
        if load is None:
            raise FormatError(f"{self.name}: {address:#x} is not loaded")
        return load.offset + address - load.vaddr

    def unpack(self, record: Struct, address: int) -> tuple[Any, ...]:
        return record.unpack(self.read(address, record.size))

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, self.elf.addr.size), "little")

    def table(self, record: Struct, address: int, size: int) -> Iterator[tuple[Any, ...]]:
        return record.iter_unpack(self.table_bytes(record, address, size))

    def table_bytes(self, record: Struct, address: int, size: int) -> bytes:
        if size > len(self.data) or size % record.size:
            raise FormatError(f"{self.name}: the table at {address:#x} has an impossible size")
        return self.read(address, size)

    @cached_property
    def interpreter(self) -> str | None:
        interp = self.segment(PT.INTERP)
        if interp is None:
            return None
        return decode_name(self.contents(interp).partition(b"\0")[0])

    @cached_property
    def dynamic(self) -> tuple[tuple[int, int], ...]:
        """The (tag, value) pairs before DT_NULL."""
        segment = self.segment(PT.DYNAMIC)
        entries: list[tuple[int, int]] = []
        while segment:
            tag, value = self.unpack(self.elf.dyn, segment.vaddr + len(entries) * self.elf.dyn.size)
            if tag == DT.NULL:
                break
            entries.append((tag, value))
        return tuple(entries)

    @cached_property
    def tags(self) -> dict[int, int]:
        return dict(self.dynamic)

    def required(self, tag: DT) -> int:
        if tag not in self.tags:
            raise FormatError(f"{self.name}: the dynamic section lacks DT_{tag.name}")
        return self.tags[tag]

    @cached_property
    def _strings(self) -> bytes:
        return self.read(self.required(DT.STRTAB), min(self.required(DT.STRSZ), len(self.data)))

    def string(self, offset: int) -> str:
        strings = self._strings
        end = strings.find(b"\0", offset) if offset < len(strings) else -1
        if end < 0:
            raise FormatError(f"{self.name}: a name lies outside the dynamic string table")
        return decode_name(strings[offset:end])

    def tag_string(self, tag: DT) -> str | None:
        return self.string(self.tags[tag]) if tag in self.tags else None

    @cached_property
    def needed(self) -> tuple[str, ...]:
        return tuple(self.string(value) for tag, value in self.dynamic if tag == DT.NEEDED)

    @property
    def binds_now(self) -> bool:
        flags, flags_1 = self.tags.get(DT.FLAGS, 0), self.tags.get(DT.FLAGS_1, 0)
        return DT.BIND_NOW in self.tags or bool(flags & DF.BIND_NOW or flags_1 & DF_1.NOW)

    @property
    def has_text_relocations(self) -> bool:
        return DT.TEXTREL in self.tags or bool(self.tags.get(DT.FLAGS, 0) & DF.TEXTREL)

    @cached_property
    def plt_relocations(self) -> Relocations:
        """DT_JMPREL, in the order that a PLT entry's index counts."""
        return self._relocation_table(DT.JMPREL, DT.PLTRELSZ)

    @cached_property
    def relocations(self) -> Relocations:
        """The relocations that are never lazy, except RELR. Android's packed ones come first."""
        if self.android_table is None:
            return self.plain_relocations
        packed = self._with_addends(self.android_table.entries)
        return Relocations(joined((packed.table, self.plain_relocations.table), RELOCATION))

    @cached_property
    def android_table(self) -> "AndroidTable | None":
        """DT_ANDROID_RELA or DT_ANDROID_REL."""
        form = self.relocation_format
        if form.android_tag not in self.tags:
            return None
        from linkmodel.formats.elf.packed import decode_android

        what = f"{self.name}: the table at DT_{form.android_tag.name}"
        size = min(self.required(form.android_size_tag), len(self.data))
        data = self.read(self.tags[form.android_tag], size)
        return decode_android(self.elf, form, what, data, most=len(self.data))

    @cached_property
    def plain_relocations(self) -> Relocations:
        """DT_RELA or DT_REL, without the DT_JMPREL entries that some linkers let it cover."""
        form = self.relocation_format
        eager = self._relocation_table(form.table_tag, form.size_tag)
        if not eager or not self.plt_relocations:
            return eager
        distance = self.tags[DT.JMPREL] - self.tags[form.table_tag]
        if distance >= 0 and distance + self.tags[DT.PLTRELSZ] == self.tags[form.size_tag]:
            return Relocations(eager.table[: distance // form.record.size])
        return eager

    @cached_property
    def all_relocations(self) -> Table:
        """`relocations` and then `plt_relocations`, as one table."""
        return joined((self.relocations.table, self.plt_relocations.table), RELOCATION)

    def _relocation_table(self, start: DT, size: DT) -> Relocations:
        if start not in self.tags:
            return NO_RELOCATIONS
        return self.relocations_at(self.tags[start], self.required(size))

    def relocations_at(self, address: int, size: int) -> Relocations:
        form = self.relocation_format
        stored = self.table_bytes(form.record, address, size)
        return self._with_addends(relocation_table(form, stored))

    def _with_addends(self, table: Table) -> Relocations:
        """Gives each REL entry the addend that is stored in its place."""
        if self.implicit_addends:
            distances = np.full(len(table), NONE)
            for kind, distance in self.implicit_addends.dynamic.items():
                distances[table["type"] == kind] = distance
            has_addend = distances != NONE
            places = (table["offset"].astype(np.int64) + distances)[has_addend]
            table["addend"][has_addend] = self.numbers_at(places, self.elf.addr.size, True)
        return Relocations(table)

    @cached_property
    def relr_table(self) -> tuple[int, int] | None:
        """The address and size of the RELR table. Android had its own tags before the gABI added
        one."""
        for start, size in ((DT.RELR, DT.RELRSZ), (DT.ANDROID_RELR, DT.ANDROID_RELRSZ)):
            if start in self.tags:
                return self.tags[start], self.required(size)
        return None

    @cached_property
    def relr(self) -> tuple[int, ...]:
        """The addresses of the words to which DT_RELR adds the load base."""
        return tuple(self.relr_places.view(np.uint64).tolist())

    @cached_property
    def relr_places(self) -> Numbers:
        """`relr` as an array. The table holds addresses, each followed by bitmaps of the next
        words."""
        if self.relr_table is None:
            return np.zeros(0, np.int64)
        word = self.elf.addr.size
        data = self.table_bytes(self.elf.addr, *self.relr_table)
        # Bitmaps that come before any address count from zero.
        entries = np.append(-word, np.frombuffer(data, f"<u{word}").astype(np.int64))
        is_address, indices = entries & 1 == 0, np.arange(len(entries))
        last_address = np.maximum.accumulate(np.where(is_address, indices, 0))
        words_passed = np.maximum(indices - last_address - 1, 0) * (8 * word - 1)
        origins = entries[last_address] + words_passed * word
        bitmaps = np.where(is_address, 1, entries & ~1)[1:].astype(f"<u{word}")
        bits = np.unpackbits(bitmaps.view(np.uint8), bitorder="little")
        entry, bit = np.divmod(np.flatnonzero(bits), 8 * word)
        places: Numbers = origins[entry + 1] + bit * word
        return places

    @cached_property
    def versions(self) -> dict[int, Version]:
        """Defined and needed versions by index. The base version only names the file."""
        versions = {}
        definitions = self.chain(VERDEF, self.tags.get(DT.VERDEF))
        for address, (_, flags, index, _, hashed, aux, _) in definitions:
            if not flags & VER_FLG_BASE:
                name = self.string(self.unpack(VERDAUX, address + aux)[0])
                versions[index] = Version(name, None, hashed, flags)
        for address, (_, _, file, aux, _) in self.chain(VERNEED, self.tags.get(DT.VERNEED)):
            for _, (hashed, flags, index, offset, _) in self.chain(VERNAUX, address + aux):
                needed = Version(self.string(offset), self.string(file), hashed, flags)
                versions[index & ~VERSYM_HIDDEN] = needed
        return versions

    def chain(self, record: Struct, address: int | None) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Follows a list of version records, each of which ends with the distance to the next."""
        while address is not None:
            fields = self.unpack(record, address)
            yield address, fields
            address = address + fields[-1] if fields[-1] else None

    @cached_property
    def symbols(self) -> tuple[DynamicSymbol, ...]:
        """The dynamic symbols by index, as far as a hash table or a relocation reaches."""
        last_used = int(self.all_relocations["symbol"].max(initial=0))
        if DT.SYMTAB not in self.tags and not last_used:
            return ()
        return self.read_symbols(max(self._hashed_count(), last_used + 1))

    def read_symbols(self, count: int) -> tuple[DynamicSymbol, ...]:
        stored = self.table_bytes(self.elf.sym, self.required(DT.SYMTAB), count * self.elf.sym.size)
        table = symbol_table(self.elf, stored)
        versyms = [1] * count
        if DT.VERSYM in self.tags:
            stored = self.table_bytes(HALF, self.tags[DT.VERSYM], count * HALF.size)
            versyms = np.frombuffer(stored, "<u2").tolist()
        named = {index: version.name for index, version in self.versions.items()}
        versions = [named.get(versym & ~VERSYM_HIDDEN) for versym in versyms]
        offsets = table["name"].tolist()
        self.string(max(offsets))  # If the last name lies in the table, all of them do.
        rows = zip(
            names_at(self._strings, offsets), *symbol_fields(table), versions, versyms, strict=True
        )
        return tuple(as_records(DynamicSymbol, rows))

    def _hashed_count(self) -> int:
        """The number of dynamic symbols that the hash tables imply. No dynamic tag states it."""
        count = self.unpack(WORD, self.tags[DT.HASH] + WORD.size)[0] if DT.HASH in self.tags else 0
        if DT.GNU_HASH not in self.tags:
            return int(count)
        bucket_count, first, bloom_size, _ = self.unpack(GNU_HASH_HEADER, self.tags[DT.GNU_HASH])
        buckets = self.tags[DT.GNU_HASH] + GNU_HASH_HEADER.size + bloom_size * self.elf.addr.size
        chains = buckets + bucket_count * WORD.size
        starts = np.frombuffer(self.table_bytes(WORD, buckets, chains - buckets), "<u4")
        last = int(starts.max(initial=0))
        if last < max(first, 1):
            return int(max(count, first))
        while not self.unpack(WORD, chains + (last - first) * WORD.size)[0] & 1:
            last += 1
            if last * self.elf.sym.size > len(self.data):
                raise FormatError(f"{self.name}: a DT_GNU_HASH chain has no end")
        return int(max(count, last + 1))


def parse_image(name: str, data: bytes, header: Header, encoding: RelocationEncoding) -> Image:
    if header.type not in (ET.EXEC, ET.DYN):
        raise FormatError(f"{name} is neither a program nor a shared library")
    phdr = class_of(header).phdr
    end = header.phoff + header.phnum * phdr.size
    if not header.phnum or header.phentsize != phdr.size or end > len(data):
        raise FormatError(f"{name} has a missing, truncated or damaged program header table")
    segments = tuple(as_records(Segment, phdr.iter_unpack(data[header.phoff : end])))
    for load in (s for s in segments if s.type == PT.LOAD):
        if load.filesz > load.memsz:
            raise FormatError(f"{name}: the segment at {load.vaddr:#x} has p_filesz above p_memsz")
        if load.filesz and load.offset + load.filesz > len(data):
            raise FormatError(f"{name}: the segment at {load.vaddr:#x} runs past the file's end")
    return Image(name, data, header, segments, encoding.implicit_addends)
