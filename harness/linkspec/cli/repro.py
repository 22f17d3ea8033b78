"""`linkspec repro`."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from linkspec.cli import options
from linkspec.cli.options import refuse
from linkspec.report.text import printable


def repro(
    path: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec file, and its +variants.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
    seed: options.Seed = "",
    force: Annotated[
        bool, typer.Option("--force", help="Write into a folder that has files, and over them.")
    ] = False,
) -> None:
    """Write sources and a shell script that show a case without linkspec."""
    from linkspec.backends.backend import backend_of
    from linkspec.judge.case import Case
    from linkspec.report.repro import reproduce
    from linkspec.spec.address import without_suffix
    from linkspec.spec.discover import SpecFile
    from linkspec.spec.job import Job
    from linkspec.spec.load import SpecError, load_spec
    from linkspec.suite.suite import Settings, Suite
    from linkspec.suite.workers import Lost
    from linkspec.toolchain.errors import BuildError, MissingTool

    if path.is_dir():
        refuse(f"{path} is a folder, and `repro` takes one spec")
    if os.path.lexists(folder) and not folder.is_dir():
        refuse(f"{folder} is not a folder")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        refuse(f"{folder} is not empty; with --force, repro and its script may overwrite its files")
    try:
        spec = load_spec(path, seed)
    except SpecError as error:
        refuse(error)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        name, cpu = linker or "ld", arch or options.HOST_ARCH
        settings = Settings(
            (name,), cc, cpu, seed=seed, picks_linker=not linker, picks_cpus=not arch
        )
        suite = Suite(settings, Path(scratch))
        job = suite.jobs(SpecFile(without_suffix(path).name, path), name)[0]
        case = suite.case(job, spec)
        if not isinstance(case, Case):
            refuse(case)

        def make(job: Job) -> dict[str, bytes] | str:
            try:
                build = backend_of(spec.format).prepare(spec, Path(scratch, "repro"), case.compiler)
            except (BuildError, MissingTool) as error:
                return str(error)
            judgement = suite.judge(case, Path(tempfile.mkdtemp(dir=scratch)))
            stated = judgement.examination.spec if judgement.examination else spec
            return reproduce(stated, build, case.linker, suite.report(job, judgement))

        with suite.pool(make, 1) as worker:
            ((_, files),) = worker.map([job])
    if isinstance(files, Lost | str):
        refuse(f"linkspec itself failed: {files.why}" if isinstance(files, Lost) else files)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)  # A link would lead out of the folder.
        (folder / name).write_bytes(data)
    script = folder / next(iter(files))
    script.chmod(0o755)
    typer.echo(printable(f"To see the case: sh {shlex.quote(str(script))}"))
