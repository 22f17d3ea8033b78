"""Records which files outside the build folder a case's checks read or searched for.

The result cache uses an entry only while those files are unchanged.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from linkspec import STARTED

# File times come from a clock that lags by a tick, and some file systems keep only whole seconds.
_TICK, _SECOND = 20_000_000, 1_000_000_000


@dataclass
class Consulted:
    stamps: dict[str, str] = field(default_factory=dict)
    is_settled: bool = True
    """Whether the stamps describe what was read: no file has changed since linkspec started."""

    def add(self, path: str) -> None:
        self.stamps[path], changed = _look(path)
        margin = _TICK if changed % _SECOND else 2 * _SECOND
        self.is_settled &= changed + margin < STARTED


_current: ContextVar[Consulted | None] = ContextVar("consulted", default=None)


@contextmanager
def recording() -> Iterator[Consulted]:
    token = _current.set(consulted := Consulted())
    try:
        yield consulted
    finally:
        _current.reset(token)


def consult(path: Path, folder: Path) -> None:
    """Record a file that is about to be read, unless it lies in the build folder `folder`."""
    if (consulted := _current.get()) is None:
        return
    inside = os.path.join(folder, "")
    if not f"{path}/".startswith(inside):
        consulted.add(str(path))
    elif not f"{os.path.normpath(path)}/".startswith(inside):
        # From another build folder, the same path may lead to another file.
        consulted.is_settled = False


def stamp(path: str) -> str:
    return _look(path)[0]


def _look(path: str) -> tuple[str, int]:
    """Return a file's stamp and its ctime, which unlike the mtime no program can set back."""
    try:
        found = os.stat(path)
    except OSError as error:
        return f"error {error.errno}", 0
    if stat.S_ISDIR(found.st_mode):
        return "folder", 0
    return f"{found.st_dev} {found.st_ino} {found.st_size} {found.st_ctime_ns}", found.st_ctime_ns
