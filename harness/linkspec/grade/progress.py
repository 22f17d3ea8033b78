"""How far a run has come: a bar on a terminal, and a line now and then in a log."""

import contextlib
import time
from collections.abc import Iterator

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from linkspec.grade.grading_run import Advance
from linkspec.report.terminal import Terminal
from linkspec.report.text import printable

_SECONDS_BETWEEN_DRAWINGS = 0.2
_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def showing_progress(terminal: Terminal, total: int) -> Iterator[Advance]:
    is_live = terminal.console.is_terminal
    pause = _SECONDS_BETWEEN_DRAWINGS if is_live else _SECONDS_BETWEEN_LINES
    done, shown = 0, time.monotonic()
    doing = TextColumn("{task.description}", markup=False)
    with Progress(
        *(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), doing),
        console=terminal.console,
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
            if time.monotonic() - shown < pause:
                return
            shown = time.monotonic()
            if is_live:
                bar.update(task, completed=done, description=printable(what[:40]), refresh=True)
            else:
                terminal.say(f"{done} of {total} cases: {what!r}")

        yield advance
