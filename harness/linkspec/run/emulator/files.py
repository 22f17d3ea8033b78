"""The files that an emulated program may read: the build folder, and the system's libraries.

Access is decided after symbolic links and `..` are resolved. Nothing is ever opened for writing.
The program reads a copy in memory, and never holds a file descriptor of the host.
"""

import errno
import os
import stat
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from linkmodel.formats.elf.abi import ELF_MAGIC
from linkmodel.load.module import TOP, host_path
from linkspec.run.machine import abstain
from linkspec.toolchain.consulted import consult

# These files are hidden, so that a loader searches only its built-in folders.
LOADER_SETTINGS = ("/etc/ld.so.", "/etc/ld-musl-")
LARGEST_FILE = 256 << 20


class File(NamedTuple):
    path: str
    """With symbolic links resolved."""
    data: bytes
    is_folder: bool = False


@cache
def _library_folders(root: Path) -> tuple[str, ...]:
    return tuple(
        os.path.join(os.path.realpath(root / prefix / name), "")
        for prefix in ("", "usr", "usr/local")
        for name in ("lib", "lib32", "lib64")
    )


@lru_cache(maxsize=16)
def _system_library(path: Path, _version: tuple[int, int]) -> bytes | None:
    with path.open("rb") as file:
        return ELF_MAGIC + file.read() if file.read(len(ELF_MAGIC)) == ELF_MAGIC else None


class Files:
    def __init__(self, folder: Path, root: Path = TOP) -> None:
        """`root` has the system's files for a CPU other than the host's."""
        self.folder, self.root = folder, root
        self._libraries = _library_folders(TOP) + _library_folders(root)
        self.opened: dict[str, File] = {}
        """By path, in the order of first use."""

    def is_own(self, path: str) -> bool:
        return path.startswith(f"{self.folder}/")

    def is_system(self, path: str) -> bool:
        return bool(path) and not self.is_own(path)

    def find(self, name: str) -> File:
        """Raises OSError. The emulator abstains if the file exists and may not be read."""
        if not name or name.startswith(LOADER_SETTINGS):
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
        path = host_path(name, self.folder, self.root)
        consult(path, self.folder)
        if self.root != TOP and name.startswith("/"):
            consult(Path(f"{self.root}{name}"), self.folder)
        status = os.stat(path)
        path = Path(os.path.realpath(path))
        if str(path) not in self.opened:
            self.opened[str(path)] = self._read(path, status)
        return self.opened[str(path)]

    def _read(self, path: Path, status: os.stat_result) -> File:
        is_system = f"{path}/".startswith(self._libraries)
        if stat.S_ISDIR(status.st_mode) and (is_system or path.is_relative_to(self.folder)):
            return File(str(path), b"", is_folder=True)
        data = None
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
            if self.is_own(str(path)):
                data = path.read_bytes()
            elif is_system:
                data = _system_library(path, (status.st_mtime_ns, status.st_size))
        if data is None:
            abstain("it reads a file that is neither the build's nor a system library")
        return File(str(path), data)
