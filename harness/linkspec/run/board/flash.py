"""What a flash programmer takes from a linked file (rule load.from-reset).

A board has no loader. Each section that has contents is stored at its load address, which comes
from its segment's p_paddr. The rest of the file is not stored. So the initial values of variables
lie in flash, and the program's own start-up code copies them to RAM.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkspec.run.emulator.kernel_exec import refuse


class Stored(NamedTuple):
    name: str
    address: int
    data: bytes

    @property
    def end(self) -> int:
        return self.address + len(self.data)


def flash_contents(image: Image, banks: Sequence[range]) -> list[Stored]:
    """The parts to store, sorted by address. Raises Ended if they do not fit in these banks."""
    contents = sorted(_stored(image), key=lambda part: part.address)
    if not contents:
        refuse("it has nothing to store in flash")
    for part in contents:
        size = sum(len(range(max(part.address, b.start), min(part.end, b.stop))) for b in banks)
        if size < len(part.data):
            refuse(f"{part.name} is loaded at {part.address:#x}, where flash does not hold it")
    for low, high in pairwise(contents):
        if high.address < low.end:
            refuse(f"{low.name} and {high.name} are both loaded at {high.address:#x}")
    return contents


def _stored(image: Image) -> Iterator[Stored]:
    """A segment may also hold the file's headers, and padding. Programmers leave those out."""
    sections = _sections(image)
    headers_end = image.header.phoff + image.header.phnum * image.elf.phdr.size
    for load in image.loads:
        end = load.offset + load.filesz
        whole = f"the segment at {load.vaddr:#x}", range(load.offset or headers_end, end)
        for name, offsets in sections or [whole]:
            if data := image.data[max(offsets.start, load.offset) : min(offsets.stop, end)]:
                yield Stored(name, load.paddr + max(offsets.start - load.offset, 0), data)


def _sections(image: Image) -> list[tuple[str, range]]:
    """The name and the file offsets of each loaded section with contents, if there are section
    headers."""
    try:
        sections = read_elf(image.name, image.data).sections
    except FormatError:
        return []
    loaded = (s for s in sections if s.is_loaded and s.type != SHT.NOBITS)
    return [(s.name, range(s.offset, s.offset + s.size)) for s in loaded]
