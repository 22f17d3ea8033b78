"""Lists the output's FDEs as columns, by walking `.eh_frame` from its start."""

from functools import cached_property

import numpy as np

from linkmodel.arch.fields import read_values, read_words
from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base
from linkmodel.formats.elf.abi import PF, PT
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE, Numbers
from linkmodel.link.columns import numbers
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.units import Units

_USUAL_HEADER = b"\x01\x1b"
"""How `.eh_frame_hdr` usually starts: version 1, and a 4-byte relative pointer to `.eh_frame`."""
KEY_OFFSET = PC_BEGIN_OFFSET + 4
_SHORTEST_FDE = 20
_CIE_START = 13
"""From a CIE's ID onwards, at least so many bytes come before any relocated pointer."""


class OutputFrames:
    """The output's FDEs, in order. All are taken to encode pointers as most of the inputs' do."""

    def __init__(self, units: Units, memory: LoadedImage) -> None:
        self._units, self._memory = units, memory
        self.type = NONE
        self.address = self.offset = self.function = numbers(())
        start = self._first_record() if len(units.fdes) else None
        load = None if start is None else memory.load_at(start)
        if start is None or load is None:
            return
        self.type = int(np.bincount(units.type[units.first_site[units.fdes]]).argmax())
        row = memory.arch.relocations[self.type]
        address = numbers(memory.unwind_records(start))
        address = address[address <= load.vaddr + load.filesz - _SHORTEST_FDE]
        offset = address + (load.offset - load.vaddr)
        is_fde = read_words(memory.data, offset + WORD.size, WORD.size) != 0
        self.address, self.offset = address[is_fde], offset[is_fde]
        function = read_values(row, memory.data, self.offset + PC_BEGIN_OFFSET)
        if row.base is Base.PLACE:
            function += self.address + PC_BEGIN_OFFSET
        self.function = function & signed(memory.mask, 64)

    def _first_record(self) -> int | None:
        memory, units = self._memory, self._units
        table = memory.image.segment(PT.GNU_EH_FRAME)
        header = memory.read(table.vaddr, 8) if table else b""
        if table and header.startswith(_USUAL_HEADER):
            return table.vaddr + 4 + int.from_bytes(header[4:], "little", signed=True)
        first = int(units.source[units.cies[0]]) + WORD.size
        for load in sorted(memory.image.loads, key=lambda load: load.flags & PF.X):
            for found in memory.find(units.data[first : first + _CIE_START], load.vaddr, load.end):
                return found - WORD.size
        return None

    @cached_property
    def _by_function(self) -> tuple[Numbers, Numbers]:
        order = self.function.argsort(kind="stable")
        return self.function[order], order

    def first_describing(self, functions: Numbers) -> Numbers:
        """For each address, the index of an FDE for a function that starts there, or NONE."""
        known, order = self._by_function
        if not len(known):
            return np.full(len(functions), NONE)
        found = known.searchsorted(functions).clip(max=len(known) - 1)
        return np.where(known[found] == functions, order[found], NONE)

    @cached_property
    def _by_cie(self) -> tuple[Numbers, Numbers]:
        cies = self.address - read_words(self._memory.data, self.offset + WORD.size, WORD.size)
        order = cies.argsort(kind="stable")
        return order, order.argsort()

    def next_with_cie(self, fdes: Numbers, steps: Numbers) -> Numbers:
        """The index of the FDE that comes `steps` after each of these, among those with its CIE."""
        order, rank = self._by_cie
        return order.take(rank[fdes] + steps, mode="clip")

    def describing(self, kind: int, function: int) -> list[int]:
        if kind != self.type:
            return []
        known, order = self._by_function
        wanted = signed(function, 64)
        found = order[known.searchsorted(wanted) : known.searchsorted(wanted, "right")]
        return list(self.address[found].tolist())


def fde_keys(data: bytes, offsets: Numbers) -> Numbers:
    """A key for each FDE that survives linking: its function's size and first instructions."""
    words = read_words(data, np.minimum(offsets + KEY_OFFSET, len(data) - 8), 8)
    has_pointer = words >> 32 & 0xFF != 0  # A pointer to an exception table.
    return np.where(has_pointer, words & 0xFF_FFFF_FFFF, words)
