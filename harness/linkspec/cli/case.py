"""Finding and judging a single case, for `explain` and `repro`."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from linkspec.cli.options import refuse, refusing
from linkspec.report.result import Result
from linkspec.toolchain.errors import BuildError, MissingTool

if TYPE_CHECKING:
    from linkspec.judge.case import Case
    from linkspec.judge.examine import AnyExamination
    from linkspec.spec.discover import SpecFile
    from linkspec.spec.format import Spec
    from linkspec.suite.suite import Settings
    from linkspec.toolchain.compiler import Compiler

Made = TypeVar("Made")


def load_case(name: Path, seed: str) -> "tuple[SpecFile, Spec]":
    from linkspec.spec.load import SpecError, load_spec
    from linkspec.spec.lookup import NoSuchCase, find_case

    with refusing(NoSuchCase, SpecError):
        file = find_case(name)
        return file, load_spec(file.path, seed)


def with_case(
    file: "SpecFile",
    spec: "Spec | Callable[[Compiler], Spec]",
    settings: "Settings",
    use: "Callable[[Case, AnyExamination | None, Result], Made]",
) -> Made:
    """Judge the case in a worker process, and call `use` there while the case's files exist.

    `spec` may be a function that makes it, once the compiler has been found."""
    from linkspec.judge.case import Case
    from linkspec.spec.discover import Job
    from linkspec.suite.suite import Suite
    from linkspec.suite.workers import Lost

    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        # No known failure is excused here, so the command that repeats the case must not either.
        suite = Suite(replace(settings, again=("--strict",)), Path(scratch))
        job = suite.jobs(file, suite.linkers[0])[0]
        if isinstance(tools := suite.tools(job), Exception):
            refuse(tools)
        with refusing(BuildError, MissingTool):
            spec = spec(tools.compiler) if callable(spec) else spec
        if not isinstance(case := suite.case(job, spec, lambda _: settings.is_thorough), Case):
            refuse(case)

        def work(job: Job) -> Made | BuildError:
            judgement = suite.judge(case, Path(tempfile.mkdtemp(dir=scratch)))
            result = suite.report(job, judgement, case.spec)
            try:
                return use(case, judgement.examination, result)
            except (BuildError, MissingTool) as error:
                return BuildError(str(error))

        with suite.pool(work, 1) as worker:
            ((_, made),) = worker.map([job])
    if isinstance(made, Lost):
        refuse("\n".join(map(str, made.judgement.reasons)))
    if isinstance(made, BuildError):
        refuse(made)
    return made
