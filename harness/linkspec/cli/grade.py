"""`linkspec grade`, which checks a rubric or marks submissions by it."""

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
@click.option(
    "--arch", metavar="CPU", help="The target CPU. Default: the rubric's `arch`, or the host CPU."
)
@options.path(
    "--out",
    metavar="DIR",
    help="Write the marks and pages to DIR. An earlier run into DIR is continued.",
)
@click.option(
    "--seed", help="Decides the random names and numbers in the cases. Default: a random seed."
)
@options.keywords
@click.option("--up-to", metavar="STAGE", help="Grade only this stage and the earlier ones.")
@options.jobs
@options.seconds(
    "--deadline",
    type=options.Seconds(1e7),
    help="Stop after this long, and write the marks so far.",
)
@options.confinement
@options.path("--gradescope", metavar="ZIP", help="Write a Gradescope autograder for the rubric.")
@options.path(
    "--kit", metavar="DIR", help="Write the student kit: the public cases, rubric and handout."
)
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
    """Grade students' linkers by a rubric.

    RUBRIC is 'static', 'dynamic' or a rubric file. A SUBMISSION is a program, a script or a
    folder. With no SUBMISSION, the rubric is checked and its handout is printed.

    The exit status is 1 if points were lost, 2 for bad input or an ungraded case, and otherwise
    0."""
    from linkspec.grade.adapter import looks_like_a_class
    from linkspec.grade.command import Request, grade_class, try_rubric
    from linkspec.grade.folder import UnusableFolder
    from linkspec.grade.rubric import load_rubric
    from linkspec.sandbox.errors import ConfinementError
    from linkspec.spec.errors import SpecError
    from linkspec.toolchain.errors import BuildError, MissingTool

    _require_rubric(rubric)
    for path in paths:
        if not os.path.lexists(path):
            refuse(f"there is no submission {path}; name a program, a script or a folder")
    if (gradescope or kit) and (paths or keywords):
        option = "--kit" if kit else "--gradescope"
        refuse(f"{option} packs a whole rubric, and takes no submission and no -k")
    if out and not paths:
        refuse("--out is for marks, and no submission was given")
    given = {"--arch": arch, "--confinement": confinement}
    repeated = [word for option, value in given.items() if value for word in (option, value)]
    with refusing(SpecError, BuildError, MissingTool, ConfinementError, UnusableFolder):
        whole = load_rubric(rubric, arch, up_to)
        request = Request(whole, keywords, jobs, seed, confinement, up_to, repeated)
        if not request.wanted:
            last = f" up to {whole.rubric.up_to}" if whole.rubric.up_to else ""
            words, advice = " or ".join(keywords), f"`linkspec grade {rubric}` lists them"
            refuse(f"no case of {rubric}{last} has an id that contains {words}; {advice}")
        if not paths:
            return try_rubric(request, gradescope, kit)
        if len(paths) == 1 and (doubt := looks_like_a_class(whole.rubric_for(paths[0]), paths[0])):
            refuse(f"{paths[0]}: {doubt}")
        with tempfile.TemporaryDirectory(prefix="linkspec-") as temporary:
            grading, status = grade_class(request, paths, out or Path(temporary), deadline)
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


def _require_rubric(name: str) -> None:
    """Refuse a first argument that is a submission, as it is when the rubric was forgotten."""
    from linkspec.grade.format import shipped_rubrics
    from linkspec.sandbox.install import is_program

    if name in shipped_rubrics() or name.endswith((".yaml", ".yml")):
        return
    if os.path.isdir(name) or (os.access(name, os.R_OK) and is_program(Path(name))):
        refuse(
            f"{name} is not a rubric. Give the rubric before the submissions: "
            f"{', '.join(shipped_rubrics())} or a rubric file"
        )
