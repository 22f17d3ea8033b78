"""The cache on disk: values under the hash of whatever decides them.

Runs share it with no lock. An entry appears in one rename, and starts with its own checksum, so
one that is half written or damaged is only a miss. So is a cache that cannot be written.
"""

import contextlib
import hashlib
import json
import os
import tempfile
from pathlib import Path

import platformdirs

LAYOUT = "v1"
"""Changes whenever the meaning of a key or an entry does."""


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


def fetch(key: str) -> bytes | None:
    try:
        checksum, _, value = _entry(key).read_bytes().partition(b"\n")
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
