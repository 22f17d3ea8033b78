"""A pytest plugin that makes one test for each case and linker.

A project enables it in its `conftest.py`, with `pytest_plugins = ["linkspec.pytest_plugin"]`.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from linkspec.report.result import Result
from linkspec.report.text import describe
from linkspec.results import Verdict
from linkspec.spec.address import JOIN, split_address, with_variants
from linkspec.spec.discover import Job, SpecFile, cases_in, is_spec_name
from linkspec.spec.errors import SpecError
from linkspec.spec.load import foreign_spec

if TYPE_CHECKING:
    from linkspec.suite.suite import Suite
    from linkspec.suite.workers import Workers

_VERDICT = "linkspec verdict"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("linkspec")
    group.addoption("--linker", action="append", metavar="CMD", help="a linker to run specs with")
    group.addoption("--cc", default="gcc", metavar="CMD", help="the compiler for specs")
    group.addoption("--arch", metavar="CPU", help="the target CPU for specs")
    group.addoption(
        "--seed-specs", default="", metavar="TEXT", help="the seed for specs that have `vary`"
    )
    group.addoption("--known", type=Path, metavar="FILE", help="a file of known failures")
    group.addoption("--strict-specs", action="store_true", help="treat known failures as failures")
    group.addoption("--fresh-specs", action="store_true", help="ignore the result cache")
    parser.addini("linkspec_known", "a file of known failures", type="paths")
    parser.addini("linkspec_specs", "the folders that hold specs", type="paths")
    parser.addini("linkspec_linkers", "the linkers, one a line", type="linelist")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Specs(config))


class Specs:
    """The plugin's state for one pytest session."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        folders = config.getini("linkspec_specs") or [config.rootpath / "specs"]
        self.folders = [Path(folder).resolve() for folder in folders]
        self.named = config.option.linker or config.getini("linkspec_linkers")
        self.linkers = tuple(dict.fromkeys(self.named or ["ld"]))
        known = config.option.known or next(iter(config.getini("linkspec_known")), None)
        self.known = Path(config.invocation_params.dir, known).resolve() if known else None
        self.judged: dict[str, bool] = {}
        self._running: tuple[Suite, Workers[Job, Result]] | None = None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        path = file_path.parent.resolve() / file_path.name
        root = next((folder for folder in self.folders if path.is_relative_to(folder)), None)
        if root is None or not is_spec_name(path.name) or path.resolve() == self.known:
            return None
        cases = cases_in(path, root)
        return SpecCollector.from_parent(parent, path=file_path, specs=self, cases=cases)

    def run(self, spec: SpecFile, linker: str, cpu: str | None) -> Result:
        """Judge one case in a worker process, which lives until the session ends or it crashes."""
        from linkspec.known.matching import load_sources
        from linkspec.suite.suite import Settings, Suite

        if self._running is None:
            option = self.config.option
            try:
                known = () if option.strict_specs else load_sources(self.known)
            except SpecError as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
            again = ("--known", str(self.known)) if self.known else ()
            settings = Settings(
                *(self.named, option.cc, option.arch),
                again=(*again, "--strict") if option.strict_specs else again,
                known=known,
                seed=option.seed_specs,
                uses_cache=not option.fresh_specs,
            )
            suite = Suite(settings, self._scratch())
            self._running = suite, suite.workers(jobs=1)
            self.config.add_cleanup(self._running[1].close)
        suite, workers = self._running
        searches = suite.finder.find.cache_info().misses
        job = next(job for job in suite.jobs(spec, linker) if cpu in (None, job.cpu))
        if suite.finder.find.cache_info().misses != searches:
            workers.close()  # Restart the worker, so that it inherits the newly found tools.
        ((_, value),) = workers.map([job])
        return suite.result(job, value)

    def cpus(self, spec: SpecFile) -> Sequence[str | None]:
        """Return the CPUs to make tests for. A Mach-O or PE spec gets one for each, without
        --arch."""
        foreign = foreign_spec(spec, self.config.option.seed_specs)
        return foreign.arch if foreign and not self.config.option.arch else (None,)

    def _scratch(self) -> Path:
        """Return a folder that all pytest-xdist workers share, so that each probe runs only
        once."""
        own: Path = self.config._tmp_path_factory.getbasetemp()  # type: ignore[attr-defined]
        return own.parent if own.name.startswith("popen-") else own

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        stated = dict(report.user_properties)
        if _VERDICT in stated:
            linker = str(stated["linker"])
            self.judged[linker] = self.judged.get(linker, False) or stated[_VERDICT] != "skip"

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Count `partial` under its own name. pytest lacks that outcome, so it is raised as a
        skip."""
        stated = dict(getattr(report, "user_properties", ()))
        is_partial = report.when == "call" and stated.get(_VERDICT) == Verdict.PARTIAL
        return ("partial", "p", "PARTIAL") if is_partial else None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_part_of_a_run = hasattr(self.config, "workerinput")
        if not all(self.judged.values()) and not is_part_of_a_run:
            session.exitstatus = pytest.ExitCode.INTERRUPTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for linker, judged in self.judged.items():
            if not judged:
                terminalreporter.write_line(f"Nothing was judged with {linker}.", red=True)


class SpecCollector(pytest.File):
    def __init__(self, *, specs: Specs, cases: list[SpecFile], **node: Any) -> None:
        super().__init__(**node)
        self.specs, self.cases = specs, cases

    def collect(self) -> Iterator[pytest.Item]:
        for case in self.cases:
            variants = split_address(case.path)[1]
            spec = SpecFile(case.id, with_variants(self.path, variants))
            for linker, cpu in product(self.specs.linkers, self.specs.cpus(spec)):
                name = JOIN.join((linker, *variants, *filter(None, [cpu])))
                yield SpecItem.from_parent(self, name=name, spec=spec, linker=linker, cpu=cpu)


class SpecItem(pytest.Item):
    parent: SpecCollector

    def __init__(self, *, spec: SpecFile, linker: str, cpu: str | None, **node: Any) -> None:
        super().__init__(**node)
        self.spec, self.linker, self.cpu = spec, linker, cpu

    def runtest(self) -> None:
        result = self.parent.specs.run(self.spec, self.linker, self.cpu)
        self.user_properties += [(_VERDICT, result.verdict.value), ("linker", self.linker)]
        if result.verdict in (Verdict.SKIP, Verdict.PARTIAL):
            why = "; ".join(result.why)
            why = f"partial: {why}" if result.verdict is Verdict.PARTIAL else why
            raise pytest.skip.Exception(why, _use_item_location=True)
        if result.verdict is Verdict.XFAIL:
            pytest.xfail("; ".join(result.why))
        if result.verdict is not Verdict.PASS:
            pytest.fail(describe(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.spec.id} [{self.linker}]"
