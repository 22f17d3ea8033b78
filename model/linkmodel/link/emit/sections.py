"""Gathers the live input sections into output sections.

Each object has its own `.text`, `.data` and so on. The linker joins those of one name, in the order
of the files, and pads between them so that each keeps its alignment. `.text.f` counts as `.text`.
A few segments can then give every byte the permissions that it needs (rules layout.contents and
layout.permissions).

From here on, a symbol's address is that of its output section, plus the offset of its input section
in that, plus its own offset. Try `linkspec explain static/like-sections-merge`.
"""

import math
from collections import defaultdict

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.link.check.abi_flags import merged_attributes
from linkmodel.link.emit.contents.copy import collect_references, copy_array, copy_section
from linkmodel.link.emit.contents.frames import add_frames
from linkmodel.link.emit.contents.merge import merge_sections
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import WRITABLE, Link
from linkmodel.link.resolve.init_arrays import init_sections
from linkmodel.link.resolve.section_order import family_of, listed_ranks
from linkmodel.link.symbols import Kind
from linkmodel.link.unwind_index import index_parts

_ACCESS = SHF.ALLOC | SHF.WRITE | SHF.EXECINSTR | SHF.TLS
_MERGE = SHF.MERGE | SHF.STRINGS


def place_sections(link: Link) -> None:
    """Gives every live input section and COMMON symbol a place in an output section."""
    if link.plan.script.lays_out:
        from linkmodel.link.emit.layout.script_parts import place_members

        place_members(link)
    _add_init_arrays(link)
    live = [s for s in link.plan.live if s not in link.placements and s not in link.folds]
    index = index_parts(link.plan.arch, link.plan.live)
    live = [section for section in live if section.name != SFRAME and section not in index]
    add_frames(link, [section for section in live if is_eh_frame(section)])

    families: dict[tuple[str, int], list[Section]] = defaultdict(list)
    for section in live:
        if not is_eh_frame(section):
            families[_family(section)].append(section)
    ranks = listed_ranks(link.plan)
    link_ordered = []
    for (name, _), members in families.items():
        if name not in (".init", ".fini"):  # Their pieces form one function, so keep the order.
            _sort_as_asked(link, members, ranks)
        output = _output_for(link, name, members)
        # A section between `__start_x` and `__stop_x` is an array, so equal entries must all stay.
        merged = [] if name.isidentifier() else [s for s in members if is_mergeable(s) and s.size]
        merge_sections(link, output, merged)
        if all(section.flags & SHF.LINK_ORDER for section in members):
            link_ordered.append((output, members))
        else:
            _copy_unplaced(link, output, members)
    for output, members in link_ordered:  # These wait until what they describe has been placed.
        _copy_unplaced(link, output, _in_link_order(link, members))
    link.placements |= {section: link.placements[kept] for section, kept in link.folds.items()}
    add_commons(link)
    collect_references(link)
    join_sframes(link)


def join_sframes(link: Link) -> None:
    """Joins the `.sframe` sections. Nothing refers to them, so they are kept even if not live."""
    found = [s for s in link.plan.inputs.all_sections if s.name == SFRAME and s.size]
    if sections := [section for section in found if section not in link.plan.script.discarded]:
        from linkmodel.link.emit.contents.sframe import add_sframe

        add_sframe(link, sections)


def _family(section: Section) -> tuple[str, int]:
    """Returns the name and flags of the output section that this input section joins.

    `.text.f` joins `.text`. Sections whose name is a C identifier form one output section even if
    their permissions differ, so that `__start_x` and `__stop_x` enclose them all
    (layout.start-stop)."""
    if section.name.isidentifier():
        return section.name, section.flags & (SHF.ALLOC | SHF.TLS)
    return family_of(section.name) or section.name, section.flags & _ACCESS


