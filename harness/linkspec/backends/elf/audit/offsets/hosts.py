"""The output's sections, decompressed, as hosts in which to look for input sections."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZLIB, inflate
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.tables import NONE
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.script_plan import ScriptPlan

_COMPRESSED = SHF.COMPRESSED.value


class Place(NamedTuple):
    section: Section
    """A section of the output, decompressed."""
    offset: int


def expand(elf: ElfClass, section: Section) -> Section | None:
    """Decompress a section. None if the method is unknown, or the data is damaged."""
    if not section.flags & _COMPRESSED:
        return section
    try:
        data, align = inflate(elf, section.name, section.data)
    except FormatError:
        return None
    flags = section.flags & ~_COMPRESSED
    return replace(section, contents=data, size=len(data), align=max(align, 1), flags=flags)


def expand_output(elf: ElfClass, section: Section) -> Section | None:
    """Like `expand`, but also for `zlib-gnu`, which renames `.debug_x` to `.zdebug_x`.

    Such a section starts with "ZLIB" and its size, as a big-endian number of 8 bytes."""
    if not (section.name.startswith(".zdebug") and section.data.startswith(b"ZLIB")):
        return expand(elf, section)
    header = elf.chdr.pack(ELFCOMPRESS_ZLIB, int.from_bytes(section.data[4:12]) % 2**32, 1)
    name, flags = f".{section.name[2:]}", section.flags | _COMPRESSED
    return expand(
        elf, replace(section, name=name, flags=flags, contents=header + section.data[12:])
    )


class Hosts:
    """The output's sections. `plain` and the columns are indexed by section number."""

    def __init__(self, elf: ElfClass, output: ElfFile, data: bytes) -> None:
        self.file, self.file_size = output, len(data)
        self.plain = [expand_output(elf, section) for section in output.sections]
        self.named: dict[str, list[Section]] = defaultdict(list)
        parts, end, origins = [data], len(data), []
        for packed, section in zip(output.sections, self.plain, strict=True):
            if section:
                self.named[section.name].append(section)
            if section and section is not packed:
                origins.append(end)
                parts.append(section.data)
                end += section.size
            else:
                origins.append(packed.offset if packed.data else 0)
        self.data = b"".join(parts)
        """The file, and after it the contents of its compressed sections."""
        self.origin = numbers(origins)
        """Where each section starts in `data`."""
        self.stored = numbers(len(section.data) if section else 0 for section in self.plain)
        """How many bytes each section has in `data`."""
        self.namesake = np.full(len(origins), NONE)
        """The number of the next section with the same name, or NONE."""
        for alike in self.named.values():
            for first, second in pairwise(alike):
                self.namesake[first.number] = second.number

    def follow(self, script: ScriptPlan) -> None:
        """Also list each host under the names of the input sections that a script sends to it."""
        sent = {
            (member.name, output.name)
            for output in script.source.outputs
            for rule in output.input_rules
            for member in script.contents[rule].candidates
            if isinstance(member, Section)
        }
        self.send(sent)

    def send(self, sent: Iterable[tuple[str, str]]) -> None:
        """Allow further hosts. Each pair names an input section and an output section for it."""
        own = {name: [*hosts] for name, hosts in self.named.items()}
        for name, home in sorted(sent):
            if home != name:
                self.named[name] += own.get(home, ())
