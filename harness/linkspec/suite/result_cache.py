"""A cache of passing results, so that an unchanged output is not audited again.

The linker always links and answers its probes, and the program always runs on the real CPU. The
cache saves only the plan, the audit and the emulated run. It keeps only results with no finding, so
anything wrong or doubtful is worked out afresh each time.
"""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pydantic import TypeAdapter

import linkmodel
import linkspec
from linkspec.judge.case import Case
from linkspec.judge.examine import AnyExamination, CaseJudgement
from linkspec.report.result import Result
from linkspec.results import Code, Verdict
from linkspec.run.native.process import run_natively
from linkspec.run.subject import Subject, launching
from linkspec.run.trace import Trace
from linkspec.spec.format import Run
from linkspec.toolchain import store
from linkspec.toolchain.build import Build
from linkspec.toolchain.consulted import Consulted, stamp
from linkspec.toolchain.files import read_regular_file
from linkspec.toolchain.links import Link

_LIBRARIES = ("capstone", "lief", "numpy", "pydantic", "pydantic_core", "unicorn", "yaml")
# The real loader reads these, and the emulated one does not.
_LOADER_SETTINGS = ("/etc/ld.so.cache", "/etc/ld.so.preload")

Answers = Mapping[str, str | None]


@dataclass(frozen=True)
class _Entry:
    result: Result
    answers: Answers
    files: Mapping[str, str]
    """The stamps of the files outside the build folder that the checks read."""
    behaviour: str | None
    """A digest of how the program ended and what it printed."""


_ENTRY = TypeAdapter(_Entry)


@cache
def own_state() -> str | None:
    """Return a digest of linkspec and its dependencies, or None if any changed since start-up."""
    files = Consulted()
    for package in (linkmodel, linkspec):
        for folder, _, names in os.walk(package.__path__[0]):
            for name in (name for name in names if name.endswith(".py")):
                files.add(os.path.join(folder, name))
    origins = (found.origin for name in _LIBRARIES if (found := find_spec(name)))
    for path in (sys.executable, *filter(None, origins), *_LOADER_SETTINGS):
        files.add(path)
    state = store.digest(sorted(files.stamps.items()), sys.version, sys.flags.optimize, os.uname())
    return state if files.is_settled else None


@dataclass
class ResultCache:
    """The cached result of one case."""

    case: Case
    inputs: object
    """Whatever else the result depends on, as JSON data: the spec's text, variants and seed, and
    whether pictures are wanted."""
    recalled: Result | None = None
    _key: str | None = None

    def recall(self, build: Build, links: Mapping[str, Link]) -> CaseJudgement | None:
        """Look up the result. Call this after the links are made, and before anything is run."""
        self._key = self._key_of(build, links)
        if not self._key or not (stored := store.fetch(self._key)):
            return None
        entry = _ENTRY.validate_python(json.loads(stored))
        if (
            all(stamp(path) == then for path, then in entry.files.items())
            and all(self.case.answers(choice) == then for choice, then in entry.answers.items())
            and self._behaviour_now(entry.answers, build) == entry.behaviour
        ):
            self.recalled = entry.result
            return CaseJudgement(reasons=entry.result.reasons)
        return None

    def keep(self, result: Result, found: AnyExamination, asked: Answers, read: Consulted) -> None:
        """Store the result, if it is clean and everything that it depends on is known."""
        run = found.spec.run
        asks_the_kernel = run and (run.pages or run.rebind)
        is_clean = result.verdict in (Verdict.PASS, Verdict.PARTIAL)
        # The result of a link with unknowns may rest on control links, which the key lacks.
        is_unsure = result.has(Code.UNCONFIRMED_RUN, Code.UNBLAMED_FINDING)
        is_plain = is_clean and not is_unsure and not asks_the_kernel
        if self._key and is_plain and read.is_settled and all(asked.values()):
            behaviour = _behaviour(found.trace) if found.trace and run and not run.board else None
            entry = _Entry(replace(result, id="", again=""), asked, read.stamps, behaviour)
            store.keep(self._key, json.dumps(entry, default=vars).encode())

    def _key_of(self, build: Build, links: Mapping[str, Link]) -> str | None:
        """Return the cache key, or None if the result cannot be cached.

        A refused link is never cached, because judging it takes further control links."""
        if any(link.output is None or link.damaged for link in links.values()):
            return None
        try:
            if not (state := own_state()) or (files := _contents(build.folder)) is None:
                return None
        except (OSError, RecursionError):  # The linker may have done anything to its folder.
            return None
        made = [(k.step.arguments, store.digest_bytes(k.output or b"")) for k in links.values()]
        case = self.case
        tools = case.linker.name, case.compiler.arch_name, case.native
        return store.digest("pass", state, self.inputs, tools, made, files)

    def _behaviour_now(self, answers: Answers, build: Build) -> str | None:
        spec = self.case.spec.under(lambda choice: answers[choice] or "")
        run = spec.run if spec else None
        # Firmware has no native run to repeat.
        return _run_again(run, build) if run and not run.board else None


def _run_again(run: Run, build: Build) -> str:
    subject = Subject(build.folder, build.steps[-1].output, {}, lambda *_: None)
    with launching(run, subject) as launch:
        return _behaviour(run_natively(launch))


def _behaviour(trace: Trace) -> str:
    return store.digest(str(trace.ending), store.digest_bytes(trace.stdout))


def _contents(folder: Path | str) -> list[tuple[str, int, object]] | None:
    """List each file's name, mode and digest. Return None if any is not a file or a folder."""
    listing: list[tuple[str, int, object]] = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        contents: object
        if entry.is_dir(follow_symlinks=False):
            contents = _contents(entry.path)
        else:
            data = read_regular_file(entry.path)
            contents = None if data is None else store.digest_bytes(data)
        if contents is None:
            return None
        listing.append((entry.name, entry.stat().st_mode, contents))
    return listing
