"""Checks the entry point, the export trie, the symbol table and the indirect symbol table."""

from collections.abc import Collection, Iterator
from struct import Struct

from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import EXPORT, LC, N, Ordinal, S
from linkmodel.macho.cpus import CODE
from linkmodel.macho.exports import Export
from linkmodel.macho.indirect import Entry, indirect_entries
from linkmodel.macho.nlist import Symbol
from linkmodel.macho.resolve import HEADER_NAMES
from linkspec.backends.macho.layout import MachOLayout
from linkspec.backends.macho.pointers import WrongTarget
from linkspec.results import Finding, Reason, exempt

INDIRECT = "macho.indirect-symbols"
_GROUPS = Struct("<8x6I")


def check_entry(layout: MachOLayout) -> Iterator[Finding]:
    if (name := layout.plan.command.entry) and (why := _wrong_entry(layout, name)):
        yield Finding("structure.entry", f"{layout.image.file.name} {why}")


def _wrong_entry(layout: MachOLayout, name: str) -> str | None:
    try:
        held = layout.entry()
    except WrongTarget as wrong:
        return f"starts at a stub for {wrong}"
    if held is None:
        return "has no LC_MAIN"
    for bind in filter(None, (held.bind, held.weak_bind)):
        is_coalesced = bind.ordinal == Ordinal.WEAK_LOOKUP and layout.plan.symbols[name].is_weak
        if not is_coalesced or (bind.name, bind.addend) != (name, 0):
            return f"starts at a stub for {bind.name}, not at {name}"
    is_address = held.moves or layout.pointers.is_fixed
    if held.bind or (is_address and layout.address_of(name) in (held.value, None)):
        return None
    return f"starts at {held.value:#x}, not at {name}"


def check_exports(layout: MachOLayout) -> Iterator[Finding | Reason]:
    plan, image = layout.plan, layout.image
    wanted = [name for name, must in plan.exports.items() if must]
    if plan.command.entry and not any("exported_" in each[0] for each in plan.command.options):
        wanted.append("__mh_execute_header")
    for name in (name for name in wanted if name not in image.exports):
        yield Finding("macho.exports", f"{name} is not exported")
    for name, export in image.exports.items():
        if name in plan.exports:
            yield from _check_export(layout, name, export)
        elif name in HEADER_NAMES:
            if export != Export(0):
                yield Finding("macho.exports", f"{name} is not exported as the header")
        else:
            homes = [
                m for m in plan.unextracted if any(s.name == name for s in m.symbols if s.section)
            ]
            if homes and name not in plan.symbols:
                taken = f"{homes[0].name} was taken, though nothing calls for it"
                yield Finding("archive.needed-member", f"{taken}: {name} is exported")
            else:
                yield Finding("macho.exports", f"{name} is exported, and must not be")


def _check_export(layout: MachOLayout, name: str, export: Export) -> Iterator[Finding | Reason]:
    target, should, rule = layout.plan.symbols[name], layout.address_of(name), "macho.exports"
    address = export.value + (0 if export.is_absolute else layout.image.base)
    kind = EXPORT.ABSOLUTE if target.kind is Kind.ABSOLUTE else 0
    if export.is_weak != target.is_weak:
        yield Finding(rule, f"{name} is exported as {'weak' if export.is_weak else 'strong'}")
    elif export.flags & ~EXPORT.WEAK_DEFINITION != kind:
        message = f"{name} is exported as the wrong kind of thing (flags {export.flags:#x})"
        yield Finding(rule, message)
    elif should not in (None, address):
        message = f"{name} is exported at {address:#x}, not {should:#x}"
        if export.is_absolute and should == (address + layout.image.base) % (1 << 64):
            yield exempt("absolute-export-counts-from-header", rule, message)
        else:
            yield Finding(rule, message)


