"""`linkspec explain`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from linkspec.cli import options
from linkspec.cli.options import refuse
from linkspec.report.result import Result, exit_status


def explain(
    path: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec file, and its +variants.")],
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
) -> None:
    """Tell one case's story: stages, resolution, relocations, and the GOT over time."""
    from linkspec.explain.story import tell_story
    from linkspec.judge.case import Case
    from linkspec.report.text import describe
    from linkspec.spec.address import without_suffix
    from linkspec.spec.discover import SpecFile
    from linkspec.spec.job import Job
    from linkspec.spec.load import SpecError, load_spec
    from linkspec.suite.suite import Settings, Suite
    from linkspec.suite.workers import Lost

    if path.is_dir():
        refuse(f"{path} is a folder, and `explain` takes one spec")
    try:
        spec = load_spec(path)
    except SpecError as error:
        refuse(error)
    cpu = arch or options.HOST_ARCH
    again = ("--cc", cc) * (cc != "gcc") + ("--arch", cpu) * (cpu != options.HOST_ARCH)
    settings = Settings(
        (linker or "ld",), cc, cpu, again=again, picks_linker=not linker, picks_cpus=not arch
    )
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(settings, Path(scratch))
        job = suite.jobs(SpecFile(without_suffix(path).name, path), linker or "ld")[0]
        case = suite.case(job, spec)
        if not isinstance(case, Case):
            refuse(case)

        def tell(job: Job) -> tuple[str, Result]:
            judgement = suite.judge(case, Path(tempfile.mkdtemp(dir=scratch)))
            result = suite.report(job, judgement, spec.title, spec.rule)
            return tell_story(result, judgement.examination, case.linker), result

        with suite.pool(tell, 1) as worker:
            ((_, told),) = worker.map([job])
    if isinstance(told, Lost):
        lost = suite.result(job, told)
        told = describe(lost), lost
    typer.echo(told[0])
    raise typer.Exit(exit_status([told[1]]))
