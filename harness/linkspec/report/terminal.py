"""Results on a terminal: failures as they come, a progress bar, and a summary."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from linkspec.report.record import Report
from linkspec.report.result import Result, Verdict, idle_linkers
from linkspec.report.text import body, headline, printable, tally

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "bold red",
    Verdict.XFAIL: "yellow",
    Verdict.XPASS: "bold yellow",
    Verdict.ERROR: "bold magenta",
    Verdict.SKIP: "yellow",
}
_NAMED_CASES = 3


class Terminal:
    def __init__(self, verbose: bool = False) -> None:
        self.verbose = verbose
        self.console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def say(self, text: str, style: str = "") -> None:
        encoding = self.console.encoding
        shown = printable(text).encode(encoding, "backslashreplace").decode(encoding)
        self.console.print(Text(shown, style))

    def show(self, result: Result) -> None:
        is_quiet = result.verdict in (Verdict.PASS, Verdict.SKIP, Verdict.XFAIL)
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
    def progress(self, total: int) -> Iterator[Callable[[str], None]]:
        """Yields a function that counts one step. It draws by itself, so that no thread has to."""
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(
            *columns,
            TextColumn("{task.description}", markup=False),
            console=self.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self.console.is_terminal,
        ) as bar:
            task = bar.add_task("", total=total)
            yield lambda text: bar.update(
                task, advance=1, description=printable(text), refresh=True
            )

    def summarise(self, results: Sequence[Result]) -> None:
        idle = idle_linkers(results)
        listed = [r for r in results if not r.is_for_other_cpus or r.linker in idle]
        for verdict in (Verdict.XFAIL, Verdict.SKIP):
            self._list_by_reason([result for result in listed if result.verdict is verdict])
        for linker in dict.fromkeys(result.linker for result in results):
            own = [result for result in results if result.linker == linker]
            checked, unchecked = sum(r.checked for r in own), sum(r.unchecked for r in own)
            relocations = f"{checked:,} relocations checked, {unchecked:,} unchecked"
            is_green = not any(
                r.verdict in (Verdict.FAIL, Verdict.XPASS, Verdict.ERROR) for r in own
            )
            is_green &= not idle_linkers(own)
            self.say(f"{linker}: {tally(own)}; {relocations}", "green" if is_green else "bold red")
        if not results:
            self.say("Nothing was judged.", "bold red")
        for linker in idle:
            self.say(f"Nothing was judged with {linker}.", "bold red")

    def _list_by_reason(self, results: Sequence[Result]) -> None:
        cases: dict[str, list[str]] = {}
        for result in results:
            for reason in result.reasons[: 1 if result.verdict is Verdict.SKIP else None]:
                cases.setdefault(f"{result.linker}: {reason}", []).append(result.label)
        for reason, names in cases.items():
            more = f" and {len(names) - _NAMED_CASES} more" * (len(names) > _NAMED_CASES)
            listed = ", ".join(names[:_NAMED_CASES]) + more
            self.say(f"{results[0].verdict.upper()} {listed}   {reason}", "yellow")

    def doubt_identities(self, report: Report) -> None:
        for name, linker in report.linkers.items():
            if marks := linker.foreign_marks:
                claim = f"{name} says that it is `{linker.version}`"
                self.say(f"{claim}, but its outputs are marked `{marks[0]}`.", "yellow")
