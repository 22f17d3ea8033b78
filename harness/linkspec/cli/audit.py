"""`linkspec audit`, which runs a build and checks each link that it makes."""

import shlex
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click
from click.exceptions import Exit

from linkmodel import __version__
from linkspec.cli import options
from linkspec.cli.options import refuse, refusing
from linkspec.report.result import BuildRecord, Report, Result, audit_status, excess_unchecked
from linkspec.report.text import abridged, tally
from linkspec.results import Verdict

if TYPE_CHECKING:
    from click.decorators import FC

    from linkspec.capture.session import Progress, Session
    from linkspec.known.matching import KnownSource
    from linkspec.report.terminal import Terminal

_MISSED = (
    "Links were caught only on PATH{}. A link is not seen if its linker is chosen by a path, -B "
    "or --ld-path, as rustc's is, or if it runs with a cleared environment."
)
_SECONDS_BETWEEN_LINES = 5


def _outputs(name: str, help: str) -> "Callable[[FC], FC]":
    return click.option(name, metavar="OUTPUT", multiple=True, help=f"{help} Repeatable.")


# Options after the first word of COMMAND belong to that command.
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--linker", metavar="CMD", help=f"{options.LINKER_HELP} It replaces the build's own.")
@options.flag(
    "--existing",
    help="Audit an output that is already linked. Give its linker's arguments as COMMAND.",
)
@click.option(
    "--max-unchecked",
    type=click.IntRange(0),
    metavar="N",
    help="Allow N unchecked relocations. Exit with 1 for more, or for a link with none checked.",
)
@_outputs("--include", "Audit only the links of this output, which may contain * and ?.")
@_outputs("--exclude", "Leave out the links of this output.")
@_outputs("--expect", "Exit with 2 unless a link of this output is seen.")
@options.known
@options.update
@options.path(
    "--save",
    metavar="DIR",
    help="Save each failed link in DIR, with its inputs and a script that repeats it.",
)
@click.option(
    "--capture",
    type=click.Choice(["auto", "intercept", "path"]),
    default="auto",
    help="How links are caught: `intercept` watches every program start, and `path` puts wrappers "
    "on PATH. `auto` tries them in that order.",
)
@click.option(
    "--cc", metavar="CMD", default="gcc", help="The compiler for probing the linker's dialect."
)
@options.jobs
@options.seconds("--timeout", default=900, help="The time limit for auditing one link.")
@options.json
@options.junit
@options.html
@options.verbose
def audit(
    command: Sequence[str],
    linker: str | None,
    existing: bool,
    max_unchecked: int | None,
    include: Sequence[str],
    exclude: Sequence[str],
    expect: Sequence[str],
    known: Path | None,
    update: bool,
    save: Path | None,
    capture: str,
    cc: str,
    jobs: int,
    timeout: float,
    json: Path | None,
    junit: Path | None,
    html: Path | None,
    verbose: bool,
) -> None:
    """Run a build, and audit the links that it makes.

    COMMAND is any command that links, such as `make`, `gcc main.c` or `ld main.o`. Put the options
    of linkspec before it.

    The exit status is 1 for a finding, 2 if COMMAND failed or no link was seen, 3 if something
    was left unchecked, and otherwise 0."""
    from linkspec.capture.selection import Selection
    from linkspec.capture.session import Session
    from linkspec.capture.snapshot import CaptureError
    from linkspec.report.build_summary import summarise_build
    from linkspec.report.files import write_reports
    from linkspec.report.terminal import Terminal
    from linkspec.toolchain.errors import BuildError, MissingTool
    from linkspec.toolchain.linker import find_linker

    if update and not known:
        refuse("--update needs --known FILE to write to")
    options.check_outputs([json, junit, html], [known], known if update else None)
    if save:
        options.writable(save / "bundle" / "repro.sh")
    sources = _load_known(known, update) if known else ()
    method, warnings = (None, []) if existing else _choose_capture(capture, command)
    terminal = Terminal(verbose)
    with (
        tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch,
        refusing(BuildError, CaptureError, MissingTool),
    ):
        chosen = None if linker is None else find_linker(linker)
        session = Session(chosen, cc, Path(scratch), jobs, timeout, Selection(include, exclude))
        steps = (
            session.watch(command, method == "intercept") if method else session.existing(command)
        )
        with closing(steps):
            _show_progress(steps, terminal)
        results, problems = session.results, _problems(session, expect)
        if known:
            results = _excuse(session, sources, known if update else None, terminal, problems)
        if save:
            results = [_saved(session, result, save, problems) for result in results]
        warnings += _unmatched_includes(session)
        if not (session.outputs or session.left_out or session.ending):
            warnings.append("If the build was up to date, clean it first, so that it links again.")
        if method == "intercept":
            warnings += _denied_privileges(session.scratch)
    status = audit_status(results, bool(problems), max_unchecked)
    if max_unchecked is not None and (excess := excess_unchecked(results, max_unchecked)):
        problems.append(f"{excess}, which --max-unchecked {max_unchecked} does not allow.")
    build = BuildRecord(
        tuple(command), tuple(problems), status, method, tuple(warnings), tuple(session.left_out)
    )
    summarise_build(terminal, results, build)
    linkers = session.linker_records() if json or html else {}
    report = Report(results, {"linkspec": __version__}, linkers, builds=(build,))
    write_reports(report, json, junit, html)
    raise Exit(report.exit_status)


