"""Where a linker may delete bytes of a section, on a CPU whose ABI lets it.

Such a CPU has a module `shrinking` that defines `SHRINKING`. It describes only lengths. The
audit checks what the shorter instructions do, as it does for any other rewritten code.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation


class Form(NamedTuple):
    """A length that a site may have, and how the code of that length usually starts."""

    length: int
    bits: int = 0
    mask: int = 0
    type: int | None = None
    """For a jump, the relocation type that would fill it."""


class Slack(NamedTuple):
    """Bytes of a section of which a linker may keep fewer."""

    start: int
    end: int
    forms: tuple[Form, ...] = ()
    """The longest first. Padding has none."""
    align: int = 0
    """For padding: the address after it must be a multiple of this."""


class Shrinking(NamedTuple):
    slacks: Callable[[bytes, Sequence[Relocation], int], list[Slack]]
    """From a section's bytes, its relocations in order of offset, and the objects' e_flags."""
    unit: int
    """Bytes go in multiples of this."""


@cache
def shrinking_of(arch: Arch) -> Shrinking | None:
    name = f"{__package__}.{arch.name}.shrinking"
    return import_module(name).SHRINKING if find_spec(name) else None
