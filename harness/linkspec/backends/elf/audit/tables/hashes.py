"""Checks DT_HASH and DT_GNU_HASH. A loader finds symbols only through them.

Each table must lead to every export. Most look-ups in a module are for names that it lacks, and
these may start at any bucket, so every chain must also end within the table. The table's size, its
order and any extra Bloom filter bits affect only speed, and are the linker's choice.
"""

import numpy as np

from linkmodel.formats.elf.abi import DF_1, DT, STB
from linkmodel.formats.elf.hash_tables import HashTable, gnu_hashes, sysv_hash
from linkmodel.formats.elf.image import GNU_HASH_HEADER, Image
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE, Numbers
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "export.hashed"
_LOCAL = STB.LOCAL.value


def check_hash_tables(image: Image) -> Faults:
    if not image.symbols:
        return
    # An undefined symbol with a value is a canonical PLT entry, which other modules look up.
    offered = [n for n, s in enumerate(image.symbols) if s.bind != _LOCAL and (s.shndx or s.value)]
    tables = [tag for tag in _CHECKS if tag in image.tags]
    if offered and not tables:
        name = image.symbols[offered[0]].name
        yield Fault(_RULE, "none", f"there is no hash table in which to find {name}")
    elif not tables and "ld-musl" in (image.interpreter or ""):
        yield Fault(_RULE, "none", "there is no hash table, and musl reads one for every look-up")
    for tag in tables:
        try:
            yield from _CHECKS[tag](image, offered)
        except FormatError as error:
            yield Fault(_RULE, tag.name, str(error))


def _words(image: Image, address: int, count: int) -> Numbers:
    stored = image.table_bytes(WORD, address, count * WORD.size)
    return np.frombuffer(stored, "<u4").astype(np.int64)


def _lost(image: Image, tag: DT, index: int) -> Fault:
    return Fault(_RULE, tag.name, f"DT_{tag.name} does not lead to {image.symbols[index].name}")


def _no_buckets(image: Image, tag: DT, offered: list[int]) -> Faults:
    is_static_pie = image.interpreter is None and image.tags.get(DT.FLAGS_1, 0) & DF_1.PIE
    if not is_static_pie:  # No loader looks up a symbol in a static PIE.
        message = f"DT_{tag.name} has no buckets, and musl divides by their count"
        yield Fault(_RULE, "buckets", message)
    yield from (_lost(image, tag, index) for index in offered)


def _check_sysv(image: Image, offered: list[int]) -> Faults:
    address, symbols = image.tags[DT.HASH], image.symbols
    bucket_count, count = _words(image, address, 2).tolist()
    words = _words(image, address + 2 * WORD.size, bucket_count + count).tolist()
    yield checked(address, (2 + len(words)) * WORD.size)
    if not bucket_count:
        yield from _no_buckets(image, DT.HASH, offered)
        return
    if count < len(symbols):
        message = f"DT_HASH has a chain word for {count} symbols, but there are {len(symbols)}"
        yield Fault(_RULE, "count", message)
    first_bucket = [NONE] * count
    for bucket, index in enumerate(words[:bucket_count]):
        while 0 < index < count and first_bucket[index] == NONE:
            first_bucket[index] = bucket
            index = words[bucket_count + index]
        if index and (index >= count or first_bucket[index] == bucket):
            does = "leaves the table" if index >= count else "loops"
            yield Fault(_RULE, "chain", f"the chain of bucket {bucket} of DT_HASH {does}")
            return
    table = HashTable(image, DT.HASH)
    for index in offered:
        name = symbols[index].name
        is_reached = index < count and first_bucket[index] == sysv_hash(name) % bucket_count
        if not is_reached and symbols[index] not in table.look_up(name):  # Chains may join.
            yield _lost(image, DT.HASH, index)


def _check_gnu(image: Image, offered: list[int]) -> Faults:
    address = image.tags[DT.GNU_HASH]
    bucket_count, first, bloom_size, shift = image.unpack(GNU_HASH_HEADER, address)
    bloom_at, word_size = address + GNU_HASH_HEADER.size, image.elf.addr.size
    buckets_at = bloom_at + bloom_size * word_size
    chains_at = buckets_at + bucket_count * WORD.size
    yield checked(address, chains_at - address)
    if not bloom_size or bloom_size & (bloom_size - 1):
        message = f"DT_GNU_HASH's filter has {bloom_size} words, which is no power of two"
        yield Fault(_RULE, "bloom", message)
        return
    if not bucket_count:
        yield from _no_buckets(image, DT.GNU_HASH, offered)
        return

    buckets = _words(image, buckets_at, bucket_count)
    starts = buckets[buckets != 0]
    if not len(starts):
        yield from (_lost(image, DT.GNU_HASH, index) for index in offered)
        return
    if (lowest := int(starts.min())) < first:
        message = f"a chain of DT_GNU_HASH starts at symbol {lowest}, but the table starts at"
        yield Fault(_RULE, "chain", f"{message} {first}")
        return
    # The image has as many symbols as it takes for the last chain to end.
    stored = image.stored_from(chains_at)
    chains = _words(image, chains_at, min(len(image.symbols) - first, len(stored) // WORD.size))
    ends = first + (chains & 1).nonzero()[0]
    last = int(ends.searchsorted(starts.max()))
    if last == len(ends):
        yield Fault(_RULE, "chain", "the last chain of DT_GNU_HASH has no end")
        return
    yield checked(chains_at, (int(ends[last]) + 1 - first) * WORD.size)
    if not offered:
        return

    indices, hashes = numbers(offered), gnu_hashes([image.symbols[n].name for n in offered])
    start = buckets[hashes % bucket_count]
    is_found = (start != 0) & (start <= indices) & (indices <= ends[ends.searchsorted(start)])
    is_found &= (chains.take(indices - first, mode="clip") ^ hashes) >> 1 == 0
    bits = 8 * word_size
    bloom = np.frombuffer(image.read(bloom_at, bloom_size * word_size), f"<i{word_size}")
    words = bloom[hashes // bits % bloom_size]
    # A loader may shift the hash in a register of 32 bits, or in one of an address's size.
    for distance in {0, shift % 32, shift % bits}:
        is_found &= words >> (hashes >> distance) % bits & 1 != 0
    for index in indices[~is_found].tolist():
        yield _lost(image, DT.GNU_HASH, index)


_CHECKS = {DT.HASH: _check_sysv, DT.GNU_HASH: _check_gnu}
