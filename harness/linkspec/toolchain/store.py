"""The cache on disk: values under the hash of whatever decides them.

Runs share it with no lock. An entry appears in one rename, and starts with its own checksum, so
one that is half written or damaged is only a miss. So is a cache that cannot be written. Entries
are spread evenly over folders, each of which keeps to its share of the size limit.
"""

import contextlib
import hashlib
import json
import os
import stat
import tempfile
from pathlib import Path

import platformdirs

LAYOUT = "v1"
"""Changes whenever the meaning of a key or an entry does."""
LIMIT = 1 << 30
_FOLDERS = 256
_BLOCK = 4096


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("LINKSPEC_CACHE") or platformdirs.user_cache_path("linkspec"))


def _entry(key: str) -> Path:
    return cache_folder() / LAYOUT / key[:2] / key[2:]


def _checksum(key: str, value: bytes) -> bytes:
    return digest_bytes(key.encode() + value).encode()


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK)


def fetch(key: str) -> bytes | None:
    try:
        with open(_entry(key), "rb", opener=_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > LIMIT // _FOLDERS:
                return None
            checksum, _, value = file.read().partition(b"\n")
    except OSError:
        return None
    return value if checksum == _checksum(key, value) else None


def keep(key: str, value: bytes) -> None:
    entry = _entry(key)
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=entry.parent, prefix=".draft-")
        try:
            with open(descriptor, "wb") as file:
                file.write(_checksum(key, value) + b"\n" + value)
            os.replace(draft, entry)
        finally:
            Path(draft).unlink(missing_ok=True)
        if len(value) > 4 * _BLOCK or key.endswith("0"):  # Small ones look once in 16 times.
            _trim(entry.parent)


def _trim(folder: Path) -> None:
    """Keep the entries that were used most recently. That also removes drafts of killed runs."""
    room = LIMIT // _FOLDERS
    files = [(path, path.lstat()) for path in folder.iterdir()]
    for path, status in sorted(files, key=lambda file: -max(file[1].st_atime, file[1].st_mtime)):
        if (size := status.st_size + _BLOCK) <= room:
            room -= size
        elif not stat.S_ISDIR(status.st_mode):
            path.unlink(missing_ok=True)
