"""Reading, copying and removing untrusted files.

Every name is opened from its folder's descriptor and no symbolic link is followed, so nothing in
a folder can lead outside it. A pipe is never waited for, and sizes are checked before reading.
"""

import contextlib
import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

DEEPEST = 64
_ENTRY_BYTES = 1024
"""The size that is charged for an empty file, which costs the kernel about this much."""
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL


class TooBig(Exception):
    """A folder is larger, or nested more deeply, than is allowed."""


@contextlib.contextmanager
def opened(name: str | Path, folder: int | None = None, flags: int = _READ) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o600, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def read_file(folder: int, name: str, most: int) -> bytes | None:
    """Read a regular file of at most `most` bytes beneath `folder`. Otherwise return None."""
    parts = PurePosixPath(name).parts
    if not parts or {"/", ".."} & set(parts):
        return None
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        for part in parts:
            folder = stack.enter_context(opened(part, folder, os.O_PATH | os.O_NOFOLLOW))
        status, itself = os.fstat(folder), f"/proc/self/fd/{folder}"
        if stat.S_ISREG(status.st_mode) and status.st_size <= most:
            if not status.st_mode & stat.S_IRUSR:
                os.chmod(itself, 0o600)  # It was made by open(O_CREAT) with no mode.
            return os.read(stack.enter_context(opened(itself, None, os.O_RDONLY)), status.st_size)
    return None


def make_folder(name: str, parent: int, owner: int | None = None) -> None:
    os.mkdir(name, dir_fd=parent)
    os.chmod(name, 0o755, dir_fd=parent)
    if owner:
        os.chown(name, owner, owner, dir_fd=parent)


def copy_folder(
    source: int,
    target: int,
    budget: int,
    owner: int | None = None,
    leave_out: Callable[[int], bool] = lambda _: False,
    depth: int = 0,
) -> int:
    """Copy folders, regular files and symbolic links. Return what is left of `budget` bytes."""
    for name in os.listdir(source):
        status = os.lstat(name, dir_fd=source)
        budget -= _ENTRY_BYTES + (status.st_size if stat.S_ISREG(status.st_mode) else 0)
        if budget < 0 or depth > DEEPEST:
            raise TooBig
        if stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(name, dir_fd=source), name, dir_fd=target)
        elif stat.S_ISDIR(status.st_mode):
            with opened(name, source) as old:
                if leave_out(old):
                    continue
                make_folder(name, target, owner)
                with opened(name, target) as new:
                    budget = copy_folder(old, new, budget, owner, leave_out, depth + 1)
        elif stat.S_ISREG(status.st_mode):
            with opened(name, source) as old, opened(name, target, _CREATE) as new:
                _copy_file(old, new, status, owner)
    return budget


def _copy_file(old: int, new: int, status: os.stat_result, owner: int | None) -> None:
    left = status.st_size
    while left and (sent := os.sendfile(new, old, None, left)):
        left -= sent
    os.fchmod(new, 0o755 if status.st_mode & 0o111 else 0o644)
    os.utime(new, ns=(status.st_atime_ns, status.st_mtime_ns))  # make compares these times.
    if owner:
        os.fchown(new, owner, owner)


def measure(folder: int, budget: int, depth: int = 0) -> int:
    """Return what is left of `budget` bytes after counting a folder, which may be changing.

    Raises TooBig if the budget runs out, or if an entry cannot be read."""
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                status = entry.stat(follow_symlinks=False)
                budget -= max(_ENTRY_BYTES, status.st_blocks * 512)
                if budget < 0 or depth > DEEPEST:
                    raise TooBig
                if stat.S_ISDIR(status.st_mode):
                    with opened(entry.name, folder, _READ | os.O_DIRECTORY) as inner:
                        budget = measure(inner, budget, depth + 1)
            except PermissionError:
                raise TooBig from None
            except OSError:
                continue
    return budget


def regular_files(root: Path) -> Iterator[Path]:
    """Yield the files of a folder that `copy_folder` made, which holds no pipe or device."""
    paths = (Path(parent, name) for parent, _, names in os.walk(root) for name in names)
    return (path for path in paths if not path.is_symlink())


def drop_outward_links(root: Path) -> None:
    for parent, folders, files in os.walk(root):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() and (
                path.readlink().is_absolute()
                or not Path(os.path.realpath(path)).is_relative_to(root)
            ):
                path.unlink()


def remove_folder(path: Path) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # chmod and rm cope with any depth and any modes, and follow no symbolic link.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], capture_output=True)
