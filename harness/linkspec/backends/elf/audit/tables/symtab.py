"""Checks `.symtab`, if the output has one. It may omit any symbol, but each entry must be right.

Nearly every entry is *plain*: it repeats an input's symbol, moved to its section's address. Those
are matched all at once. Only the rest are compared with each definition of the same name.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable
from functools import cache
from itertools import islice

import numpy as np

from linkmodel.formats.elf.abi import ET, SHF, SHN, SHT, STB, STT
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.tables import NONE, Numbers, distinct, is_among, wrapped
from linkmodel.link.columns import InputColumns, numbers
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit import symbol_attributes as attributes
from linkspec.backends.elf.audit.offsets.sites import target_of
from linkspec.backends.elf.audit.ownership import checked, unchecked
from linkspec.backends.elf.audit.symbol_attributes import (
    AT_THEIR_ADDRESS,
    IN_OBJECTS,
    INVISIBLE,
    Linked,
)
from linkspec.backends.elf.audit.tables.sections import is_unmapped
from linkspec.backends.elf.audit.tables.strings import own_strings
from linkspec.backends.elf.audit.tally import Fault, Faults

FEWEST_LOCALS_IN_BULK = 500

_RULE = "table.symbols"
_UNJUDGED = "entries of .symtab that match no definition in the inputs, and their names"
_MOST_NAMESAKES = 64
_LOCAL = STB.LOCAL.value
_NAMELESS = (STT.SECTION.value, STT.FILE.value)
_MAPPING_NAME = re.compile(r"\$(?:[xatd](?:\..*)?|xrv.*)")
MAPPED = {"x": "code", "a": "Arm code", "t": "Thumb code", "d": "data"}

_Entry = tuple[str, int, int, int]
"""A name, a value, a size and a type."""


def check_symbol_table(linked: Linked, output: ElfFile) -> Faults:
    if not output.symbols:
        return
    listed = _not_plain(linked, output)
    others = listed.values()
    yield from _check_undefined(linked, output, [s for s in others if not s.shndx])
    yield from _check_mapping_symbols(linked, output, filter(is_mapping_symbol, others))
    defined = [s for s in others if s.shndx and s.type not in _NAMELESS]
    compared = yield from _check_definitions(linked, output, defined)
    unjudged = [row for row, symbol in listed.items() if row and symbol not in compared]
    yield from _account_for_table(linked.image, output, unjudged)


def _account_for_table(image: Image, output: ElfFile, unjudged: list[int]) -> Faults:
    """Mark the table and its strings as checked, except for the entries in `unjudged`."""
    table = next(section for section in output.sections if section.type == SHT.SYMTAB)
    if not is_unmapped(image, table.offset, table.size):
        return
    size, rows = table.size // len(output.symbols), numbers(unjudged)
    yield checked(table.offset, table.size, in_file=True)
    if unjudged:
        yield unchecked(_UNJUDGED, table.offset + rows * size, size, in_file=True)
    strings, names = output.sections[table.link], output.tables.symbols["name"].astype(np.int64)
    if strings.type == SHT.STRTAB and is_unmapped(image, strings.offset, strings.size):
        others = names[rows]
        names[rows] = 0
        if strings.number == output.header.shstrndx:
            others = np.append(others, output.tables.sections["name"])
        yield from own_strings(strings.data, strings.offset, names, others, _UNJUDGED)


def _plain_entries(linked: Linked, rows: Numbers) -> dict[_Entry, int]:
    """Return the plain entries for the global definitions and for these local symbols.

    Each maps to the binding that it should have, unless the linker has made it local."""
    own = linked.plan.inputs.symbols
    names = linked.plan.inputs.names(rows)
    extents = linked.extents(own.section[rows], own.value[rows], own.size[rows])
    entries = dict.fromkeys(zip(names, *extents, own.type[rows].tolist(), strict=True), _LOCAL)
    for target, (value, size) in linked.plain_globals.items():
        bind = _LOCAL if target.visibility in INVISIBLE else target.definition.bind
        entries[target.name, value, size, target.definition.type] = bind
    return entries


def _not_plain(linked: Linked, output: ElfFile) -> dict[int, Symbol]:
    """Return the output's symbols that are not plain, keyed by their index."""
    own = linked.plan.inputs.symbols
    is_local = (own.bind == _LOCAL) & (own.type <= max(AT_THEIR_ADDRESS)) & (own.section != NONE)
    rows = np.flatnonzero(is_local)
    rows = rows[linked.layout.is_placed[own.section[rows]]]
    listed: Iterable[tuple[int, Symbol]]
    if len(rows) < FEWEST_LOCALS_IN_BULK:
        listed = enumerate(output.symbols)
    else:
        from linkspec.backends.elf.audit.tables.plain_locals import plain_locals

        rest = np.flatnonzero(~plain_locals(linked, rows, output)).tolist()
        listed, rows = zip(rest, map(output.symbols.__getitem__, rest), strict=True), rows[:0]
    entries = _plain_entries(linked, rows)
    bounds = [(0, 0), *((s.address, s.address + s.size) for s in output.sections[1:])]
    others = {}
    for row, symbol in listed:
        name, value, size, bind, kind, _, _, _, section = symbol
        planned = entries.get((name, value, size, kind))
        start, end = bounds[section]
        if planned is None or bind not in (planned, _LOCAL) or not start <= value < end:
            others[row] = symbol
    return others


