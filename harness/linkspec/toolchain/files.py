"""Reads and writes the small files of a case, of which a run has thousands.

These functions use the system calls directly, since `pathlib` and buffering would cost more than
the calls do.
"""

import os
import stat

LARGEST_OUTPUT = 256 << 20


def read_regular_file(path: str | os.PathLike[str], largest: int = LARGEST_OUTPUT) -> bytes | None:
    """Return a file's contents, or None if it is missing, too large or not a regular file.

    A symbolic link could name any file of the host, and reading a pipe might never end."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > largest:
            return None
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


def write_file(path: str, data: bytes, flags: int = os.O_TRUNC, mode: int = 0o666) -> None:
    """Write a file, and create its folders if they are missing."""
    flags |= os.O_WRONLY | os.O_CREAT
    try:
        descriptor = os.open(path, flags, mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        descriptor = os.open(path, flags, mode)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)
