"""What a loader starts from, and the files that it brings in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from linkmodel.formats.image import Image, read_image


@dataclass(frozen=True)
class Start:
    """All that decides how a program is loaded, apart from the files."""

    program: Path
    directory: Path
    """The current one."""
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Module:
    """The program, or one library."""

    name: str
    """The name that it was first asked for by."""
    path: Path
    """Where it was found. Symbolic links are not followed, so $ORIGIN is this path's folder."""
    image: Image = field(repr=False)
    loaded_by: "Module | None" = field(default=None, repr=False)
    found_through: str = "its path"

    def __str__(self) -> str:
        return self.path.name

    @property
    def ancestry(self) -> tuple["Module", ...]:
        """Itself, the module that first needed it, and so on up to the program."""
        return (self, *(self.loaded_by.ancestry if self.loaded_by else ()))


# libc's tables are the same for every program, and reading them is most of a prediction's work.
_read_image = lru_cache(maxsize=16)(read_image)


def open_image(path: Path) -> Image:
    return _read_image(path.name, path.read_bytes())
