"""What the readers must be told about a CPU's relocations. Each `Arch` supplies it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from linkmodel.formats.elf.records import Relocation


class ImplicitAddends(NamedTuple):
    """A REL entry has no addend: that is kept in the place which it patches."""

    complete: Callable[[bytes, Relocation], Relocation]
    """Adds the addend to an object's entry, given its section's bytes."""
    dynamic: Mapping[int, int]
    """For each dynamic type that has an addend, how far past the place its word is."""


class RelocationEncoding(NamedTuple):
    """The defaults describe plain RELA entries."""

    implicit_addends: ImplicitAddends | None = None
    measure: Callable[[bytes, Relocation], Relocation] | None = None
    """Where one type serves fields of several sizes: the entry with the row for its own size."""
    deletion_marks: frozenset[int] = frozenset()
    """The types that allow a linker to delete bytes."""
