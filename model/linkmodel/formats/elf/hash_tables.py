"""The two hash tables through which a loader finds a dynamic symbol by name.

A symbol that is in the symbol table but not in the hash table does not exist for the loader.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.image import GNU_HASH_HEADER, DynamicSymbol, Image
from linkmodel.formats.elf.records import WORD, encode_name
from linkmodel.formats.elf.tables import Numbers
from linkmodel.formats.errors import FormatError

_BLOOM_SHIFT = 26


def sysv_hash(name: str) -> int:
    value = 0
    for byte in encode_name(name):
        value = (value << 4) + byte
        value = (value ^ ((value & 0xF0000000) >> 24)) & 0x0FFFFFFF
    return value


def gnu_hash(name: str) -> int:
    value = 5381
    for byte in encode_name(name):
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value


def gnu_hashes(names: Sequence[str]) -> Numbers:
    """`gnu_hash` of one or more names at once. Each byte weighs 33 times as much as the next."""
    text = np.frombuffer(encode_name("\0".join((*names, ""))), np.uint8)
    ends = (text == 0).nonzero()[0]
    starts = np.concatenate(([0], ends[:-1] + 1))
    lengths = ends - starts
    factors = np.full(lengths.max() + 1, 33, np.uint32)
    factors[0] = 1
    powers = factors.cumprod(dtype=np.uint32)
    terms = powers[(ends - 1).repeat(lengths + 1) - np.arange(len(text))] * text
    hashes = np.add.reduceat(terms, starts, dtype=np.uint32) + np.uint32(5381) * powers[lengths]
    return np.asarray(hashes, np.int64)


def look_up(image: Image, name: str, table: DT | None = None) -> list[DynamicSymbol]:
    """Every version of the name that a hash table finds. Like loaders, this prefers DT_GNU_HASH."""
    table = table or (DT.GNU_HASH if DT.GNU_HASH in image.tags else DT.HASH)
    return HashTable(image, table).look_up(name) if table in image.tags else []


class HashTable:
    """An image's DT_HASH or DT_GNU_HASH table, for looking up many names."""

    def __init__(self, image: Image, tag: DT) -> None:
        self._image, self._tag, self._address = image, tag, image.tags[tag]
        self._chain = self._gnu_chain if tag == DT.GNU_HASH else self._sysv_chain
        stored = image.stored_from(self._address)
        self._words = stored[: len(stored) - len(stored) % WORD.size].cast("I")

    def look_up(self, name: str) -> list[DynamicSymbol]:
        symbols, found = self._image.symbols, []
        for steps, index in enumerate(self._chain(name)):
            if index >= len(symbols) or steps >= len(symbols):
                what = f"a DT_{self._tag.name} chain"
                raise FormatError(f"{self._image.name}: {what} loops or leaves the table")
            if symbols[index].name == name:
                found.append(symbols[index])
        return found

    def _word(self, index: int) -> int:
        """A word of the table. The index in a damaged table may lie outside the stored bytes."""
        if 0 <= index < len(self._words):
            return self._words[index]
        return int(self._image.unpack(WORD, self._address + index * WORD.size)[0])

    def _sysv_chain(self, name: str) -> Iterator[int]:
        bucket_count = self._word(0)
        index = self._word(2 + sysv_hash(name) % bucket_count) if bucket_count else 0
        while index:
            yield index
            index = self._word(2 + bucket_count + index)

    @cached_property
    def _gnu_header(self) -> tuple[int, ...]:
        return self._image.unpack(GNU_HASH_HEADER, self._address)

    def _gnu_chain(self, name: str) -> Iterator[int]:
        bucket_count, first, bloom_size, shift = self._gnu_header
        if not bucket_count or not bloom_size:
            return
        hashed, bloom = gnu_hash(name), len(self._gnu_header)
        # An entry of the Bloom filter is as wide as an address, so ELF64's has two halves.
        halves = self._image.elf.addr.size // WORD.size
        bits = 32 * halves
        word = bloom + ((hashed // bits) & (bloom_size - 1)) * halves
        for bit in (hashed % bits, (hashed >> shift % 32) % bits):
            if not self._word(word + bit // 32) >> bit % 32 & 1:
                return
        buckets = bloom + bloom_size * halves
        index = self._word(buckets + hashed % bucket_count)
        while index:
            entry = self._word(buckets + bucket_count + index - first)
            if entry | 1 == hashed | 1:
                yield index
            index = 0 if entry & 1 else index + 1
            if index > len(self._image.symbols):
                raise FormatError(f"{self._image.name}: a DT_GNU_HASH chain has no end")


def _words(values: Iterable[int]) -> bytes:
    return b"".join(map(WORD.pack, values))


def _bucket_count(symbol_count: int) -> int:
    return symbol_count // 2 | 1


def gnu_bucket(name: str, hashed_count: int) -> int:
    """The symbols of a GNU hash chain are adjacent, so hashed symbols must be sorted by this."""
    return gnu_hash(name) % _bucket_count(hashed_count)


def write_sysv_hash(names: Sequence[str]) -> bytes:
    """`names` are those of the dynamic symbols in order, without the null symbol."""
    buckets = [0] * _bucket_count(len(names))
    chains = [0]
    for index, name in enumerate(names, 1):
        bucket = sysv_hash(name) % len(buckets)
        chains.append(buckets[bucket])
        buckets[bucket] = index
    return _words([len(buckets), len(chains), *buckets, *chains])


def write_gnu_hash(elf: ElfClass, hashed_names: Sequence[str], first_index: int) -> bytes:
    """The table covers only the symbols from `first_index` on, whose names are given."""
    hashes = [gnu_hash(name) for name in hashed_names]
    buckets = [0] * _bucket_count(len(hashes))
    bloom = [0] * (1 << (len(hashes) // elf.addr.size).bit_length())
    bits = 8 * elf.addr.size
    chains: list[int] = []
    for index, hashed in enumerate(hashes, first_index):
        both = 1 << hashed % bits | 1 << (hashed >> _BLOOM_SHIFT) % bits
        bloom[hashed // bits % len(bloom)] |= both
        bucket = hashed % len(buckets)
        if buckets[bucket]:
            chains[-1] &= ~1  # The low bit ends a chain, and this one goes on.
        else:
            buckets[bucket] = index
        chains.append(hashed | 1)
    header = GNU_HASH_HEADER.pack(len(buckets), first_index, len(bloom), _BLOOM_SHIFT)
    return header + b"".join(map(elf.addr.pack, bloom)) + _words(buckets + chains)
