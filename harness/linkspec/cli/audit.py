"""`linkspec audit`."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.exceptions import Exit

from linkmodel import __version__
from linkspec.cli import options
from linkspec.cli.options import refusing
from linkspec.report.result import BuildRecord, Report, Result, audit_status, excess_unchecked
from linkspec.report.text import assumption, tally

if TYPE_CHECKING:
    from linkspec.capture.session import Progress
    from linkspec.report.terminal import Terminal

_UNSEEN = "No link was seen. One whose linker is named by a path, -B or --ld-path is missed."
_MOST_NOTES = 10
_SECONDS_BETWEEN_LINES = 5


# Whatever follows the command's first word is the command's own.
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--linker", metavar="CMD", help=f"Link with this instead. {options.LINKER_HELP}")
@options.flag(
    "--existing",
    help="Run nothing: the words are ld's arguments, and their output is judged as it is.",
)
@click.option(
    "--max-unchecked",
    type=click.IntRange(0),
    metavar="N",
    help="Exit with 1 if more relocations, or any link, go unchecked.",
)
@click.option("--cc", metavar="CMD", default="gcc", help="Compiles the dialect probes.")
@options.jobs
@options.seconds("--timeout", default=900, help="How long one audit may take.")
@options.json
@options.junit
@options.html
@options.verbose
def audit(
    command: Sequence[str],
    linker: str | None,
    existing: bool,
    max_unchecked: int | None,
    cc: str,
    jobs: int,
    timeout: float,
    json: Path | None,
    junit: Path | None,
    html: Path | None,
    verbose: bool,
) -> None:
    """Run a build, and audit the links that it makes.

    COMMAND is such as ld ..., gcc ... or make."""
    from linkspec.capture.session import Session
    from linkspec.capture.snapshot import CaptureError
    from linkspec.report.files import write_reports
    from linkspec.report.terminal import Terminal
    from linkspec.toolchain.errors import BuildError, MissingTool
    from linkspec.toolchain.linker import find_linker
    from linkspec.toolchain.process import signal_name

    terminal = Terminal(verbose)
    with (
        tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch,
        refusing(BuildError, CaptureError, MissingTool),
    ):
        chosen = None if linker is None else find_linker(linker)
        session = Session(chosen, cc, Path(scratch), jobs, timeout)
        with closing(session.existing(command) if existing else session.watch(command)) as steps:
            _show(steps, terminal)
    results, ending = session.results, session.ending
    terminal.say("1 link seen." if len(results) == 1 else f"{len(results)} links seen.")
    terminal.summarise(results)
    if not verbose:
        for line in _note_lines(results):
            terminal.say(f"  {line}", "yellow")
    problems = [] if results else [_UNSEEN]
    if max_unchecked is not None and (excess := excess_unchecked(results, max_unchecked)):
        problems.append(f"{excess}, which --max-unchecked {max_unchecked} does not allow.")
    if ending:
        how = f"died of {signal_name(-ending)}" if ending < 0 else f"exited with {ending}"
        problems.append(f"The command {how}.")
    for problem in problems:
        terminal.say(problem, "bold red")
    status = audit_status(results, bool(ending), max_unchecked)
    build = BuildRecord(tuple(command), tuple(problems), status)
    linkers = session.linker_records() if json or html else {}
    report = Report(results, {"linkspec": __version__}, linkers, builds=(build,))
    write_reports(report, json, junit, html)
    raise Exit(report.exit_status)


def _show(steps: "Iterator[Progress]", terminal: "Terminal") -> None:
    """While the build runs the terminal is its own, so there is only a line now and then, on
    standard error. Findings follow the build's last output, where they are not overlooked."""
    told, due = 0, 0.0
    step = next(steps)
    while step.is_building:
        if len(step.results) > told and time.monotonic() >= due:
            told, due = len(step.results), time.monotonic() + _SECONDS_BETWEEN_LINES
            line = f"linkspec: {told} of {step.seen} links audited so far: {tally(step.results)}"
            click.echo(line, err=True)
        step = next(steps)
    shown = 0
    with terminal.progress(step.seen, in_logs=True, noun="links") as advance:
        for results, _, _ in chain([step], steps):
            for result in results[shown:]:
                terminal.show(result)
                advance(result.id, 1)
            shown = len(results)


def _note_lines(results: Sequence[Result]) -> list[str]:
    """A pass is not shown, so without these it would not say what it has assumed."""
    links: dict[str, list[str]] = {}
    for result in results:
        for note in [assumption(result), *result.notes] if result.assumed else result.notes:
            links.setdefault(note, []).append(result.id)
    lines = [
        f"{first} and {len(rest)} more: {note}" if rest else f"{first}: {note}"
        for note, (first, *rest) in links.items()
    ]
    if len(lines) > _MOST_NOTES:
        lines[_MOST_NOTES:] = [f"and {len(lines) - _MOST_NOTES} more notes, which -v shows"]
    return lines
