"""Many spec files with many linkers: finding the tools once, and a result for every pair."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.formats.read_elf import load_reader
from linkspec.dialect.probe import Probes
from linkspec.judge.case import Case, Judgement, judge
from linkspec.judge.workers import Item, Lost, Value, Workers
from linkspec.known.book import Book, Source, Toolchain
from linkspec.known.excuse import excuse, is_known
from linkspec.report.record import UNKNOWN, LinkerRecord, Report, Shard
from linkspec.report.result import Result, Verdict
from linkspec.report.sketch import sketch
from linkspec.spec.discover import SpecFile
from linkspec.spec.load import SpecError, load_spec
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.identity import ask_version, marks_in, program_files, stamps, tool_versions
from linkspec.toolchain.linker import DEFAULT_SECONDS, find_linker

# Each link and run has its own limit. This one catches a fault of ours, so it allows for a case
# in which the linker is slow at every step, probe and control.
_LINKS_A_CASE = 30


@dataclass(frozen=True)
class Settings:
    linkers: Sequence[str] = ("ld",)
    cc: str = "gcc"
    arch: str = "x86_64"
    seconds: float = DEFAULT_SECONDS
    """For one link."""
    pins: Mapping[str, str] = field(default_factory=dict)
    again: tuple[str, ...] = ()
    """The options, besides the linker, that it takes to run a case again."""
    known: Sequence[Source] = ()
    is_thorough: bool = False
    """Go on to a case's later links after any finding, as if it were known."""
    seed: str = ""
    pictures: bool = False


class Job(NamedTuple):
    spec: SpecFile
    linker: str


class Suite:
    """`scratch` holds the build folders and the probes' answers. Several processes may share it."""

    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings, self.scratch = settings, scratch
        self.probes: dict[str, Probes] = {}
        self.unusable: dict[str, MissingTool | BuildError] = {}
        """By linker: why none of its cases can be judged."""
        self._stamps: dict[str, dict[str, tuple[int, ...]]] = {}
        try:
            if settings.arch not in ARCHES:
                raise BuildError(f"the CPU must be one of {', '.join(ARCHES)}, not {settings.arch}")
            compiler = find_compiler(settings.cc, ARCHES[settings.arch])
        except (MissingTool, BuildError) as problem:
            self.unusable = dict.fromkeys(settings.linkers, problem)
            return
        for name in settings.linkers:
            try:
                linker = find_linker(name, settings.seconds)
                self.probes[name] = Probes(linker, compiler, scratch, settings.pins)
                self._stamps[name] = stamps(linker)
            except (MissingTool, BuildError) as problem:
                self.unusable[name] = problem

    @cached_property
    def toolchains(self) -> dict[str, Toolchain]:
        return {
            name: Toolchain(
                probes.linker,
                ask_version(probes.linker),
                self.settings.arch,
                "clang" if "clang" in probes.compiler.version else "gcc",
            )
            for name, probes in self.probes.items()
        }

    def workers(self, jobs: int) -> Workers[Job, Result]:
        books = {name: Book(self.settings.known, t) for name, t in self.toolchains.items()}
        return self.pool(partial(self._run, books), jobs)

    def pool(self, function: Callable[[Item], Value], jobs: int) -> Workers[Item, Value]:
        load_reader()  # Once, not in each worker.
        return Workers(function, jobs, max(120, _LINKS_A_CASE * self.settings.seconds))

    def result(self, job: Job, value: Result | Lost) -> Result:
        if isinstance(value, Result):
            return value
        reasons = (f"linkspec itself failed: {value.why}", *value.traceback.splitlines()[-12:])
        return self.report(job, Judgement(Verdict.ERROR, reasons=reasons))

    def _run(self, books: Mapping[str, Book], job: Job) -> Result:
        try:
            spec = load_spec(job.spec.path, self.settings.seed)
        except SpecError as error:
            problems = tuple(map(str, error.problems))
            return self.report(job, Judgement(Verdict.ERROR, reasons=problems))
        if job.linker in self.unusable:
            reasons = (str(self.unusable[job.linker]),)
            return self.report(job, Judgement(Verdict.SKIP, reasons=reasons), spec.title, spec.rule)
        probes, entries = self.probes[job.linker], books[job.linker].entries(job.spec)
        asked: dict[str, str | None] = {}
        case = Case(
            spec,
            probes.linker,
            probes.compiler,
            lambda choice: asked.setdefault(choice, probes.answer(choice).value),
            is_known=lambda finding: self.settings.is_thorough or is_known(entries, finding),
        )
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            judgement = judge(case, Path(folder))
            found = judgement.examination
            pictures = sketch(found) if found and self.settings.pictures else None
        if changed := self._changed_files(job.linker):
            reasons = (f"the linker changed during the run: {', '.join(changed)}",)
            judgement = Judgement(Verdict.ERROR, reasons=reasons)
        result = replace(
            self.report(job, judgement, spec.title, spec.rule),
            unanswered=tuple(sorted(choice for choice, answer in asked.items() if not answer)),
            pictures=pictures,
        )
        return excuse(result, entries, found.seen.disagreements if found else ())

    def _changed_files(self, linker: str) -> list[str]:
        now = stamps(self.probes[linker].linker)
        return [path for path, stamp in self._stamps[linker].items() if now.get(path) != stamp]

    def record(self, results: Sequence[Result], shard: Shard | None = None) -> Report:
        linkers = {}
        for name, toolchain in self.toolchains.items():
            own = [result for result in results if result.linker == name]
            dialect = {choice: UNKNOWN for result in own for choice in result.unanswered}
            dialect |= {c: answer for result in own for c, answer in result.dialect.items()}
            linkers[name] = LinkerRecord(
                command=toolchain.linker.words,
                files=program_files(toolchain.linker),
                unchanged=not self._changed_files(name),
                version=toolchain.version,
                marks=tuple(sorted({mark for result in own for mark in result.marks})),
                dialect=dict(sorted(dialect.items())),
            )
        tools = tool_versions(next((probes.compiler for probes in self.probes.values()), None))
        return Report(results, tools, linkers, self.settings.seed, self.settings.pins, shard)

    def report(
        self, job: Job, judgement: Judgement, title: str = "", rule: str | None = None
    ) -> Result:
        found = judgement.examination
        audits = list(found.audits.values()) if found else []
        outputs = [link.output or b"" for link in found.links.values()] if found else []
        path = job.spec.path
        shown = os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
        again = ["linkspec", "run", shown, "--linker", job.linker, *self.settings.again]
        return Result(
            id=job.spec.id,
            linker=job.linker,
            arch=self.settings.arch,
            verdict=judgement.verdict,
            findings=judgement.findings,
            reasons=judgement.reasons,
            notes=tuple(dict.fromkeys(found.seen.notes)) if found else (),
            title=title,
            rule=rule,
            again=shlex.join(again),
            dialect=judgement.dialect,
            checked=sum(audit.checked for audit in audits),
            unchecked=sum(sum(audit.unchecked.values()) for audit in audits),
            marks=tuple(sorted({mark for output in outputs for mark in marks_in(output)})),
        )
