"""The two hash tables through which a loader finds a dynamic symbol by name.

A symbol that is in the symbol table but not in the hash table does not exist for the loader.
"""

from collections.abc import Iterable, Iterator, Sequence

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.image import GNU_HASH_HEADER, DynamicSymbol, Image
from linkmodel.formats.elf.records import WORD, encode_name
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


def look_up(image: Image, name: str, table: DT | None = None) -> list[DynamicSymbol]:
    """The symbols of that name, in every version, that a table leads to. Loaders prefer GNU's."""
    table = table or (DT.GNU_HASH if DT.GNU_HASH in image.tags else DT.HASH)
    if table not in image.tags:
        return []
    chain = _gnu_chain if table == DT.GNU_HASH else _sysv_chain
    found = []
    for steps, index in enumerate(chain(image, name)):
        if max(index, steps) >= len(image.symbols):
            raise FormatError(f"{image.name}: a DT_{table.name} chain loops or leaves the table")
        if image.symbols[index].name == name:
            found.append(image.symbols[index])
    return found


def _entry(image: Image, array: int, index: int) -> int:
    return int(image.unpack(WORD, array + index * WORD.size)[0])


def _sysv_chain(image: Image, name: str) -> Iterator[int]:
    table = image.tags[DT.HASH]
    bucket_count = _entry(image, table, 0)
    index = _entry(image, table, 2 + sysv_hash(name) % bucket_count) if bucket_count else 0
    while index:
        yield index
        index = _entry(image, table, 2 + bucket_count + index)


def _gnu_chain(image: Image, name: str) -> Iterator[int]:
    bucket_count, first, bloom_size, shift = image.unpack(GNU_HASH_HEADER, image.tags[DT.GNU_HASH])
    if not bucket_count or not bloom_size:
        return
    hashed = gnu_hash(name)
    bloom = image.tags[DT.GNU_HASH] + GNU_HASH_HEADER.size
    size = image.elf.addr.size
    bits = 8 * size
    word = image.word(bloom + ((hashed // bits) & (bloom_size - 1)) * size)
    if not (word >> hashed % bits) & (word >> (hashed >> shift % 32) % bits) & 1:
        return
    buckets = bloom + bloom_size * size
    index = _entry(image, buckets, hashed % bucket_count)
    while index:
        entry = _entry(image, buckets, bucket_count + index - first)
        if entry | 1 == hashed | 1:
            yield index
        index = 0 if entry & 1 else index + 1
        if index > len(image.symbols):
            raise FormatError(f"{image.name}: a DT_GNU_HASH chain has no end")


def _words(values: Iterable[int]) -> bytes:
    return b"".join(map(WORD.pack, values))


def _bucket_count(symbol_count: int) -> int:
    return symbol_count // 2 | 1


def gnu_bucket(name: str, hashed_count: int) -> int:
    """A GNU chain is a run of neighbours, so the hashed symbols must be sorted by this."""
    return gnu_hash(name) % _bucket_count(hashed_count)


def write_sysv_hash(names: Sequence[str]) -> bytes:
    """From the names of the dynamic symbols in order, without the null symbol."""
    buckets = [0] * _bucket_count(len(names))
    chains = [0]
    for index, name in enumerate(names, 1):
        bucket = sysv_hash(name) % len(buckets)
        chains.append(buckets[bucket])
        buckets[bucket] = index
    return _words([len(buckets), len(chains), *buckets, *chains])


def write_gnu_hash(elf: ElfClass, hashed_names: Sequence[str], first_index: int) -> bytes:
    """Only the symbols from `first_index` on can be found."""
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
