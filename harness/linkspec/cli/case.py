"""`linkspec explain` and `linkspec repro`, which each work on one case."""

import os
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Exit, Option, echo

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing
from linkspec.report.result import Result, exit_status
from linkspec.report.text import printable
from linkspec.toolchain.errors import BuildError, MissingTool

if TYPE_CHECKING:
    from linkspec.judge.case import Case
    from linkspec.judge.examine import AnyExamination

SpecPath = Annotated[Path, Argument(metavar="SPEC", help="A spec file, and its +variants.")]
Made = TypeVar("Made")


def explain(
    path: SpecPath,
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
) -> None:
    """Tell one case's story: stages, resolution, relocations, and the GOT over time."""
    from linkspec.explain.story import tell_story

    def tell(case: "Case", found: "AnyExamination | None", result: Result) -> tuple[str, Result]:
        return tell_story(result, found, case.linker), result

    story, result = _with_case("explain", path, linker, cc, arch, "", tell)
    echo(story)
    raise Exit(exit_status([result]))


def repro(
    path: SpecPath,
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
    seed: options.Seed = "",
    force: Annotated[
        bool, Option("--force", help="Write into a folder that has files, and over them.")
    ] = False,
) -> None:
    """Write sources and a shell script that show a case without linkspec."""
    from linkspec.backends.backend import backend_of
    from linkspec.report.repro import reproduce

    def write(case: "Case", found: "AnyExamination | None", result: Result) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory(prefix="linkspec-") as fresh:
            build = backend_of(case.spec.format).prepare(case.spec, Path(fresh), case.compiler)
            return reproduce(found.spec if found else case.spec, build, case.linker, result)

    if os.path.lexists(folder) and not folder.is_dir():
        refuse(f"{folder} is not a folder")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        refuse(f"{folder} is not empty; with --force, repro and its script may overwrite its files")
    files = _with_case("repro", path, linker, cc, arch, seed, write)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)  # A link would lead out of the folder.
        (folder / name).write_bytes(data)
    script = folder / next(iter(files))
    script.chmod(0o755)
    echo(printable(f"To see the case: sh {shlex.quote(str(script))}"))


def _with_case(
    command: str,
    path: Path,
    linker: str | None,
    cc: str,
    arch: str | None,
    seed: str,
    use: "Callable[[Case, AnyExamination | None, Result], Made]",
) -> Made:
    """Judges the case in a worker process, and calls `use` there while its files exist."""
    from linkspec.judge.case import Case
    from linkspec.spec.address import without_suffix
    from linkspec.spec.discover import Job, SpecFile
    from linkspec.spec.load import SpecError, load_spec
    from linkspec.suite.suite import Settings, Suite
    from linkspec.suite.workers import Lost

    if path.is_dir():
        refuse(f"{path} is a folder, and `{command}` takes one spec")
    with refusing(SpecError):
        spec = load_spec(path, seed)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(Settings([linker] if linker else [], cc, arch, seed=seed), Path(scratch))
        job = suite.jobs(SpecFile(without_suffix(path).name, path), suite.linkers[0])[0]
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