def check_symbols(layout: MachOLayout) -> Iterator[Finding]:
    plan, file = layout.plan, layout.image.file
    external = [symbol for symbol in file.symbols if symbol.is_external]
    wanted = {*(name for name, must in plan.exports.items() if must), *plan.imported_names}
    for name in sorted(wanted - {symbol.name for symbol in external}):
        yield Finding("table.symbols", f"the symbol table lacks {name}")
    for symbol in (symbol for symbol in external if symbol.name in plan.symbols):
        if why := _wrong_symbol(layout, symbol):
            yield Finding("table.symbols", f"the symbol table has {symbol.name} {why}")
    ranges = file.fields(_GROUPS, LC.DYSYMTAB) or (0,) * 6
    groups = [(2 if s.is_undefined else 1) if s.is_external else 0 for s in file.symbols]
    for group, what in enumerate(("local", "defined", "undefined")):
        first, count = ranges[2 * group :][:2]
        if count != groups.count(group) or groups[first : first + count] != [group] * count:
            yield Finding("table.symbols", f"LC_DYSYMTAB does not delimit the {what} symbols")


def _wrong_symbol(layout: MachOLayout, symbol: Symbol) -> str | None:
    plan = layout.plan
    target, should = plan.symbols[symbol.name], layout.address_of(symbol.name)
    if target.kind in (Kind.SHARED, Kind.UNDEFINED):
        if not symbol.is_undefined:
            return "as defined"
        home = target.library.install_name if target.library else "flat"
        named = layout.pointers.library_of(symbol.ordinal)
        return None if plan.command.is_flat or named == home else f"from {named}, not {home}"
    if target.location is None:
        return None
    if symbol.kind != (N.SECT if target.location.atom else N.ABS):
        return f"with the type {symbol.type:#x}"
    if symbol.name not in plan.exports and not symbol.is_hidden:
        return "as exported"
    if symbol.is_weak != target.is_weak:
        return "as weak" if symbol.is_weak else "as strong"
    if should not in (None, symbol.value) and target.location.atom not in layout.recovery.guessed:
        return f"at {symbol.value:#x}, not {should:#x}"
    section = layout.image.file.sections[symbol.section - 1] if target.location.atom else None
    if section and not 0 <= symbol.value - section.address <= section.size:
        return f"in {section}, where it does not lie"
    return None


def check_indirect(layout: MachOLayout, slots: Collection[int]) -> Iterator[Finding]:
    entries = list(indirect_entries(layout.image.file))
    pointers = {e.address: e for e in entries if e.section.type != S.SYMBOL_STUBS}
    for slot in sorted(set(slots) - set(pointers)):
        yield Finding(INDIRECT, f"the pointer at {slot:#x} has no indirect symbol")
    for entry in entries:
        slot = entry.address
        if entry.section.type == S.SYMBOL_STUBS:
            stub = CODE[layout.plan.cpu].stub(layout.image, entry.address)
            if not stub or not stub.is_slot or stub.address not in pointers:
                yield Finding(INDIRECT, f"the stub at {slot:#x} jumps through no symbol pointer")
                continue
            slot = stub.address
        if (truth := _contradiction(layout, entry, slot)) is not None:
            what = f"the entry at {entry.address:#x} of {entry.section.name}"
            message = f"the indirect symbol table calls {what} {entry.name or 'local'}"
            yield Finding(INDIRECT, message, (f"it is for {truth}",))


def _contradiction(layout: MachOLayout, entry: Entry, slot: int) -> str | None:
    """What the slot is really for, if its entry in the indirect symbol table says otherwise."""
    fixups = layout.pointers.fixups.get(slot, [])
    if bound := next((fixup.name for fixup in fixups if fixup.name), None):
        return None if entry.name == bound else bound
    value = fixups[0].addend if fixups else layout.image.number(slot, 8)
    symbols = layout.image.file.symbols
    is_there = any((s.name, s.value) == (entry.name, value) and not s.is_undefined for s in symbols)
    return None if entry.name is None or is_there else f"what lies at {value:#x}"
