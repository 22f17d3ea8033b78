"""Which sections the output must hold: no duplicate group, and under `--gc-sections` no garbage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from linkmodel.arch import ARCHES
from linkmodel.formats.elf.abi import ARRAY_TYPES, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.options.command import Command, Output
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

Targets = Mapping[ElfFile, tuple[ResolvedSymbol, ...]]

# These speak to the linker, and are not copied.
_TABLE_TYPES = frozenset(
    (SHT.NULL, SHT.SYMTAB, SHT.STRTAB, SHT.GROUP, SHT.SYMTAB_SHNDX, SHT.LLVM_ADDRSIG)
) | {SHT.REL, SHT.RELA}
_MERGED = {arch.attributes for arch in ARCHES.values()}
_MESSAGES = re.compile(
    r"\.note\.(GNU-stack|GNU-(no-)?split-stack|gnu\.property|gnu\.build-id)"
    r"|\.gnu\.warning.*|\.gnu_debuglink|\.gnu\.glibc-stub\..*"
)
_DEBUG = (".debug", ".zdebug", ".stab")

# These are used without being referred to.
_ROOT_NAMES = re.compile(r"\.(init|fini)|\.(ctors|dtors|(preinit|init|fini)_array)(\..*)?")


def discard_duplicate_groups(objects: Sequence[ElfFile], dialect: Dialect) -> frozenset[Section]:
    """An inline function or a template is compiled into every object that uses it.

    Each copy is a COMDAT group: sections with a signature. The link keeps one group for each
    signature (rule comdat.one-group-kept)."""
    copies: dict[str, list[tuple[Section, ...]]] = {}
    for file in objects:
        grouped = {section for group in file.groups for section in group.sections}
        for group in (group for group in file.groups if group.is_comdat):
            copies.setdefault(group.signature, []).append(group.sections)
        for section in file.sections:  # Before groups, a section's name was its signature.
            if section.name.startswith(".gnu.linkonce.") and section not in grouped:
                copies.setdefault(section.name, []).append((section,))
    discarded: set[Section] = set()
    for groups in (groups for groups in copies.values() if len(groups) > 1):
        discarded.update(*(groups[1:] if dialect("comdat") == "first" else groups[:-1]))
    return frozenset(discarded)


def contents(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section]
) -> dict[Section, ElfFile]:
    """The sections that are candidates for the output."""
    return {
        section: file
        for file in objects
        for section in file.sections
        if section.type not in _TABLE_TYPES
        and section.name not in _MERGED
        and section not in discarded
        and not _MESSAGES.fullmatch(section.name)
        and not (section.flags & SHF.EXCLUDE and command.output is not Output.RELOCATABLE)
        and not (command.strip != "none" and section.name.startswith(_DEBUG))
    }


def collect_garbage(
    command: Command,
    sections: Mapping[Section, ElfFile],
    targets: Targets,
    roots: Iterable[ResolvedSymbol | Section],
    dialect: Dialect,
) -> tuple[dict[Section, ElfFile], set[ResolvedSymbol]]:
    """gc.keeps-reachable: the live sections, and the targets that they and the roots refer to."""
    by_name = defaultdict(list)
    followers = defaultdict(list)
    for section, file in sections.items():
        by_name[section.name].append(section)
        if section.flags & SHF.LINK_ORDER and section.link < len(file.sections):
            followers[file.sections[section.link]].append(section)
    unwinding = _unwind_references(sections, targets)

    reached: set[ResolvedSymbol] = set()
    live: set[Section] = set()
    work: list[Section | ResolvedSymbol] = [*roots, *filter(_is_root, sections)]
    while work:
        item = work.pop()
        if isinstance(item, ResolvedSymbol) and item not in reached:
            reached.add(item)
            if item.definition.section:
                work.append(item.definition.section)
            elif (name := bounded_section(item.definition.anchor or "")) and _bounds_keep(
                command, name, dialect
            ):
                work += by_name[name]
        elif isinstance(item, Section) and item in sections and item not in live:
            live.add(item)
            if item.is_loaded and not is_eh_frame(item):
                table = targets[sections[item]]
                work += [table[relocation.symbol] for relocation in item.relocations]
                work += unwinding[item]
                if followers[item] and dialect("link-order-gc") == "kept":
                    work += followers[item]
    live.update(_companions(sections, live))
    return {section: file for section, file in sections.items() if section in live}, reached


def _is_root(section: Section) -> bool:
    return section.is_loaded and bool(
        section.type in ARRAY_TYPES
        or section.flags & SHF.GNU_RETAIN
        or (section.type == SHT.NOTE and not section.flags & SHF.GROUP)
        or _ROOT_NAMES.fullmatch(section.name)
    )


def _bounds_keep(command: Command, name: str, dialect: Dialect) -> bool:
    """gc.start-stop. Static glibc depends on its own sets being kept, so every linker does."""
    if command.start_stop_gc is not None:
        return not command.start_stop_gc
    return name.startswith("__libc_") or dialect("start-stop-gc") == "kept"


def _unwind_references(
    sections: Mapping[Section, ElfFile], targets: Targets
) -> defaultdict[Section, list[ResolvedSymbol]]:
    """An FDE does not keep its function. The function keeps its FDE's tables and personality."""
    found: defaultdict[Section, list[ResolvedSymbol]] = defaultdict(list)
    for section in filter(is_eh_frame, sections):
        file = sections[section]
        records = {record.offset: record for record in split_eh_frame(section)}
        for record in records.values():
            code = record.function and file.section_of(file.symbols[record.function.symbol])
            if code and record.cie is not None:
                used = (*record.relocations[1:], *records[record.cie].relocations)
                found[code] += [targets[file][relocation.symbol] for relocation in used]
    return found


def _companions(sections: Mapping[Section, ElfFile], live: set[Section]) -> Iterator[Section]:
    """Unwind and debug data describe a file's code, and stay for as long as some of that does."""
    for file in {sections[s] for s in live if s.is_loaded and s.type != SHT.NOTE and s.size}:
        dead_groups = (
            group.sections
            for group in file.groups
            if any(s.is_loaded for s in group.sections) and live.isdisjoint(group.sections)
        )
        dead = {section for group in dead_groups for section in group}
        for section in file.sections:
            describes = is_eh_frame(section) or not section.is_loaded
            if describes and section not in dead and not section.flags & SHF.LINK_ORDER:
                yield section
