"""The file of which facts are stated, with its tables read on first use.

A linked file needs neither section headers nor a symbol table. A fact that cannot be seen without
them is neither true nor false, and a check says so by raising Unseen.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats import archive
from linkmodel.formats.elf.abi import ET
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError
from linkspec.results import Code


class Unseen(Exception):
    """Why the file cannot show whether a fact holds."""

    def __init__(self, why: str, code: Code = Code.UNCHECKED_FACT) -> None:
        super().__init__(why)
        self.code = code


@dataclass(frozen=True)
class Subject:
    name: str
    folder: Path

    @cached_property
    def data(self) -> bytes:
        path = self.folder / self.name
        try:
            if path.is_file():
                return path.read_bytes()
        except OSError as error:
            raise FormatError(f"{self.name} cannot be read: {error.strerror}") from None
        raise FormatError(f"there is no file {self.name}")

    @cached_property
    def header(self) -> Header:
        return read_header(self.name, self.data)

    @cached_property
    def is_archive(self) -> bool:
        return self.name.endswith(".a") and archive.is_archive(self.data)

    @property
    def is_linked(self) -> bool:
        return not self.is_archive and self.header.type != ET.REL

    @cached_property
    def image(self) -> Image:
        return read_image(self.name, self.data)

    @cached_property
    def files(self) -> tuple[ElfFile, ...]:
        """The file itself, or an archive's members. What is true of one is true of the archive."""
        if not self.is_archive:
            return (read_elf(self.name, self.data),)
        home = (self.folder / self.name).parent
        whole = archive.read_archive(self.name, self.data, lambda thin: Subject(thin, home).data)
        return tuple(read_elf(f"{self.name}({m.name})", m.data) for m in whole.members)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        sections = tuple(section for file in self.files for section in file.sections[1:])
        if self.is_linked and not sections:
            raise Unseen(f"{self.name} has no section headers", Code.NO_SECTION_HEADERS)
        return sections

    def declarations(self, name: str) -> Iterator[Symbol]:
        """What the objects in the build folder say of a name."""
        for path in sorted(self.folder.rglob("*.o")):
            with contextlib.suppress(FormatError):
                (file,) = Subject(str(path), self.folder).files
                yield from (symbol for symbol in file.symbols if symbol.name == name)
