"""Prints results on a terminal: each failure as it occurs, a progress bar, and a summary."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from linkspec.report.result import Report, Result, exit_status, unjudged_linkers
from linkspec.report.text import abridged, body, byte_lines, grouped, headline, printable, tally
from linkspec.results import Code, Verdict

if TYPE_CHECKING:
    from rich.console import Console

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.PARTIAL: "yellow",
    Verdict.FAIL: "bold red",
    Verdict.XFAIL: "yellow",
    Verdict.XPASS: "bold yellow",
    Verdict.ERROR: "bold magenta",
    Verdict.SKIP: "yellow",
}
_SECONDS_BETWEEN_DRAWINGS = 0.2
_SECONDS_BETWEEN_LINES = 10

Advance = Callable[[str, int], None]
"""Reports progress. It takes the name of the current work, and the number of newly done cases."""


class Terminal:
    def __init__(self, verbose: bool = False) -> None:
        self.verbose = verbose
        self._console: Console | None = None
        """None if the output is a file or a pipe. That saves the time to import rich."""
        is_forced = os.environ.get("FORCE_COLOR") or os.environ.get("TTY_COMPATIBLE") == "1"
        if sys.stdout.isatty() or is_forced:
            import rich.console

            self._console = rich.console.Console(
                markup=False, emoji=False, highlight=False, soft_wrap=True
            )

    def say(self, text: str, style: str = "") -> None:
        encoding = sys.stdout.encoding
        shown = printable(text).encode(encoding, "backslashreplace").decode(encoding)
        if self._console:
            self._console.print(shown, style=style)
        else:
            print(shown, flush=True)

    def show(self, result: Result, with_notes: bool = False) -> None:
        is_quiet = result.verdict in (Verdict.PASS, Verdict.PARTIAL, Verdict.SKIP, Verdict.XFAIL)
        if is_quiet and not self.verbose:
            return
        self.say(headline(result), _COLOURS[result.verdict])
        for line in body(result):
            self.say(line)
        for note in result.notes if self.verbose or with_notes else ():
            self.say(f"  note: {note}", "dim")
        for line in byte_lines(result) if self.verbose else ():
            self.say(f"  {line}", "dim")
        if not is_quiet:
            self.say("")

    @contextmanager
    def progress(
        self, total: int | None, in_logs: bool = False, noun: str = "cases"
    ) -> Iterator[Advance]:
        """Shows a progress bar. Without a terminal, `in_logs` prints an occasional line instead."""
        pause = _SECONDS_BETWEEN_DRAWINGS if self._console else _SECONDS_BETWEEN_LINES
        done, shown = 0, time.monotonic()
        with _bar(self._console, total) if self._console else nullcontext() as draw:

            def advance(what: str, cases: int) -> None:
                nonlocal done, shown
                done += cases
                if time.monotonic() - shown >= pause:
                    shown = time.monotonic()
                    if draw:
                        draw(what, done)
                    elif in_logs:
                        self.say(f"{done} of {total} {noun}: {what!r}" if total else what)

            yield advance

    def summarise(self, results: Sequence[Result]) -> None:
        unjudged = unjudged_linkers(results)
        listed = [r for r in results if not r.is_for_other_targets or r.linker in unjudged]
        for verdict in (Verdict.XFAIL, Verdict.SKIP, Verdict.PARTIAL):
            own = [result for result in listed if result.verdict is verdict]
            self._list_by_reason(verdict.upper(), own, _main_reasons, "yellow")
        self._list_by_reason("FIXED", results, _fixed_failures, "green")
        self.count(results)

    def count(self, results: Sequence[Result]) -> None:
        for linker in dict.fromkeys(result.linker for result in results):
            own = [result for result in results if result.linker == linker]
            checked, unchecked = sum(r.checked for r in own), sum(r.unchecked for r in own)
            relocations = f"{checked:,} relocations checked, {unchecked:,} unchecked"
            colour = "yellow" if any(r.verdict is Verdict.PARTIAL for r in own) else "green"
            style = "bold red" if exit_status(own) else colour
            self.say(f"{linker}: {tally(own)}; {relocations}", style)
        if not results:
            self.say("Nothing was judged.", "bold red")
        for linker in unjudged_linkers(results):
            self.say(f"Nothing was judged with {linker}.", "bold red")

    def _list_by_reason(
        self,
        heading: str,
        results: Sequence[Result],
        reasons_of: Callable[[Result], list[str]],
        style: str,
    ) -> None:
        groups = grouped(results, lambda r: (f"{r.linker}: {why}" for why in reasons_of(r)))
        for reason, cases in groups:
            self.say(f"{heading} {abridged([case.label for case in cases])}   {reason}", style)

    def warn_of_mismatched_marks(self, report: Report) -> None:
        for name, linker in report.linkers.items():
            if marks := linker.mismatched_marks:
                claim = f"{name} says that it is `{linker.version}`"
                self.say(f"{claim}, but its outputs are marked `{marks[0]}`.", "yellow")


def _main_reasons(result: Result) -> list[str]:
    return result.why[:1] if result.verdict is Verdict.SKIP else result.why


def _fixed_failures(result: Result) -> list[str]:
    return [reason.message for reason in result.reasons if reason.code is Code.FIXED]


@contextmanager
def _bar(console: "Console", total: int | None) -> Iterator[Callable[[str, int], None]]:
    """A progress bar. Yields a function that redraws it, given the current work and the count."""
    from rich import progress

    counters = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        *(counters if total else ()),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        auto_refresh=False,  # It would start a thread, which is unsafe when workers are forked.
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda what, done: bar.update(
            task, completed=done, description=printable(what), refresh=True
        )
