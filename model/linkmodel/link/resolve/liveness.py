"""Garbage collection, `--gc-sections`: dropping the sections that the program cannot reach.

An object or an archive member joins the link whole, so a program often carries functions that it
never calls. The linker cannot cut one out of a section, because the assembler has already fixed the
distances within that. But `-ffunction-sections` and `-fdata-sections` give each function and
variable a section of its own, and a whole section can be left out.

Every use of one section by another has a relocation. So the sections form a graph, whose edges are
the relocations, each leading to the section that defines its symbol:

    .text._start -> .text.main -> .text.used -> .data.count
    .text.unused -> .text.helper -> .text.unused

The rule is that a section is *live* if it can be reached from a *root* (rule gc.keeps-reachable).
Here the second line is dropped, although its functions refer to each other. The roots are whatever
is used without a relocation:

- the entry point, the exported symbols, and names that options such as `-u` ask for;
- constructors and destructors, which start-up code finds by their position;
- notes, sections marked SHF_GNU_RETAIN, and those under a script's KEEP.

Unwind tables and debug information refer to every function, so their relocations are not followed.
Otherwise nothing could be dropped. The edge runs the other way: a live function keeps what its
unwind record needs.

`contents` lists the sections that could go into the output. `collect_garbage` marks the live ones,
with a work list. Try `linkspec explain gc/unused-sections-go`.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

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

# Sections that the linker reads or rebuilds itself, and does not copy.
_TABLE_TYPES = (
    frozenset((SHT.NULL, SHT.SYMTAB, SHT.STRTAB, SHT.GROUP, SHT.SYMTAB_SHNDX, SHT.LLVM_ADDRSIG))
    | RELOCATION_TYPES
)
_MERGED = {arch.attributes for arch in ARCHES.values()}
_FOR_THE_LINKER = re.compile(
    r"\.note\.(GNU-stack|GNU-(no-)?split-stack|gnu\.property|gnu\.build-id)"
    r"|\.gnu\.warning.*|\.gnu_debuglink|\.gnu\.glibc-stub\..*|\.ARM\.attributes"
)
_DEBUG = (".debug", ".zdebug", ".stab")
_EXCLUDE, _LINK_ORDER = SHF.EXCLUDE.value, SHF.LINK_ORDER.value

# Start-up code uses these without referring to them.
_ROOT_NAMES = re.compile(r"\.(init|fini)|\.(ctors|dtors|(preinit|init|fini)_array)(\..*)?")


def contents(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section]
) -> dict[Section, ElfFile]:
    """Returns the sections that may go into the output, each with its object."""
    left_out = {*_MERGED, *command.dropped_names}
    return {
        section: file
        for file in objects
        for section in file.sections
        if section.type not in _TABLE_TYPES
        and section not in discarded
        and section.name not in left_out
        and not _FOR_THE_LINKER.fullmatch(section.name)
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
    """Returns the live sections, and the symbols reached on the way (rule gc.keeps-reachable).

    Of the symbols, only the roots and those that lie in no section are listed. `lost_roots` are
    sections that would be roots under the built-in script, but are not under the script in use."""
    # An SHF_LINK_ORDER section is live if the section that it describes is.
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
            elif name := bounded_section(item.definition.anchor or ""):
                work += by_name[name] if _bounds_keep(command, name, dialect) else ()
        elif isinstance(item, Section) and item in sections and item not in live:
            live.add(item)
            if item.is_loaded and not is_eh_frame(item):
                work += references.new_from(item)
                work += followers.get(item, ())  # gc.link-order
        if not work:
            work += _rest_of_groups(groups, sections, live, reached, dialect)
        if not work and (unused := references.unused_personalities()):  # gc.personality
            work += unused if dialect("personality-gc") == "kept" else ()
    live.update(_unwind_and_debug_sections(sections, live))
    return {section: file for section, file in sections.items() if section in live}, reached


class _References:
    """The edges of the graph. Each relocation leads to its target's section, or to the global
    symbol itself if that lies in no section."""

    def __init__(self, inputs: InputColumns, targets: TargetColumns, among: Flags) -> None:
        self._number_of = inputs.number_of
        self._items: list[Section | ResolvedSymbol] = [*inputs.all_sections, *targets.names]
        self._seen = {NONE}
        sites = inputs.sites_of((among & inputs.is_loaded).nonzero()[0])
        frames = frame_columns(inputs, among)
        functions, unwinding = _unwind_references(frames)
        user = np.concatenate((inputs.sites.section[sites], functions))
        # Sort the edges by the section that they come from, so that each section's are one run.
        order = user.argsort(kind="stable")
        symbol = inputs.sites.symbol[np.concatenate((sites, unwinding))[order]]
        name = np.where(targets.name == NONE, NONE, targets.name + len(among))
        kept_by_symbol = np.where(targets.section == NONE, name, targets.section)
        self._kept = kept_by_symbol[symbol].tolist()
        of_cies = frames.sites_of((frames.cie == NONE).nonzero()[0])
        self._personalities = kept_by_symbol[inputs.sites.symbol[of_cies]].tolist()
        self._starts = user[order].searchsorted(np.arange(len(among) + 1)).tolist()

    def new_from(self, section: Section) -> Iterable[Section | ResolvedSymbol]:
        """Returns what the section refers to, except for what an earlier call has returned."""
        number = self._number_of[section]
        return self._new(self._kept[self._starts[number] : self._starts[number + 1]])

    def unused_personalities(self) -> list[Section | ResolvedSymbol]:
        """Returns the personality routines that only dropped code uses, each only once."""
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
    """Returns the sections that are kept because another member of their group is live.

    That keeps such sections as a profiler's records, to which nothing refers (rule gc.groups)."""
    members = (section for group in groups if not live.isdisjoint(group) for section in group)
    rest = [s for s in members if s not in live and s.is_loaded and s in sections]
    if not rest or dialect("group-gc") == "whole":
        return rest
    # No linker may drop a member that the program finds between __start_x and __stop_x.
    bounded = {bounded_section(target.definition.anchor or "") for target in reached}
    return [section for section in rest if section.name in bounded]


def is_constructor(section: Section) -> bool:
    """Whether start-up code runs it, or the functions that it lists, without referring to it."""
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
    """Whether a reference to `__start_x` or `__stop_x` keeps section x (rule gc.start-stop).

    Static glibc depends on that for its own sections, so every linker keeps those."""
    if command.start_stop_gc is not None:
        return not command.start_stop_gc
    return name.startswith("__libc_") or dialect("start-stop-gc") == "kept"


def _unwind_references(frames: FrameColumns) -> tuple[Numbers, Numbers]:
    """Returns the edges from functions to their exception tables and personality routines.

    These are all the relocations of a function's FDE and its CIE, except the one for the function
    itself. The result has each edge's function section, and its relocation."""
    fdes = (frames.code != NONE).nonzero()[0]
    records = np.concatenate((fdes, frames.cie[fdes]))
    counts = frames.first_site[records + 1] - frames.first_site[records]
    owner, sites = np.tile(fdes, 2).repeat(counts), frames.sites_of(records)
    is_other = sites != frames.function[owner]
    return frames.code[owner[is_other]], sites[is_other]


def _unwind_and_debug_sections(
    sections: Mapping[Section, ElfFile], live: set[Section]
) -> Iterator[Section]:
    """An object's unwind and debug sections stay for as long as any of its code or data does."""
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
