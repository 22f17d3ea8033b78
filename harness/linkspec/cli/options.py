"""What several subcommands share: options, and the way in which bad input ends a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

import click
from click.exceptions import Exit

from linkspec.report.text import printable
from linkspec.toolchain.host import HOST_ARCH

LINKER_HELP = "A name, a path, a quoted command that may hold {inputs} and {output}, or 'model'."
_ARCH_HELP = "The CPU to build for. `gcc` and `ld` then mean its own."


def writable(path: Path | None) -> Path | None:
    """Checked before the run, so that its results are not lost afterwards."""
    if path is not None:
        nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))
        is_below_a_file = nearest != path and not nearest.is_dir()
        if path.is_dir() or is_below_a_file or not os.access(nearest, os.W_OK):
            raise click.BadParameter(f"cannot write {path}")
    return path


PATH = click.Path(path_type=Path)
flag = partial(click.option, is_flag=True)
path = partial(click.option, type=PATH)
_report_file = partial(path, metavar="FILE", callback=lambda _, __, file: writable(file))

one_linker = click.option("--linker", metavar="CMD", default="ld", help=LINKER_HELP)
any_linker = click.option("--linker", metavar="CMD", help=f"{LINKER_HELP} Default: one that fits.")
cc = click.option("--cc", metavar="CMD", default="gcc", help="The C compiler: gcc or clang.")
arch = click.option("--arch", metavar="CPU", default=HOST_ARCH, help=_ARCH_HELP)
any_arch = click.option(
    "--arch",
    metavar="CPU",
    help=f"{_ARCH_HELP} Default: the host's, or for Mach-O and PE the spec's.",
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1),
    metavar="N",
    default=len(os.sched_getaffinity(0)),
    show_default=False,
    help="Worker processes. Default: one a core.",
)
keywords = click.option(
    "-k", "keywords", multiple=True, help="Only the cases whose id holds this. Repeatable."
)
known = path("--known", metavar="FILE", help="Your own known failures.")
update = flag("--update", help="Make the --known file say what this run finds.")
strict = flag("--strict", help="Ignore all known failures.")
seconds = partial(click.option, type=click.FloatRange(0.01), metavar="SECONDS")
timeout = seconds("--timeout", default=10, help="How long one link may take.")
verbose = flag("--verbose", "-v", help="Show every result, and what was left unchecked.")
json = _report_file("--json", help="Write the results as JSON.")
junit = _report_file("--junit", help="Write them as JUnit XML.")
html = _report_file("--html", help="Write them as a page.")
confinement = click.option(
    "--confinement",
    type=click.Choice(["bubblewrap", "landlock", "none"]),
    help="Default: bubblewrap, or else Landlock.",
)
seed = click.option(
    "--seed", default="", show_default=False, help="Varies the specs that have `vary`."
)


def refuse(problem: object) -> NoReturn:
    click.echo(printable(f"linkspec: {problem}"), err=True)
    raise Exit(2)


@contextmanager
def refusing(*kinds: type[Exception]) -> Iterator[None]:
    """Within the block, these exceptions mean bad input."""
    try:
        yield
    except kinds as error:
        refuse(error)


def check_outputs(
    reports: list[Path | None], inputs: list[Path | None], updated: Path | None
) -> None:
    """Before the run, so that neither its results nor a user's file is lost afterwards."""
    from linkspec.report.files import is_stream

    writable(updated)
    taken = {path.resolve() for path in inputs if path}
    for path in (path for path in reports if path and not is_stream(path)):
        if path.resolve() in taken:
            refuse(f"{path} is given twice, and would be overwritten")
        taken.add(path.resolve())
