"""The folder of `--out`: its reports, each submission's seed, and a journal of every outcome.

An outcome is stored under a digest of all that it depends on. So an interrupted run loses nothing,
and a stale outcome is never found after a submission, a case, the seed or linkspec has changed.
"""

import contextlib
import fcntl
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from linkspec.grade.outcome import CaseOutcome
from linkspec.grade.submissions import Submission
from linkspec.report.files import write_report
from linkspec.shipped import PACKAGES
from linkspec.toolchain.store import digest, digest_bytes

_LINE = TypeAdapter(tuple[str, CaseOutcome])
_NAMES = TypeAdapter(set[str])
_SEEDS = TypeAdapter(dict[str, tuple[str, str]])


class FolderInUse(Exception):
    pass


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
        """By name. A new or changed submission gets a fresh seed, because its author may have seen
        the old inputs on a page, and could replay the outputs."""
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
        """By key. A line that an interruption cut short is passed over."""
        found = {}
        with contextlib.suppress(FileNotFoundError):
            for line in self._journal(submission).read_bytes().splitlines():
                with contextlib.suppress(ValueError):
                    key, outcome = _LINE.validate_python(json.loads(line))
                    found[key] = outcome
        return found

    def keep(self, submission: Submission, key: str, outcome: CaseOutcome) -> None:
        with self._journal(submission).open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps([key, asdict(outcome)]))

    def published(self) -> set[str]:
        """The files that the last run wrote, from `out`."""
        try:
            return _NAMES.validate_json((self.progress / "published.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return set()

    def publish(self, files: Iterable[tuple[str, str]]) -> None:
        """The last run's other files are removed, as their marks may be stale."""
        written = []
        for name, text in files:
            write_report(self.out / name, text)
            written.append(name)
        for name in self.published() - set(written):
            (self.out / name).unlink(missing_ok=True)
        write_report(self.progress / "published.json", json.dumps(written))

    def _journal(self, submission: Submission) -> Path:
        return self.progress / f"{submission.slug}.jsonl"


@contextlib.contextmanager
def open_grades_folder(out: Path) -> Iterator[GradesFolder]:
    folder = GradesFolder(out)
    folder.progress.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder.progress / "lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise FolderInUse(f"another run is writing to {out}") from None
        yield folder
