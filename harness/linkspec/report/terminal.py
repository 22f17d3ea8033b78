"""Results on a terminal: failures as they come, a progress bar, and a summary."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from linkspec.report.result import Report, Result, exit_status, idle_linkers
from linkspec.report.text import abridged, body, byte_lines, headline, printable, tally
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
"""It is told what is being worked on, and how many more cases are done."""


class Terminal:
    def __init__(self, verbose: bool = False) -> None:
        self.verbose = verbose
        self._console: Console | None = None
        """None where the output is a file or a pipe, which spares the time to import rich."""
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

    def show(self, result: Result) -> None:
        is_quiet = result.verdict in (Verdict.PASS, Verdict.PARTIAL, Verdict.SKIP, Verdict.XFAIL)
        if is_quiet and not self.verbose:
            return
        self.say(headline(result), _COLOURS[result.verdict])
        for line in body(result):
            self.say(line)
        for note in result.notes if self.verbose else ():
            self.say(f"  note: {note}", "dim")
        for line in byte_lines(result) if self.verbose else ():
            self.say(f"  {line}", "dim")
        if not is_quiet:
            self.say("")

    @contextmanager
    def progress(
        self, total: int | None, in_logs: bool = False, noun: str = "cases"
    ) -> Iterator[Advance]:
        """With `in_logs`, a line is printed now and then if there is no terminal to draw on."""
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
        idle = idle_linkers(results)
        listed = [r for r in results if not r.is_for_other_targets or r.linker in idle]
        for verdict in (Verdict.XFAIL, Verdict.SKIP, Verdict.PARTIAL):
            self._list_by_reason([result for result in listed if result.verdict is verdict])
        self._list_fixed(results)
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
        for linker in idle_linkers(results):
            self.say(f"Nothing was judged with {linker}.", "bold red")

    def _list_by_reason(self, results: Sequence[Result]) -> None:
        cases: dict[str, list[str]] = {}
        for result in results:
            for reason in result.why[: 1 if result.verdict is Verdict.SKIP else None]:
                cases.setdefault(f"{result.linker}: {reason}", []).append(result.label)
        for reason, names in cases.items():
            self.say(f"{results[0].verdict.upper()} {abridged(names)}   {reason}", "yellow")

    def _list_fixed(self, results: Sequence[Result]) -> None:
        cases: dict[str, list[str]] = {}
        for result in results:
            for reason in (each for each in result.reasons if each.code is Code.FIXED):
                cases.setdefault(f"{result.linker}: {reason}", []).append(result.label)
        for text, names in cases.items():
            self.say(f"FIXED {abridged(names)}   {text}", "green")

    def warn_of_foreign_marks(self, report: Report) -> None:
        for name, linker in report.linkers.items():
            if marks := linker.foreign_marks:
                claim = f"{name} says that it is `{linker.version}`"
                self.say(f"{claim}, but its outputs are marked `{marks[0]}`.", "yellow")


@contextmanager
def _bar(console: "Console", total: int | None) -> Iterator[Callable[[str, int], None]]:
    """Gives a function that draws it, with what is being worked on and how much is done."""
    from rich import progress

    counters = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        *(counters if total else ()),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        auto_refresh=False,  # It would start a thread, and workers are forked.
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda what, done: bar.update(
            task, completed=done, description=printable(what), refresh=True
        )
