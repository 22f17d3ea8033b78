"""`linkspec diff` and `linkspec merge`, which work on stored reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing
from linkspec.report.result import BadReport, Report, elf_cpus

_COLOURS = {"broken": "bold red", "mended": "green", "changed": "yellow"}


@click.command()
@click.argument("old_path", metavar="OLD.json", type=options.PATH)
@click.argument("new_path", metavar="NEW.json", type=options.PATH)
@click.option("--old-linker", metavar="NAME", help="Use only this linker's results in OLD.json.")
@click.option("--new-linker", metavar="NAME", help="Use only this linker's results in NEW.json.")
def diff(old_path: Path, new_path: Path, old_linker: str | None, new_linker: str | None) -> None:
    """Compare two reports, and list what broke and what was mended.

    The reports are those that --json writes. The exit status is 1 if anything broke."""
    from linkspec.report.compare import Direction, case_changes, dialect_changes, pair_linkers
    from linkspec.report.terminal import Terminal

    with refusing(BadReport):
        old, new = _read(old_path, old_linker), _read(new_path, new_linker)
        pairs = pair_linkers(old, new)
        for one, other in pairs:
            cpus = elf_cpus(old.results_of(one or "")), elf_cpus(new.results_of(other or ""))
            if all(cpus) and cpus[0].isdisjoint(cpus[1]):
                raise BadReport(f"the results of {one} and {other} are for different CPUs")
        sections = {
            (one, other): [
                *dialect_changes(old.dialect(one or ""), new.dialect(other or "")),
                *case_changes(old.results_of(one or ""), new.results_of(other or "")),
            ]
            for one, other in pairs
        }
    terminal = Terminal()
    if coverage := _different_coverage(old, new):
        terminal.say(coverage, "bold yellow")
    settings = [{**r.tools, "seed": r.seed, "pinned dialect": r.pins} for r in (old, new)]
    for name in (name for name in settings[0] if name in settings[1]):
        if settings[0][name] != settings[1][name]:
            terminal.say(f"{name}: {settings[0][name] or 'none'} -> {settings[1][name] or 'none'}")
    for (one, other), changes in sections.items():
        terminal.say(f"{_title(old, one)} -> {_title(new, other)}", "bold")
        for change in sorted(changes, key=lambda change: list(Direction).index(change.direction)):
            heading = f"{change.direction.upper()} {change.subject}"
            colour = _COLOURS[change.direction]
            terminal.say(f"{heading}   {change.before} -> {change.after}", colour)
            for line in change.body():
                terminal.say(line)
        counts = Counter(change.direction for change in changes)
        terminal.say(", ".join(f"{counts[direction]} {direction}" for direction in Direction))
    problems, before = ([p for build in r.builds for p in build.problems] for r in (new, old))
    if is_worse := bool(problems and not before):
        terminal.say(f"BROKEN the build   {' '.join(problems)}", _COLOURS["broken"])
    directions = {change.direction for changes in sections.values() for change in changes}
    if is_worse or Direction.BROKEN in directions:
        raise Exit(1)
    if not any(result.is_judged for result in new.results):
        refuse(f"nothing was judged in {new_path}")


def _read(path: Path, linker: str | None) -> Report:
    """Read a report, keeping only the results of `linker` if that is given."""
    from linkspec.report.stored import read_report

    report = read_report(path)
    if not report.results:
        raise BadReport(f"nothing was judged in {path}")
    if linker is None:
        return report
    if linker not in report.linker_names:
        raise BadReport(f"{path} has no linker {linker}, only {', '.join(report.linker_names)}")
    return replace(report, results=report.results_of(linker))


def _different_coverage(old: Report, new: Report) -> str:
    """Say if the reports have different cases, since that may explain most of the changes."""
    olds, news = ({result.id for result in report.results} for report in (old, new))
    if olds == news:
        return ""
    effect = " A judged case that the new one lacks counts as broken." if olds - news else ""
    return (
        f"The reports cover different cases: {len(olds & news)} in both, {len(olds - news)} only "
        f"in the old one, and {len(news - olds)} only in the new one.{effect}"
    )


def _title(report: Report, linker: str | None) -> str:
    if linker is None:
        return "no linker"
    version = report.linker(linker).version
    return f"{linker} [{version}]" if version else linker


@click.command()
@click.argument("paths", metavar="REPORT.json...", type=options.PATH, nargs=-1, required=True)
@options.json
@options.junit
@options.html
@options.verbose
def merge(
    paths: Sequence[Path], json: Path | None, junit: Path | None, html: Path | None, verbose: bool
) -> None:
    """Merge the JSON reports of shards, or of several linkers."""
    from linkspec.report import merge as merging
    from linkspec.report.files import write_reports
    from linkspec.report.stored import read_report
    from linkspec.report.terminal import Terminal

    with refusing(BadReport):
        report = merging.merge([read_report(path) for path in paths])
    terminal = Terminal(verbose)
    for result in report.results:
        terminal.show(result)
    terminal.summarise(report.results)
    for problem in (problem for build in report.builds for problem in build.problems):
        terminal.say(problem, "bold red")
    for warning in dict.fromkeys(warning for build in report.builds for warning in build.warnings):
        terminal.say(warning, "bold yellow")
    write_reports(report, json, junit, html)
    raise Exit(report.exit_status)
