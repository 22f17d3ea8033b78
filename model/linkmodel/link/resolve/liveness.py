"""Which sections the output must hold: no duplicate group, and under `--gc-sections` no garbage."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse

import numpy as np

from linkmodel.arch import ARCHES
from linkmodel.formats.elf.abi import ARRAY_TYPES, RELOCATION_TYPES, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import NONE, InputColumns, TargetColumns
from linkmodel.link.options.command import Command, Output
from linkmodel.link.records import FrameColumns, frame_columns
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

# These speak to the linker, and are not copied.
_TABLE_TYPES = (
    frozenset((SHT.NULL, SHT.SYMTAB, SHT.STRTAB, SHT.GROUP, SHT.SYMTAB_SHNDX, SHT.LLVM_ADDRSIG))
    | RELOCATION_TYPES
)
_MERGED = {arch.attributes for arch in ARCHES.values()}
_MESSAGES = re.compile(
    r"\.note\.(GNU-stack|GNU-(no-)?split-stack|gnu\.property|gnu\.build-id)"
    r"|\.gnu\.warning.*|\.gnu_debuglink|\.gnu\.glibc-stub\..*|\.ARM\.attributes"
)
_DEBUG = (".debug", ".zdebug", ".stab")
_EXCLUDE, _LINK_ORDER = SHF.EXCLUDE.value, SHF.LINK_ORDER.value

# These are used without being referred to.
_ROOT_NAMES = re.compile(r"\.(init|fini)|\.(ctors|dtors|(preinit|init|fini)_array)(\..*)?")

LTO_OBJECT = "<LTO object"
"""How the name of an object starts if the compiler generated it during the link."""


def discard_duplicate_groups(objects: Sequence[ElfFile], dialect: Dialect) -> frozenset[Section]:
    """An inline function or a template is compiled into every object that uses it.

    Each copy is a COMDAT group: sections with a signature. The link keeps one group for each
    signature (rule comdat.one-group-kept)."""
    copies: dict[str, list[tuple[Section, ...]]] = {}
    for file in objects:
        for group in (group for group in file.groups if group.is_comdat):
            copies.setdefault(group.signature, []).append(group.sections)
        # Before groups, a section's name was its signature.
        if older := [s for s in file.sections if s.name.startswith(".gnu.linkonce.")]:
            grouped = {section for group in file.groups for section in group.sections}
            for section in filterfalse(grouped.__contains__, older):
                copies.setdefault(_linkonce_signature(section, objects), []).append((section,))
    discarded: set[Section] = set()
    generated = {g.sections for f in objects if f.name.startswith(LTO_OBJECT) for g in f.groups}
    for groups in (groups for groups in copies.values() if len(groups) > 1):
        kept = groups[0] if dialect("comdat") == "first" else groups[-1]
        rival = next((group for group in groups if group in generated), None)
        if rival and kept not in generated and dialect("lto-comdat") == "generated":
            kept = rival
        discarded.update(*(group for group in groups if group is not kept))
    return frozenset(discarded)


def _linkonce_signature(section: Section, objects: Sequence[ElfFile]) -> str:
    """`.gnu.linkonce.t.f` is also a copy of a group `f` that holds only code, as a newer compiler
    would have written it."""
    name = section.name.removeprefix(".gnu.linkonce.t.")
    groups = (group for file in objects for group in file.groups if group.signature == name)
    loaded = ([s.is_code for s in group.sections if s.is_loaded] for group in groups)
    return name if [True] in loaded else section.name


def contents(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section]
) -> dict[Section, ElfFile]:
    """The sections that are candidates for the output."""
    left_out = {*_MERGED, *command.dropped_names}
    return {
        section: file
        for file in objects
        for section in file.sections
        if section.type not in _TABLE_TYPES
        and section not in discarded
        and section.name not in left_out
        and not _MESSAGES.fullmatch(section.name)
        and not (section.flags & _EXCLUDE and command.output is not Output.RELOCATABLE)
        and not (command.strip != "none" and section.name.startswith(_DEBUG))
    }


def collect_garbage(
    command: Command,
    inputs: InputColumns,
    sections: Mapping[Section, ElfFile],
    targets: TargetColumns,
    roots: Iterable[ResolvedSymbol | Section],
    dialect: Dialect,
    lost_roots: Container[Section] = (),
) -> tuple[dict[Section, ElfFile], set[ResolvedSymbol]]:
    """gc.keeps-reachable: the live sections, and the targets outside any section that they and
    the roots refer to. `lost_roots` are roots only to a built-in script that is not in use."""
    followers = defaultdict(list)
    for section, file in sections.items():
        if section.flags & _LINK_ORDER and section.link < len(file.sections):
            followers[file.sections[section.link]].append(section)
    by_name = defaultdict(list)
    for section in sections:
        if not section.name.startswith("."):  # No other can have a __start_ symbol.
            by_name[section.name].append(section)
    references = _References(inputs, targets, inputs.among(sections))

    groups = [group.sections for file in inputs.objects for group in file.groups]

    reached: set[ResolvedSymbol] = set()
    live: set[Section] = set()
    work: list[Section | ResolvedSymbol] = [*roots]
    work += (section for section in filter(_is_root, sections) if section not in lost_roots)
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
                work += references.first_made_by(item)
                work += followers.get(item, ())  # gc.link-order
        if not work:
            work += _rest_of_groups(groups, sections, live, reached, dialect)
        if not work and (idle := references.idle_personalities()):  # gc.personality
            work += idle if dialect("personality-gc") == "kept" else ()
    live.update(_companions(sections, live))
    return {section: file for section, file in sections.items() if section in live}, reached


class _References:
    """What each section keeps: its targets' sections, and the global names that lie in none."""

    def __init__(self, inputs: InputColumns, targets: TargetColumns, among: Flags) -> None:
        self._number_of = inputs.number_of
        self._items: list[Section | ResolvedSymbol] = [*inputs.all_sections, *targets.names]
        self._seen = {NONE}
        sites = inputs.sites_of((among & inputs.is_loaded).nonzero()[0])
        frames = frame_columns(inputs, among)
        functions, unwinding = _unwind_references(frames)
        user = np.concatenate((inputs.sites.section[sites], functions))
        order = user.argsort(kind="stable")
        symbol = inputs.sites.symbol[np.concatenate((sites, unwinding))[order]]
        name = np.where(targets.name == NONE, NONE, targets.name + len(among))
        kept_by_symbol = np.where(targets.section == NONE, name, targets.section)
        self._kept = kept_by_symbol[symbol].tolist()
        of_cies = frames.sites_of((frames.cie == NONE).nonzero()[0])
        self._personalities = kept_by_symbol[inputs.sites.symbol[of_cies]].tolist()
        self._starts = user[order].searchsorted(np.arange(len(among) + 1)).tolist()

    def first_made_by(self, section: Section) -> Iterable[Section | ResolvedSymbol]:
        """Those that no earlier call has given."""
        number = self._number_of[section]
        return self._new(self._kept[self._starts[number] : self._starts[number + 1]])

    def idle_personalities(self) -> list[Section | ResolvedSymbol]:
        """What the CIEs refer to, likewise. Only code that is dropped has a use for it."""
        return list(self._new(self._personalities))

    def _new(self, numbers: list[int]) -> Iterable[Section | ResolvedSymbol]:
        new = set(numbers) - self._seen
        self._seen |= new
        return map(self._items.__getitem__, new)