def _check_definitions(
    linked: Linked, output: ElfFile, listed: list[Symbol]
) -> Generator[Fault, None, set[Symbol]]:
    """Compare entries with the inputs' definitions. Returns the entries that had one to compare."""
    plan, is_placed = linked.plan, linked.layout.is_placed
    listed = [symbol for symbol in dict.fromkeys(listed) if not is_mapping_symbol(symbol)]
    wanted = {s.name.partition("@")[0] for s in listed if s.bind == _LOCAL} - {""}
    local_rows = defaultdict(list)
    for row, name in _local_symbols(plan.inputs, wanted):
        if name in wanted:
            local_rows[name].append(row)

    @cache
    def by_value(name: str, is_local: bool) -> dict[int | None, list[ResolvedSymbol]]:
        """Group the definitions of a name by address, as thousands of labels may share a name.

        The result is empty if any address is unknown, because an entry may stand for that one."""
        rows = local_rows.get(name, ()) if is_local else ()
        homes = (plan.inputs.symbols.section[row] for row in rows)
        if any(home != NONE and not is_placed[home] for home in homes):
            return {}
        found = defaultdict(list)
        namesakes = linked.globals_by_name.get(name, ()) if name else ()
        for target in (*namesakes, *(target_of(plan, row) for row in rows)):
            if is_local or target.definition.bind != _LOCAL:
                is_known = target.definition.kind in IN_OBJECTS
                found[linked.value_of(target) if is_known else None].append(target)
        return {} if not found or None in found or attributes.is_linkers_name(plan, name) else found

    compared = set()
    for symbol in listed:
        if known := by_value(symbol.name.partition("@")[0], symbol.bind == _LOCAL):
            values = [symbol.value] if symbol.value in known else islice(known, _MOST_NAMESAKES)
            targets = (target for value in values for target in known[value])
            yield from _best_match(_compare(linked, output, target, symbol) for target in targets)
            compared.add(symbol)
    return compared


def _local_symbols(inputs: InputColumns, like: Collection[str]) -> Iterable[tuple[int, str]]:
    """Return the number and name of each local symbol that starts like one of these names."""
    if not like:
        return ()
    own = inputs.symbols
    rows = np.flatnonzero(inputs.named_like(like) & (own.bind == _LOCAL))
    rows = rows[~is_among(own.type[rows], numbers(_NAMELESS))]
    return zip(rows.tolist(), inputs.names(rows), strict=True)


def _best_match(candidates: Iterable[list[Fault]]) -> list[Fault]:
    """Return the faults against the definition that an entry matches best, of those with its
    name."""
    wrong = []
    for faults in candidates:
        if not faults:
            return []
        wrong.append(faults)
    return min(wrong, key=lambda faults: sum(not fault.exemption for fault in faults))


def _check_undefined(linked: Linked, output: ElfFile, listed: list[Symbol]) -> Faults:
    defined = None
    for symbol in listed:
        target = linked.plan.symbols.get(symbol.name)
        home = target.definition.section if target else None
        if not (target and home) or linked.layout.address(home) is None:
            continue
        if defined is None:
            defined = {s.name.partition("@")[0] for s in output.symbols if s.shndx}
        if symbol.name not in defined and target.name not in defined:
            message = f"in .symtab, {symbol.name} is undefined, though {target.origin} defines it"
            yield Fault(_RULE, "undefined", message)


