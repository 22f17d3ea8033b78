"""`linkspec run`, which runs specs against linkers."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing, warn
from linkspec.report.result import Result, exit_status
from linkspec.results import Verdict
from linkspec.shipped import SPECS


@click.command()
@click.argument("paths", metavar="[PATH...]", type=options.PATH, nargs=-1)
@click.option(
    "--linker",
    "linkers",
    metavar="CMD",
    multiple=True,
    help=f"{options.LINKER_HELP} Repeatable. {options.DEFAULT_LINKER_HELP}",
)
@options.cc
@options.any_arch
@options.keywords
@click.option(
    "--shard", metavar="I/N", help="Split the cases into N parts, and run part I, counting from 1."
)
@options.seed
@options.flag("-x", "stop_early", help="Stop at the first failure or error.")
@options.jobs
@options.timeout
@options.path(
    "--dialect",
    metavar="FILE",
    help="Take the linker's dialect from this file, as `probe` writes it.",
)
@options.known
@options.update
@options.strict
@options.flag("--fresh", help="Audit and emulate every output, ignoring the result cache.")
@options.json
@options.junit
@options.html
@options.verbose
def run(
    paths: Sequence[Path],
    linkers: Sequence[str],
    cc: str,
    arch: str | None,
    keywords: Sequence[str],
    shard: str | None,
    seed: str,
    stop_early: bool,
    jobs: int,
    timeout: float,
    dialect: Path | None,
    known: Path | None,
    update: bool,
    strict: bool,
    fresh: bool,
    json: Path | None,
    junit: Path | None,
    html: Path | None,
    verbose: bool,
) -> None:
    """Run specs against one or more linkers.

    Each PATH is a spec file or a folder of specs. With no PATH, the shipped specs are run.

    The exit status is 1 if a case fails or a known failure no longer does, 2 for bad input or if
    nothing was judged, and otherwise 0."""
    from linkspec.judge.probe import load_pins
    from linkspec.known.matching import load_sources
    from linkspec.report.files import write_reports
    from linkspec.report.merge import take_shard
    from linkspec.report.terminal import Terminal
    from linkspec.spec.discover import Job, find_specs, select_specs
    from linkspec.spec.errors import SpecError
    from linkspec.suite.suite import Settings, Suite

    if update and (strict or not known):
        refuse("--update needs --known FILE to write to, and does not go with --strict")
    if update:
        from linkspec.known.update import Update, update_specs
    options.check_outputs([json, junit, html], [known, dialect], known if update else None)
    _check_paths(paths)
    with refusing(SpecError):
        specs = find_specs(paths or [SPECS])
        pins = load_pins(dialect) if dialect else {}
        if update and known:
            sources = Update(known).sources
        else:
            sources = () if strict else load_sources(known)
    names = tuple(dict.fromkeys(linkers or ["ld"]))
    # The user's file of known failures may lie among the specs.
    specs = [spec for spec in specs if not known or spec.path.resolve() != known.resolve()]
    if not specs:
        warn(f"there is no spec (*.yaml or *.yml) in {', '.join(map(str, paths))}")
    elif keywords and not (specs := select_specs(specs, keywords)):
        warn(f"no case has an id that contains {' or '.join(keywords)}")
    specs, part = take_shard(specs, names, *_parse_shard(shard)) if shard else (specs, None)
    files = {"--dialect": dialect, "--known": known}
    again = [word for name, file in files.items() if file for word in (name, str(file))]
    settings = Settings(
        *(linkers, cc, arch, timeout, pins),
        again=(*again, "--strict") if strict else tuple(again),
        known=sources,
        is_thorough=update,
        seed=seed,
        pictures=bool(json or html),
        uses_cache=not fresh,
    )

    terminal = Terminal(verbose)
    done: dict[Job, Result] = {}
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(settings, Path(scratch))
        work = [job for spec in specs for linker in names for job in suite.jobs(spec, linker)]
        with suite.workers(jobs) as workers, terminal.progress(len(work)) as step:
            for job, value in workers.map(work):
                result = done[job] = suite.result(job, value)
                terminal.show(result)
                step(result.id, 1)
                if stop_early and result.verdict in (Verdict.FAIL, Verdict.ERROR):
                    break
    done = {job: done[job] for job in work if job in done}
    problem = None
    if update and known:
        try:
            changed, done = update_specs(known, suite.toolchain, done)
            terminal.say(f"{known}: {changed} {'case' if changed == 1 else 'cases'} updated")
        except (SpecError, OSError) as error:  # The reports are still worth having.
            problem = error
    report = suite.record(list(done.values()), part)
    terminal.summarise(report.results)
    terminal.warn_of_mismatched_marks(report)
    write_reports(report, json, junit, html)
    if problem:
        refuse(problem)
    raise Exit(exit_status(report.results))


def _check_paths(paths: Sequence[Path]) -> None:
    """Explain two common mistakes: a source file, or a shipped spec's id, in place of a spec."""
    from linkspec.spec.address import JOIN
    from linkspec.spec.names import is_build_input

    for path in paths:
        if is_build_input(path) and os.path.isfile(path):
            refuse(f"{path} is not a spec; to check a program's link, use `audit` or `explain`")
        shipped = SPECS / str(path).partition(JOIN)[0]
        is_shipped = os.path.isdir(shipped) or os.path.isfile(f"{shipped}.yaml")
        if is_shipped and not path.is_absolute() and not os.path.lexists(path):
            refuse(f"{path}: there is no such file or folder; for shipped specs, give -k {path}")


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        refuse(f"--shard takes I/N, such as 2/4, with I from 1 to N, not {text}")
    return int(found[1]), int(found[2])
