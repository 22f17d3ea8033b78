"""The plan: everything that a link means, with no addresses.

The output of any correct linker carries out the plan, whatever layout that linker chooses. The
audit checks an output against the plan, and the model's own linker gives the plan addresses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import STB
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.tables import Flags
from linkmodel.link.columns import InputColumns, TargetColumns
from linkmodel.link.errors import LinkError, Unknown, UnknownKind
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.properties import Properties, merge_properties
from linkmodel.link.records import EntryColumns, FrameColumns, entry_columns, frame_columns
from linkmodel.link.script_plan import ScriptPlan
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect


class Member(NamedTuple):
    """An archive member that was extracted, and why."""

    file: ElfFile
    archive: str
    symbol: str | None
    """The name for which it was extracted. None under `--whole-archive`."""
    wanted_by: str
    """The file or the option that needed that name."""


class VersionDefinition(NamedTuple):
    name: str
    parents: tuple[str, ...]


class SplitStackFunction(NamedTuple):
    """A `-fsplit-stack` function that refers to ordinary code: see `check/split_stacks.py`."""

    name: str
    span: range
    """Its offsets in its section."""
    test: tuple[int, int] | None
    """Where the instruction that tests the stack starts and ends, if it has a known one."""


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """What one command means under one dialect."""

    command: Command
    dialect: Dialect
    arch: Arch

    found: tuple[Found, ...]
    """The files that the command line and its scripts name."""
    objects: tuple[ElfFile, ...]
    """The objects and the extracted members, in link order."""
    inputs: InputColumns
    """Their sections, symbols and relocations, for work in bulk."""
    members: tuple[Member, ...]
    archives: Mapping[str, Mapping[str, bytes]]
    """Every archive's members by full name, whether or not they were extracted."""
    libraries: tuple[Library, ...]
    needed: tuple[Library, ...]
    """The libraries that DT_NEEDED must list, in order."""

    symbols: Mapping[str, ResolvedSymbol]
    """The global symbols by name. The key is `name@VERSION` if the version is not the default."""
    targets: Mapping[ElfFile, Sequence[ResolvedSymbol]]
    """For each object, by symbol index: what a relocation against that symbol refers to."""
    target_columns: TargetColumns
    """The same for all objects at once."""
    versions: tuple[VersionDefinition, ...]
    entry: ResolvedSymbol | None
    """None if there is no entry symbol, or if `-e` gave a number."""

    live: Mapping[Section, ElfFile]
    """The sections that the output must hold, loaded or not, in link order, each with its object.

    A linker may keep more. Of `.eh_frame`, only the FDEs of live code are live."""
    discarded: frozenset[Section]
    """The sections of the duplicate COMDAT groups."""
    optional: tuple[Library, ...] = ()
    """Other libraries that DT_NEEDED may list."""
    veneer_objects: frozenset[str] = frozenset()
    """The names of the objects that hold secure gateway veneers. They may lie in any order."""
    script: ScriptPlan = field(default_factory=ScriptPlan)
    """What the linker scripts decide. It is empty if there are none."""
    copied: frozenset[ResolvedSymbol] = frozenset()
    """The libraries' variables that need a copy relocation."""
    canonical: frozenset[ResolvedSymbol] = frozenset()
    """The libraries' functions that need a canonical PLT entry."""
    text_relocations: bool = False
    """Whether the loader has to patch a read-only section."""
    split_stacks: Mapping[Section, Sequence[SplitStackFunction]] = field(default_factory=dict)

    errors: tuple[LinkError, ...] = ()
    """If there is any, the link must fail."""
    permitted_errors: tuple[LinkError, ...] = ()
    """Reasons for which a linker may refuse. If it does not, its output must still be right."""
    unknowns: tuple[Unknown, ...] = ()
    """What the model does not understand. The plan holds only where it does not depend on these."""

    @cached_property
    def ambiguous(self) -> frozenset[str]:
        """The global names whose entries in `symbols` are only one of several sound readings."""
        kinds = UnknownKind.SYMBOL, UnknownKind.INPUT
        unknowns = (each for each in self.unknowns if each.kind in kinds)
        return frozenset(name for each in unknowns for name in each.subjects)

    @cached_property
    def doubtful(self) -> frozenset[Section]:
        """The sections that have, or depend on, a feature that the model does not understand."""
        return frozenset(section for each in self.unknowns for section in each.sections)

    @cached_property
    def is_live(self) -> Flags:
        """For each section, by its number in `inputs`, whether it is in `live`."""
        return self.inputs.among(self.live)

    @cached_property
    def frames(self) -> FrameColumns:
        """The records of the live `.eh_frame` sections, whether or not their code is live."""
        return frame_columns(self.inputs, self.is_live)

    @cached_property
    def entries(self) -> EntryColumns:
        """The strings and constants of the live, loaded, mergeable sections."""
        return entry_columns(self.inputs, self.is_live & self.inputs.is_loaded)

    @cached_property
    def properties(self) -> Properties:
        return merge_properties(self.command, self.arch, self.inputs)

    def is_ambiguous(self, target: ResolvedSymbol) -> bool:
        return target.name in self.ambiguous and target.definition.bind != STB.LOCAL

    @property
    def is_dynamic(self) -> bool:
        """Whether the output has a dynamic section."""
        return self.command.is_position_independent or bool(self.needed)

    @property
    def is_bare_metal(self) -> bool:
        """Whether it chooses its own addresses and has no libc to start it, like a kernel."""
        command = self.command
        is_laid_out = self.script.source.is_complete or command.is_flat or not command.is_paged
        return is_laid_out and not (self.is_dynamic or "__libc_start_main" in self.symbols)

    @property
    def exports(self) -> tuple[ResolvedSymbol, ...]:
        return tuple(target for target in self.symbols.values() if target.exported)

    def library(self, name: str) -> Library:
        """Returns the library of this name, as a SHARED definition's `file` gives it."""
        return next(library for library in self.libraries if library.name == name)
