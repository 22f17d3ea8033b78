"""What a linker told the compiler, and which of the link's files it was speaking of."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Flag, auto
from typing import NamedTuple

from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.archive import InputArchive, LazyMember, LazyObject
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command

_MEMBER_HEADER_SIZE = 60


class Told(Flag):
    """Of one symbol of one IR file."""

    NOTHING = 0
    PREVAILS = auto()
    USED_BY_OBJECTS = auto()
    """Something other than IR needs it in this link."""
    EXPORTED = auto()
    REDEFINED = auto()
    """The linker may lead references to it elsewhere. Only LLVM can be told so."""
    IN_OUTPUT = auto()
    """Whichever definition prevails, it is not a shared library's."""


class Report(NamedTuple):
    """Of one IR file, under the name that the linker has for it."""

    path: str
    """Its own, or its archive's."""
    offset: int
    """In the archive, of its contents or of its header. Zero for a file of its own."""
    member: str
    """Its name in the archive, if the linker gave that."""
    symbols: Mapping[str, Told]


class Compilation(NamedTuple):
    compiler: str
    """`gcc` or `llvm`."""
    reports: tuple[Report, ...]
    objects: tuple[bytes, ...] | None
    """In the order in which the linker got them. None if the compiler failed."""


Source = ElfFile | LazyMember


def match_reports(
    command: Command, inputs: Sequence[Found], reports: Sequence[Report]
) -> list[tuple[Source, Report]]:
    """A linker may spell a folder in another way, so a whole path only decides among namesakes."""

    def whole(path: str) -> str:
        return os.path.normpath(command.directory / path)

    candidates = defaultdict(list)
    for path, within, source in _places(inputs):
        candidates[os.path.basename(path), within].append((whole(path), source))

    def likeness(report: Report, path: str, source: Source) -> tuple[bool, bool]:
        names = {symbol.name for symbol in file_of(source).symbols}
        return whole(report.path).endswith(path), names.issuperset(report.symbols)

    matched = []
    for report in reports:
        name = os.path.basename(report.path)
        named = candidates[name, report.offset] or candidates[name, report.member]
        if not named:
            raise Unsupported(f"the compiler was given {report.path}, which is no input of its own")
        matched.append((max(named, key=lambda each: likeness(report, *each))[1], report))
    return matched


def file_of(source: Source) -> ElfFile:
    return source.file if isinstance(source, LazyMember) else source


def _places(inputs: Sequence[Found]) -> Iterator[tuple[str, int | str, Source]]:
    """Each way in which a report may name an object: a path, and an offset or a member's name."""
    for file in dict.fromkeys(found.file for found in inputs):
        if isinstance(file, ElfFile):
            yield file.name, 0, file
        elif isinstance(file, LazyObject):
            yield file.archive.name, 0, file.members[0]
        elif isinstance(file, InputArchive):
            path = file.archive.name
            for member, stored in zip(file.members, file.archive.members, strict=True):
                if start := stored.part.start:
                    yield path, start, member
                    yield path, start - _MEMBER_HEADER_SIZE, member
                else:  # The archive is thin.
                    yield os.path.join(os.path.dirname(path), stored.name), 0, member
                    yield path, os.path.basename(stored.name), member
