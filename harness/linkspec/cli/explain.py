"""`linkspec explain`."""

import os
import shlex
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from linkspec.cli import options
from linkspec.cli.case import SPEC_HELP, load_case, with_case
from linkspec.cli.options import refuse
from linkspec.report.result import Result, exit_status

if TYPE_CHECKING:
    from linkspec.suite.suite import Settings

_flags = partial(Option, metavar="FLAGS")


def explain(
    names: Annotated[
        list[Path],
        Argument(metavar="SPEC | SOURCE...", help=f"{SPEC_HELP} Or C, C++ and assembly files."),
    ],
    linker: options.AnyLinker = None,
    cc: options.Cc = "gcc",
    arch: options.AnyArch = None,
    seed: options.Seed = "",
    cflags: Annotated[list[str] | None, _flags(help="For sources: compiler flags.")] = None,
    ldflags: Annotated[list[str] | None, _flags(help="For sources: linker options.")] = None,
) -> None:
    """Tell one case's story: stages, resolution, relocations, and the GOT over time."""
    from linkspec.spec.names import is_build_input
    from linkspec.suite.suite import Settings

    settings = Settings([linker] if linker else [], cc, arch, is_thorough=True, seed=seed)
    if any(map(is_build_input, names)):
        story, result = _of_sources(names, _words(cflags), _words(ldflags), settings)
    elif len(names) > 1:
        refuse("explain takes one spec, or else the sources of one program")
    elif cflags or ldflags:
        refuse("--cflags and --ldflags are for plain sources; a spec has `cflags` and `link`")
    else:
        story, result = _of_spec(names[0], settings)
    echo(story)
    raise Exit(exit_status([result]))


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


def _words(values: list[str] | None) -> list[str]:
    words = []
    for value in values or ():
        try:
            words += shlex.split(value)
        except ValueError as error:
            refuse(f"cannot split `{value}` into words: {str(error).lower()}")
    return words
