"""A view is the set of files that a confined program can see. All others are absent or denied.

A view lists what is allowed, because a list of what is forbidden would miss the next linker to be
installed.
"""

import contextlib
import glob
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from operator import add
from pathlib import Path

from linkspec.toolchain.host import arch_of_file


@dataclass(frozen=True)
class View:
    paths: tuple[Path, ...] = ()
    """Files and whole folders that can be read and run, under the names that programs use."""
    hidden: tuple[Path, ...] = ()
    """Paths within those folders that are not visible."""
    run_only: tuple[Path, ...] = ()
    """Programs within those folders that can be run but not read, where the mechanism can do so."""
    search: tuple[Path, ...] = ()
    """Folders to put on PATH, before the system's."""
    variables: tuple[tuple[str, str], ...] = ()

    def __add__(self, other: "View") -> "View":
        return View(*map(add, vars(self).values(), vars(other).values()))

    @property
    def key(self) -> str:
        """A text that is equal for equal views."""
        return repr(self)

    @property
    def folders(self) -> list[Path]:
        return sorted({path.resolve() for path in self.paths if os.path.isdir(path)})

    @property
    def files(self) -> list[Path]:
        return sorted({path.resolve() for path in self.paths if os.path.isfile(path)})

    @property
    def holes(self) -> list[Path]:
        """The hidden paths that lie in a visible folder, without those within another hidden
        path."""
        folders = set(self.folders)
        hidden = {path.resolve() for path in self.hidden if os.path.exists(path)} - folders
        return sorted(path for path in hidden if _nearest(path, folders | hidden) in folders)


def _nearest(path: Path, among: set[Path]) -> Path | None:
    return next((parent for parent in path.parents if parent in among), None)


def matching(*patterns: str, under: Path = Path("/")) -> tuple[Path, ...]:
    found = (sorted(glob.glob(pattern.lstrip("/"), root_dir=under)) for pattern in patterns)
    return tuple(under / name for names in found for name in names)


def with_libraries(programs: Iterable[Path]) -> View:
    """Return a view of programs and their shared libraries.

    This runs the loader on them, which is safe only for the instructor's own files."""
    files = tuple(programs)
    listing = "\n".join(ask(_loader(file), "--list", str(file.resolve())) for file in files)
    libraries = re.findall(r"(?:^\s*|=> )(/.*) \(0x", listing, re.MULTILINE)
    return View((*files, *map(Path, sorted(set(libraries)))))


def _loader(file: Path) -> str:
    """Return the loader that lists a file's libraries. ldd wraps it, and is ten times slower."""
    with contextlib.suppress(OSError):
        if (arch := arch_of_file(str(file))) and arch.name == "i386":
            return arch.interpreter
    return _own_loader()


@cache
def _own_loader() -> str:
    found = re.search(r"/\S*/ld-[^/\s]*\.so\S*", Path("/proc/self/maps").read_text())
    return found[0] if found else "ld.so"


def ask(*command: str) -> str:
    """Return the output of a trusted program. It runs in /, away from any student's settings
    files."""
    try:
        done = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return done.stdout.decode(errors="surrogateescape").strip()
