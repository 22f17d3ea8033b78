"""The subcommands, and what holds for all of them."""

import gc
import json
import signal
import sys

import click
from click.exceptions import Exit

from linkmodel import __version__
from linkmodel.start import import_numpy
from linkspec.cli.audit import audit
from linkspec.cli.diff import diff, merge
from linkspec.cli.explain import explain
from linkspec.cli.fuzz import fuzz
from linkspec.cli.grade import grade
from linkspec.cli.probe import probe
from linkspec.cli.repro import repro
from linkspec.cli.run import run

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which here means a finding.
            raise Exit(128 + signal.SIGINT) from None


@click.group("linkspec", cls=_Commands, context_settings={"show_default": True})
@click.version_option(__version__, message="linkspec %(version)s", help="Print the version.")
def app() -> None:
    """Is this link right, and if not, which rule broke, where?"""
    import_numpy()


@click.command()
@click.option("--rubric", is_flag=True, help="That of rubric files.")
def schema(rubric: bool) -> None:
    """Print the JSON Schema of spec files, for an editor."""
    from linkspec.grade.format import Rubric
    from linkspec.spec.format import Spec
    from linkspec.spec.schema import spec_schema

    click.echo(json.dumps(spec_schema(Rubric if rubric else Spec), indent=1))


for command in (run, explain, audit, probe, diff, merge, repro, fuzz, grade, schema):
    app.add_command(command)


def main() -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))  # Unwind and clean up.
    gc.freeze()  # What has been imported is no garbage.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app(prog_name="linkspec")
    except OSError as error:
        click.echo(f"linkspec: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python would walk every object several times on its way out.
