"""Tells a full disk from a faulty linker.

On a full disk a linker fails, crashes or writes half an output, which it then often removes. So
some free space afterwards proves nothing: there must be more than the link could have needed.
"""

import errno
import os
import tempfile
from pathlib import Path

SPARE_BYTES = 16 << 20
_SPARE_FILES = 16
_FULL = (errno.ENOSPC, errno.EDQUOT)


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _FULL


def require_disk_space(folder: Path, size: int = 0, said: str = "") -> None:
    """Raise OSError if the disk may have been full during a link.

    `size` is how much the link may have written in `folder`, and `said` is its error message."""
    number = next((number for number in _FULL if os.strerror(number) in said), None)
    if number := number or _shortage(folder, size):
        raise OSError(number, os.strerror(number), str(folder))


def _shortage(folder: Path, size: int) -> int | None:
    try:
        disk = os.statvfs(folder)  # A file system that has no such limit gives a total of 0.
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < SPARE_BYTES + size:
            return errno.ENOSPC
        if disk.f_files and disk.f_favail < _SPARE_FILES:
            return errno.ENOSPC
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:  # Only this shows a quota.
            file.write(b"\0")
    except OSError as error:
        return error.errno if is_disk_full(error) else None
    return None