def _output_for(link: Link, name: str, members: list[Section]) -> OutputSection:
    """Creates the output section for these input sections."""
    first = members[0]
    flags = 0
    for section in members:
        flags |= section.flags & (_ACCESS | link.cpu.large_flag)
    if flags & SHF.TLS:
        flags |= SHF.WRITE  # So that the whole template lies in one segment.
    kind = first.type if all(s.type == first.type for s in members) else SHT.PROGBITS
    if kind == SHT.NOBITS and flags & (WRITABLE | SHF.EXECINSTR) != WRITABLE:
        kind = SHT.PROGBITS  # A loader can add zeros only to the end of the writable data.
    shapes = {(s.flags & _MERGE, s.entsize) for s in members}
    merge_flags, entsize = shapes.pop() if len(shapes) == 1 else (0, 0)
    return link.add_section(name, kind, flags | merge_flags, entsize)


def _sort_as_asked(link: Link, members: list[Section], ranks: dict[Section, int]) -> None:
    if link.plan.command.sort_section == "name":
        members.sort(key=lambda section: section.name)
    elif link.plan.command.sort_section == "alignment":
        members.sort(key=lambda section: -section.align)
    if ranks:
        members.sort(key=lambda section: ranks.get(section, math.inf))


def _copy_unplaced(link: Link, output: OutputSection, members: list[Section]) -> None:
    for section in members:
        if section not in link.placements:
            copy_section(link, output, section)


def _in_link_order(link: Link, members: list[Section]) -> list[Section]:
    """Sorts SHF_LINK_ORDER sections into the order of the sections that they describe.

    This is rule layout.link-order. It is silent on sections in different output sections."""
    places = {}
    for section in members:
        siblings = link.plan.live[section].sections
        if section.link < len(siblings) and siblings[section.link] in link.placements:
            places[section] = link.placements[siblings[section.link]].first
    outputs = list(dict.fromkeys(place.anchor for place in places.values()))
    keys = {section: (outputs.index(at.anchor), at.offset) for section, at in places.items()}
    return sorted(members, key=lambda section: keys.get(section, (len(outputs), 0)))


def _add_init_arrays(link: Link) -> None:
    """Rule layout.init-order."""
    for array in ("preinit", "init", "fini"):
        name, sections = f".{array}_array", init_sections(link.plan, array)
        if not link.plan.script.places(name):
            for section in sections:
                kind, word = SHT[f"{array.upper()}_ARRAY"], link.plan.arch.word_size
                copy_array(link, link.table(name, kind, WRITABLE, word), section)
        elif link.plan.is_dynamic and (size := sum(section.size for section in sections)):
            # The script lays it out, but the dynamic section must have room for its bounds.
            link.tables[name] = OutputSection(name, size=size)


def add_commons(link: Link) -> None:
    """Allocates COMMON symbols in `.bss`, smallest first, so a huge one puts none out of reach."""
    commons = [t for t in link.plan.symbols.values() if t.definition.kind is Kind.COMMON]
    commons = [symbol for symbol in commons if symbol not in link.allocated]
    commons.sort(key=lambda symbol: symbol.definition.size)
    if order := link.plan.command.sort_common:
        commons.sort(key=lambda symbol: symbol.definition.align, reverse=order == "descending")
    outputs = {(s.name, s.flags): s for s in reversed(link.sections)}
    for symbol in commons:
        definition = symbol.definition
        is_tls = definition.type == STT.TLS
        name, flags = (".tbss", WRITABLE | SHF.TLS) if is_tls else (".bss", WRITABLE)
        if (name, flags) not in outputs:
            outputs[name, flags] = link.add_section(name, SHT.NOBITS, flags)
        link.allocated[symbol] = outputs[name, flags].reserve(definition.size, definition.align)


def add_attributes(link: Link) -> None:
    """Adds the build attributes, which say what the inputs together need of the CPU."""
    merged = merged_attributes(link.plan)
    if merged and not link.plan.script.discards_table(merged[0].name):
        first, contents = merged
        link.table(first.name, first.type, 0).append(contents)
