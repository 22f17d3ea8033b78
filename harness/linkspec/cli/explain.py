"""`linkspec explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, echo

from linkspec.cli import options
from linkspec.cli.case import SPEC_HELP, load_case, with_case
from linkspec.report.result import Result, exit_status

if TYPE_CHECKING:
    from linkspec.judge.case import Case
    from linkspec.judge.examine import AnyExamination


def explain(
    name: Annotated[Path, Argument(metavar="SPEC", help=SPEC_HELP)],
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
    seed: options.Seed = "",
) -> None:
    """Tell one case's story: stages, resolution, relocations, and the GOT over time."""
    from linkspec.suite.suite import Settings

    settings = Settings([linker] if linker else [], cc, arch, seed=seed)
    story, result = with_case(*load_case(name, seed), settings, _tell)
    echo(story)
    raise Exit(exit_status([result]))


def _tell(case: "Case", found: "AnyExamination | None", result: Result) -> tuple[str, Result]:
    from linkspec.explain.story import tell_story

    return tell_story(result, found, case.linker), result
