"""A link as a shim recorded it, with its files as they were at that time."""

import marshal
import os
from dataclasses import dataclass
from pathlib import Path

from linkmodel.link.errors import Unsupported
from linkmodel.link.options.command import read_from_disk
from linkspec.capture.shim import RECORDS, STARTS
from linkspec.capture.shim_files import UNREADABLE, Kept, key_of
from linkspec.toolchain.process import Finished, status_and_signal


class CaptureError(Exception):
    """The build could not be started or watched."""


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    """The folder that holds the copies of the files."""
    started: int
    """When the link began, in nanoseconds since the epoch."""
    directory: str
    linker: tuple[str, ...]
    arguments: tuple[str, ...]
    code: int
    """The linker's exit status, or the negated number of the signal that killed it."""
    obstacle: str
    """Why the link cannot be judged. Empty if it can."""
    inputs: Kept
    output_name: str
    output: str | None
    """The name of the output's copy. None if the link wrote no output."""
    library_path: str = ""
    """LD_LIBRARY_PATH, which GNU ld searches for the dependencies of shared libraries."""
    program: str = ""
    """The linker's path, with every symbolic link followed."""
    lto_prefix: str = ""
    """The common prefix of the paths of gcc's LTO records, if there are any."""
    is_output_impossible: bool = False
    """Whether the output is a folder, or lies in a folder that does not exist."""
    is_output_from_script: bool = False
    """Whether `output_name` comes from a script's `OUTPUT`, since the command has no `-o`."""

    @property
    def finished(self) -> Finished:
        """How the linker ended. Its messages went to the build, so they are not included."""
        return Finished(*status_and_signal(self.code), b"", b"")

    def read(self, path: Path) -> bytes | None:
        """Read an input. A file that was not copied is used only if it is unchanged since the
        link."""
        key = key_of(self.directory, str(path))
        if key in self.inputs:
            copy = self.inputs[key]
            return None if copy is None else self._read_copy(copy, path.name)
        if os.path.isdir(path):  # Such as the value of `-R`. What it holds does not matter.
            return None
        data = read_from_disk(path)  # Read before checking, as the build may still be running.
        existing = next(p for p in (path, *path.parents) if os.path.exists(p))
        is_changed = max(existing.stat().st_ctime_ns, existing.lstat().st_ctime_ns) > self.started
        if is_changed and existing in (path, path.parent):
            raise Unsupported(f"{path.name}, which may have changed after the link")
        return data

    def read_output(self) -> bytes | None:
        return None if self.output is None else self._read_copy(self.output, self.output_name)

    def _read_copy(self, copy: str, name: str) -> bytes:
        if copy == UNREADABLE:
            raise Unsupported(f"{name}, which is not a regular file that could be copied")
        return (self.folder / copy).read_bytes()


def take_snapshots(folder: Path, is_last_look: bool) -> list[Snapshot]:
    """Read and remove the new records. Return them in the order in which the links began."""
    paths = {path.name: path for path in (folder / STARTS).iterdir()} if is_last_look else {}
    paths |= {path.name: path for path in (folder / RECORDS).iterdir()}
    snapshots = []
    for name, path in paths.items():
        try:
            snapshots.append(Snapshot(folder, **marshal.loads(path.read_bytes())))
            path.unlink()
            (folder / STARTS / name).unlink(missing_ok=True)
        except (EOFError, ValueError):
            if is_last_look:  # Until then, its shim may still be writing it.
                raise CaptureError(
                    f"a link could not be recorded; is {folder.parent} full?"
                ) from None
    return sorted(snapshots, key=lambda snapshot: snapshot.started)
