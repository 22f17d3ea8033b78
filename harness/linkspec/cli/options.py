"""What several subcommands share: options, and the way in which bad input ends a run."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from linkspec.report.text import printable
from linkspec.toolchain import host

HOST_ARCH = host.HOST_ARCH
LINKER_HELP = "A name, a path, a quoted command that may hold {inputs} and {output}, or 'model'."


def writable(path: Path | None) -> Path | None:
    """Checked before the run, so that its results are not lost afterwards."""
    if path is not None:
        nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))
        if (
            path.is_dir()
            or not os.access(nearest, os.W_OK)
            or not (nearest == path or nearest.is_dir())
        ):
            raise typer.BadParameter(f"cannot write {path}")
    return path


OneLinker = Annotated[str, typer.Option("--linker", metavar="CMD", help=LINKER_HELP)]
Cc = Annotated[str, typer.Option("--cc", metavar="CMD", help="The C compiler: gcc or clang.")]
Arch = Annotated[
    str,
    typer.Option(
        "--arch", metavar="CPU", help="The CPU to build for. `gcc` and `ld` then mean its own."
    ),
]
AnyLinker = Annotated[
    str | None,
    typer.Option("--linker", metavar="CMD", help=f"{LINKER_HELP} Default: one that fits."),
]
AnyArch = Annotated[
    str | None,
    typer.Option(
        "--arch",
        metavar="CPU",
        help="The CPU to build for. `gcc` and `ld` then mean its own. "
        "Default: the host's, or for Mach-O and PE the spec's.",
    ),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Worker processes. Default: one a core.")
]
Timeout = Annotated[
    float, typer.Option(min=0.01, metavar="SECONDS", help="How long one link may take.")
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show every result, and what was left unchecked.")
]
JsonFile = Annotated[
    Path | None,
    typer.Option("--json", metavar="FILE", callback=writable, help="Write the results as JSON."),
]
JunitFile = Annotated[
    Path | None,
    typer.Option("--junit", metavar="FILE", callback=writable, help="Write them as JUnit XML."),
]
HtmlFile = Annotated[
    Path | None,
    typer.Option("--html", metavar="FILE", callback=writable, help="Write them as a page."),
]
Seed = Annotated[str, typer.Option(metavar="TEXT", help="Varies the specs that have `vary`.")]


def refuse(problem: object) -> NoReturn:
    typer.echo(printable(f"linkspec: {problem}"), err=True)
    raise typer.Exit(2)
