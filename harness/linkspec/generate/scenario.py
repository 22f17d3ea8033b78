"""A scenario in assembly, as plain data: some files, and the links to make of them.

It does not state the outcome, which the model predicts. So it stays valid if any part is removed,
or any field is reset to its default. Shrinking relies on that.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

from linkspec.toolchain.host import HOST_ARCH


class Sort(StrEnum):
    """What a symbol is, as its name shows. All its definitions agree, so any of them may win."""

    FUNCTION = "fn"
    VARIABLE = "var"
    THREAD_LOCAL = "tls"
    ABSOLUTE = "abs"
    LINKER_DEFINED = ""
    """Such as `_end`."""


def sort_of(name: str) -> Sort:
    plain = name.removeprefix("__wrap_").removeprefix("__real_")
    return next(sort for sort in Sort if plain.startswith(sort))


@dataclass(frozen=True)
class Use:
    name: str
    way: str = ""
    """The instruction sequence: a key of the CPU's `ways`. By default the simplest that fits."""
    weak: bool = False
    visibility: str = ""
    addend: int = 0
    version: str = ""


@dataclass(frozen=True)
class Definition:
    name: str
    tag: str
    """The character that a variable holds or a function returns."""
    bind: Literal["globl", "weak", "local", "common", "unique"] = "globl"
    visibility: str = ""
    place: str = ""
    """A key of `contents.places_of` for the name's sort."""
    size: int = 1
    align: int = 1
    value: int = 1
    """Of an absolute symbol."""
    group: str = ""
    """The signature of its COMDAT group."""
    version: str = ""
    """`@V1` or `@@V1`."""
    alias: str = ""
    """A second, weak name."""
    is_indirect: bool = False
    is_untyped: bool = False
    has_frame: bool = False
    refers: tuple[Use, ...] = ()
    """References from its own section. They keep their targets live, and are never executed."""


@dataclass(frozen=True)
class Fragment:
    """Contents without a global name, such as a constructor or a mergeable string."""

    kind: str
    """A key of `contents.fragments_of`."""
    tag: str


@dataclass(frozen=True)
class File:
    name: str
    definitions: tuple[Definition, ...] = ()
    uses: tuple[Use, ...] = ()
    fragments: tuple[Fragment, ...] = ()
    is_called: bool = False
    """`main` calls the function that holds its uses."""

    def definition(self, name: str) -> Definition | None:
        own = (d for d in self.definitions if name in (d.name, d.alias) and not d.version)
        return next(own, None)

    @property
    def all_uses(self) -> tuple[Use, ...]:
        return (*self.uses, *(use for d in self.definitions for use in d.refers))


@dataclass(frozen=True)
class Settings:
    """The options and scripts of one link."""

    options: tuple[str, ...] = ()
    versions: tuple[tuple[str, str, str], ...] = ()
    """The version script: a version, `global` or `local`, and a pattern."""
    listed: tuple[str, ...] = ()
    """The dynamic list."""
    script: tuple[str, ...] = ()
    """Keys of `scripts.CLAUSES`. With none, there is no linker script."""


@dataclass(frozen=True)
class Input:
    """Some objects, or the archive or the shared library that is made of them."""

    files: tuple[File, ...]
    kind: Literal["objects", "archive", "library"] = "objects"
    settings: Settings = Settings()
    """Only a library has any."""
    switch: str = ""
    """`as-needed` or `whole-archive`, which is on for this input alone."""
    is_searched: bool = False
    """It is found with `-l`."""
    decoy: Literal["", "beside", "later"] = ""
    """An archive has a shared library of its name, which `-Bstatic` or the order of `-L` hides."""
    is_thin: bool = False
    is_before_main: bool = False
    needs_later: bool = False
    """A library that is linked against those that follow it."""


@dataclass(frozen=True)
class Scenario:
    main: File
    inputs: tuple[Input, ...] = ()
    output: Literal["program", "pie", "shared"] = "program"
    settings: Settings = Settings()
    is_grouped: bool = False
    """The inputs stand between --start-group and --end-group."""
    is_partial: bool = False
    """`main.o` and the objects straight after it go through `-r` first."""
    shows_tags: bool = False
    """The program writes the tag that each use reaches."""
    change: str = ""
    """`-r`, or an option under which the scenario is tried again."""
    arch: str = field(default_factory=lambda: HOST_ARCH)
    """Its default comes from a factory, so shrinking does not reset it."""

    @property
    def files(self) -> Iterator[File]:
        yield self.main
        for given in self.inputs:
            yield from given.files

    @property
    def called(self) -> list[File]:
        """In the order in which their uses are executed."""
        return [file for file in self.files if file.is_called or file is self.main]

    @property
    def options(self) -> tuple[str, ...]:
        links = (*(i.settings for i in self.inputs if i.kind == "library"), self.settings)
        return tuple(dict.fromkeys(option for link in links for option in link.options))

    def changed(self) -> "Scenario":
        if self.change == "-r":
            return replace(self, is_partial=True, change="")
        return replace(self.with_options(add=(self.change,)), change="")

    def with_options(self, add: tuple[str, ...] = (), drop: tuple[str, ...] = ()) -> "Scenario":
        """Add and drop these options in every link."""

        def edit(settings: Settings) -> Settings:
            options = dict.fromkeys(o for o in (*settings.options, *add) if o not in drop)
            return replace(settings, options=tuple(options))

        inputs = (
            replace(given, settings=edit(given.settings)) if given.kind == "library" else given
            for given in self.inputs
        )
        return replace(self, inputs=tuple(inputs), settings=edit(self.settings))