def _choose_capture(
    wanted: str, command: Sequence[str]
) -> tuple[Literal["intercept", "path"], list[str]]:
    """Choose how to capture links. Return the method, and warnings if it may miss links."""
    from linkspec.capture.intercept import obstacle
    from linkspec.capture.privileges import privileged_call

    if wanted == "path":
        return "path", [_MISSED.format("")]
    if wanted == "auto" and (call := privileged_call(command)):
        program, place = call
        why = f", since {place} calls {program}, which would lose its privileges if intercepted"
        advice = f" If this build does not run {program}, give --capture intercept."
        return "path", [_MISSED.format(why) + advice]
    if not (why := obstacle()):
        return "intercept", []
    if wanted == "intercept":
        refuse(f"programs cannot be intercepted here: {why}; use --capture path")
    return "path", [_MISSED.format(f", since programs cannot be intercepted here ({why})")]


def _denied_privileges(scratch: Path) -> list[str]:
    from linkspec.capture.privileges import denied_privileges

    what = "ran without its privileges, because the build's programs were intercepted"
    advice = "If the build needs them, give --capture path."
    return [f"{program} {what}. {advice}" for program in denied_privileges(scratch)]


def _unmatched_includes(session: "Session") -> list[str]:
    """Warn of each `--include` that matches no link, since it may be misspelt."""
    from linkspec.capture.selection import any_matches

    outputs = [*session.outputs.values(), *session.left_out]
    unmatched = (each for each in session.selection.include if not any_matches(each, outputs))
    return [f"No link matches --include {shlex.quote(pattern)}." for pattern in unmatched]


def _show_progress(steps: "Iterator[Progress]", terminal: "Terminal") -> None:
    """Consume the session's steps, and report progress.

    While the build runs it owns the terminal, so only an occasional line goes to standard error.
    Findings are printed after the build's last output, where they are not overlooked."""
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
                advance(result.id, 1)
            shown = len(results)


def _problems(session: "Session", expected: Sequence[str]) -> list[str]:
    """List what is wrong with the build as a whole: a failed command, or missing links."""
    from linkspec.capture.selection import any_matches
    from linkspec.toolchain.process import describe_exit

    problems, outputs = [], list(dict.fromkeys(session.outputs.values()))
    if session.ending:
        problems.append(f"The command {describe_exit(session.ending)}.")
    if not outputs:
        problems.append("Every link was left out." if session.left_out else "No link was seen.")
    for pattern in expected:
        if any_matches(pattern, outputs):
            continue
        if any_matches(pattern, session.left_out):
            problems.append(f"The link of {pattern} is expected, but was left out.")
        else:
            others = f" There are links of {abridged(outputs[::-1])}." if outputs else ""
            problems.append(f"No link of {pattern} was seen, though one is expected.{others}")
    return problems


def _load_known(path: Path, is_updated: bool) -> "Sequence[KnownSource]":
    """Load the known failures. This comes before the build, so that an error wastes no build."""
    from linkspec.known.matching import load_sources
    from linkspec.known.update import Update
    from linkspec.spec.errors import SpecError

    with refusing(SpecError):
        return Update(path).sources if is_updated else load_sources(path)


def _excuse(
    session: "Session",
    sources: "Sequence[KnownSource]",
    updated: Path | None,
    terminal: "Terminal",
    problems: list[str],
) -> list[Result]:
    """Mark the results that are known failures, after rewriting the file `updated`, if given."""
    from linkspec.known.links import excuse_links, update_links
    from linkspec.known.matching import JudgedCase, Toolchain
    from linkspec.spec.errors import SpecError
    from linkspec.toolchain.host import HOST_ARCH
    from linkspec.toolchain.linker import Linker

    records, links = session.linker_records(), []
    for result in session.results:
        linker = session.linkers.get(result.linker, Linker(result.linker, ()))
        # Known failures go by the linker's base name, even if two linkers share it.
        if linker.words and not session.linker:
            linker = replace(linker, name=Path(linker.words[0]).name)
        version = records[result.linker].version if result.linker in records else ""
        toolchain = Toolchain(linker, version, result.arch or HOST_ARCH, None)
        links.append(JudgedCase(toolchain, session.outputs[result.id], result))
    if updated:
        try:
            changed, sources = update_links(updated, links)
            terminal.say(f"{updated}: {changed} {'output' if changed == 1 else 'outputs'} updated")
        except (SpecError, OSError) as error:  # The results are still worth having.
            problems.append(f"The known failures were not updated: {error}")
    return excuse_links(links, sources)


def _saved(session: "Session", result: Result, folder: Path, problems: list[str]) -> Result:
    """Save a failed link as a bundle, and return its result with the command that repeats it."""
    from linkspec.capture.bundle import save_bundle
    from linkspec.toolchain.host import as_operand

    if result.verdict is not Verdict.FAIL:
        return result
    try:
        script = save_bundle(session.faulty[result.id], result, folder)
    except OSError as error:
        problems.append(f"The link of {result.id} was not saved: {error}")
        return result
    return replace(result, again=f"sh {shlex.quote(as_operand(script))}")
