"""`linkspec audit`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from linkmodel import __version__
from linkspec.cli import options
from linkspec.cli.options import refusing
from linkspec.report.result import BuildRecord, Report, Result, audit_status, excess_unchecked
from linkspec.report.text import assumption

CONTEXT = {"allow_interspersed_args": False}
"""Whatever follows the command's first word is the command's own."""

_UNSEEN = "No link was seen. One whose linker is named by a path, -B or --ld-path is missed."
_MOST_NOTES = 10


def audit(
    command: Annotated[
        list[str], Argument(metavar="-- COMMAND...", help="Such as ld ..., gcc ... or make.")
    ],
    linker: Annotated[
        str | None, Option(metavar="CMD", help=f"Link with this instead. {options.LINKER_HELP}")
    ] = None,
    existing: Annotated[
        bool,
        Option(
            "--existing",
            help="Run nothing: the words are ld's arguments, and their output is judged as it is.",
        ),
    ] = False,
    max_unchecked: Annotated[
        int | None,
        Option(
            min=0, metavar="N", help="Exit with 1 if more relocations, or any link, go unchecked."
        ),
    ] = None,
    cc: Annotated[str, Option(metavar="CMD", help="Compiles the dialect probes.")] = "gcc",
    jobs: options.Jobs = options.CORES,
    timeout: Annotated[
        float, Option(min=0.01, metavar="SECONDS", help="How long one audit may take.")
    ] = 900,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    html: options.HtmlFile = None,
    verbose: options.Verbose = False,
) -> None:
    """Run a build, and audit the links that it makes."""
    from linkspec.capture.session import Session, judge_all, record_linkers
    from linkspec.capture.snapshot import CaptureError
    from linkspec.report.files import write_reports
    from linkspec.report.terminal import Terminal
    from linkspec.toolchain.errors import BuildError, MissingTool
    from linkspec.toolchain.linker import find_linker
    from linkspec.toolchain.process import signal_name

    terminal = Terminal(verbose)
    done: dict[int, Result] = {}
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        with refusing(BuildError, CaptureError, MissingTool):
            session = Session(None if linker is None else find_linker(linker), cc, Path(scratch))
            ending, links = (0, [session.existing(command)]) if existing else session.watch(command)
        with terminal.progress(len(links)) as step:
            for number, result in judge_all(links, jobs, timeout):
                done[number] = result
                terminal.show(result)
                step(result.id, 1)
    results = [done[number] for number in sorted(done)]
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
    linkers = record_linkers(links, results) if json or html else {}
    report = Report(results, {"linkspec": __version__}, linkers, builds=(build,))
    write_reports(report, json, junit, html)
    raise Exit(report.exit_status)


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
