"""Finding the modules of a process, and their bases, from its mappings. This works under any
loader.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import DT, PF, SHN, STT
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.records import align_down
from linkmodel.formats.errors import FormatError

MODULES_CHANGE = ("close", "munmap")
"""A loader makes one of these system calls last, when it maps or unmaps a library."""


class Mapped(NamedTuple):
    start: int
    end: int
    path: str
    offset: int


@dataclass(frozen=True)
class MappedModule:
    name: str
    """Its path from the build folder, or a system library's SONAME."""
    image: Image
    base: int
    own: bool
    """Whether it is in the build folder, and so not a system library."""

    def holds(self, address: int) -> bool:
        return self.image.load_at(address - self.base) is not None

    def runs(self, address: int) -> bool:
        load = self.image.load_at(address - self.base)
        return bool(load and load.flags & PF.X)

    def definitions(self, name: str) -> list[DynamicSymbol]:
        """The dynamic symbols that give this name an address, including a canonical PLT entry."""
        return _definitions(self.image).get(name, [])

    def address(self, symbol: DynamicSymbol) -> int:
        return symbol.value + (0 if symbol.shndx == SHN.ABS else self.base)

    @property
    def code(self) -> range:
        loads = [load for load in self.image.loads if load.flags & PF.X]
        return range(self.base + loads[0].vaddr, self.base + loads[-1].end) if loads else range(0)


@lru_cache(maxsize=32)
def _definitions(image: Image) -> dict[str, list[DynamicSymbol]]:
    definitions: dict[str, list[DynamicSymbol]] = {}
    for symbol in image.symbols:
        if (symbol.is_defined or symbol.value) and symbol.type != STT.TLS:
            definitions.setdefault(symbol.name, []).append(symbol)
    return definitions


@lru_cache(maxsize=32)
def _image(name: str, data: bytes) -> Image | None:
    try:
        image = read_image(name, data)
    except FormatError:
        return None
    return image if image.loads else None


def find_modules(
    mappings: Iterable[Mapped], folder: Path, read: Callable[[str], bytes], page_size: int
) -> list[MappedModule]:
    """A file is a module at a base if its first and last segments are mapped there."""
    by_file: dict[str, list[Mapped]] = {}
    for mapped in mappings:
        by_file.setdefault(mapped.path, []).append(mapped)
    modules = []
    for path, parts in by_file.items():
        own = path.startswith(f"{folder}/")
        name = path.removeprefix(f"{folder}/") if own else path.rpartition("/")[2]
        image = _image(name, read(path))
        loads = [load for load in image.loads if load.filesz] if image else []
        if not image or not loads:
            continue
        for base in sorted(part.start - align_down(loads[0].vaddr, page_size) for part in parts):
            if all(
                any(
                    part.start <= base + load.vaddr < part.end
                    and part.offset - part.start == load.offset - load.vaddr - base
                    for part in parts
                )
                for load in (loads[0], loads[-1])
            ):
                soname = None if own else image.tag_string(DT.SONAME)
                modules.append(MappedModule(soname or name, image, base, own))
                break
    return modules
