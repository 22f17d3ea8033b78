"""`linkspec grade`."""

import math
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing


@click.command()
@click.argument("rubric")
@click.argument("paths", metavar="[SUBMISSION...]", type=options.PATH, nargs=-1)
@click.option("--arch", metavar="CPU", help="The CPU to link for. Default: the rubric's, or ours.")
@options.path("--out", metavar="DIR", help="Write marks and pages here, or go on from here.")
@click.option("--seed", help="Decides names and numbers. Default: a random one.")
@options.keywords
@click.option("--up-to", metavar="STAGE", help="Grade only as far as this stage.")
@options.jobs
@options.seconds(
    "--deadline", type=click.FloatRange(0.01, 1e7), help="Stop then, and write what there is."
)
@options.confinement
@options.path("--gradescope", metavar="ZIP", help="Write an autograder for the rubric.")
@options.path("--kit", metavar="DIR", help="Write what students get: cases, rubric and handout.")
def grade(
    rubric: str,
    paths: Sequence[Path],
    arch: str | None,
    out: Path | None,
    seed: str | None,
    keywords: Sequence[str],
    up_to: str | None,
    jobs: int,
    deadline: float | None,
    confinement: str | None,
    gradescope: Path | None,
    kit: Path | None,
) -> None:
    """Grade linkers by a rubric.

    RUBRIC is 'static', 'dynamic' or a rubric's file. A SUBMISSION is a program, a script or a
    folder. With none, check the rubric and print its handout."""
    from linkspec.grade.command import Request, grade_class, try_rubric
    from linkspec.grade.folder import UnusableFolder
    from linkspec.grade.rubric import load_rubric
    from linkspec.sandbox.errors import ConfinementError
    from linkspec.spec.errors import SpecError
    from linkspec.toolchain.errors import BuildError, MissingTool

    for path in (path for path in paths or () if not os.path.lexists(path)):
        refuse(f"there is no submission {path}")
    if (gradescope or kit) and (paths or keywords):
        option = "--kit" if kit else "--gradescope"
        refuse(f"{option} packs a whole rubric, and takes no submission and no -k")
    if out and not paths:
        refuse("--out is for marks, and no submission was given")
    if deadline and math.isnan(deadline):
        refuse("--deadline takes a number of seconds")
    given = {"--arch": arch, "--confinement": confinement}
    repeated = [word for option, value in given.items() if value for word in (option, value)]
    with refusing(SpecError, BuildError, MissingTool, ConfinementError, UnusableFolder):
        whole = load_rubric(rubric, arch, up_to)
        request = Request(whole, keywords, jobs, seed, confinement, up_to, repeated)
        if not request.wanted:
            last = f" up to {whole.rubric.up_to}" if whole.rubric.up_to else ""
            refuse(f"no case of {rubric}{last} has such an id")
        if not paths:
            return try_rubric(request, gradescope, kit)
        with tempfile.TemporaryDirectory(prefix="linkspec-") as unkept:
            grading, status = grade_class(request, paths, out or Path(unkept), deadline)
    say = grading.terminal.say
    if not out:
        say(f"The seed was {grading.states[0].seed}")
        raise Exit(status)
    say(f"The marks are in {out / 'grades.csv'}, and pages at {out / 'index.html'}")
    if whole.is_own and len(paths) > 1:
        say("The students' pages refer to the student kit, which --kit writes.")
    if grading.stopped:
        say("Run the same command again to go on.", "yellow")
    raise Exit(status)
