"""The grades folder, which `--out` names: its reports, gradebook, seeds and journal of outcomes.

An outcome is stored under a digest of all that it depends on. So an interrupted run loses nothing,
and a stale outcome is never used after a submission, a case, the seed or linkspec has changed.
"""

import contextlib
import fcntl
import json
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from linkspec.grade.gradebook import Gradebook
from linkspec.grade.outcome import CaseOutcome
from linkspec.grade.submissions import Submission
from linkspec.report.files import write_report
from linkspec.report.text import abridged
from linkspec.shipped import PACKAGES
from linkspec.toolchain.store import digest, digest_bytes

_LINE = TypeAdapter(tuple[str, CaseOutcome])
_NAMES = TypeAdapter(list[str])
_SEEDS = TypeAdapter(dict[str, tuple[str, str]])


class UnusableFolder(Exception):
    """A folder cannot be used for marks, a kit or kept files."""


def new_seed() -> str:
    return secrets.token_hex(16)


def own_digest() -> str:
    """A digest of linkspec's code, so that outcomes are judged again after a check is fixed."""
    files = (path for root in PACKAGES.values() for path in sorted(root.rglob("*.py")))
    return digest([digest_bytes(path.read_bytes()) for path in files])


class GradesFolder:
    def __init__(self, out: Path) -> None:
        self.out, self.progress = out, out / ".progress"

    def seeds(self, submissions: Sequence[Submission], asked: str | None) -> dict[str, str]:
        """Return each submission's seed, by name.

        A new or changed submission gets a fresh seed, because its author may have seen the old
        inputs on a page, and could replay the outputs."""
        path, fresh = self.progress / "seeds.json", new_seed()
        try:
            known = _SEEDS.validate_python(json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError):
            known = {}
        for submission in submissions:
            was, seed = known.get(submission.name, (None, fresh))
            seed = seed if was == submission.digest else fresh
            known[submission.name] = submission.digest, seed if asked is None else asked
        write_report(path, json.dumps(known, indent=1))
        return {submission.name: known[submission.name][1] for submission in submissions}

    def outcomes(self, submission: Submission) -> dict[str, CaseOutcome]:
        """Read a submission's stored outcomes, by key. A line that was cut short is skipped."""
        found = {}
        with contextlib.suppress(FileNotFoundError):
            for line in self._journal(submission).read_bytes().splitlines():
                with contextlib.suppress(ValueError):
                    key, outcome = _LINE.validate_python(json.loads(line))
                    found[key] = outcome
        return found

    def keep(self, submission: Submission, key: str, outcome: CaseOutcome) -> None:
        with self._journal(submission).open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps([key, outcome], default=vars))

    def gradebook(self) -> Gradebook:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return Gradebook.loads((self.progress / "gradebook.json").read_bytes())
        try:
            return Gradebook.from_report((self.out / "grades.json").read_bytes())
        except FileNotFoundError:
            return Gradebook()
        except ValueError as error:
            raise UnusableFolder(f"cannot read {self.out / 'grades.json'}: {error}") from None

    def require_own(self, names: Iterable[str]) -> None:
        """Raise UnusableFolder if any of these files was written or edited by somebody else."""
        versions: dict[str, set[str]] = {}
        with contextlib.suppress(FileNotFoundError):
            for line in (self.progress / "written").read_text().splitlines():
                version, _, name = line.partition(" ")
                versions.setdefault(name, set()).add(version)
        published = self._published()

        def is_own(name: str) -> bool:
            path = self.out / name
            if name not in versions:  # Format 1 records only the names.
                return name in published
            return path.is_file() and digest_bytes(path.read_bytes()) in versions[name]

        if others := [name for name in names if (self.out / name).exists() and not is_own(name)]:
            raise UnusableFolder(
                f"linkspec would overwrite {abridged(others)} in {self.out}, which somebody else "
                "has written or edited. Move that elsewhere; the marks do not depend on it"
            )

    def publish(self, book: Gradebook, files: Iterable[tuple[str, str]]) -> None:
        """Write the reports. Each digest is recorded first, so that an interruption is harmless."""
        published = dict.fromkeys(self._published())
        write_report(self.progress / "gradebook.json", book.dumps())
        with (self.progress / "written").open("a", buffering=1) as written:
            for name, text in files:
                written.write(f"{digest_bytes(text.encode())} {name}\n")
                write_report(self.out / name, text)
                published[name] = None
        write_report(self.progress / "published.json", json.dumps(list(published)))

    def _published(self) -> list[str]:
        try:
            return _NAMES.validate_json((self.progress / "published.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return []

    def _journal(self, submission: Submission) -> Path:
        return self.progress / f"{submission.slug}.jsonl"


def require_empty(folder: Path) -> None:
    """Raise UnusableFolder unless the folder is new or empty. Hidden files do not count."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise UnusableFolder(f"{folder} is not a folder")
    if names := sorted(path.name for path in folder.glob("[!.]*")):
        complaint = f"{folder} has files that linkspec did not write ({abridged(names)})"
        raise UnusableFolder(f"{complaint}; name a new or empty folder")


@contextlib.contextmanager
def open_grades_folder(out: Path) -> Iterator[GradesFolder]:
    folder = GradesFolder(out)
    if not folder.progress.is_dir():
        require_empty(out)
    folder.progress.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder.progress / "lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise UnusableFolder(f"another run is writing to {out}") from None
        yield folder
