"""Checks the options that affect only what tools read: section headers, symbols and debug data."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from fnmatch import fnmatchcase
from struct import Struct, unpack_from

import numpy as np

from linkmodel.arch.table import Base, Operand
from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.records import align_down, align_up, encode_name
from linkmodel.formats.elf.tables import NONE, Numbers, unsigned
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.offsets.hosts import Hosts, expand_output
from linkspec.backends.elf.audit.offsets.sites import Reading, Sites
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_DWARF64 = 0xFFFFFFFF
_TYPE_UNITS = (2, 6)
_INDEX_VERSIONS = (7, 8, 9)
_UNIT_ENTRY, _ADDRESS_ENTRY = Struct("<2Q"), Struct("<2QI")
_RANGES_HEADER = Struct("<IHIBB")


def _contents(plan: Plan, output: ElfFile, name: str) -> bytes:
    named = (s for s in output.sections if s.name in (name, f".z{name[1:]}"))
    plain = next((expand_output(plan.arch.elf, section) for section in named), None)
    return plain.data if plain else b""


def _units(data: bytes) -> dict[int, bytes]:
    """Map the offset of each unit of a DWARF section to the first bytes after its length field.

    The bytes are empty if the unit is truncated."""
    units, at = {}, 0
    while at + 4 < len(data):
        length, start = int.from_bytes(data[at : at + 4], "little"), at + 4
        if length == _DWARF64:
            length, start = int.from_bytes(data[start : start + 8], "little"), start + 8
        if length:
            units[at] = (
                data[start : start + min(length, 12)] if start + length <= len(data) else b""
            )
        at = start + length
    return units


def _is_sound(unit: bytes) -> bool:
    """Whether a unit has a known DWARF version, and some data after its header."""
    return len(unit) > 7 and 2 <= unit[0] <= 5 and unit[1] == 0


def check_gdb_index(request: Request, plan: Plan, output: ElfFile) -> Faults:
    """Check that `.gdb_index` lists every compilation unit, since gdb sees no others, and that it
    leads from each address of code to the right unit."""
    units = _units(_contents(plan, output, ".debug_info"))
    if not all(map(_is_sound, units.values())):
        yield request.unchecked(".debug_info has a damaged unit")
        return
    wanted = {at for at, unit in units.items() if unit[0] < 5 or unit[2] not in _TYPE_UNITS}
    if not wanted or plan.command.output is Output.RELOCATABLE:
        return
    index = _contents(plan, output, ".gdb_index")
    version, start, end, table_start, table_end = unpack_from("<5I", index.ljust(20, b"\0"))
    tables = ((start, end, _UNIT_ENTRY), (table_start, table_end, _ADDRESS_ENTRY))
    are_whole = all(a <= b <= len(index) and (b - a) % entry.size == 0 for a, b, entry in tables)
    if not index:
        yield request.ignored("there is no .gdb_index")
    elif version not in _INDEX_VERSIONS or not are_whole:
        yield request.ignored(".gdb_index has no sound header")
    else:
        listed = [offset for offset, _ in _UNIT_ENTRY.iter_unpack(index[start:end])]
        for offset in sorted(wanted.difference(listed)):
            yield request.ignored(f".gdb_index lacks the unit at {offset:#x} of .debug_info")
        for offset in sorted(set(listed) - units.keys()):
            yield request.ignored(f".gdb_index lists {offset:#x}, where no unit starts")
        yield from _check_addresses(request, plan, output, listed, index[table_start:table_end])


def _check_addresses(
    request: Request, plan: Plan, output: ElfFile, listed: list[int], table: bytes
) -> Faults:
    """Check that the index's address table covers the code that `.debug_aranges` gives each unit.

    The table may hold more, since linkers also index the code that they have dropped."""
    indexed: dict[int, list[tuple[int, int]]] = {unit: [] for unit in listed}
    for low, high, number in sorted(_ADDRESS_ENTRY.iter_unpack(table)):
        if number >= len(listed):
            yield request.ignored(f".gdb_index gives {low:#x} to unit {number}, which it lacks")
            return
        spans = indexed[listed[number]]
        if spans and low <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(high, spans[-1][1])
        else:
            spans.append((low, high))
    code = [range(s.address, s.address + s.size) for s in output.sections if s.is_code]
    compared = set()
    for unit, low, high in _address_ranges(_contents(plan, output, ".debug_aranges")):
        # A range of dropped code starts at 0 or 1, where firmware may have other code.
        if unit in indexed and 1 < low < high and any(low in each for each in code):
            compared.add(unit)
            spans = indexed[unit]
            before = bisect_right(spans, low, key=lambda span: span[0])
            if not before or spans[before - 1][1] < high:
                what = f"the code at {low:#x} to the unit at {unit:#x} of .debug_info"
                yield request.ignored(f".gdb_index does not give {what}")
    message = "the names in .gdb_index were not checked"
    if others := sum(bool(spans) for unit, spans in indexed.items() if unit not in compared):
        message += f", nor were the addresses of {others} of its units"
    yield Reason(Code.NOTE, message, str(request))


def _address_ranges(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield each range in `.debug_aranges`: the offset of its unit, its start and its end.

    Sets in 64-bit DWARF, and damaged ones, are left out."""
    for at in _units(data):
        length, version, unit, size, selector = _RANGES_HEADER.unpack_from(
            data[at : at + _RANGES_HEADER.size].ljust(_RANGES_HEADER.size, b"\0")
        )
        if length != _DWARF64 and version == 2 and size in (4, 8) and not selector:
            pairs = data[at + align_up(_RANGES_HEADER.size, 2 * size) : at + 4 + length]
            pair = Struct("<2I" if size == 4 else "<2Q")
            for start, count in pair.iter_unpack(pairs[: align_down(len(pairs), pair.size)]):
                yield unit, start, start + count


