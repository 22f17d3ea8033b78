"""What several subcommands share: options, and the way in which bad input ends a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, NoReturn

from typer import BadParameter, Exit, Option, echo

from linkspec.report.text import printable
from linkspec.toolchain import host

HOST_ARCH = host.HOST_ARCH
CORES = len(os.sched_getaffinity(0))
LINKER_HELP = "A name, a path, a quoted command that may hold {inputs} and {output}, or 'model'."
_ARCH_HELP = "The CPU to build for. `gcc` and `ld` then mean its own."


class Mechanism(StrEnum):
    BUBBLEWRAP = "bubblewrap"
    LANDLOCK = "landlock"
    NONE = "none"


def writable(path: Path | None) -> Path | None:
    """Checked before the run, so that its results are not lost afterwards."""
    if path is not None:
        nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))
        is_below_a_file = nearest != path and not nearest.is_dir()
        if path.is_dir() or is_below_a_file or not os.access(nearest, os.W_OK):
            raise BadParameter(f"cannot write {path}")
    return path


OneLinker = Annotated[str, Option("--linker", metavar="CMD", help=LINKER_HELP)]
Cc = Annotated[str, Option("--cc", metavar="CMD", help="The C compiler: gcc or clang.")]
Arch = Annotated[str, Option("--arch", metavar="CPU", help=_ARCH_HELP)]
AnyLinker = Annotated[
    str | None, Option("--linker", metavar="CMD", help=f"{LINKER_HELP} Default: one that fits.")
]
AnyArch = Annotated[
    str | None,
    Option(
        "--arch",
        metavar="CPU",
        help=f"{_ARCH_HELP} Default: the host's, or for Mach-O and PE the spec's.",
    ),
]
Jobs = Annotated[
    int,
    Option(
        "--jobs", "-j", min=1, show_default=False, help="Worker processes. Default: one a core."
    ),
]
Keywords = Annotated[
    list[str] | None,
    Option("-k", metavar="TEXT", help="Only the cases whose id holds this. Repeatable."),
]
Strict = Annotated[bool, Option("--strict", help="Ignore all known failures.")]
Timeout = Annotated[float, Option(min=0.01, metavar="SECONDS", help="How long one link may take.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show every result, and what was left unchecked.")
]
_report_file = partial(Option, metavar="FILE", callback=writable)
JsonFile = Annotated[Path | None, _report_file("--json", help="Write the results as JSON.")]
JunitFile = Annotated[Path | None, _report_file("--junit", help="Write them as JUnit XML.")]
HtmlFile = Annotated[Path | None, _report_file("--html", help="Write them as a page.")]
Confinement = Annotated[Mechanism | None, Option(help="Default: bubblewrap, or else Landlock.")]
Seed = Annotated[str, Option(metavar="TEXT", help="Varies the specs that have `vary`.")]


def refuse(problem: object) -> NoReturn:
    echo(printable(f"linkspec: {problem}"), err=True)
    raise Exit(2)


@contextmanager
def refusing(*kinds: type[Exception]) -> Iterator[None]:
    """Within the block, these exceptions mean bad input."""
    try:
        yield
    except kinds as error:
        refuse(error)
