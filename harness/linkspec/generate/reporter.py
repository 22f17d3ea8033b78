"""Saving one linker's failures as specs, and printing them and a summary."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from linkspec.generate.bugs import Bugs
from linkspec.generate.confirm import Failure
from linkspec.generate.failure_log import FailureLog
from linkspec.generate.trial import Ending
from linkspec.report.files import write_report
from linkspec.report.result import Result
from linkspec.report.terminal import Terminal
from linkspec.results import Code, Reason, Verdict, decide
from linkspec.suite.suite import Suite

_PREFIXES = {Verdict.XFAIL: "known-", Verdict.ERROR: "error-", None: "unconfirmed-"}
_ENDINGS = {
    Ending.RAN: "ran",
    Ending.AUDITED: "were only audited",
    Ending.PARTIAL: "were checked in part",
    Ending.REFUSED: "had to be refused",
    Ending.UNJUDGED: "were unjudged",
}


class Reporter:
    def __init__(
        self, linker: str, suite: Suite, folder: Path, bugs: Bugs, terminal: Terminal
    ) -> None:
        self.linker, self.folder, self.bugs, self.terminal = linker, folder, bugs, terminal
        self.suite, self.log = suite, FailureLog(self.keep)
        self.verdicts: list[Verdict | None] = []

    def keep(self, failure: Failure) -> None:
        verdict, reasons, rule = failure.verdict, failure.reasons, failure.cause.rule
        if bug := failure.cause.bug:
            if verdict is None:  # The known bug has been counted, and needs no spec.
                return
            if verdict is Verdict.FAIL:
                why = f"known: {' '.join(self.bugs[bug].reason.split())}"
                reasons, rule = (Reason(Code.KNOWN_FAILURE, why, bug),), bug
                verdict = decide(failure.findings, reasons, range(len(failure.findings)))
        self.verdicts.append(verdict)
        name, again = rule, ""
        if failure.text:
            path = save(failure.text, self.folder, _PREFIXES.get(verdict, "") + rule)
            name, again = str(path), self.suite.command_for(str(path), self.linker)
        if verdict is None:
            self.terminal.say(f"UNCONFIRMED {name}   {self.linker}\n  try: {again}\n", "yellow")
            return
        findings = failure.findings
        self.terminal.show(
            Result(name, self.linker, self.suite.arch, verdict, findings, reasons, again=again)
        )
        if verdict is Verdict.XFAIL:
            self.terminal.say("")

    def summarise(self, seed: int) -> None:
        say, log, verdicts = self.terminal.say, self.log, self.verdicts
        for bug, times in log.bugs.most_common():
            say(f"known, met {times:,} times: {bug}", "yellow")
        for reason, times in log.set_aside.items():
            say(f"set aside, met {times:,} times: {reason}", "yellow")
        endings = log.endings
        say(", ".join(f"{endings[ending]:,} {words}" for ending, words in _ENDINGS.items()))
        if count := endings[Ending.UNSOUND]:
            say(
                f"{count:,} programs were left out, as they did not compile, or failed their own "
                f"checks through no fault of the linker that could be shown. "
                f"The first: {log.unsound}",
                "yellow",
            )
        kinds = (Verdict.FAIL, "new"), (Verdict.XFAIL, "known"), (Verdict.ERROR, "errors")
        counts = [f"{verdicts.count(verdict)} {word}" for verdict, word in kinds]
        if None in verdicts:
            counts.append(f"{verdicts.count(None)} unconfirmed")
        rules = {f.cause.rule for f in log.failures if f.verdict is Verdict.FAIL}
        say(
            f"{self.linker}: {', '.join(counts)}; {len(rules)} rules broken in "
            f"{log.scenarios:,} scenarios of seed {seed}",
            "bold red" if self.exit_status else "green",
        )
        if not self._has_judged:
            say(
                "Nothing was judged. Check that the linker works, or search for longer.",
                "bold red",
            )

    @property
    def _has_judged(self) -> bool:
        """Refusals alone prove nothing, as a linker that always fails makes them too."""
        log = self.log
        checked = log.endings[Ending.RAN] + log.endings[Ending.AUDITED]
        return any((self.verdicts, log.set_aside, log.bugs, checked))

    @property
    def exit_status(self) -> int:
        """An unconfirmed failure gives 2: the linker is not blamed, but it has not passed."""
        if Verdict.ERROR in self.verdicts or not self._has_judged:
            return 2
        return 1 if Verdict.FAIL in self.verdicts else 2 if None in self.verdicts else 0


def folders_for(linkers: Sequence[str], out: Path) -> list[Path]:
    """Several linkers get a folder each, named after the command."""
    if len(linkers) == 1:
        return [out]
    names = [re.sub(r"[^\w.]+", "-", linker)[-80:].strip("-.") or "linker" for linker in linkers]
    return [
        out / (name if names.count(name) == 1 else f"{name}-{n}") for n, name in enumerate(names, 1)
    ]


def save(text: str, folder: Path, stem: str) -> Path:
    """Write a new file, and never replace one. If a file already has this text, return that."""
    folder.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    for number in count(1):
        path = folder / (f"{stem}.yaml" if number == 1 else f"{stem}-{number}.yaml")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            if path.is_file() and path.read_bytes() == data:
                return path
    try:
        write_report(path, data)
    except BaseException:  # A full disk, or Ctrl-C.
        path.unlink()
        raise
    return path
