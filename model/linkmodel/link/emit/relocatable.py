"""`-r`: joins objects into one object, for a later link to finish (rule partial.keeps-meaning).

Nothing gets an address and no relocation is applied. Sections of one name are joined, and symbols
and relocations are rewritten in terms of the joined sections. A section that a later link may still
drop or merge by itself stays separate.
"""

from collections.abc import Hashable, Mapping

import numpy as np

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Range
from linkmodel.formats.elf.abi import GRP_COMDAT, SFRAME, SHF, SHN, SHT, STB, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Group, Section
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import NONE, Numbers, relocation_bytes
from linkmodel.link.check.stack import NOTE, is_marked, wants_executable_stack
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import Places, by_label
from linkmodel.link.emit.contents.copy import collect_references, copy_section
from linkmodel.link.emit.contents.frames import add_frames
from linkmodel.link.emit.file import number_sections
from linkmodel.link.emit.places import Anchor, OutputSection, Place, constant
from linkmodel.link.emit.references import Reference
from linkmodel.link.emit.relocate.apply import fill_tables
from linkmodel.link.emit.relocate.fields import write_fields
from linkmodel.link.emit.relocate.got import SLOT_WORDS
from linkmodel.link.emit.relocate.unloaded import place_in_kept_group, tombstone
from linkmodel.link.emit.sections import add_attributes, add_commons, join_sframes
from linkmodel.link.emit.state import Link, OutputSymbol
from linkmodel.link.emit.tables.notes import add_notes
from linkmodel.link.emit.tables.symbol_table import (
    OutputSymbols,
    add_symtab,
    describe,
    describe_locals,
    local_symbols,
)
from linkmodel.link.errors import ErrorKind, LinkFailed
from linkmodel.link.resolve.init_arrays import is_reversed
from linkmodel.link.symbols import Kind, ResolvedSymbol


def link_partially(link: Link) -> None:
    live = link.plan.live
    groups = {
        group: link.add_section(".group", SHT.GROUP, 0, WORD.size)  # Each precedes its members.
        for file in link.plan.objects
        for group in file.groups
        if link.plan.command.keep_groups and any(section in live for section in group.sections)
    }
    outputs = {}
    if link.plan.script.lays_out:
        from linkmodel.link.emit.layout.script_object import join_by_script

        outputs = join_by_script(link)
    _join_sections(link, list(live), {s for group in groups for s in group.sections}, outputs)
    collect_references(link)
    join_sframes(link)
    if link.plan.command.define_common:
        add_commons(link)
    add_notes(link)
    add_attributes(link)
    _add_stack_note(link)

    symbols = _Symbols(link, groups)
    relocation_tables = _add_relocations(link, symbols)
    number_sections(link)
    for group, table in groups.items():
        members = [outputs[section] for section in group.sections if section in outputs]
        members += [relocation_tables[m] for m in members if m in relocation_tables]
        _fill_group(group, table, members)
        table.link, table.info = symbols.table, symbols.signatures[group]
    fill_tables(link)


def _join_sections(
    link: Link, live: list[Section], grouped: set[Section], outputs: dict[Section, OutputSection]
) -> None:
    """Joins the sections that no script has placed, and adds them to `outputs`."""
    joined: dict[Hashable, OutputSection] = {}
    described = {
        s: link.plan.live[s].sections[s.link]
        for s in live
        if s.flags & SHF.LINK_ORDER and s.link < len(link.plan.live[s].sections)
    }
    apart = grouped | described.keys() | set(described.values()) | _with_slots(link)
    for section in live:
        if is_eh_frame(section) or section.name == SFRAME or section in outputs:
            continue
        flags = section.flags & ~(SHF.COMPRESSED | SHF.GROUP)
        key: Hashable = (section.name, section.type, flags, section.entsize)
        if flags & SHF.MERGE:
            key = (key, section.align)
        if section in apart or _must_stay_apart(section):
            key = section
        if key not in joined:
            joined[key] = link.add_section(section.name, section.type, flags, section.entsize)
        outputs[section] = joined[key]
        copy_section(link, joined[key], section)
        if section.may_shrink:  # A later link may shorten it, and so misalign whatever follows it.
            del joined[key]
    for section, code in described.items():
        if section in outputs:
            outputs[section].link = outputs.get(code)
    add_frames(link, [section for section in live if is_eh_frame(section)])


