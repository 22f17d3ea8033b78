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
    linker: options.OneLinker = "ld",
    cc: options.Cc = "gcc",
    arch: options.Arch = options.HOST_ARCH,
) -> None:
    """Tell one case's story: stages, resolution, relocations, and the GOT over time."""
    from linkspec.explain.story import tell_story
    from linkspec.judge.case import Case, judge
    from linkspec.judge.suite import Job, Settings, Suite
    from linkspec.judge.workers import Lost
    from linkspec.report.text import describe
    from linkspec.spec.address import without_suffix
    from linkspec.spec.discover import SpecFile
    from linkspec.spec.load import SpecError, load_spec

    if path.is_dir():
        refuse(f"{path} is a folder, and `explain` takes one spec")
    try:
        spec = load_spec(path)
    except SpecError as error:
        refuse(error)
    again = ("--cc", cc) * (cc != "gcc") + ("--arch", arch) * (arch != options.HOST_ARCH)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(Settings((linker,), cc, arch, again=again), Path(scratch))
        if linker in suite.unusable:
            refuse(suite.unusable[linker])
        probes = suite.probes[linker]

        def tell(job: Job) -> tuple[str, Result]:
            case = Case(spec, probes.linker, probes.compiler, lambda c: probes.answer(c).value)
            judgement = judge(case, Path(tempfile.mkdtemp(dir=scratch)))
            result = suite.report(job, judgement, spec.title, spec.rule)
            return tell_story(result, judgement.examination, probes.linker), result

        with suite.pool(tell, 1) as worker:
            ((job, told),) = worker.map([Job(SpecFile(without_suffix(path).name, path), linker)])
    if isinstance(told, Lost):
        lost = suite.result(job, told)
        told = describe(lost), lost
    typer.echo(told[0])
    raise typer.Exit(exit_status([told[1]]))
