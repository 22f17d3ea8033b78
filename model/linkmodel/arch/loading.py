"""What loaders do differently from one CPU to the next, beyond what its `Arch` says.

Each CPU's package has a module `loading` that defines `LOADING`.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import NamedTuple

from linkmodel.arch.table import Arch


class Loading(NamedTuple):
    first_base: int
    """Where Linux puts a position-independent program when it does not randomise."""
    own_pages: int
    """Where the model's loader keeps its entry points and its data, out of any program's way."""
    field_types: Mapping[str, frozenset[int]] = {}
    """By loader: an object's relocations that it will apply too, beside the dynamic ones."""
    unmodelled_types: frozenset[int] = frozenset()
    """Relocations that some loaders apply and others refuse."""
    unmodelled_tags: Mapping[int, str] = {}
    negated_tp_offset: int | None = None
    """The relocation for the distance from a variable to the thread pointer."""
    always_reserves: bool = False
    """The resolver's words are filled in even where nothing is lazy."""
    may_drop_addend: bool = False
    """For an undefined weak name, glibc 2.36 stores zero and ignores the addend."""
    arrays_only: frozenset[str] = frozenset()
    """The loaders that call neither DT_INIT nor DT_FINI: their ports came after the arrays."""


@cache
def loading_of(arch: Arch) -> Loading:
    loading: Loading = import_module(f"{__package__}.{arch.name}.loading").LOADING
    return loading
