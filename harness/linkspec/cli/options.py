"""The options that several subcommands share, and the reporting of bad input."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import click
from click.exceptions import Exit

from linkspec.report.text import printable
from linkspec.toolchain.host import HOST_ARCH

LINKER_HELP = (
    "The linker: a name such as lld, a path, a quoted command that may contain {inputs} and "
    "{output}, or 'model' for linkspec's reference linker."
)
DEFAULT_LINKER_HELP = "Default: ld, or an installed linker for a Mach-O or PE spec."
_ARCH_HELP = "The target CPU, such as aarch64. `gcc` and `ld` then mean the cross tools for it."


class Seconds(click.FloatRange):
    def __init__(self, most: float | None = None) -> None:
        super().__init__(0.01, most)

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        seconds: float = super().convert(value, param, ctx)
        if math.isnan(seconds):  # It passes every range check.
            self.fail("it takes a number of seconds", param, ctx)
        return seconds


def writable(path: Path | None) -> Path | None:
    """Reject a path that cannot be written, before a run's results could be lost to it."""
    if path is not None:
        nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))
        if path.is_dir():
            raise click.BadParameter(f"cannot write {path}: it is a folder")
        if nearest != path and not nearest.is_dir():
            raise click.BadParameter(f"cannot write {path}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise click.BadParameter(f"cannot write {path}: {nearest} is not writable")
    return path


PATH = click.Path(path_type=Path)
flag = partial(click.option, is_flag=True)
path = partial(click.option, type=PATH)
_report_file = partial(path, metavar="FILE", callback=lambda _, __, file: writable(file))

one_linker = click.option("--linker", metavar="CMD", default="ld", help=LINKER_HELP)
any_linker = click.option("--linker", metavar="CMD", help=f"{LINKER_HELP} {DEFAULT_LINKER_HELP}")
cc = click.option(
    "--cc", metavar="CMD", default="gcc", help="The C compiler, which must be a gcc or a clang."
)
arch = click.option("--arch", metavar="CPU", default=HOST_ARCH, help=_ARCH_HELP)
any_arch = click.option(
    "--arch",
    metavar="CPU",
    help=f"{_ARCH_HELP} Default: the host CPU, or each CPU that a Mach-O or PE spec lists.",
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1),
    metavar="N",
    default=len(os.sched_getaffinity(0)),
    show_default=False,
    help="The number of worker processes. Default: one for each core.",
)
keywords = click.option(
    "-k", "keywords", multiple=True, help="Select the cases whose id contains TEXT. Repeatable."
)
known = path("--known", metavar="FILE", help="A file of known failures, which do not fail the run.")
update = flag("--update", help="Rewrite the --known file to match this run's failures.")
strict = flag("--strict", help="Treat known failures, also the shipped ones, as failures.")
seconds = partial(click.option, type=Seconds(), metavar="SECONDS")
timeout = seconds("--timeout", default=10, help="The time limit for one link.")
verbose = flag("--verbose", "-v", help="Show every result, and what was left unchecked.")
json = _report_file("--json", help="Write the results as JSON.")
junit = _report_file("--junit", help="Write the results as JUnit XML.")
html = _report_file("--html", help="Write the results as an HTML page.")
confinement = click.option(
    "--confinement",
    type=click.Choice(["bubblewrap", "landlock", "none"]),
    help="The sandbox for submissions. Default: bubblewrap if it works here, or else Landlock.",
)
seed = click.option(
    "--seed",
    default="",
    show_default=False,
    help="Decides the random names and numbers of specs that have `vary`.",
)


def warn(problem: object) -> None:
    click.echo(printable(f"linkspec: {problem}"), err=True)


def refuse(problem: object) -> NoReturn:
    """Report bad input, and exit with status 2."""
    warn(problem)
    raise Exit(2)


@contextmanager
def refusing(*kinds: type[Exception]) -> Iterator[None]:
    """Report these exceptions as bad input, if the block raises one."""
    try:
        yield
    except kinds as error:
        refuse(error)


def check_outputs(
    reports: list[Path | None], inputs: list[Path | None], updated: Path | None
) -> None:
    """Reject, before the run, outputs that would overwrite an input or each other."""
    from linkspec.report.files import is_stream

    writable(updated)
    taken = {path.resolve() for path in inputs if path}
    for path in (path for path in reports if path and not is_stream(path)):
        if path.resolve() in taken:
            refuse(f"{path} is given twice, and would be overwritten; give each file its own name")
        taken.add(path.resolve())
