"""Which files outside its build folder a case's checks looked at, or looked for."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from linkspec import STARTED

# A file's time comes from a clock that lags, and some file systems keep only whole seconds.
_TICK, _SECOND = 20_000_000, 1_000_000_000


@dataclass
class Consulted:
    stamps: dict[str, str] = field(default_factory=dict)
    is_settled: bool = True
    """The stamps stand for what was read: none of the files has changed since linkspec started."""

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
    """Before the file is read. `folder` is the build folder."""
    if (consulted := _current.get()) is None:
        return
    inside = os.path.join(folder, "")
    if not f"{path}/".startswith(inside):
        consulted.add(str(path))
    elif not f"{os.path.normpath(path)}/".startswith(inside):
        consulted.is_settled = False  # From the next build folder it may lead elsewhere.


def stamp(path: str) -> str:
    return _look(path)[0]


def _look(path: str) -> tuple[str, int]:
    """A stamp, and the ctime, which unlike the mtime no program can set back."""
    try:
        found = os.stat(path)
    except OSError as error:
        return f"error {error.errno}", 0
    if stat.S_ISDIR(found.st_mode):
        return "folder", 0
    return f"{found.st_dev} {found.st_ino} {found.st_size} {found.st_ctime_ns}", found.st_ctime_ns
