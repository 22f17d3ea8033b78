"""What `explain` and `repro` share: finding one case, and judging it."""

import tempfile
from collections.abc import Callable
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

SPEC_HELP = "A spec file or a shipped spec's id, and its +variants."
Made = TypeVar("Made")


def load_case(name: Path, seed: str) -> "tuple[SpecFile, Spec]":
    from linkspec.spec.load import SpecError, load_spec
    from linkspec.spec.lookup import NoSuchCase, find_case

    with refusing(NoSuchCase, SpecError):
        file = find_case(name)
        return file, load_spec(file.path, seed)


def with_case(
    file: "SpecFile",
    spec: "Spec",
    settings: "Settings",
    use: "Callable[[Case, AnyExamination | None, Result], Made]",
) -> Made:
    """Judges the case in a worker process, and calls `use` there while its files exist."""
    from linkspec.judge.case import Case
    from linkspec.spec.discover import Job
    from linkspec.suite.suite import Suite
    from linkspec.suite.workers import Lost

    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(settings, Path(scratch))
        job = suite.jobs(file, suite.linkers[0])[0]
        if not isinstance(case := suite.case(job, spec), Case):
            refuse(case)

        def work(job: Job) -> Made | BuildError:
            judgement = suite.judge(case, Path(tempfile.mkdtemp(dir=scratch)))
            result = suite.report(job, judgement, spec)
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
