"""The host's C library, for the system calls that Python does not offer."""

import ctypes
import os
from typing import IO

_MFD_CLOEXEC = 1

LIBC = ctypes.CDLL(None, use_errno=True)
LIBC.ptrace.argtypes = (ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p)
LIBC.ptrace.restype = ctypes.c_long


def checked(result: int) -> int:
    if result == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def memory_file() -> IO[bytes]:
    """conda's Python is built without `os.memfd_create`."""
    return open(checked(LIBC.memfd_create(b"linkspec", _MFD_CLOEXEC)), "w+b")


def ptrace(request: int, pid: int = 0, address: int = 0, data: int = 0) -> None:
    checked(LIBC.ptrace(request, pid, address, data))
