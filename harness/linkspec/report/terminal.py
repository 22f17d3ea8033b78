"""Results on a terminal: failures as they come, a progress bar, and a summary."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from linkspec.report.result import Report, Result, exit_status, idle_linkers
from linkspec.report.text import abridged, body, headline, printable, tally
from linkspec.results import Verdict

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
        self.console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def say(self, text: str, style: str = "") -> None:
        encoding = self.console.encoding
        shown = printable(text).encode(encoding, "backslashreplace").decode(encoding)
        self.console.print(Text(shown, style))

    def show(self, result: Result) -> None:
        is_quiet = result.verdict in (Verdict.PASS, Verdict.PARTIAL, Verdict.SKIP, Verdict.XFAIL)
        if is_quiet and not self.verbose:
            return
        self.say(headline(result), _COLOURS[result.verdict])
        for line in body(result):
            self.say(line)
        for note in result.notes if self.verbose else ():
            self.say(f"  note: {note}", "dim")
        if not is_quiet:
            self.say("")

    @contextmanager
    def progress(self, total: int | None, in_logs: bool = False) -> Iterator[Advance]:
        """With `in_logs`, a line is printed now and then if there is no terminal to draw on."""
        is_live = self.console.is_terminal
        pause = _SECONDS_BETWEEN_DRAWINGS if is_live else _SECONDS_BETWEEN_LINES
        done, shown = 0, time.monotonic()
        counters = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) if total else ()
        with Progress(
            *counters,
            TextColumn("{task.description}", markup=False),
            console=self.console,
            auto_refresh=False,  # It would start a thread, and workers are forked.
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not is_live,
        ) as bar:
            task = bar.add_task("", total=total)

            def advance(what: str, cases: int) -> None:
                nonlocal done, shown
                done += cases
                is_due = time.monotonic() - shown >= pause
                bar.update(task, completed=done, description=printable(what), refresh=is_due)
                if is_due:
                    shown = time.monotonic()
                    if in_logs and not is_live:
                        self.say(f"{done} of {total} cases: {what!r}" if total else what)

            yield advance

    def summarise(self, results: Sequence[Result]) -> None:
        idle = idle_linkers(results)
        listed = [r for r in results if not r.is_for_other_cpus or r.linker in idle]
        for verdict in (Verdict.XFAIL, Verdict.SKIP, Verdict.PARTIAL):
            self._list_by_reason([result for result in listed if result.verdict is verdict])
        for linker in dict.fromkeys(result.linker for result in results):
            own = [result for result in results if result.linker == linker]
            checked, unchecked = sum(r.checked for r in own), sum(r.unchecked for r in own)
            relocations = f"{checked:,} relocations checked, {unchecked:,} unchecked"
            colour = "yellow" if any(r.verdict is Verdict.PARTIAL for r in own) else "green"
            style = "bold red" if exit_status(own) else colour
            self.say(f"{linker}: {tally(own)}; {relocations}", style)
        if not results:
            self.say("Nothing was judged.", "bold red")
        for linker in idle:
            self.say(f"Nothing was judged with {linker}.", "bold red")

    def _list_by_reason(self, results: Sequence[Result]) -> None:
        cases: dict[str, list[str]] = {}
        for result in results:
            for reason in result.why[: 1 if result.verdict is Verdict.SKIP else None]:
                cases.setdefault(f"{result.linker}: {reason}", []).append(result.label)
        for reason, names in cases.items():
            self.say(f"{results[0].verdict.upper()} {abridged(names)}   {reason}", "yellow")

    def warn_of_foreign_marks(self, report: Report) -> None:
        for name, linker in report.linkers.items():
            if marks := linker.foreign_marks:
                claim = f"{name} says that it is `{linker.version}`"
                self.say(f"{claim}, but its outputs are marked `{marks[0]}`.", "yellow")
