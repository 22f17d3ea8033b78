"""The loader's inputs: how the program is started, and the modules that it consists of."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_image
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.image import Image
from linkmodel.load.errors import Unmodelled

TOP = Path("/")


def host_path(name: str, directory: Path, root: Path) -> Path:
    """The host's file for a path that the program uses. An absolute one is tried under `root`
    first."""
    if root != TOP and name.startswith("/") and os.path.exists(f"{root}{name}"):
        return Path(f"{root}{name}")
    return directory / name


@dataclass(frozen=True)
class Start:
    """All that decides how a program is loaded, apart from the files."""

    program: Path
    directory: Path
    """The working directory."""
    environment: Mapping[str, str] = field(default_factory=dict)
    root: Path = TOP
    """Where the system's files are, for a CPU other than the host's."""

    def path(self, name: str) -> Path:
        return host_path(name, self.directory, self.root)


@dataclass(frozen=True, eq=False)
class Module:
    """The program, or one library."""

    name: str
    """The name by which it was first needed."""
    path: Path
    """Where it was found. Symbolic links are not followed, so $ORIGIN is this path's folder."""
    image: Image = field(repr=False)
    loaded_by: "Module | None" = field(default=None, repr=False)
    found_through: str = "its path"

    def __str__(self) -> str:
        return self.path.name

    @cached_property
    def arch(self) -> Arch:
        if (arch := arch_for(self.image.header)) is None or arch.has_wide_registers:
            raise Unmodelled(f"{self} is for a CPU that the model's loader does not know")
        return arch

    @property
    def ancestry(self) -> tuple["Module", ...]:
        """This module, the one that first needed it, and so on up to the program."""
        return (self, *(self.loaded_by.ancestry if self.loaded_by else ()))


# Reading libc's tables is most of the work of a prediction, and they are the same every time.
_read_image = lru_cache(maxsize=16)(read_image)


def open_image(path: Path) -> Image:
    return _read_image(path.name, path.read_bytes())