def _compare(linked: Linked, file: ElfFile, target: ResolvedSymbol, symbol: Symbol) -> list[Fault]:
    what, layout = f"in .symtab, {symbol.name}", linked.layout
    value, size = linked.value_of(target), linked.size_of(target)
    faults = attributes.compare(_RULE, what, target, symbol, value, size)
    # Linkers differ on whether --wrap takes a reference's visibility along to the wrapper.
    is_wrapped = target.name.removeprefix("__wrap_") in linked.plan.command.wrap
    if symbol.bind != STB.LOCAL and target.visibility in INVISIBLE and not is_wrapped:
        is_marked = symbol.visibility in INVISIBLE
        message = f"{what} is global{'' if is_marked else ' and visible'}, though it is hidden"
        faults.append(Fault(_RULE, "hidden", message).exempt("hidden-stays-global", is_marked))
    section, home = file.section_of(symbol), target.definition.section
    is_inside_home = home is not None and 0 <= target.definition.value < home.size
    if home and layout.size(home) != home.size:  # Relaxation may have deleted all after it.
        is_inside_home = layout.address_of(target) != layout.address(home, home.size)
    is_outside = section and not 0 <= symbol.value - section.address < section.size
    if section and is_outside and is_inside_home and target.definition.type != STT.TLS:
        fault = Fault(_RULE, "section", f"{what} lies outside its section {section.name}")
        faults.append(fault.exempt("ifunc-keeps-section", target.definition.type == STT.GNU_IFUNC))
    if is_inside_home and symbol.shndx == SHN.ABS and file.header.type == ET.DYN:
        message = f"{what} is absolute, though it moves with the load base"
        faults.append(Fault(_RULE, "absolute", message))
    return faults


def is_mapping_symbol(symbol: Symbol) -> bool:
    """Whether it marks the start of code (`$x`, or Arm's `$a` and `$t`) or of data (`$d`).

    Its type is normally STT_NOTYPE, but mold's own have STT_FUNC."""
    is_named = symbol.name[:1] == "$" and _MAPPING_NAME.fullmatch(symbol.name) is not None
    return is_named and symbol.bind == _LOCAL and symbol.type in (STT.NOTYPE, STT.FUNC)


def _check_mapping_symbols(linked: Linked, output: ElfFile, listed: Iterable[Symbol]) -> Faults:
    """Check that each mapping symbol inside an input section comes from that section.

    Those elsewhere are skipped, because a linker adds its own for the code that it generates."""
    in_code = [s for s in listed if (host := output.section_of(s)) and host.is_code]
    if not in_code:
        return
    inputs, layout, own = linked.plan.inputs, linked.layout, linked.plan.inputs.symbols
    is_placed_code = layout.is_placed & (inputs.sections.flags & SHF.EXECINSTR.value != 0)
    is_label = ((own.section != NONE) & is_placed_code[own.section] & (own.type == 0)).tobytes()
    letters = {
        row: name[1]
        for row, name in _local_symbols(inputs, [f"${letter}" for letter in MAPPED])
        if is_label[row] and _MAPPING_NAME.fullmatch(name)
    }
    rows = numbers(letters)
    if not len(rows):
        return
    addresses = layout.addresses(own.section[rows], own.value[rows]).view(np.uint64).tolist()
    declared = set(zip(addresses, letters.values(), strict=True))
    sections = distinct(own.section[rows])
    sections = sections[layout.starts[sections].view(np.uint64).argsort(kind="stable")]
    starts = layout.starts[sections].view(np.uint64)
    ends = layout.addresses(sections, inputs.sections.size[sections]).view(np.uint64)
    values = wrapped(symbol.value for symbol in in_code).view(np.uint64)
    around = starts.searchsorted(values, "right") - 1
    for at in ((starts[around] < values) & (values < ends[around])).nonzero()[0]:
        symbol, section = in_code[at], inputs.all_sections[sections[around[at]]]
        if (symbol.value, symbol.name[1]) not in declared:
            said = f"{symbol.name} says that {MAPPED[symbol.name[1]]} starts at {symbol.value:#x}"
            yield Fault(_RULE, "mapping", f"in .symtab, {said}, and {section} does not")
