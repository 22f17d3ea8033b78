"""The plan: everything that a link means, and no address.

Any right linker's output carries out the plan, whatever layout it chooses. The audit holds an
output against it, and the model's own linker gives it addresses.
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
    """An archive member that was taken, and why."""

    file: ElfFile
    archive: str
    symbol: str | None
    """The name that it was taken for. None under `--whole-archive`."""
    wanted_by: str
    """The file, or the option, that asked."""


class VersionDefinition(NamedTuple):
    name: str
    parents: tuple[str, ...]


class SplitStackFunction(NamedTuple):
    """One that refers to ordinary code: see `check/split_stacks.py`."""

    name: str
    span: range
    """In its section."""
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
    """In link order, with the members that were taken."""
    inputs: InputColumns
    """Their sections, symbols and relocations, for work in bulk."""
    members: tuple[Member, ...]
    archives: Mapping[str, Mapping[str, bytes]]
    """Every archive's members by full name, taken or not."""
    libraries: tuple[Library, ...]
    needed: tuple[Library, ...]
    """Those that DT_NEEDED must list, in order."""

    symbols: Mapping[str, ResolvedSymbol]
    """Global names. One with a version that is not the default goes by `name@VERSION`."""
    targets: Mapping[ElfFile, Sequence[ResolvedSymbol]]
    """For each object, by symbol index: what its relocations denote, after `--wrap`."""
    target_columns: TargetColumns
    """The same for all objects at once."""
    versions: tuple[VersionDefinition, ...]
    entry: ResolvedSymbol | None
    """None if there is no entry symbol, or if `-e` gave a number."""

    live: Mapping[Section, ElfFile]
    """The sections that the output must hold, loaded or not, in link order, each with its object.

    A linker may keep more. Of `.eh_frame`, only the FDEs of live code are live."""
    discarded: frozenset[Section]
    """The sections of COMDAT groups that lost."""
    optional: tuple[Library, ...] = ()
    """Other libraries that DT_NEEDED may list."""
    veneer_objects: frozenset[str] = frozenset()
    """The names of the objects that stand for secure gateway veneers. They may lie in any order."""
    script: ScriptPlan = field(default_factory=ScriptPlan)
    """What the linker scripts decide. Without one, nothing."""
    copied: frozenset[ResolvedSymbol] = frozenset()
    """Libraries' variables that the program's code reaches directly, so that it needs a copy."""
    canonical: frozenset[ResolvedSymbol] = frozenset()
    """Libraries' functions whose address the program's code fixes, at a PLT entry of its own."""
    text_relocations: bool = False
    """The loader has to patch a read-only section."""
    split_stacks: Mapping[Section, Sequence[SplitStackFunction]] = field(default_factory=dict)

    errors: tuple[LinkError, ...] = ()
    """If there is any, the link must fail."""
    permitted_errors: tuple[LinkError, ...] = ()
    """Grounds on which a sound linker may refuse. One that does not must get the meaning right."""
    unknowns: tuple[Unknown, ...] = ()
    """If there is any, the plan holds only as far as it does not depend on them."""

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
        """By the numbers of `inputs`."""
        return self.inputs.among(self.live)

    @cached_property
    def frames(self) -> FrameColumns:
        """The records of the live `.eh_frame` sections, whether or not their code is live."""
        return frame_columns(self.inputs, self.is_live)

    @cached_property
    def entries(self) -> EntryColumns:
        """Those of the live mergeable sections that are loaded. `entry_columns` gives others."""
        return entry_columns(self.inputs, self.is_live & self.inputs.is_loaded)

    @cached_property
    def properties(self) -> Properties:
        return merge_properties(self.command, self.arch, self.inputs)

    def is_ambiguous(self, target: ResolvedSymbol) -> bool:
        return target.name in self.ambiguous and target.definition.bind != STB.LOCAL

    @property
    def is_dynamic(self) -> bool:
        """The output has a dynamic section."""
        return self.command.is_position_independent or bool(self.needed)

    @property
    def is_bare_metal(self) -> bool:
        """It chooses its own addresses and has no libc to start it, as a kernel does."""
        command = self.command
        is_laid_out = self.script.source.is_complete or command.is_flat or not command.is_paged
        return is_laid_out and not (self.is_dynamic or "__libc_start_main" in self.symbols)

    @property
    def exports(self) -> tuple[ResolvedSymbol, ...]:
        return tuple(target for target in self.symbols.values() if target.exported)

    def library(self, name: str) -> Library:
        """The library that a SHARED definition's `file` names."""
        return next(library for library in self.libraries if library.name == name)
