"""Names each submission, and computes a digest that changes whenever the submission does."""

import hashlib
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linkspec.grade.assignment import ends_with
from linkspec.grade.score import Grade
from linkspec.sandbox.limits import BUILD_LIMITS


@dataclass(frozen=True)
class Submission:
    name: str
    """The name in the reports. A student may have chosen it, so it is never used as a path or as
    markup."""
    path: Path
    digest: str
    place: str
    """Its path relative to the grades folder, by which a later run recognises it."""
    typed: str
    """Its path as the user gave it."""

    @property
    def slug(self) -> str:
        return slug_of(self.name)


def slug_of(name: str) -> str:
    """Turn a name into one that is safe in paths and URLs. Different names give different slugs."""
    plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII).lstrip(".-")[:80]
    suffix = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
    return plain if plain == name else f"{plain}-{suffix}"


def find_submissions(
    paths: Sequence[Path], out: Path, earlier: Sequence[Grade] = ()
) -> list[Submission]:
    """Name the submissions. Each keeps the name that it already has in the grades folder.

    A new one is named after its file or folder. Where such names repeat, the path from the
    submissions' common folder is used."""
    distinct = {_real(Path(os.path.abspath(path))): path for path in paths}.values()
    typed = {Path(os.path.abspath(path)): str(path) for path in distinct}
    home = Path(os.path.abspath(out))
    wanted = [path for path in typed if path != home]
    places = {g.name: Path(os.path.normpath(home / g.path)) if g.path else None for g in earlier}
    names = {place: name for name, place in places.items() if place and os.path.lexists(place)}
    # If a graded submission has moved, give its row to the only path that ends in its name.
    for name in sorted(places.keys() - set(names.values()), key=len, reverse=True):
        matches = [path for path in wanted if path not in names and ends_with(path, name)]
        if len(matches) == 1:
            names[matches[0]] = name
    same = {_real(place): name for place, name in names.items()}
    names |= {path: same[_real(path)] for path in wanted if _real(path) in same}
    everybody = dict.fromkeys((*names, *wanted))
    uses = Counter(path.name for path in everybody)
    common = os.path.commonpath([path.parent for path in everybody]) if everybody else ""
    for path in (path for path in wanted if path not in names):
        name = os.path.relpath(path, common) if uses[path.name] > 1 else path.name or "root"
        names[path] = str(path) if name in places or name in names.values() else name
    return [
        Submission(
            names[path], path, digest_of(path, out), os.path.relpath(path, home), typed[path]
        )
        for path in wanted
    ]


def _real(path: Path) -> Path:
    """Resolve only the folder, since two students' files may be links to one program."""
    return Path(os.path.realpath(path.parent), path.name)


def digest_of(path: Path, out: Path) -> str:
    """Return a digest of a submission. The grades folder `out` may lie within it, and is
    skipped."""
    total, room = hashlib.sha256(), BUILD_LIMITS.disk_mb << 20
    root = Path(os.path.realpath(path))
    for file in _files(root, os.path.realpath(out)):
        try:
            status = file.lstat()
            content: object = os.readlink(file) if stat.S_ISLNK(status.st_mode) else None
            # A submission over the size limit is rejected anyway, so its contents are not read.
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