def _with_slots(link: Link) -> set[Section]:
    """The sections whose section symbol is the target of a GOT relocation.

    They must stay separate. Joining would need an addend, which would be added to the address of
    the slot and not to the address in it."""
    inputs, targets = link.plan.inputs, link.plan.target_columns
    sites = inputs.sites_of(link.plan.is_live.nonzero()[0])
    has_slot = link.rows.where(lambda row: row.operand in SLOT_WORDS)
    symbols = inputs.sites.symbol[sites[has_slot[link.rows.of_types(inputs.sites.type[sites])]]]
    sections = targets.section[symbols[targets.type[symbols] == STT.SECTION.value]]
    return set(inputs.listed(sections[sections != NONE]))


def _must_stay_apart(section: Section) -> bool:
    """A later link reverses each `.ctors` by itself. In a table, padding would become an entry."""
    has_entries = section.entsize > 0 and not section.flags & SHF.STRINGS
    return is_reversed(section) or (has_entries and section.size % section.align != 0)


def _add_stack_note(link: Link) -> None:
    """Adds `.note.GNU-stack`, unless an input lacks it and nothing else decides the matter.

    Some linkers make the stack executable if the note is missing, so its absence is preserved."""
    is_executable = wants_executable_stack(link.plan)
    is_forbidden = link.plan.command.executable_stack is False
    if is_executable or is_forbidden or all(map(is_marked, link.plan.objects)):
        link.add_section(NOTE, SHT.PROGBITS, SHF.EXECINSTR if is_executable else 0)


class _Symbols:
    """The output's symbol table.

    Each symbol keeps what a later link needs to resolve it again: a hidden symbol is still global,
    COMMON is still COMMON, and a version is still part of the name."""

    def __init__(self, link: Link, groups: Mapping[Group, OutputSection]) -> None:
        sections = [section for section in link.sections if section.type != SHT.GROUP]
        first = [OutputSymbol("", STB.LOCAL, STT.SECTION, place=Place(s)) for s in sections]
        own = local_symbols(link)
        symbols: dict[ResolvedSymbol | Group, OutputSymbol] = {}
        named = {_spelling(name, symbol): symbol for name, symbol in link.plan.symbols.items()}
        for group, table in groups.items():
            if group.signature not in named:  # A group's signature must be a symbol's name.
                place = Place(table)
                symbols[group] = OutputSymbol(group.signature, STB.LOCAL, STT.NOTYPE, place=place)
        # There is more than one kind of COMMON, and the section index tells which.
        commons = {s.name: s.shndx for f in link.plan.objects for s in f.symbols if s.is_common}
        for name, symbol in named.items():
            symbols[symbol] = _global(link, symbol, commons)._replace(name=name)

        last = OutputSymbols.of(link, list(symbols.values()))
        parts = OutputSymbols.of(link, first), describe_locals(link, own), last
        self.table = add_symtab(link, OutputSymbols.joined(*parts))
        indices = {key: index for index, key in enumerate(symbols, 1 + len(first) + len(own))}
        self.signatures = {g: indices[named.get(g.signature, g)] for g in groups}

        self.of_sections: dict[object, int] = {s: index for index, s in enumerate(sections, 1)}
        self.of_target = np.zeros_like(link.targets.section)
        """Each target's index in the table, or zero if it has no symbol there."""
        self.of_target[own] = 1 + len(first) + np.arange(len(own))
        self.of_target[link.targets.first_name :] = [indices.get(t, 0) for t in link.targets.names]


def _spelling(name: str, symbol: ResolvedSymbol) -> str:
    version = symbol.definition.version or ""
    is_default = (version or symbol.definition.has_base_version) and "@" not in name
    return f"{name}@@{version}" if is_default else name


