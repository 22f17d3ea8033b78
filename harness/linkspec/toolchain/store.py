"""The on-disk cache, which stores each value under a hash of all that it depends on.

Runs share it without a lock. An entry is created by one rename and starts with its own checksum, so
a half-written or damaged entry is only a miss. A cache that cannot be written is ignored. Entries
are spread evenly over folders, each of which keeps to its share of the size limit.
"""

import contextlib
import hashlib
import json
import os
import stat
from pathlib import Path

from linkspec.toolchain.files import read_regular_file, write_file

LAYOUT = "v1"
"""The cache's version. Change it whenever the meaning of a key or an entry changes."""
LIMIT = 1 << 30
_VARIABLE = "LINKSPEC_CACHE"
_FOLDERS = 256
_BLOCK = 4096


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def cache_folder() -> Path:
    if chosen := os.environ.get(_VARIABLE):
        return Path(chosen)
    import platformdirs  # Imported late, because an audit does not need it.

    return platformdirs.user_cache_path("linkspec")


def _entry(key: str) -> str:
    return f"{os.environ.get(_VARIABLE) or cache_folder()}/{LAYOUT}/{key[:2]}/{key[2:]}"


def _checksum(key: str, value: bytes) -> bytes:
    return digest_bytes(key.encode() + value).encode()


def fetch(key: str) -> bytes | None:
    try:
        stored = read_regular_file(_entry(key), LIMIT // _FOLDERS) or b""
    except OSError:
        return None
    checksum, _, value = stored.partition(b"\n")
    return value if checksum == _checksum(key, value) else None


def keep(key: str, value: bytes) -> None:
    folder = os.path.dirname(entry := _entry(key))
    draft = f"{folder}/.draft-{os.urandom(8).hex()}"
    try:
        write_file(draft, _checksum(key, value) + b"\n" + value, os.O_EXCL, 0o600)
        os.replace(draft, entry)
        # For small entries, trim only one time in 16.
        if len(value) > 4 * _BLOCK or key.endswith("0"):
            _trim(Path(folder))
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _trim(folder: Path) -> None:
    """Keep only the most recently used entries. This also removes drafts that killed runs left."""
    room = LIMIT // _FOLDERS
    files = [(path, path.lstat()) for path in folder.iterdir()]
    for path, status in sorted(files, key=lambda file: -max(file[1].st_atime, file[1].st_mtime)):
        if (size := status.st_size + _BLOCK) <= room:
            room -= size
        elif not stat.S_ISDIR(status.st_mode):
            path.unlink(missing_ok=True)
