"""What a linker told the compiler about each IR file, and which input each report is for."""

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
    """The resolution that the linker reported for one symbol of one IR file."""

    NOTHING = 0
    PREVAILS = auto()
    USED_BY_OBJECTS = auto()
    """Something other than IR needs it in this link."""
    EXPORTED = auto()
    REDEFINED = auto()
    """The linker may redirect references to it, as for `--wrap`. Only LLVM has this flag."""
    IN_OUTPUT = auto()
    """Whichever definition prevails, it is not a shared library's."""


class Report(NamedTuple):
    """The resolutions for one IR file, under the name that the linker used for it."""

    path: str
    """The path of the file, or of its archive."""
    offset: int
    """The offset of the member's contents or header in the archive. Zero if it is no member."""
    member: str
    """Its name in the archive, if the linker gave that."""
    symbols: Mapping[str, Told]


class Compilation(NamedTuple):
    compiler: str
    """`gcc` or `llvm`."""
    reports: tuple[Report, ...]
    objects: tuple[bytes, ...] | None
    """The generated objects, in the order that the linker got them. None if compiling failed."""


Source = ElfFile | LazyMember


def match_reports(
    command: Command, inputs: Sequence[Found], reports: Sequence[Report]
) -> list[tuple[Source, Report]]:
    """Pairs each report with its input file.

    A linker may spell a folder differently, so files are matched by their base names. The whole
    path only decides among files of the same name."""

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
