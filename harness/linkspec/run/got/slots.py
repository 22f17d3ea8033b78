"""Reading a module's GOT, and working out what the address in each slot means.

Slots are found through the dynamic relocations and DT_PLTGOT, as a loader finds them. A slot is
said to hold a definition only if it has exactly that definition's address.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from linkmodel.formats.elf.abi import DT, PT, STT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkspec.run.cpu import BadAddress, Debuggee
from linkspec.run.cpus import cpu_for
from linkspec.run.modules import MappedModule
from linkspec.run.trace import LAZY, ZERO, Meaning, Slot, SlotKind, SlotTable


class FileSlot(NamedTuple):
    """A slot as the file describes it."""

    name: str
    version: str | None
    kind: SlotKind
    offset: int
    addend: int


@lru_cache(maxsize=32)
def file_slots(image: Image) -> dict[int, FileSlot]:
    """The slots that the loader fills, by link-time address, in ascending order."""
    types = cpu_for(image).arch.dynamic
    kinds: dict[int, SlotKind] = {types.jump_slot: "plt", types.irelative: "ifunc"}
    kinds[types.glob_dat] = "word" if types.glob_dat == types.word else "got"
    found = {}
    for offset, number, index, addend in sorted((*image.relocations, *image.plt_relocations)):
        if number in kinds and (kinds[number] != "word" or (index and not addend)):
            symbol = image.symbols[index] if index < len(image.symbols) else None
            name, version = (symbol.name, symbol.version) if symbol else ("", None)
            found[offset] = FileSlot(name, version, kinds[number], offset, addend)
    return found


class SlotReader:
    def __init__(self, program: Debuggee) -> None:
        self._program = program
        self.modules: list[MappedModule] = []
        self.loader = range(0)
        self.chosen: dict[int, set[int]] = {}
        """What each IFUNC resolver has returned, by its address."""
        self.ifunc_names: dict[int, str] = {}
        self.replacements: dict[int, Meaning] = {}
        """The functions that a slot for another name may be pointed at, by address."""

    def _word(self, address: int) -> int | None:
        try:
            return self._program.word(address)
        except BadAddress:
            return None

    def table(self, module: MappedModule) -> SlotTable:
        slots = tuple(self.slot(module, place) for place in file_slots(module.image).values())
        count = self._program.cpu.arch.reserved_words.total if DT.PLTGOT in module.image.tags else 0
        reserved = tuple(self._reserved(module, n) for n in range(count))
        return SlotTable(slots, reserved, module.image.binds_now)

    def slot(self, module: MappedModule, place: FileSlot) -> Slot:
        name = place.name
        value = self._word(module.base + place.offset)
        if place.kind == "ifunc":
            name = self.ifunc_names.get(module.base + place.addend, "")
        meaning = self._meaning(module, place._replace(name=name), value)
        return Slot(name, place.version, place.kind, place.offset, meaning)

    def _meaning(self, module: MappedModule, place: FileSlot, value: int | None) -> Meaning:
        if value is None:
            return Meaning("other")
        if value == 0:
            return ZERO
        if place.kind == "plt" and value == lazy_target(module, place):
            return LAZY
        if place.kind == "ifunc" and value in self.chosen.get(module.base + place.addend, ()):
            return Meaning("definition", place.name, module.name)
        # Two modules' IFUNCs may choose one function, and two versions may share an address.
        matches = sorted(self._definitions(place, value), key=lambda m: m.version != place.version)
        if matches:
            return matches[0]
        if value in self.replacements:
            return self.replacements[value]
        return Meaning("other", file=next((m.name for m in self.modules if m.holds(value)), ""))

    def _definitions(self, place: FileSlot, value: int) -> Iterator[Meaning]:
        for module in self.modules:
            for symbol in module.definitions(place.name):
                address = module.address(symbol)
                is_ifunc = symbol.type == STT.GNU_IFUNC and symbol.is_defined
                if value in (self.chosen.get(address, ()) if is_ifunc else (address,)):
                    yield Meaning("definition", place.name, module.name, symbol.version)

    def reserved_word(self, module: MappedModule, index: int) -> int | None:
        if DT.PLTGOT not in module.image.tags:
            return None
        size = self._program.cpu.arch.word_size
        return self._word(module.base + module.image.tags[DT.PLTGOT] + index * size)

    def _reserved(self, module: MappedModule, index: int) -> str:
        value, size = self.reserved_word(module, index), self._program.cpu.arch.word_size
        segment = module.image.segment(PT.DYNAMIC)
        if value is None or segment is None:
            return "other"
        if value == 0:
            return "zero"
        if value in (segment.vaddr, module.base + segment.vaddr):
            return "dynamic"
        l_addr, l_ld = self._word(value), self._word(value + 2 * size)
        if (l_addr, l_ld) == (module.base, module.base + segment.vaddr):
            return "link-map"
        return "resolver" if value in self.loader else "other"


def lazy_target(module: MappedModule, place: FileSlot) -> int | None:
    """What a PLT slot holds until it is bound: the linker's value plus the module's base."""
    try:
        initial = module.image.word(place.offset)
    except FormatError:
        return None
    return module.base + initial if initial else None
