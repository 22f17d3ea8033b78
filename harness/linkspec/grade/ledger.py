"""What an output folder remembers between runs: each submission's seed, and every outcome so far.

An outcome is filed under a key made of all that it depends on. So a run that was interrupted loses
nothing, and a change to a submission, a case, the seed or linkspec itself can only miss.
"""

import contextlib
import fcntl
import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

import linkmodel
import linkspec
from linkspec.grade.outcome import Outcome
from linkspec.grade.submissions import Submission
from linkspec.report.files import write_report
from linkspec.toolchain.store import digest, digest_bytes

_FOLDER = ".progress"
_LINE = TypeAdapter(tuple[str, Outcome])
_NAMES = TypeAdapter(set[str])
_SEEDS = TypeAdapter(dict[str, tuple[str, str]])


class FolderInUse(Exception):
    pass


def new_seed() -> str:
    return secrets.token_hex(16)


def own_digest() -> str:
    """Of linkspec's code, since a mended check must not leave its old verdicts standing."""
    roots = (Path(package.__file__ or "").parent for package in (linkmodel, linkspec))
    return digest([digest_bytes(p.read_bytes()) for r in roots for p in sorted(r.rglob("*.py"))])


class Ledger:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / _FOLDER

    def seeds(self, submissions: Sequence[Submission], asked: str | None) -> dict[str, str]:
        """By name. One that is new or has changed gets a seed that no earlier run has used: its
        author may have seen the old inputs on a page, and could replay the outputs."""
        path, fresh = self.folder / "seeds.json", new_seed()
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

    def outcomes(self, submission: Submission) -> dict[str, Outcome]:
        """By key. A line that an interruption cut short is passed over."""
        found = {}
        with contextlib.suppress(FileNotFoundError):
            for line in self._journal(submission).read_bytes().splitlines():
                with contextlib.suppress(ValueError):
                    key, outcome = _LINE.validate_python(json.loads(line))
                    found[key] = outcome
        return found

    def keep(self, submission: Submission, key: str, outcome: Outcome) -> None:
        with self._journal(submission).open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps([key, asdict(outcome)]))

    def published(self) -> set[str]:
        """The files that the last run wrote, from `out`."""
        try:
            return _NAMES.validate_json((self.folder / "published.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return set()

    def keep_published(self, names: Sequence[str]) -> None:
        write_report(self.folder / "published.json", json.dumps(names))

    def _journal(self, submission: Submission) -> Path:
        return self.folder / f"{submission.slug}.jsonl"


@contextlib.contextmanager
def open_ledger(out: Path) -> Iterator[Ledger]:
    ledger = Ledger(out)
    ledger.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (ledger.folder / "lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise FolderInUse(f"another run is writing to {out}") from None
        yield ledger
