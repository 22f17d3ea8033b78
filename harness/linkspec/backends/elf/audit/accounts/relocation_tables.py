"""Checks that there is a reason for each dynamic relocation in the output.

An entry that an input's relocation or a copied variable needs was checked together with that. Any
other entry is *spare*. A linker leaves one behind when it relaxes the last use of a GOT slot. The
loader still applies it, so it must do no harm.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import DT, PF, STB, STT
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import Flags, Numbers, Relocations, Table, is_among, wrapped
from linkmodel.formats.errors import FormatError
from linkmodel.link.resolve.linker_defined import ifunc_bounds
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.inputs.pieces import Role
from linkspec.backends.elf.audit.ownership import Freedom, checked, free
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Span


class Spare(NamedTuple):
    """Spare entries, which are harmless if nothing else lies at the addresses that they write
    to."""

    size: int
    targets: list[Span]


class RelocationTables:
    def __init__(self, routes: Routes) -> None:
        self.routes, self.memory, self.image = routes, routes.memory, routes.memory.image
        self.types, self.size = self.memory.arch.dynamic, self.image.relocation_format.record.size
        self.spare: dict[int, Spare] = {}
        """Keyed by the address of the entries themselves. `check` fills it in."""

    def check(self) -> Faults:
        if self.image.dynamic:
            yield from self._check_dynamic_tables()
        elif len(self.routes.ifuncs):
            yield from self._check_startup_table()

    def _check_dynamic_tables(self) -> Faults:
        image, tags = self.image, self.image.tags
        unneeded = {p.offset for p in self.routes.recovery.patches if not self._is_needed(p)}
        for tag, entries in (
            (image.relocation_format.table_tag, image.plain_relocations),
            (DT.JMPREL, image.plt_relocations),
        ):
            if entries:
                is_lazy = tag is DT.JMPREL and not image.binds_now
                yield from self._check_table(tags[tag], entries, unneeded, is_lazy)
        if image.android_table:
            yield from self._check_android_table(*image.android_table, unneeded)
        if image.relr_table:
            address, size = image.relr_table
            word = self.memory.word_size
            if places := unneeded and unneeded.intersection(image.relr):
                targets = [(place, place + word) for place in places]
                self.spare[address] = Spare(size, targets)
            else:
                yield checked(address, size)

    def _is_needed(self, patch: Relocation) -> bool:
        place, kind, index, _ = patch
        if kind != self.types.copy:
            return place in self.routes.slots or place in self.routes.fields
        solver, symbol = self.routes.solver, self.image.symbols[index]
        here = solver.occupancy.within(place, 1)
        is_variable = any(piece.role in (Role.COPY, Role.COMMON) for piece in here)
        return symbol.is_defined and symbol.value == place and (is_variable or not symbol.size)

    def _check_table(
        self, address: int, entries: Relocations, unneeded: set[int], is_lazy: bool
    ) -> Faults:
        table = entries.table
        is_malformed, is_other = self._classify(table, unneeded)
        if is_other.any():
            yield checked(address + self.size * np.flatnonzero(~is_other), self.size)
            for number in np.flatnonzero(is_other & ~is_malformed).tolist():
                yield from self._check_spare(address + number * self.size, entries[number])
        else:
            yield checked(address, len(table) * self.size)
        yield from self._free_overwritten(table, is_other, is_lazy)

    def _check_android_table(self, table: Table, size: int, unneeded: set[int]) -> Faults:
        """A packed table's entries share bytes, so the table is accounted for as a whole."""
        address = self.image.tags[self.image.relocation_format.android_tag]
        _, is_other = self._classify(table, unneeded)
        others = Relocations(table[is_other])
        if not others:
            yield checked(address, size)
        elif all(map(self._is_harmless, others)):
            self.spare[address] = Spare(size, list(map(self._written_by, others)))
        yield from self._free_overwritten(table, is_other, is_lazy=False)

    def _classify(self, table: Table, unneeded: set[int]) -> tuple[Flags, Flags]:
        """Return two masks: the malformed entries, and those that are malformed or not needed."""
        kinds, types = table["type"], self.types
        # A loader may look up a symbol for these two types as well, though they have no use for it.
        is_relative = (kinds == types.relative) | (kinds == types.irelative)
        is_malformed = is_relative & (table["symbol"] != 0)
        # On AArch64 and RISC-V, glibc copies from the symbol's address plus the addend.
        is_malformed |= (kinds == types.copy) & (table["addend"] != 0)
        is_other: Flags = is_malformed | (kinds == 0)
        if unneeded:
            is_other |= is_among(table["offset"].astype(np.int64), wrapped(unneeded))
        return is_malformed, is_other

    def _free_overwritten(self, table: Table, is_other: Flags, is_lazy: bool) -> Faults:
        """Mark as free the words whose contents the loader replaces without reading them."""
        kinds, places, types = table["type"], table["offset"].astype(np.int64), self.types
        is_overwritten = self._overwrites.take(kinds, mode="clip") & ~is_other
        if is_lazy:
            is_overwritten &= kinds != types.jump_slot
        if is_overwritten.any():
            words = 1 + (kinds[is_overwritten] == types.tls_descriptor)
            yield free(Freedom.OVERWRITTEN, places[is_overwritten], words * self.memory.word_size)

    @cached_property
    def _overwrites(self) -> Flags:
        """For each relocation type, whether its result is independent of what the place held."""
        implicit = self.memory.arch.implicit_addends
        kept = {self.types.copy, *(implicit.dynamic if implicit else ())}
        flags = np.zeros(max(self.types) + 2, bool)
        flags[[int(kind) for kind in self.types if kind not in kept]] = True
        return flags

    def _check_startup_table(self) -> Faults:
        """Check the IRELATIVE relocations that a static program's start-up code applies."""
        routes, memory = self.routes, self.memory
        for address, record in self._startup_records():
            is_used = record.offset in routes.slots or record.offset in routes.fields
            if is_used and memory.startup_patches.get(record.offset) == (address, record):
                yield checked(address, self.size)
                if self._overwrites[record.type]:
                    yield free(Freedom.OVERWRITTEN, record.offset, memory.word_size)
            elif record.type == self.types.irelative:
                yield from self._check_spare(address, record)

    def _startup_records(self) -> Iterator[tuple[int, Relocation]]:
        solver, names = self.routes.solver, self.routes.recovery.inventory.names
        bounds = [names.get(name) for name in ifunc_bounds(self.memory.arch)]
        places = [solver.places[name] for name in bounds if name and solver.is_certain(name)]
        if len(places) < 2:  # No code refers to the table, so it is recognised by its contents.
            found = self.memory.startup_patches.values()
            yield from (each for each in found if self._is_resolver(each[1].addend))
            return
        start, end = places
        try:
            records = self.image.relocations_at(start, end - start & self.memory.mask)
        except FormatError:
            return  # The check of the table's bounds reports it.
        yield from zip(range(start, end, self.size), records, strict=False)

    def _is_resolver(self, address: int) -> bool:
        return address & self.memory.mask in self.routes.resolvers

    def _check_spare(self, address: int, entry: Relocation) -> Faults:
        if self._is_harmless(entry):
            self.spare[address] = Spare(self.size, [self._written_by(entry)])
        elif entry.type == self.types.irelative and self._cannot_be_resolver(entry.addend):
            what = f"{self.memory.arch.relocation_name(entry.type)} at {entry.offset:#x}"
            message = f"{what} calls {entry.addend & self.memory.mask:#x}, which is no resolver"
            yield Fault("relocation.dynamic-is-valid", "resolver", message)
            yield checked(address, self.size)

    def _written_by(self, entry: Relocation) -> Span:
        return entry.offset, entry.offset + self.memory.arch.patch_size(entry.type)

    def _cannot_be_resolver(self, address: int) -> bool:
        """Whether no IFUNC resolver can be at the address, even in a section that was not found."""
        solver, address = self.routes.solver, address & self.memory.mask
        load = self.memory.load_at(address)
        if self._is_resolver(address) or not self.routes.is_complete:
            return False
        is_code = load is not None and load.flags & PF.X
        return not is_code or any(map(solver.is_certain, solver.occupancy.within(address, 1)))

    def _is_harmless(self, entry: Relocation) -> bool:
        """Whether the loader can apply the entry without failing, and without calling wrong
        code."""
        types, (_, kind, index, addend) = self.types, entry
        if kind in (types.relative, types.irelative):
            return not index and (kind == types.relative or self._is_resolver(addend))
        is_address = kind in (types.word, types.glob_dat, types.jump_slot)
        known = (*types, self.memory.arch.loading.negated_tp_offset)
        if kind not in known or kind == types.copy:
            return False
        if not index:
            return is_address or self.memory.tls is not None
        symbol, plan = self.image.symbols[index], self.routes.recovery.plan
        target = plan.symbols.get(f"{symbol.name}@{symbol.version}") or plan.symbols.get(
            symbol.name
        )
        is_in_library = target is not None and target.definition.kind is Kind.SHARED
        is_found = symbol.is_defined or symbol.bind == STB.WEAK or is_in_library
        return is_address != (symbol.type == STT.TLS) and (is_found or index in self._looked_up)

    @cached_property
    def _looked_up(self) -> set[int]:
        """The indices of the symbols that the loader must look up anyway, for needed
        relocations."""
        indices: Numbers = self.memory.relocation_table["symbol"].astype(np.int64)
        counts = np.bincount(indices)
        for patch in self.routes.recovery.patches:
            counts[patch.symbol] -= not self._is_needed(patch)
        return set(np.flatnonzero(counts).tolist())
