"""The two hash tables through which a loader finds a dynamic symbol by name.

A symbol that is in the symbol table but not in the hash table does not exist for the loader.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.image import GNU_HASH_HEADER, DynamicSymbol, Image
from linkmodel.formats.elf.records import WORD, encode_name
from linkmodel.formats.errors import FormatError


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
