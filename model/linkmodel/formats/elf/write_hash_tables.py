"""Builds the two hash tables that `hash_tables` searches.

Both take the names of the dynamic symbols in order, without the null symbol.
"""

from collections.abc import Iterable, Sequence

from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.hash_tables import gnu_hash, sysv_hash
from linkmodel.formats.elf.image import GNU_HASH_HEADER
from linkmodel.formats.elf.records import WORD

_BLOOM_SHIFT = 26


def _words(values: Iterable[int]) -> bytes:
    return b"".join(map(WORD.pack, values))


def _bucket_count(symbol_count: int) -> int:
    return symbol_count // 2 | 1


def gnu_bucket(name: str, hashed_count: int) -> int:
    """A GNU chain is a run of neighbours, so the hashed symbols must be sorted by this."""
    return gnu_hash(name) % _bucket_count(hashed_count)


def write_sysv_hash(names: Sequence[str]) -> bytes:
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
