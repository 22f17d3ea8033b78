"""What was handed in: a name for each, and a digest that changes whenever it does."""

import hashlib
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linkspec.sandbox.limits import BUILD_LIMITS


@dataclass(frozen=True)
class Submission:
    name: str
    """A student may have chosen it, so it is text, and never a path or markup."""
    path: Path
    digest: str

    @property
    def slug(self) -> str:
        """Safe as a file's name and in a URL, and different for different names."""
        plain = re.sub(r"[^\w.-]", "_", self.name, flags=re.ASCII).lstrip(".-")[:80]
        suffix = hashlib.sha256(os.fsencode(self.name)).hexdigest()[:8]
        return plain if plain == self.name else f"{plain}-{suffix}"


def find_submissions(paths: Sequence[Path], out: Path) -> list[Submission]:
    """Each goes by its own name, or, where names repeat, by its path from their common folder."""
    given = dict.fromkeys(Path(os.path.abspath(path)) for path in paths)
    wanted = [path for path in given if path != Path(os.path.abspath(out))]
    uses = Counter(path.name for path in wanted)
    common = os.path.commonpath([path.parent for path in wanted]) if wanted else ""
    names = {p: os.path.relpath(p, common) if uses[p.name] > 1 else p.name for p in wanted}
    return [Submission(name or "root", p, digest_of(p, out)) for p, name in names.items()]


def digest_of(path: Path, out: Path) -> str:
    """`out` is left out, for a student who grades the folder that holds it."""
    total, room = hashlib.sha256(), BUILD_LIMITS.disk_mb << 20
    root = Path(os.path.realpath(path))
    for file in _files(root, os.path.realpath(out)):
        try:
            status = file.lstat()
            content: object = os.readlink(file) if stat.S_ISLNK(status.st_mode) else None
            # Beyond the limit it is refused for its size, whatever it holds.
            if stat.S_ISREG(status.st_mode) and (room := room - status.st_size) >= 0:
                with file.open("rb") as opened:
                    content = hashlib.file_digest(opened, "sha256").hexdigest()
            state = (status.st_mode, content)
        except OSError as error:
            state = (0, error.errno)
        total.update(ascii((path.name, str(file.relative_to(root)), state)).encode())
    return total.hexdigest()


def _files(root: Path, skipped: str) -> Iterator[Path]:
    waiting = [root]
    while waiting:
        yield (path := waiting.pop())
        if os.path.isdir(path) and not os.path.islink(path) and os.access(path, os.R_OK):
            waiting += sorted(inner for inner in path.iterdir() if str(inner) != skipped)
