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
from pathlib import Path

from linkspec.toolchain.files import read_regular_file, write_file

LAYOUT = "v1"
"""Changes whenever the meaning of a key or an entry does."""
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
    import platformdirs  # An audit has no use for it.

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
        if len(value) > 4 * _BLOCK or key.endswith("0"):  # Small ones look once in 16 times.
            _trim(Path(folder))
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _trim(folder: Path) -> None:
    """Keep the entries that were used most recently. That also removes drafts of killed runs."""
    room = LIMIT // _FOLDERS
    files = [(path, path.lstat()) for path in folder.iterdir()]
    for path, status in sorted(files, key=lambda file: -max(file[1].st_atime, file[1].st_mtime)):
        if (size := status.st_size + _BLOCK) <= room:
            room -= size
        elif not stat.S_ISDIR(status.st_mode):
            path.unlink(missing_ok=True)
