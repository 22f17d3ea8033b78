"""`linkspec grade`."""

import math
import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing


class Mechanism(StrEnum):
    BUBBLEWRAP = "bubblewrap"
    LANDLOCK = "landlock"
    NONE = "none"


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
    jobs: options.Jobs = options.CORES,
    deadline: Annotated[
        float | None,
        Option(min=0.01, max=1e7, metavar="SECONDS", help="Stop then, and write what there is."),
    ] = None,
    confinement: Annotated[
        Mechanism | None, Option(help="Default: bubblewrap, or else Landlock.")
    ] = None,
    gradescope: Annotated[
        Path | None, Option(metavar="ZIP", help="Write an autograder for the rubric.")
    ] = None,
) -> None:
    """Grade linkers by a rubric."""
    from linkspec.grade.command import grade_class, try_rubric
    from linkspec.grade.folder import FolderInUse
    from linkspec.grade.grading_run import GradingRun
    from linkspec.grade.rubric import load_rubric
    from linkspec.grade.submissions import find_submissions
    from linkspec.report.terminal import Terminal
    from linkspec.sandbox.errors import ConfinementError
    from linkspec.spec.errors import SpecError
    from linkspec.toolchain.errors import BuildError, MissingTool

    for path in (path for path in paths or () if not os.path.lexists(path)):
        refuse(f"there is no submission {path}")
    if gradescope and (paths or keywords):
        refuse("--gradescope packs a whole rubric, and takes no submission and no -k")
    if out and not paths:
        refuse("--out is for marks, and no submission was given")
    if deadline and math.isnan(deadline):
        refuse("--deadline takes a number of seconds")
    terminal, mechanism = Terminal(), confinement.value if confinement else None
    with refusing(SpecError, BuildError, MissingTool, ConfinementError, FolderInUse):
        assignment = load_rubric(rubric, arch).only(keywords or [""])
        if not assignment.entries:
            refuse(f"no case of {rubric} has such an id")
        grading = GradingRun(assignment, jobs, terminal, seed, mechanism)
        if not paths:
            return try_rubric(grading, gradescope)
        with tempfile.TemporaryDirectory(prefix="linkspec-") as unkept:
            folder = out or Path(unkept)
            if not (submissions := find_submissions(paths, folder)):
                refuse("--out must not be the submission itself")
            status = grade_class(grading, submissions, folder, deadline)
    if out:
        terminal.say(f"The marks are in {out / 'grades.csv'}, and pages at {out / 'index.html'}")
    else:
        terminal.say(f"The seed was {grading.states[0].seed}")
    if out and grading.stopped:
        terminal.say("Run the same command again to go on.", "yellow")
    raise Exit(status)
