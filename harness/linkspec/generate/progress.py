"""The line that shows how a search is going."""

import time
from collections.abc import Sequence

from rich.live import Live
from rich.text import Text

from linkspec.generate.failure_log import Tally
from linkspec.report.terminal import Terminal

_SECONDS_BETWEEN_LINES = 10
"""Where there is no terminal to redraw."""


class Progress:
    def __init__(self, terminal: Terminal, tallies: Sequence[Tally], started: float) -> None:
        self.terminal, self.tallies = terminal, tallies
        self.live = Live(
            console=terminal.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._started = self._shown = started

    def tick(self) -> None:
        now, is_terminal = time.monotonic(), self.terminal.console.is_terminal
        if now - self._shown >= (0.2 if is_terminal else _SECONDS_BETWEEN_LINES):
            self._shown = now
            if is_terminal:
                self.live.update(Text(self.line()), refresh=True)
            else:
                self.terminal.say(self.line())

    def line(self) -> str:
        seconds = time.monotonic() - self._started
        cases = sum(tally.endings.total() for tally in self.tallies)
        rules = {rule for tally in self.tallies for rule in tally.rules}
        findings = sum(len(tally.failures) for tally in self.tallies)
        return (
            f"{seconds:.0f} s: {cases:,} cases, {cases / seconds:.1f} a second; "
            f"{len(rules)} rules exercised; {findings} findings"
        )
