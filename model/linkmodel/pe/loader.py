"""What Windows does to start a program: map it and its DLLs, relocate, bind, and call each DllMain.

Unlike ELF there is no global scope and no lazy binding. Each import names its DLL, and every slot
is filled before any code runs. Delay loading is done by the program itself, with LoadLibrary.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from linkmodel.formats.elf.records import align_up
from linkmodel.formats.errors import FormatError
from linkmodel.pe.abi import (
    BASE_ALIGNMENT,
    BASED_SIZES,
    DLLCHARACTERISTICS,
    PAGE_SIZE,
    WORD,
    permissions,
)
from linkmodel.pe.image import Image, read_image
from linkmodel.pe.structure import structure_faults
from linkmodel.pe.tables import (
    Exported,
    ExportTable,
    ImportSlot,
    read_base_relocations,
    read_exports,
    read_imports,
)

PROCESS_DETACH, PROCESS_ATTACH = 0, 1
# A moved image goes to _FAR, so that both halves of each address change. One with a low base may
# hold 32-bit addresses, so it only moves up by _NEAR.
_FAR, _NEAR = 0x7FF5_1234_0000, 0x1234_0000
_LONGEST_FORWARDING = 32


class LoadFailed(Exception):
    """Why the program, or a DLL that it asked for, cannot be loaded."""


class AddressSpace(Protocol):
    def is_free(self, span: range) -> bool: ...

    def map(self, address: int, size: int, permissions: str, data: bytes) -> None: ...

    def patch(self, address: int, size: int, change: Callable[[int], int]) -> None:
        """Changes the number that is stored there, even in a read-only page."""


class Host(AddressSpace, Protocol):
    def read_file(self, name: str) -> tuple[str, bytes] | None:
        """The file's name in its own case, and its bytes. None if there is no such file."""

    def call(self, address: int, *arguments: int) -> int: ...

    def mapped(self, module: "Module") -> None:
        """Called once a module is mapped, before any of its code runs."""


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    image: Image
    base: int
    exports: ExportTable = field(repr=False)
    slots: tuple[ImportSlot, ...] = field(repr=False)

    def export(self, wanted: str | int) -> Exported | None:
        if isinstance(wanted, int):
            return self.exports.entries.get(wanted)
        names = self.exports.names
        at = bisect_left(names, wanted, key=lambda pair: pair[0])
        return self.export(names[at][1]) if at < len(names) and names[at][0] == wanted else None


class Loader:
    """`system` finds the exports of the system's DLLs. With `moves`, every image that allows it is
    loaded at another address than its preferred base."""

    def __init__(self, host: Host, system: Callable[[str, str | int], int | None], moves: bool):
        self._host, self._system, self._moves = host, system, moves
        self.modules: dict[str, Module] = {}
        """By name in lower case. The program is the first."""
        self._bound: list[Module] = []
        """The modules whose DllMain is still to be called, each after the DLLs that it imports
        from."""
        self._attached: list[Module] = []

    def load(self, name: str) -> Module:
        if name.lower() in self.modules:
            return self.modules[name.lower()]
        if (file := self._host.read_file(name)) is None:
            raise LoadFailed(f"{name} was not found")
        try:
            module = self.modules[name.lower()] = self._map(read_image(*file))
        except FormatError as error:
            raise LoadFailed(str(error)) from None
        self._host.mapped(module)
        for slot in module.slots:
            self._fill(module.base + slot.address, self.find(slot.dll, slot.wanted))
        self._bound.append(module)
        return module

    def _fill(self, slot: int, address: int) -> None:
        self._host.patch(slot, WORD, lambda _: address)

    def find(self, dll: str, wanted: str | int) -> int:
        """The address of an export. This loads the DLL, and any to which the export is
        forwarded."""
        for _ in range(_LONGEST_FORWARDING):
            if address := self._system(dll, wanted):
                return address
            module = self.load(dll)
            if (exported := module.export(wanted)) is None:
                raise LoadFailed(f"{module.name} does not export {wanted}")
            if exported.forward is None:
                return module.base + exported.address
            stem, _dot, name = exported.forward.rpartition(".")
            dll = stem if "." in stem else f"{stem}.dll"
            wanted = int(name[1:]) if name[:1] == "#" and name[1:].isdecimal() else name
        raise LoadFailed(f"{wanted} is forwarded in a circle")

    def attach(self) -> None:
        """Calls the entry point of each DLL that was loaded since the last call."""
        while self._bound:
            module = self._bound.pop(0)
            if module.image.is_dll and module.image.entry:
                self._attached.append(module)
                if not self._notify(module, PROCESS_ATTACH) & 0xFFFFFFFF:
                    raise LoadFailed(f"the entry point of {module.name} returned FALSE")

    def detach(self) -> None:
        while self._attached:
            self._notify(self._attached.pop(), PROCESS_DETACH)

    def _notify(self, module: Module, reason: int) -> int:
        return self._host.call(module.base + module.image.entry, module.base, reason, 0)

    def _map(self, image: Image) -> Module:
        if fault := next(structure_faults(image), None):
            raise LoadFailed(f"{image.name}: {fault}")
        slots = tuple(slot for descriptor in read_imports(image) for slot in descriptor.slots)
        exports, base = read_exports(image), choose_base(self._host, image, self._moves)
        map_image(self._host, image, base)
        return Module(image.name, image, base, exports, slots)


def has_dynamic_base(image: Image) -> bool:
    return image.can_move and bool(image.dll_flags & DLLCHARACTERISTICS.DYNAMIC_BASE)


def choose_base(space: AddressSpace, image: Image, moves: bool) -> int:
    def is_free(base: int) -> bool:
        return space.is_free(range(base, base + image.size))

    if is_free(image.base) and not (moves and has_dynamic_base(image)):
        return image.base
    if not image.can_move:
        raise LoadFailed(f"the base of {image.name} is taken, and it cannot be moved")
    base = image.base + _NEAR if image.base < 1 << 30 else _FAR
    while not is_free(base) or base == image.base:
        base += align_up(image.size, BASE_ALIGNMENT)
    return base


def map_image(space: AddressSpace, image: Image, base: int) -> None:
    headers = image.file.data[: image.headers_size]
    space.map(base, align_up(len(headers), PAGE_SIZE), "R", headers)
    for s in (segment for segment in image.segments if segment.size):
        space.map(base + s.address, align_up(s.size, PAGE_SIZE), permissions(s.flags), s.data)
    if base != image.base:
        for address, kind in read_base_relocations(image):
            space.patch(base + address, BASED_SIZES[kind], lambda old: old + base - image.base)
