"""Runs many specs with many linkers. The tools are found once, and each pair gets a result."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from linkmodel.arch import X32
from linkmodel.formats.elf.read import load_lief
from linkspec.judge.case import Case, judge
from linkspec.judge.examine import CaseJudgement
from linkspec.judge.probe import Probes
from linkspec.known.matching import KnownFailures, KnownSource, Toolchain, excuse, is_known
from linkspec.report.result import Report, Result, Shard, record_linker
from linkspec.results import Code, Finding
from linkspec.spec.address import split_address
from linkspec.spec.discover import Job, SpecFile
from linkspec.spec.format import Spec
from linkspec.spec.load import SpecError, foreign_spec, may_need_lief, parse_spec, read_text
from linkspec.suite.result_cache import ResultCache, own_state
from linkspec.suite.toolchains import OtherFormat, ToolFinder, Tools, Unusable
from linkspec.suite.workers import Item, Lost, Value, Workers
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.consulted import recording
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import HOST_ARCH, as_operand, as_typed, find_arch
from linkspec.toolchain.identity import ask_version, marks_in, stamps, tool_versions
from linkspec.toolchain.linker import DEFAULT_SECONDS, Linker, find_linker
from linkspec.toolchain.store import digest_bytes

# A case may take as long as this many links. Each link has its own time limit, so this one only
# catches a hang in linkspec. It allows for a linker that is slow at every step, probe and control
# link.
_LINKS_A_CASE = 30


@dataclass(frozen=True)
class Settings:
    linkers: Sequence[str] = ()
    """The linkers that the user named. With none, ELF uses `ld`, and Mach-O and PE each use an
    installed linker."""
    cc: str = "gcc"
    arch: str | None = None
    """The CPU that the user named. With none, ELF uses the host CPU, and a Mach-O or PE spec each
    CPU that it lists."""
    seconds: float = DEFAULT_SECONDS
    """The time limit for one link."""
    pins: Mapping[str, str] = field(default_factory=dict)
    again: tuple[str, ...] = ()
    """Further options that a command needs to run a case again."""
    known: Sequence[KnownSource] = ()
    is_thorough: bool = False
    """Whether to go on to a case's later links after any finding, and not only after a known
    one."""
    seed: str = ""
    pictures: bool = False
    uses_cache: bool = False
    """Whether an output that has passed before may skip the audit and the emulated run."""

    def tool_options(self) -> list[str]:
        """Return the command-line options for these settings, leaving out defaults."""
        words = [word for linker in self.linkers for word in ("--linker", linker)]
        given = {
            "--cc": self.cc != "gcc" and self.cc,
            "--arch": self.arch,
            "--seed": self.seed,
            "--timeout": self.seconds != DEFAULT_SECONDS and str(self.seconds),
        }
        return words + [word for name, value in given.items() if value for word in (name, value)]


def _toolchain_of(tools: Tools) -> Toolchain:
    linker, compiler = tools
    return Toolchain(linker, ask_version(linker), compiler.arch_name, compiler.family)


class Suite:
    """The tools of one run, and the means to judge a case with them.

    `scratch` holds the build folders and the probes' answers. Several processes may share it."""

    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings, self.scratch = settings, scratch
        self.linkers = tuple(dict.fromkeys(settings.linkers or ["ld"]))
        self.arch = settings.arch or HOST_ARCH
        self.probes: dict[str, Probes] = {}
        self.unusable: dict[str, MissingTool | BuildError] = {}
        """For each linker that cannot be used, the reason."""
        self.finder = ToolFinder(settings.cc, settings.seconds)
        self._foreign: dict[tuple[str, str, str | None], Tools | Unusable] = {}
        self._toolchain = cache(_toolchain_of)
        self._known = cache(partial(KnownFailures, settings.known))
        self._stamps: dict[str, dict[str, tuple[int, ...]]] = {}
        self._needs_lief = False
        self._program = as_typed("linkspec")
        try:
            if self.arch == X32:
                raise BuildError("no spec is built for x32; `linkspec audit` checks its links")
            compiler = find_compiler(settings.cc, find_arch(self.arch))
        except (MissingTool, BuildError) as problem:
            self.unusable = dict.fromkeys(self.linkers, problem)
            return
        for name in self.linkers:
            try:
                linker = find_linker(name, settings.seconds, compiler.arch)
                self.probes[name] = Probes(linker, compiler, scratch, settings.pins)
                self._stamps[name] = stamps(linker)
            except (MissingTool, BuildError) as problem:
                self.unusable[name] = problem

    def jobs(self, file: SpecFile, linker: str) -> list[Job]:
        """Return one job for each CPU on which the spec is to run."""
        spec, settings = foreign_spec(file, self.settings.seed), self.settings
        self._needs_lief = self._needs_lief or may_need_lief(file.path)
        if spec is None:
            return [Job(file, linker)]
        named = linker if settings.linkers else None
        jobs = []
        for cpu in (settings.arch,) if settings.arch else spec.arch:
            tools = self.finder.find(spec.format, named, cpu)
            name = tools.linker.name if isinstance(tools, Tools) else linker
            self._foreign[name, spec.format, cpu] = tools
            if isinstance(tools, Tools) and name not in self._stamps:
                self._stamps[name] = stamps(tools.linker)
            jobs.append(Job(file, name, spec.format, cpu))
        return jobs

    def tools(self, job: Job) -> Tools | Unusable:
        if job.format != "elf":
            return self._foreign[job.linker, job.format, job.cpu]
        probes = self.probes.get(job.linker)
        return Tools(probes.linker, probes.compiler) if probes else self.unusable[job.linker]

    def toolchain(self, job: Job) -> Toolchain | None:
        tools = self.tools(job)
        return self._toolchain(tools) if isinstance(tools, Tools) else None

    @property
    def toolchains(self) -> dict[str, Toolchain]:
        """The toolchains that have been found so far, by linker."""
        found = [Tools(probes.linker, probes.compiler) for probes in self.probes.values()]
        found += (tools for tools in self._foreign.values() if isinstance(tools, Tools))
        named: dict[str, Toolchain] = {}
        for tools in found:
            named.setdefault(tools.linker.name, self._toolchain(tools))
        return named

    def workers(self, jobs: int) -> Workers[Job, Result]:
        """Make the workers. Each knows only the tools that `jobs()` found before it was forked."""
        for toolchain in self.toolchains.values():
            self._known(toolchain)  # Load it here once, so that the workers inherit it.
        if self.settings.uses_cache:
            own_state()
        return self.pool(self._run, jobs, needs_lief=self._needs_lief)

    def pool(
        self, function: Callable[[Item], Value], jobs: int, *, needs_lief: bool = True
    ) -> Workers[Item, Value]:
        if needs_lief and jobs > 1:
            load_lief()  # Once, not in each worker.
        return Workers(function, jobs, max(120, _LINKS_A_CASE * self.settings.seconds))

    def result(self, job: Job, value: Result | Lost) -> Result:
        if isinstance(value, Result):
            return value
        return self.report(job, CaseJudgement(reasons=value.judgement.reasons))

    def case(
        self, job: Job, spec: Spec, is_known: Callable[[Finding], bool] = lambda _: False
    ) -> Case | Unusable:
        tools = self.tools(job)
        if not isinstance(tools, Tools):
            return tools

        def answer(choice: str) -> str | None:
            with recording():  # The files that a probe reads are not inputs of the case.
                return self.probes[job.linker].answer(choice).value

        return Case(spec, *tools, answer, is_known=is_known)

    def judge(self, case: Case, folder: Path) -> CaseJudgement:
        """Judge a case. An ELF case is skipped for a linker that writes only another format."""
        judgement = judge(case, folder)
        found = judgement.examination
        if case.spec.format == "elf" and found and judgement.findings:
            is_refusal = all(link.was_refused and not link.output for link in found.links.values())
            if is_refusal and (other := self.finder.only_format(case.linker, self.arch)):
                why = f"the linker makes {other}, not ELF"
                return CaseJudgement.because(Code.OTHER_FORMAT, why)
        return judgement

    def _run(self, job: Job) -> Result:
        file, variants = split_address(job.spec.path)
        try:
            spec = parse_spec(text := read_text(file), file, self.settings.seed, variants)
        except SpecError as error:
            problems = tuple(map(str, error.problems))
            return self.report(job, CaseJudgement.because(Code.BAD_INPUT, *problems))
        toolchain = self.toolchain(job)
        entries = self._known(toolchain).entries(job.spec) if toolchain else []
        is_thorough = self.settings.is_thorough
        case = self.case(job, spec, lambda finding: is_thorough or is_known(entries, finding))
        if not isinstance(case, Case):
            code = Code.OTHER_FORMAT if self._is_other_format(job, case) else Code.MISSING_TOOL
            return self.report(job, CaseJudgement.because(code, str(case)), spec)
        inputs = digest_bytes(text), variants, self.settings.seed, self.settings.pictures
        return excuse(self._try(job, case, ResultCache(case, inputs)), entries)

    def _is_other_format(self, job: Job, problem: Unusable) -> bool:
        """Whether a case that cannot run is simply for another format than the linker's.

        For an ELF linker, a Mach-O or PE case is never counted as a skip, whichever tool it
        lacks."""
        if job.format == "elf" or not self.settings.linkers:
            return isinstance(problem, OtherFormat)
        probes = self.probes.get(job.linker)
        return probes is not None and self.finder.makes_elf(probes.linker, self.arch)

    def _try(self, job: Job, given: Case, results: ResultCache) -> Result:
        asked: dict[str, str | None] = {}
        case = replace(given, answers=lambda c: asked.setdefault(c, given.answers(c)))
        is_elf = job.format == "elf"  # The cache and the pictures know only ELF programs.
        if self.settings.uses_cache and is_elf:
            case = replace(case, recall=results.recall)
        with (
            tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder,
            recording() as consulted,
        ):
            judgement = self.judge(case, Path(folder))
            examined = judgement.examination if is_elf else None
            pictures = None
            if examined and self.settings.pictures:
                from linkspec.explain.elf.sketch import sketch

                pictures = sketch(examined)
        if changed := self._changed_files(case.linker):
            why = f"the linker changed during the run: {', '.join(changed)}"
            judgement = CaseJudgement.because(Code.BAD_INPUT, why)
        result = replace(
            self.report(job, judgement, case.spec),
            unanswered=tuple(sorted(choice for choice, answer in asked.items() if not answer)),
            pictures=pictures,
        )
        if results.recalled and not changed:
            return replace(results.recalled, id=result.id, again=result.again)
        if examined:
            results.keep(result, examined, asked, consulted)
        return result

    def _changed_files(self, linker: Linker) -> list[str]:
        now, before = stamps(linker), self._stamps[linker.name]
        return [path for path, stamp in before.items() if now.get(path) != stamp]

    def record(self, results: Sequence[Result], shard: Shard | None = None) -> Report:
        linkers = {}
        for name, toolchain in self.toolchains.items():
            record = record_linker(toolchain.linker, toolchain.version, results)
            linkers[name] = replace(record, unchanged=not self._changed_files(toolchain.linker))
        tools = tool_versions(next((probes.compiler for probes in self.probes.values()), None))
        return Report(results, tools, linkers, self.settings.seed, self.settings.pins, shard)

    def command_for(self, path: str, linker: str, cpu: str | None = None) -> str:
        """Return the shell command that runs one spec again. `cpu` is set only for Mach-O and
        PE."""
        arch = cpu or (self.arch if self.arch != HOST_ARCH else None)
        options = replace(self.settings, linkers=[linker], arch=arch).tool_options()
        return shlex.join([self._program, "run", as_operand(path), *options, *self.settings.again])

    def report(self, job: Job, judgement: CaseJudgement, spec: Spec | None = None) -> Result:
        found = judgement.examination
        outputs = [link.output or b"" for link in found.links.values()] if found else []
        path = str(job.spec.path)
        shown = os.path.relpath(path) if path.startswith(os.path.join(os.getcwd(), "")) else path
        return Result.of(
            judgement,
            job.spec.id,
            job.linker,
            job.cpu or self.arch,
            format=job.format,
            title=spec.title if spec else "",
            rule=spec.rule if spec else None,
            again=self.command_for(shown, job.linker, job.cpu),
            marks=tuple(sorted({mark for output in outputs for mark in marks_in(output)})),
        )
