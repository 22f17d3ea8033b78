"""`linkspec run`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from linkspec.cli import options
from linkspec.cli.options import refuse
from linkspec.report.result import Result, Verdict, exit_status
from linkspec.shipped import SPECS


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH...]", help="Spec files or folders. Default: the shipped specs."
        ),
    ] = None,
    linkers: Annotated[
        list[str] | None,
        typer.Option(
            "--linker", metavar="CMD", help=f"{options.LINKER_HELP} Repeatable. Default: ld."
        ),
    ] = None,
    cc: options.Cc = "gcc",
    arch: options.Arch = options.HOST_ARCH,
    keywords: Annotated[
        list[str] | None,
        typer.Option("-k", metavar="TEXT", help="Only the specs whose id holds this. Repeatable."),
    ] = None,
    stop_early: Annotated[
        bool, typer.Option("-x", help="Stop at the first fail or error.")
    ] = False,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 10,
    dialect: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answers to use in place of probing.")
    ] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own known failures.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Make the --known file say what this run finds.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Ignore all known failures.")] = False,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    verbose: options.Verbose = False,
) -> None:
    """Run specs against one or more linkers."""
    from linkspec.dialect.pins import load_pins
    from linkspec.judge.suite import Job, Settings, Suite
    from linkspec.judge.workers import usable_cores
    from linkspec.known.book import load_sources
    from linkspec.known.update import Update
    from linkspec.report.files import as_json, as_junit, write_report
    from linkspec.report.terminal import Terminal
    from linkspec.spec.discover import find_specs
    from linkspec.spec.errors import SpecError

    try:
        specs = find_specs(paths or [SPECS])
        pins = load_pins(dialect) if dialect else {}
        own = Update(known) if update and known else None
        sources = own.sources if own else () if strict else load_sources(known)
    except SpecError as error:
        refuse(error)
    specs = [spec for spec in specs if any(word in spec.id for word in keywords or [""])]
    given = {
        "--cc": cc != "gcc" and cc,
        "--arch": arch != options.HOST_ARCH and arch,
        "--dialect": dialect,
    }
    again = tuple(word for name, value in given.items() if value for word in (name, str(value)))
    settings = Settings(
        tuple(dict.fromkeys(linkers or ["ld"])), cc, arch, timeout, pins, again, sources, update
    )
    work = [Job(spec, linker) for spec in specs for linker in settings.linkers]

    terminal = Terminal(verbose)
    done: dict[Job, Result] = {}
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(settings, Path(scratch))
        with suite.workers(jobs or usable_cores()) as workers, terminal.progress(len(work)) as step:
            for job, value in workers.map(work):
                result = done[job] = suite.result(job, value)
                terminal.show(result)
                step(result.id)
                if stop_early and result.verdict in (Verdict.FAIL, Verdict.ERROR):
                    break
    results = [done[job] for job in work if job in done]
    if own:
        for name, toolchain in suite.toolchains.items():
            own.record(toolchain, [(job.spec, r) for job, r in done.items() if job.linker == name])
        own.write()
    terminal.summarise(results)
    for path, form in ((json, as_json), (junit, as_junit)):
        if path:
            write_report(path, form(results))
    raise typer.Exit(exit_status(results))
