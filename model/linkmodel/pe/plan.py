"""The plan of a PE link: all that the link must mean, with no addresses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from linkmodel.link.errors import LinkError, PermittedError
from linkmodel.pe.coff import CoffFile, Relocation, Section
from linkmodel.pe.collect import Member
from linkmodel.pe.command import Command
from linkmodel.pe.exports import Export
from linkmodel.pe.library import Import, Library
from linkmodel.pe.symbols import Definition, ResolvedSymbol


class Reference(NamedTuple):
    relocation: Relocation
    name: str
    definition: Definition
    """The definition that it resolves to."""


class UnwindEntry(NamedTuple):
    """One row of a `.pdata` section. The linker sorts the rows of all objects into one table."""

    section: Section
    begin: Reference
    end: Reference
    data: Reference


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    command: Command
    """With the options from the objects' .drectve sections applied."""
    objects: tuple[CoffFile, ...]
    members: tuple[Member, ...]
    libraries: tuple[Library, ...]
    symbols: Mapping[str, ResolvedSymbol]
    exports: tuple[Export, ...]

    kept: Mapping[Section, tuple[Reference, ...]]
    """The loaded sections that COMDAT selection kept, except `.pdata`, with their references."""
    unwind: tuple[UnwindEntry, ...]
    discarded: frozenset[Section]
    live: frozenset[Section | Definition | Import]
    """The sections, COMMONs and imports that the image must have. A linker may keep more."""

    alternatives: Mapping[str, tuple[str, ...]]
    """The symbols for which a linker may choose among several definitions, with their files."""
    with_choices: Callable[[Mapping[str, str]], "Plan"]
    """Makes the plan again, given the file to choose for some of those symbols."""
    errors: tuple[LinkError, ...]
    permitted_errors: tuple[PermittedError, ...]

    @property
    def imports(self) -> list[Import]:
        return [taken.member for taken in self.members if isinstance(taken.member, Import)]

    def is_delayed(self, imported: Import) -> bool:
        return imported.dll.lower() in self.command.delayed