def check_debug_names(request: Request, plan: Plan, output: ElfFile) -> Faults:
    if not any(section.name == ".debug_names" and section.size for section in plan.live):
        return
    if (count := len(_units(_contents(plan, output, ".debug_names")))) != 1:
        yield request.ignored(f".debug_names holds {count} indexes")
    yield Reason(Code.NOTE, "the contents of .debug_names were not checked", str(request))


def check_debug_link(request: Request, plan: Plan, output: ElfFile) -> Faults:
    """Check that `.gnu_debuglink` names the separate debug file, which takes the debug sections.

    That file may be written after the linker has exited, so neither it nor its CRC is checked."""
    name = encode_name(os.path.basename(request.value or f"{plan.command.output_path}.dbg"))
    padded = name.ljust(align_up(len(name) + 1, 4), b"\0")
    if _contents(plan, output, ".gnu_debuglink")[:-4] != padded:
        yield request.ignored("no .gnu_debuglink names the debug file")
    for section in output.sections:
        if section.name.startswith(".debug_") and not section.is_loaded:
            yield request.ignored(f"the output still has {section.name}")


def _removable_symbols(output: ElfFile) -> Iterator[Symbol]:
    """Yield the definitions in `.symtab` that no relocation or group needs, except mapping
    symbols."""
    used = {r.symbol for section in output.sections for r in section.relocations}
    signatures = {group.signature for group in output.groups}
    for index, symbol in enumerate(output.symbols):
        is_named = symbol.name[:1] not in "$" and symbol.type not in (STT.SECTION, STT.FILE)
        if is_named and symbol.shndx and index not in used and symbol.name not in signatures:
            yield symbol


def _local_names(plan: Plan) -> set[str]:
    return {s.name for file in plan.objects for s in file.symbols if s.bind == STB.LOCAL}


def check_no_locals(request: Request, plan: Plan, output: ElfFile) -> Faults:
    if plan.command.emit_relocations or plan.command.output is Output.RELOCATABLE:
        return  # Some linkers then keep them all, as relocations may need them.
    own = _local_names(plan) - {target.name for target in plan.symbols.values()}
    for symbol in _removable_symbols(output):
        if symbol.name in own:
            yield request.ignored(f".symtab has the local symbol {symbol.name}")


def check_retained(request: Request, plan: Plan, output: ElfFile) -> Faults:
    """Check `--retain-symbols-file` for global symbols. Linkers differ on whether it covers
    locals."""
    listed = {name for path in request.values for name in plan.command.names_listed_in(path)}
    if plan.command.emit_relocations or plan.command.output is Output.RELOCATABLE:
        yield request.unchecked("the output's relocations may need other symbols")
        return
    namesakes = _local_names(plan)
    for symbol in _removable_symbols(output):
        target = plan.symbols.get(symbol.name)
        is_global = target and target.definition.section and (symbol.bind or not target.is_local)
        if is_global and symbol.name not in listed and symbol.name not in namesakes:
            yield request.ignored(f".symtab has {symbol.name}")
    present = {symbol.name.partition("@")[0] for symbol in output.symbols}
    for name in plan.command.names_listed_in(request.value):
        target = plan.symbols.get(name)
        if target and target.definition.section in plan.live and name not in present:
            yield request.ignored(f".symtab lacks {name}")


def read_dead_sites(
    plan: Plan, layout: Layout, hosts: Hosts, sites: Sites, stored: Numbers, reading: Reading
) -> None:
    """Check `-z dead-reloc-in-nonalloc`: a reference to a dropped section holds the given value.

    A linker may keep a section that it could drop, so a value that may be an address is not
    blamed."""
    values = plan.command.requested("z:dead-reloc-in-nonalloc")
    homes = plan.target_columns.section[sites.symbol]
    is_dead = (homes != NONE) & ~plan.is_live[homes] & plan.inputs.is_loaded[homes]
    _, starts, ends = layout.extents
    lowest, highest = int(starts.min(initial=2**63)), int(ends.max(initial=0))
    is_right, is_wrong = np.zeros((2, len(homes)), bool)
    for site in (is_dead & reading.is_open & (sites.host != NONE)).nonzero()[0].tolist():
        name = hosts.file.sections[sites.host[site]].name
        row = plan.arch.relocations[sites.type[site]]
        rules = (value.rpartition("=") for value in reversed(values))
        wanted = next((int(n, 0) for pattern, _, n in rules if fnmatchcase(name, pattern)), None)
        if wanted is not None and row.operand is Operand.SYMBOL and row.base is Base.ZERO:
            held = unsigned(stored[site])
            is_right[site] = (held - wanted) % 256**row.size == 0
            is_wrong[site] = not is_right[site] and not lowest <= held <= highest

    def fault(site: int) -> Fault:
        message = f"{sites.name(plan, site)} holds {unsigned(stored[site]):#x}"
        return Request("z:dead-reloc-in-nonalloc", values).ignored(message)

    reading.accept(is_right)
    reading.reject(is_wrong, fault)


def check_common_type(request: Request, plan: Plan, output: ElfFile) -> Faults:
    wanted = STT.COMMON if request.value == "common" else STT.OBJECT
    for symbol in output.symbols:
        if symbol.is_common and symbol.type not in (wanted, STT.TLS):
            message = f"{symbol.name} does not have the type {wanted.name}"
            yield Request(f"z:{request.value}", [""]).ignored(message)


def check_section_alignment(request: Request, plan: Plan, output: ElfFile) -> Faults:
    for name, align in dict(value.rsplit("=", 1) for value in request.values).items():
        for section in output.sections:
            if section.name == name and section.address % max(int(align, 0), 1):
                yield request.ignored(f"{name} is at {section.address:#x}")
