"""Prints the results of `linkspec audit`: the findings, and then a summary, most urgent first."""

from collections.abc import Iterable, Sequence

from linkspec.report.result import BuildRecord, Result
from linkspec.report.terminal import Terminal
from linkspec.report.text import abridged, assumption, grouped
from linkspec.results import Verdict

_MOST = 10
"""Without -v, at most this many lines of each kind are printed."""
_URGENT = (Verdict.FAIL, Verdict.ERROR, Verdict.XPASS)
_OTHERS = (Verdict.SKIP, Verdict.PARTIAL, Verdict.XFAIL)


def summarise_build(terminal: Terminal, results: Sequence[Result], build: BuildRecord) -> None:
    def say_each(lines: Sequence[str], style: str, noun: str) -> None:
        shown = lines if terminal.verbose else lines[:_MOST]
        for line in shown:
            terminal.say(line, style)
        if rest := len(lines) - len(shown):
            terminal.say(f"  and {rest} more {noun}, which -v shows", style)

    urgent = [result for verdict in _URGENT for result in results if result.verdict is verdict]
    in_full = results if terminal.verbose else _one_of_each_kind_first(urgent)[:_MOST]
    is_alone = len(urgent) == 1  # Then a summary would only repeat it, and look like a second one.
    for result in in_full:
        terminal.show(result, with_notes=is_alone)
    if len(urgent) > _MOST and not terminal.verbose:
        terminal.say(f"-v shows the other {len(urgent) - _MOST} in full.\n")
    if not is_alone:
        for verdict in _URGENT:
            say_each(_by_cause(results, verdict), "bold red", "causes")
    for problem in build.problems:
        terminal.say(problem, "bold red")
    for warning in build.warnings:
        terminal.say(warning, "bold yellow")
    for verdict in _OTHERS:
        say_each(_by_cause(results, verdict), "yellow", "reasons")
    if not terminal.verbose:  # Passing links are not printed, so their notes are listed here.
        rest = [result for result in results if not (is_alone and result is urgent[0])]
        notes = grouped(rest, _notes)
        lines = [f"NOTE {abridged(_ids(links), 1)}: {note}" for note, links in notes]
        say_each(lines, "yellow", "notes")
    seen = len(results) + len(build.left_out)
    left_out = f", {len(build.left_out)} left out" if build.left_out else ""
    terminal.say(f"{seen} {'link' if seen == 1 else 'links'} seen{left_out}.")
    terminal.count(results)


def _notes(result: Result) -> list[str]:
    """Exemptions are left to -v, since they read like findings and need no action."""
    notes = result.notes_without_exemptions
    return [assumption(result), *notes] if result.assumed else notes


def _causes(result: Result) -> Iterable[str]:
    if result.verdict is Verdict.FAIL:
        return {f.rule: None for at, f in enumerate(result.findings) if at not in result.known}
    return result.why[: None if result.verdict in (Verdict.PARTIAL, Verdict.XFAIL) else 1]


def _one_of_each_kind_first(results: Sequence[Result]) -> list[Result]:
    firsts = {tuple(_causes(result)): result.id for result in reversed(results)}.values()
    return sorted(results, key=lambda result: result.id not in firsts)


def _by_cause(results: Sequence[Result], verdict: Verdict) -> list[str]:
    own = [result for result in results if result.verdict is verdict]
    groups = grouped(own, lambda r: (f"{r.linker}: {cause}" for cause in _causes(r)))
    groups.sort(key=lambda group: -len(group[1]))
    return [f"{verdict.upper()} {abridged(_ids(links))}   {cause}" for cause, links in groups]


def _ids(results: Sequence[Result]) -> list[str]:
    return [result.id for result in results]
