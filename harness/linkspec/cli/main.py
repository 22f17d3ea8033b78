"""The entry point of the `linkspec` command: its subcommands, signals and exit statuses."""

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
        """List the commands in the order in which they were added, not alphabetically."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which here means a finding.
            raise Exit(128 + signal.SIGINT) from None


@click.group(
    "linkspec",
    cls=_Commands,
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="linkspec %(version)s", help="Print the version.")
def app() -> None:
    """Check that a linker's output is right, and report each broken rule and where it is broken.

    Use `run` to test a linker, `audit` to check the links of a real build, and `grade` to mark
    students' linkers."""
    import_numpy()


@click.command()
@click.option("--rubric", is_flag=True, help="Print the schema of rubric files instead.")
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
    gc.freeze()  # The collector need not scan the imported modules.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app(prog_name="linkspec")
    except OSError as error:
        click.echo(f"linkspec: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Otherwise Python scans every object several times as it exits.
