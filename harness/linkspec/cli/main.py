"""The subcommands, and what holds for all of them."""

import gc
import json
import signal
import sys
from typing import Annotated

from typer import Exit, Option, Typer, echo

from linkmodel import __version__
from linkmodel.start import import_numpy
from linkspec.cli.audit import CONTEXT, audit
from linkspec.cli.diff import diff, merge
from linkspec.cli.explain import explain
from linkspec.cli.fuzz import fuzz
from linkspec.cli.grade import grade
from linkspec.cli.probe import probe
from linkspec.cli.repro import repro
from linkspec.cli.run import run

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        echo(f"linkspec {__version__}")
        raise Exit


@app.callback()
def linkspec(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Is this link right, and if not, which rule broke, where?"""
    import_numpy()


def schema(
    rubric: Annotated[bool, Option("--rubric", help="That of rubric files.")] = False,
) -> None:
    """Print the JSON Schema of spec files, for an editor."""
    from linkspec.grade.format import Rubric
    from linkspec.spec.format import Spec
    from linkspec.spec.schema import spec_schema

    echo(json.dumps(spec_schema(Rubric if rubric else Spec), indent=1))


for command in (run, explain, audit, probe, diff, merge, repro, fuzz, grade, schema):
    app.command(context_settings=CONTEXT if command is audit else None)(command)


def main() -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))  # Unwind and clean up.
    gc.freeze()  # What has been imported is no garbage.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app()
    except OSError as error:
        echo(f"linkspec: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python would walk every object several times on its way out.
