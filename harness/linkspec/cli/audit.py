"""`linkspec audit`."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from linkspec.cli import options
from linkspec.cli.options import refuse
from linkspec.report.record import Report
from linkspec.report.result import Result, Verdict, exit_status

CONTEXT = {"allow_interspersed_args": False}
"""Whatever follows the command's first word is the command's own."""

_UNSEEN = "A linker that a build names by its path, by -B or by --ld-path is not seen."
_MOST_NOTES = 10


def audit(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="Such as ld ..., gcc ... or make.")
    ],
    linker: Annotated[
        str | None,
        typer.Option(metavar="CMD", help=f"Link with this instead. {options.LINKER_HELP}"),
    ] = None,
    existing: Annotated[
        bool,
        typer.Option(
            "--existing",
            help="Run nothing: the words are ld's arguments, and their output is judged as it is.",
        ),
    ] = False,
    max_unchecked: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="Exit with 1 if more relocations, or any link, go unchecked."
        ),
    ] = None,
    cc: Annotated[str, typer.Option(metavar="CMD", help="Compiles the dialect probes.")] = "gcc",
    jobs: options.Jobs = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, metavar="SECONDS", help="How long one audit may take.")
    ] = 900,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    html: options.HtmlFile = None,
    verbose: options.Verbose = False,
) -> None:
    """Run a build, and audit the links that it makes."""
    from linkspec.capture.session import Session, as_result, judge_all
    from linkspec.capture.snapshot import CaptureError
    from linkspec.report.files import write_reports
    from linkspec.report.terminal import Terminal
    from linkspec.suite.workers import usable_cores
    from linkspec.toolchain.errors import BuildError, MissingTool
    from linkspec.toolchain.linker import find_linker
    from linkspec.toolchain.process import signal_name

    terminal = Terminal(verbose)
    done: dict[int, Result] = {}
    unchecked: Counter[str] = Counter()
    notes: dict[int, Sequence[str]] = {}
    had_to_fail = False
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        try:
            session = Session(None if linker is None else find_linker(linker), cc, Path(scratch))
            ending, links = (0, [session.existing(command)]) if existing else session.watch(command)
        except (BuildError, CaptureError, MissingTool) as error:
            refuse(error)
        with terminal.progress(len(links)) as step:
            for number, judged in judge_all(links, jobs or usable_cores(), timeout):
                done[number] = as_result(links[number], judged)
                unchecked.update(judged.unchecked)
                had_to_fail |= judged.was_rightly_refused
                if not verbose and judged.verdict is not Verdict.ERROR:
                    notes[number] = judged.notes
                terminal.show(done[number])
                step(links[number].id)
    results = [done[number] for number in sorted(done)]
    terminal.say(
        f"{len(results)} link{'s' * (len(results) != 1)} seen. {_UNSEEN * (not results)}".strip()
    )
    terminal.summarise(results)
    for why, count in unchecked.most_common():
        terminal.say(f"  {count:,} unchecked: {why}", "yellow")
    for line in _note_lines([(done[n].id, note) for n in sorted(notes) for note in notes[n]]):
        terminal.say(f"  {line}", "yellow")
    # A build may use several linkers, and need not have each of them judged.
    status = exit_status([replace(result, linker="") for result in results])
    if max_unchecked is not None and (excess := _excess(results, max_unchecked)):
        terminal.say(f"{excess}, which --max-unchecked {max_unchecked} does not allow.", "bold red")
        status = status or 1
    if ending:
        how = f"died of {signal_name(-ending)}" if ending < 0 else f"exited with {ending}"
        terminal.say(f"The command {how}.", "bold red")
        status = status or (0 if had_to_fail and ending > 0 else 2)
    write_reports(Report(results), json, junit, html)
    raise typer.Exit(status)


def _note_lines(notes: Sequence[tuple[str, str]]) -> list[str]:
    """A pass is not shown, so without these a link that was half checked would look clean."""
    links: dict[str, list[str]] = {}
    for link, note in notes:
        links.setdefault(note, []).append(link)
    lines = [
        f"{first}{f' and {len(rest)} more' * bool(rest)}: {note}"
        for note, (first, *rest) in links.items()
    ]
    if len(lines) > _MOST_NOTES:
        lines[_MOST_NOTES:] = [f"and {len(lines) - _MOST_NOTES} more notes, which -v shows"]
    return lines


def _excess(results: Sequence[Result], most: int) -> str | None:
    total = sum(result.unchecked for result in results)
    if total > most:
        return f"{total:,} relocations are unchecked"
    skipped = (result for result in results if result.verdict is Verdict.SKIP)
    return next((f"All of {result.id} is unchecked" for result in skipped), None)