def _rest_of_groups(
    groups: list[tuple[Section, ...]],
    sections: Container[Section],
    live: set[Section],
    reached: set[ResolvedSymbol],
    dialect: Dialect,
) -> list[Section]:
    """gc.groups: a live member keeps the others. Nothing else refers to a profiler's records."""
    members = (section for group in groups if not live.isdisjoint(group) for section in group)
    rest = [s for s in members if s not in live and s.is_loaded and s in sections]
    if not rest or dialect("group-gc") == "whole":
        return rest
    # No linker may drop a member that the program finds between __start_x and __stop_x.
    bounded = {bounded_section(target.definition.anchor or "") for target in reached}
    return [section for section in rest if section.name in bounded]


def is_constructor(section: Section) -> bool:
    """Start-up code runs it, or the functions that it lists, without referring to it."""
    return section.is_loaded and bool(
        section.type in ARRAY_TYPES or _ROOT_NAMES.fullmatch(section.name)
    )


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


def _unwind_references(frames: FrameColumns) -> tuple[Numbers, Numbers]:
    """An FDE does not keep its function. The function keeps its FDE's tables and personality.

    These are the functions' sections, and beside each a site whose target it keeps."""
    fdes = (frames.code != NONE).nonzero()[0]
    records = np.concatenate((fdes, frames.cie[fdes]))
    counts = frames.first_site[records + 1] - frames.first_site[records]
    owner, sites = np.tile(fdes, 2).repeat(counts), frames.sites_of(records)
    is_other = sites != frames.function[owner]
    return frames.code[owner[is_other]], sites[is_other]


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