def _global(link: Link, resolved: ResolvedSymbol, commons: Mapping[str, int]) -> OutputSymbol:
    definition = resolved.definition
    if link.is_dropped(resolved):
        attributes = definition.bind, STT.NOTYPE, resolved.visibility
        return OutputSymbol(resolved.name, *attributes, special_section=SHN.UNDEF)
    symbol = describe(link, resolved, resolved.name)
    if definition.kind is Kind.UNDEFINED:
        return symbol
    symbol = symbol._replace(bind=definition.bind)
    if definition.kind is Kind.COMMON and resolved not in link.allocated:
        return symbol._replace(
            place=constant(definition.align), special_section=commons.get(resolved.name, SHN.COMMON)
        )
    return symbol


def _add_relocations(link: Link, symbols: _Symbols) -> dict[Anchor, OutputSection]:
    arch, form, references = link.plan.arch, link.plan.arch.relocation_format, link.references
    symbol, addend = _restate(link, symbols)
    if not form.has_addends:
        _store_addends(link, addend)
    type = link.rows.types[references.row]
    entries = relocation_bytes(form, references.position, type, symbol, addend)
    listed = np.frombuffer(entries, f"V{form.record.size}")
    by_section = {link.anchors.section(n): own for n, own in by_label(references.anchor)}
    tables: dict[Anchor, OutputSection] = {}
    for section in [s for s in link.sections if s in by_section]:
        name = form.prefix + section.name
        table = link.add_section(name, form.section_type, SHF.INFO_LINK, form.record.size)
        table.append(listed[by_section[section]].tobytes(), arch.word_size)
        table.link, table.info = symbols.table, section
        tables[section] = table
    return tables


def _store_addends(link: Link, addends: Numbers) -> None:
    """For REL relocations: stores each addend in its field, where it must fit as a signed value."""
    chosen = link.has_row(lambda row: row.size > 0).nonzero()[0]
    for row, own in link.by_row(chosen):
        is_overflow = signed(addends[own], row.width) != addends[own]
        if row.immediate:
            stored = row.in_object.insert(addends[own], np.zeros_like(own))
            is_overflow = row.in_object.extract(stored) != addends[own]
        overflows = own[is_overflow]
        if (row.range is not Range.WRAPS or row.immediate) and len(overflows):
            reference, addend = link.reference(overflows.item(0)), addends.item(overflows[0])
            why = f"overflows: the addend {addend:#x} does not fit in {row.width} bits"
            raise LinkFailed(
                link.refusal(reference, ErrorKind.OVERFLOW, "relocation.overflow", why)
            )
    write_fields(link, chosen, addends[chosen], as_addends=True)


def _restate(link: Link, symbols: _Symbols) -> tuple[Numbers, Numbers]:
    """Returns each reference's symbol index and addend in the output."""
    references = link.references
    symbol, addend = symbols.of_target[references.target], references.addend.copy()
    unnamed = (symbol == 0).nonzero()[0]
    meant = _target_places(link, unnamed)
    # The symbol of the joined section is at its start, so the addend makes up the difference.
    of_anchor = numbers(symbols.of_sections.get(anchor, 0) for anchor in link.anchors.listed)
    symbol[unnamed] = of_anchor[meant.anchor]
    addend[unnamed] += meant.offset
    return symbol, addend


def _target_places(link: Link, chosen: Numbers) -> Places:
    targets = link.references.target[chosen]
    meant = link.definitions_of(targets, link.references.addend[chosen])
    is_dropped = link.placed.is_dropped[link.targets.section[targets]]
    stand_ins = [_stand_in(link, link.reference(number)) for number in chosen[is_dropped].tolist()]
    meant.anchor[is_dropped], meant.offset[is_dropped] = link.anchors.column(stand_ins)
    return meant


def _stand_in(link: Link, reference: Reference) -> Place:
    """A substitute for a target that was dropped. Only a section that is not loaded may use one."""
    section, relocation, target, _ = reference
    if section.is_loaded:
        return link.definition_of(target)  # This raises the error.
    return place_in_kept_group(link, target) or constant(tombstone(section) - relocation.addend)


def _fill_group(group: Group, table: OutputSection, members: list[OutputSection]) -> None:
    table.append(WORD.pack(GRP_COMDAT if group.is_comdat else 0), WORD.size)
    for member in members:
        member.flags |= SHF.GROUP
        table.append(WORD.pack(member.number))
