"""What the user sees of one linker: each failure as it is kept, and a summary."""

import shlex
from pathlib import Path

from linkspec.generate.bugs import Bugs
from linkspec.generate.confirm import Failure
from linkspec.generate.failure_log import Tally
from linkspec.generate.saved_specs import save
from linkspec.report.result import Result
from linkspec.report.terminal import Terminal
from linkspec.results import Code, Reason, Verdict, decide
from linkspec.toolchain.host import HOST_ARCH

_PREFIXES = {Verdict.XFAIL: "known-", Verdict.ERROR: "error-", None: "unconfirmed-"}


class Account:
    def __init__(
        self, linker: str, arch: str, folder: Path, bugs: Bugs, terminal: Terminal
    ) -> None:
        self.linker, self.folder, self.bugs, self.terminal = linker, folder, bugs, terminal
        self.arch, self.tally = arch, Tally()
        self.verdicts: list[Verdict | None] = []

    def keep(self, failure: Failure) -> None:
        verdict, reasons, rule = failure.verdict, failure.reasons, failure.cause.rule
        if bug := failure.cause.bug:
            if verdict is None:  # It is counted, and only lacks a spec.
                return
            if verdict is Verdict.FAIL:
                why = f"known: {' '.join(self.bugs[bug].reason.split())}"
                reasons, rule = (Reason(Code.KNOWN_FAILURE, why, bug),), bug
                verdict = decide(failure.findings, reasons, range(len(failure.findings)))
        self.verdicts.append(verdict)
        name, again = rule, ""
        if failure.text:
            path = save(failure.text, self.folder, _PREFIXES.get(verdict, "") + rule)
            name, cpu = str(path), ["--arch", self.arch] * (self.arch != HOST_ARCH)
            again = shlex.join(["linkspec", "run", name, "--linker", self.linker, *cpu])
        if verdict is None:
            self.terminal.say(f"UNCONFIRMED {name}   {self.linker}\n  try: {again}\n", "yellow")
            return
        findings = failure.findings
        self.terminal.show(
            Result(name, self.linker, self.arch, verdict, findings, reasons, again=again)
        )
        if verdict is Verdict.XFAIL:
            self.terminal.say("")

    def summarise(self, seed: int) -> None:
        say, tally, count = self.terminal.say, self.tally, self.verdicts.count
        for bug, times in tally.bugs.most_common():
            say(f"known, met {times:,} times: {bug}", "yellow")
        for reason, times in tally.set_aside.items():
            say(f"set aside, met {times:,} times: {reason}", "yellow")
        endings = tally.endings
        say(
            f"{endings['ran']:,} ran, {endings['audited']:,} were only audited, "
            f"{endings['refused']:,} had to be refused, {endings['unjudged']:,} were unjudged"
        )
        kinds = (Verdict.FAIL, "new"), (Verdict.XFAIL, "known"), (Verdict.ERROR, "errors")
        counts = [f"{count(verdict)} {word}" for verdict, word in kinds]
        counts += [f"{count(None)} unconfirmed"] * (None in self.verdicts)
        rules = {f.cause.rule for f in tally.failures if f.verdict is Verdict.FAIL}
        say(
            f"{self.linker}: {', '.join(counts)}; {len(rules)} rules broken in "
            f"{tally.scenarios:,} scenarios of seed {seed}",
            "bold red" if self.exit_status else "green",
        )
        if not self._has_judged:
            say("Nothing was judged.", "bold red")

    @property
    def _has_judged(self) -> bool:
        """A linker that does nothing refuses every link that it must."""
        tally, endings = self.tally, self.tally.endings
        return any((self.verdicts, tally.set_aside, tally.bugs, endings["ran"], endings["audited"]))

    @property
    def exit_status(self) -> int:
        """A suspicion that the judge has not seen blames nobody, but the run is not clean."""
        if Verdict.ERROR in self.verdicts or not self._has_judged:
            return 2
        return 1 if Verdict.FAIL in self.verdicts else 2 if None in self.verdicts else 0
