"""Where a linker may delete bytes from a section, on a CPU whose ABI allows that.

Such a CPU has a module `shrinking` that defines `SHRINKING`. It gives only the lengths that each
site may have, which the audit needs to find where the rest of the section has moved. The audit
then checks what the shorter instructions do, as it does for any other relaxed code.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation


class Form(NamedTuple):
    """A length that a site may have. Code of that length usually has `bits` under `mask`."""

    length: int
    bits: int = 0
    mask: int = 0
    type: int | None = None
    """For a jump, the relocation type that would fill it."""


class Slack(NamedTuple):
    """A span of a section that a linker may shorten: a relaxable instruction, or padding."""

    start: int
    end: int
    forms: tuple[Form, ...] = ()
    """The forms that an instruction may take, longest first. Padding has none."""
    align: int = 0
    """For padding: the address after it must be a multiple of this."""


class Shrinking(NamedTuple):
    slacks: Callable[[bytes, Sequence[Relocation], int], list[Slack]]
    """Finds them, given a section's bytes, its relocations in order of offset, and e_flags."""
    unit: int
    """Bytes are deleted in multiples of this."""


@cache
def shrinking_of(arch: Arch) -> Shrinking | None:
    name = f"{__package__}.{arch.name}.shrinking"
    return import_module(name).SHRINKING if find_spec(name) else None
