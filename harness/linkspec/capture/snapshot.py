"""One link as a shim recorded it, and its files as they were then."""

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
    """Holds the copies."""
    started: int
    """In nanoseconds."""
    directory: str
    linker: tuple[str, ...]
    arguments: tuple[str, ...]
    code: int
    """The exit status, or minus the signal."""
    obstacle: str
    """Why its ending says nothing about the linker, if that is so."""
    inputs: Kept
    output_name: str
    output: str | None
    """The name of its copy. None if the link wrote none."""
    library_path: str = ""
    """LD_LIBRARY_PATH, in which GNU ld looks for what libraries need."""
    program: str = ""
    """The linker's path, with every symbolic link followed."""
    lto_prefix: str = ""
    """How the paths start of what gcc generated, if the link had it do so."""
    is_output_impossible: bool = False
    """It is a folder, or its folder does not exist."""

    @property
    def finished(self) -> Finished:
        """What the linker printed went to the build, and is not known."""
        return Finished(*status_and_signal(self.code), b"", b"")

    def read(self, path: Path) -> bytes | None:
        """A file that was not copied serves only if it has not changed since the link began."""
        key = key_of(self.directory, str(path))
        if key in self.inputs:
            copy = self.inputs[key]
            return None if copy is None else self._read_copy(copy, path.name)
        data = read_from_disk(path)  # First, since the build may still be running.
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
    """Those that are new, in the order in which the links began."""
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
