"""Finding a library's file (rule load.search).

Each DT_NEEDED entry of a module names a library that it needs, such as `libm.so.6`. The entry has
no folder, so that the library can be moved or upgraded without linking again. The loader tries
lists of folders in a fixed order, and takes the first file of that name. glibc's order is:

    1. DT_RPATH of the module, and of those that loaded it, unless the module has DT_RUNPATH
    2. the environment variable LD_LIBRARY_PATH
    3. DT_RUNPATH of the module
    4. the system's folders, such as /usr/lib

The linker's option -rpath sets one of those two tags. In them, $ORIGIN stands for the folder of the
module itself, so a program can find libraries that are installed beside it. A name with a slash in
it is a path, and is opened without any search.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from linkmodel.arch import arch_for
from linkmodel.formats.elf.abi import DF_1, DT, ELF_MAGIC, ET
from linkmodel.formats.elf.elf_class import ELF64, read_header
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.load.dialect import LoaderDialect, Source
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.module import Module, Start, open_image

ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")


@dataclass(frozen=True)
class Search:
    start: Start
    dialect: LoaderDialect
    program: Module

    def find(self, name: str, needed_by: Module | None) -> Module:
        for path, source in self._candidates(name, needed_by):
            if os.path.isfile(path) and (library := self._open(name, path, needed_by, source)):
                return library
        message = f"{name}, which {needed_by or 'LD_PRELOAD'} needs, is not found"
        raise Refused("load.libraries-at-start", message)

    def _candidates(self, name: str, needed_by: Module | None) -> Iterator[tuple[Path, str]]:
        if self.dialect.expands_everywhere:
            name = _expand(name, needed_by or self.program)
        if "/" in name:
            yield self.start.path(name), "its path"
            return
        for source in self.dialect.search_order:
            for folder in self._folders(source, needed_by):
                if folder or self.dialect.expands_everywhere:
                    yield self.start.path(os.path.join(folder, name)), source.value

    def _folders(self, source: Source, needed_by: Module | None) -> Iterator[str]:
        ancestry = needed_by.ancestry if needed_by else ()
        match source:
            case Source.RPATH if needed_by and DT.RUNPATH not in needed_by.image.tags:
                for module in ancestry:
                    if DT.RUNPATH not in module.image.tags:
                        yield from _listed(module, DT.RPATH)
            case Source.RUNPATH if needed_by:
                yield from _listed(needed_by, DT.RUNPATH)
            case Source.EITHER_PATH:
                for module in ancestry:
                    tag = DT.RUNPATH if DT.RUNPATH in module.image.tags else DT.RPATH
                    yield from _listed(module, tag)
            case Source.ENVIRONMENT if text := self.start.environment.get("LD_LIBRARY_PATH"):
                for folder in re.split(f"[{self.dialect.separators}]", text):
                    expands = self.dialect.expands_everywhere
                    yield _expand(folder, self.program) if expands else folder
            case Source.SYSTEM:
                cpu = self.program.arch.multiarch.partition("-")[0]
                yield from (folder.format(cpu=cpu) for folder in self.dialect.system_folders)

    def _open(self, name: str, path: Path, needed_by: Module | None, source: str) -> Module | None:
        """None for a file that the loader skips, such as one for another CPU. Any other bad file
        ends the search with an error."""
        try:
            with path.open("rb") as file:  # The header alone decides whether it is skipped.
                header = read_header(path.name, file.read(ELF64.ehdr.size))
            arch = self.program.arch
            is_alike = arch_for(header) is arch and not header.flags & arch.loading.foreign_flags
            image = open_image(path) if is_alike else None
        except PermissionError:
            return None
        except UnsupportedFormat:
            image = None
        except FormatError as error:
            if path.read_bytes().startswith(ELF_MAGIC):
                raise  # Real loaders differ in how much damage they tolerate.
            raise Refused("load.libraries-at-start", str(error)) from None
        if image is None and self.dialect.checks_libraries:
            return None
        if image is None:
            raise Unmodelled(f"{name} is for another CPU, and {self.dialect.name} loads it anyway")
        is_program = image.header.type == ET.EXEC or image.tags.get(DT.FLAGS_1, 0) & DF_1.PIE
        if not image.dynamic or (is_program and self.dialect.checks_libraries):
            raise Refused("load.libraries-at-start", f"{name} is not a shared library")
        return Module(name, path, image, needed_by, source)


def _listed(module: Module, tag: DT) -> list[str]:
    """The folders in a module's DT_RPATH or DT_RUNPATH."""
    text = module.image.tag_string(tag)
    return [_expand(folder, module) for folder in text.split(":")] if text else []


def _expand(text: str, module: Module) -> str:
    if "$" in ORIGIN.sub("", text):
        raise Unmodelled(f"{text} holds a $ that is not $ORIGIN")
    return ORIGIN.sub(lambda _: str(module.path.parent), text)
