"""`linkspec explain`, which shows one link step by step."""

import os
import shlex
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.case import load_case, with_case
from linkspec.cli.options import refuse, refusing
from linkspec.report.result import Result, exit_status

if TYPE_CHECKING:
    from linkspec.suite.suite import Settings


@click.command()
@click.argument(
    "names", metavar="SPEC | CASE | SOURCE...", type=options.PATH, nargs=-1, required=True
)
@options.any_linker
@options.cc
@options.any_arch
@options.seed
@click.option(
    "--cflags", metavar="FLAGS", multiple=True, help="Compiler flags, when explaining source files."
)
@click.option(
    "--ldflags",
    metavar="FLAGS",
    multiple=True,
    help="Linker options, when explaining source files.",
)
@click.option(
    "--rubric",
    metavar="RUBRIC",
    help="Take the case from this rubric, and link it as grading does.",
)
@click.option(
    "--case-seed",
    help="Recreate the graded inputs of a rubric's case. Its feedback gives the value.",
)
@options.path(
    "--keep", metavar="DIR", help="Keep the inputs and outputs of a rubric's case in DIR."
)
@options.confinement
def explain(
    names: Sequence[Path],
    linker: str | None,
    cc: str,
    arch: str | None,
    seed: str,
    cflags: Sequence[str],
    ldflags: Sequence[str],
    rubric: str | None,
    case_seed: str | None,
    keep: Path | None,
    confinement: str | None,
) -> None:
    """Show one link step by step.

    The steps are compilation, symbol resolution, relocation, and how the GOT changes at run time.

    SPEC is a spec file or the id of a shipped spec. If it has a matrix, add the case's variants,
    as in my.yaml+pie. CASE is the id of a rubric's case. SOURCE... are the C, C++ and assembly
    files of one program."""
    from linkspec.spec.names import is_build_input
    from linkspec.suite.suite import Settings

    settings = Settings([linker] if linker else [], cc, arch, is_thorough=True, seed=seed)
    is_sources = not rubric and any(map(is_build_input, names))
    rubric = rubric or (None if is_sources else _shipped_rubric_of(names[0]))
    rubric_options = {"--case-seed": case_seed, "--keep": keep, "--confinement": confinement}
    for option, value in rubric_options.items():
        if value is not None and not rubric:
            refuse(f"{option} is for a rubric's case; name the rubric with --rubric")
    if is_sources:
        story, result = _of_sources(list(names), _words(cflags), _words(ldflags), settings)
    elif len(names) > 1:
        refuse("explain takes one spec, or else the sources of one program")
    elif cflags or ldflags:
        refuse("--cflags and --ldflags are for plain sources; a spec has `cflags` and `link`")
    elif rubric:
        story, result = _of_rubric(names[0], rubric, settings, case_seed, keep, confinement)
    else:
        story, result = _of_spec(names[0], settings)
    click.echo(story)
    raise Exit(exit_status([result]))


def _shipped_rubric_of(name: Path) -> str | None:
    """Return the shipped rubric that has a case of this name, if any.

    Such a case needs its rubric's compiler flags. If the name is also a shipped spec's id, it means
    that spec."""
    from linkspec.shipped import RUBRICS, SPECS

    home = RUBRICS.resolve()
    by_id = (folder / f"{name}.yaml" for folder in (home, *sorted(home.iterdir())))
    path = next((each.resolve() for each in (name, *by_id) if os.path.isfile(each)), name)
    if home not in path.parent.parents:
        return None
    rubric = path.relative_to(home).parts[0]
    if not name.is_file() and os.path.isfile(SPECS / f"{name}.yaml"):
        click.echo(
            f"note: this is the spec {name}; for the graded case, add --rubric {rubric}", err=True
        )
        return None
    return rubric


def _of_rubric(
    name: Path,
    rubric: str,
    settings: "Settings",
    case_seed: str | None,
    keep: Path | None,
    confinement: str | None,
) -> tuple[str, Result]:
    from linkspec.grade.explanation import explain_case, find_entry
    from linkspec.grade.folder import UnusableFolder
    from linkspec.grade.rubric import load_rubric
    from linkspec.sandbox.errors import ConfinementError
    from linkspec.spec.errors import SpecError
    from linkspec.spec.lookup import NoSuchCase
    from linkspec.toolchain.errors import BuildError, MissingTool

    if settings.cc != "gcc":
        refuse("--cc is not for a rubric's case, as the rubric decides the compiler")
    with refusing(SpecError, NoSuchCase, BuildError, MissingTool, ConfinementError, UnusableFolder):
        assignment = load_rubric(rubric, settings.arch)
        return explain_case(
            assignment,
            find_entry(assignment, name),
            next(iter(settings.linkers), None),
            seed=settings.seed,
            own_seed=case_seed,
            keep=keep,
            mechanism=confinement,
        )


def _of_spec(name: Path, settings: "Settings") -> tuple[str, Result]:
    from linkspec.explain.layout import command, paragraph
    from linkspec.explain.story import tell_story
    from linkspec.toolchain.host import as_operand

    file, spec = load_case(name, settings.seed)
    stem = Path(file.id).name.lstrip("-") or "case"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    folder = next(each for each in candidates if not os.path.lexists(each))
    preface = [
        *paragraph("The commands below ran in a temporary folder. To type them yourself, first:"),
        "",
        *command(["linkspec", "repro", as_operand(name), folder, *settings.tool_options()]),
        *command(["cd", folder]),
    ]
    return with_case(
        file,
        spec,
        settings,
        lambda case, found, result: (tell_story(result, found, case.linker, preface), result),
    )


def _of_sources(
    paths: list[Path], cflags: list[str], ldflags: list[str], settings: "Settings"
) -> tuple[str, Result]:
    from linkspec.explain.sources import spec_of_sources, tell_sources
    from linkspec.spec.discover import SpecFile

    if settings.seed:
        refuse("--seed varies a spec, and does nothing to plain sources")
    return with_case(
        SpecFile(shlex.join(map(str, paths)), Path(os.devnull)),
        partial(spec_of_sources, paths, cflags, ldflags),
        settings,
        lambda case, found, result: (tell_sources(result, found, case.linker), result),
    )


def _words(values: Sequence[str]) -> list[str]:
    words = []
    for value in values:
        try:
            words += shlex.split(value)
        except ValueError as error:
            refuse(f"cannot split `{value}` into words: {str(error).lower()}")
    return words
