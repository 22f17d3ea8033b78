"""Run-time values, as far as they can be known from a file.

The load base, the thread pointer and the address that the loader finds for a symbol are unknowns.
Linking only adds and subtracts them, so a value is a number plus a sum of unknowns. Two ways of
reaching something are equivalent exactly if their sums are equal.
"""

from enum import Enum
from typing import NamedTuple

from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL

WORD_MASK = 2**64 - 1


class Unknown(Enum):
    BASE = "the load base"
    TLS = "the distance from the TLS template to the thread's copy of it"
    THREAD_POINTER = "the thread pointer"
    GOT = "the address of a GOT that was not found"
    IMPORT = "what the loader finds for the dynamic symbol with this index"
    SIZE = "the size of what the loader finds for the dynamic symbol with this index"
    TLS_BLOCK = "the TLS block of the module that defines the dynamic symbol with this index"
    IFUNC = "what the resolver at this address returns"
    WORD = "what the word at this address holds"
    REGISTER = "what this register held at the start"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every sum would call it.


Terms = frozenset[tuple[Unknown, int, int]]
"""Each term is a kind of unknown, its key (an index or an address), and its coefficient."""

FIXED: Terms = frozenset()
THREAD_LOCAL: Terms = frozenset({(Unknown.TLS, 0, 1)})


class Value(NamedTuple):
    number: int
    terms: Terms = FIXED

    @staticmethod
    def of(unknown: Unknown, key: int = 0) -> "Value":
        return Value(0, frozenset({(unknown, key, 1)}))

    def shifted(self, distance: int) -> "Value":
        return Value((self.number + distance) & WORD_MASK, self.terms)

    def plus(self, other: "Value", times: int = 1) -> "Value":
        if not other.terms:
            return self.shifted(times * other.number)
        counts = {(unknown, key): count for unknown, key, count in self.terms}
        for unknown, key, count in other.terms:
            counts[unknown, key] = counts.get((unknown, key), 0) + times * count
        terms = frozenset((*term, count) for term, count in counts.items() if count)
        return Value((self.number + times * other.number) & WORD_MASK, terms)

    def minus(self, other: "Value") -> "Value":
        return self.plus(other, -1)

    def key_of(self, wanted: Unknown) -> int | None:
        """The key, if the value is that one unknown plus a number."""
        if len(self.terms) != 1:
            return None
        ((unknown, key, count),) = self.terms
        return key if unknown is wanted and count == 1 else None


class Unreadable(Exception):
    """The audit cannot tell what a site means. The message is the reason why it is unchecked."""


class NoBase(Unreadable):
    """A site counts from the GOT or the global pointer, whose value is not known."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(why)
        self.name = name
        """The name of the base's symbol."""


class NoGot(NoBase):
    def __init__(self) -> None:
        why = "an offset from the GOT, whose address is not known"
        super().__init__(GOT_SYMBOL, why)


class Broken(Exception):
    """A site is wrong wherever its target lies. An empty `rule` follows from the site's kind."""

    def __init__(self, rule: str, why: str) -> None:
        super().__init__(why)
        self.rule = rule
