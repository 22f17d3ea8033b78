"""`linkspec grade`."""

import math
import os
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing


def grade(
    rubric: Annotated[
        str, Argument(metavar="RUBRIC", help="'static', 'dynamic' or a rubric's file.")
    ],
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[SUBMISSION...]",
            help="Programs, scripts or folders. With none, check the rubric and print its handout.",
        ),
    ] = None,
    arch: Annotated[
        str | None,
        Option(metavar="CPU", help="The CPU to link for. Default: the rubric's, or ours."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write marks and pages here, or go on from here.")
    ] = None,
    seed: Annotated[
        str | None, Option(metavar="TEXT", help="Decides names and numbers. Default: a random one.")
    ] = None,
    keywords: options.Keywords = None,
    up_to: Annotated[
        str | None, Option(metavar="STAGE", help="Grade only as far as this stage.")
    ] = None,
    jobs: options.Jobs = options.CORES,
    deadline: Annotated[
        float | None,
        Option(min=0.01, max=1e7, metavar="SECONDS", help="Stop then, and write what there is."),
    ] = None,
    confinement: options.Confinement = None,
    gradescope: Annotated[
        Path | None, Option(metavar="ZIP", help="Write an autograder for the rubric.")
    ] = None,
    kit: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write what students get: public cases, rubric and handout."),
    ] = None,
) -> None:
    """Grade linkers by a rubric."""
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
    mechanism = confinement.value if confinement else None
    given = {"--arch": arch, "--confinement": mechanism}
    repeated = [word for option, value in given.items() if value for word in (option, value)]
    with refusing(SpecError, BuildError, MissingTool, ConfinementError, UnusableFolder):
        whole = load_rubric(rubric, arch, up_to)
        request = Request(whole, keywords or (), jobs, seed, mechanism, up_to, repeated)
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
