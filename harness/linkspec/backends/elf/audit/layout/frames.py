"""Finds the output's unwind records. Nothing refers to an FDE, so it is found by its function.

The inputs' CIEs are searched for by their bytes, and the output's records are walked from each.
"""

from collections import defaultdict
from functools import cached_property

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, Effect
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.records import WORD
from linkspec.backends.elf.audit.inputs.inventory import Inventory, Unwinding
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.solver import PlacementSolver

_MOST_CANDIDATES = 16


class Frames:
    def __init__(self, inventory: Inventory, solver: PlacementSolver) -> None:
        self.inventory, self.solver, self.memory = inventory, solver, solver.memory
        self._by_function: dict[int, defaultdict[int, list[int]]] = {}
        self._sought: dict[Piece, int] = {}

    def place(self) -> None:
        """Place the FDE and CIE of each function that was placed or moved since the last call."""
        solver = self.solver
        for unwinding in self.inventory.unwindings:
            fde, cie = unwinding
            function = self.function_address(unwinding)
            if function is None or self._sought.get(fde) == function:
                continue
            if not self.is_readable(unwinding):
                continue
            self._sought[fde] = function
            if fde in solver.places:
                solver.lift(fde)
            found = [at for at in self.describing(unwinding, function) if self.fits(fde, at)]
            if len(found) > 1:
                found.sort(key=lambda at: solver.cost(fde, at))
            if found:
                solver.put(fde, found[0])
                if cie not in solver.places and self.fits(cie, self.cie_of(found[0])):
                    solver.put(cie, self.cie_of(found[0]))

    def would_describe(self, code: Piece, address: int) -> bool:
        """Whether the output has all of this code's FDEs, if the code is at `address`."""
        for unwinding in (each for each in self.inventory.unwindings if each.function.goal is code):
            site, (fde, cie) = unwinding.function, unwinding
            found = self.describing(unwinding, address + site.distance + site.relocation.addend)
            if not any(self.fits(fde, at) and self.fits(cie, self.cie_of(at)) for at in found):
                return False
        return True

    def is_readable(self, unwinding: Unwinding) -> bool:
        """False if the records have absolute pointers in position-independent output.

        A linker may change their encoding, so that the loader need not patch them."""
        if not self.memory.here:
            return True
        references = (*unwinding.fde.references, *unwinding.cie.references)
        return not any(r.type.base is Base.ZERO and r.type.is_absolute for r in references)

    def function_address(self, unwinding: Unwinding) -> int | None:
        """The address that the FDE should give for its function, if that is placed."""
        site = unwinding.function
        if site.goal is None or site.goal not in self.solver.places:
            return None
        return self.solver.address(site.goal, site.distance) + site.relocation.addend

    def describing(self, unwinding: Unwinding, function: int) -> list[int]:
        """The addresses of the output's FDEs for the function at this address."""
        site = unwinding.function
        kind, row = site.relocation.type, site.type
        confirmed = self.inventory.confirmed
        if confirmed and (known := confirmed.describing(kind, function)):
            return known[:_MOST_CANDIDATES]
        if kind not in self._by_function:
            index = self._by_function.setdefault(kind, defaultdict(list))
            is_relative = row.base is Base.PLACE or row.effect is not Effect.SET
            for address in self.fdes:
                field = address + PC_BEGIN_OFFSET
                value = row.decode(self.memory.read(field, row.size))
                value = field + signed(value, 8 * row.size) if is_relative else value
                index[value & self.memory.mask].append(address)
        return self._by_function[kind].get(function, [])[:_MOST_CANDIDATES]

    def fits(self, record: Piece, address: int) -> bool:
        """Whether the record is at this address, followed only by zeros up to its length there."""
        spare = WORD.size + self._number(address) - record.size
        padding = self.memory.stored(address + record.size, spare) if spare > 0 else b""
        is_padded = spare >= 0 and padding is not None and not any(padding)
        return is_padded and self.solver.fits(record, address)

    def cie_of(self, fde: int) -> int:
        return fde + WORD.size - self._number(fde + WORD.size)

    @cached_property
    def fdes(self) -> list[int]:
        cies = {cie.pattern.data: cie for _, cie in self.inventory.unwindings}
        starts = (
            found - offset
            for cie in cies.values()
            for offset, text in cie.pattern.needles()[:1]
            for load in self.memory.image.loads
            for found in self.memory.find(text, load.vaddr, load.end)
            if not self._number(found - offset + WORD.size) and self.fits(cie, found - offset)
        )
        seen: set[int] = set()
        for start in starts:
            if start not in seen:
                seen.update(self.memory.unwind_records(start, seen))
        return sorted(address for address in seen if self._number(address + WORD.size))

    def is_terminated(self, address: int) -> bool:
        """Whether valid records lead from this address to a zero terminator."""
        if not (records := self.memory.unwind_records(address)):
            return not self._number(address)
        pointers = (record + WORD.size for record in records)
        cies = {pointer - back for pointer in pointers if (back := self._number(pointer))}
        end = records[-1] + WORD.size + self._number(records[-1])
        return all(map(self._is_cie, cies)) and not self._number(end)

    def _is_cie(self, address: int) -> bool:
        return bool(self._number(address)) and not self._number(address + WORD.size)

    def _number(self, address: int) -> int:
        return int.from_bytes(self.memory.read(address, WORD.size), "little")
