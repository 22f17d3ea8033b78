"""Compares an entry of `.symtab` or `.dynsym` with the definition that it should describe."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from linkmodel.arch.shrinking import shrinking_of
from linkmodel.formats.elf.abi import PT, STB, STT, STV
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import Numbers, Relocations
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import is_made_by_linker
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault

IN_OBJECTS = (Kind.SECTION, Kind.COMMON, Kind.ABSOLUTE)
INVISIBLE = (STV.HIDDEN, STV.INTERNAL)
LOOKED_UP = (STB.GLOBAL.value, STB.WEAK.value, STB.GNU_UNIQUE.value)
AT_THEIR_ADDRESS = (STT.NOTYPE.value, STT.OBJECT.value, STT.FUNC.value)
"""The types of symbol whose value is simply the address of the definition."""

_LARGEST = 1 << 63
_ALSO_RIGHT_TYPES = {(STT.COMMON, STT.OBJECT), (STT.GNU_IFUNC, STT.FUNC)}
"""Allowed pairs of a definition's type and its entry's. An IFUNC may be listed as its PLT entry."""


def versioned(name: str, version: str | None, is_hidden: bool) -> str:
    return f"{name}{'@' if is_hidden else '@@'}{version}" if version else name


def _word_for(names: type[IntEnum], value: int) -> str:
    return next((member.name for member in names if member == value), str(value))


def is_linkers_name(plan: Plan, name: str) -> bool:
    """Whether the linker may define this name itself, like `_end`, even if an input does too."""
    is_made = is_made_by_linker(name, plan.command, plan.arch, (), is_dynamic=True)
    return (is_made and name not in plan.script.symbols.final) or name in plan.ambiguous


def compare(
    rule: str,
    what: str,
    target: ResolvedSymbol,
    symbol: Symbol | DynamicSymbol,
    value: int | None,
    size: int | None,
) -> list[Fault]:
    """Check an entry's type and binding, and its value and size unless those are given as None.

    `what` names the entry in messages."""
    definition, faults = target.definition, []
    # Linkers differ on the type and size of an assigned symbol, but none makes it weak.
    is_expression = target.rule in ("resolution.defsym", *SYMBOL_RULES)
    if symbol.type != definition.type and not (
        is_expression
        or (definition.type, symbol.type) in _ALSO_RIGHT_TYPES
        or (definition.kind is Kind.COMMON and symbol.type == STT.COMMON)
    ):
        found, wanted = _word_for(STT, symbol.type), _word_for(STT, definition.type)
        is_adopted = definition.type == STT.NOTYPE and symbol.type in (STT.OBJECT, STT.FUNC)
        fault = Fault(rule, "type", f"{what} has type {found}, not {wanted}")
        faults.append(fault.exempt("untyped-symbol-gains-type", when=is_adopted))
    # If an assignment replaces an STB_GNU_UNIQUE definition, only GNU ld keeps that binding.
    may_be_unique = is_expression and any(loser.bind == STB.GNU_UNIQUE for loser in target.losers)
    stays_unique = may_be_unique and symbol.bind == STB.GNU_UNIQUE
    if symbol.bind not in (STB.LOCAL, definition.bind) and not stays_unique:
        found, wanted = _word_for(STB, symbol.bind), _word_for(STB, definition.bind)
        is_lost = (definition.bind, symbol.bind) == (STB.GNU_UNIQUE, STB.GLOBAL)
        fault = Fault(rule, "binding", f"{what} has binding {found}, not {wanted}")
        faults.append(fault.exempt("unique-binding-lost", when=is_lost))
    if definition.type == STT.GNU_IFUNC and symbol.type == STT.FUNC and not is_expression:
        return faults
    if value is not None and symbol.value != value:
        message = f"{what} has value {symbol.value:#x}, but its definition is at {value:#x}"
        faults.append(Fault(rule, "value", message))
    # A COMMON variable may grow to the size that a library gives the same name.
    may_grow = definition.kind is Kind.COMMON or not definition.size
    is_grown = may_grow and size is not None and symbol.size > size
    if size not in (None, symbol.size) and not (is_expression or is_grown):
        kind = "function-size" if symbol.type == definition.type == STT.FUNC else "size"
        faults.append(Fault(rule, kind, f"{what} has size {symbol.size}, not {size}"))
    return faults


@dataclass(frozen=True, eq=False)
class Linked:
    """A program or library, with its plan and its recovered layout."""

    plan: Plan
    image: Image
    layout: Layout

    @cached_property
    def globals_by_name(self) -> dict[str, list[ResolvedSymbol]]:
        """The global symbols by name. A name has several if it has several versions."""
        by_name: dict[str, list[ResolvedSymbol]] = {}
        for target in dict.fromkeys(self.plan.symbols.values()):
            by_name.setdefault(target.name, []).append(target)
        return by_name

    @cached_property
    def plain_globals(self) -> dict[ResolvedSymbol, tuple[int, int]]:
        """`value_of` and `size_of` for all ordinary global symbols in placed sections, at once."""
        number_of, is_placed = self.plan.inputs.number_of, self.layout.is_placed.tobytes()
        targets: list[ResolvedSymbol] = []
        fields: list[int] = []
        for target in self.plan.symbols.values():
            own = target.definition
            if own.section and own.type in AT_THEIR_ADDRESS:
                number = number_of[own.section]
                if is_placed[number] and 0 <= own.value < _LARGEST and own.size < _LARGEST:
                    targets.append(target)
                    fields += number, own.value, own.size
        sections, offsets, sizes = numbers(fields).reshape(-1, 3).T
        return dict(
            zip(targets, zip(*self.extents(sections, offsets, sizes), strict=True), strict=True)
        )

    def extents(
        self, sections: Numbers, offsets: Numbers, sizes: Numbers
    ) -> tuple[list[int], list[int]]:
        """The output addresses and sizes of these ranges of placed input sections."""
        addresses = self.layout.addresses(sections, offsets)
        if len(self.layout.deletions.section):
            sizes = self.layout.addresses(sections, offsets + sizes) - addresses
        return addresses.view(np.uint64).tolist(), sizes.view(np.uint64).tolist()

    def relocations_at(self, address: int | None) -> list[Relocation]:
        """The dynamic relocations, other than RELATIVE ones, that patch this word."""
        return [] if address is None else self._by_place.get(address, [])

    @cached_property
    def symbolic_relocations(self) -> Relocations:
        """The dynamic relocations other than RELATIVE ones, which are by far the most common."""
        table = self.image.all_relocations
        return Relocations(table[table["type"] != self.plan.arch.dynamic.relative])

    @cached_property
    def used_symbols(self) -> set[int]:
        """The indices of the dynamic symbols that a relocation names."""
        indices = self.image.all_relocations["symbol"]
        return set(indices[indices != 0].tolist())

    @cached_property
    def _by_place(self) -> dict[int, list[Relocation]]:
        by_place: dict[int, list[Relocation]] = {}
        for relocation in self.symbolic_relocations:
            by_place.setdefault(relocation.offset, []).append(relocation)
        return by_place

    def value_of(self, target: ResolvedSymbol) -> int | None:
        """What st_value should be. For a TLS symbol, it is an offset in the TLS template."""
        address, tls = self.layout.address_of(target), self.image.segment(PT.TLS)
        if address is not None and target.definition.type == STT.TLS:
            address = address - tls.vaddr if tls else None
        return None if address is None else address % 256**self.image.elf.addr.size

    def size_of(self, target: ResolvedSymbol) -> int | None:
        """What st_size should be, after any bytes that relaxation deleted within the definition."""
        definition, section, layout = target.definition, target.definition.section, self.layout
        if section is None or not section.relocations or not shrinking_of(self.plan.arch):
            return definition.size
        start = layout.address(section, definition.value)
        end = layout.address(section, definition.value + definition.size)
        if start is None or end is None:
            return None if section.is_code else definition.size
        return end - start
