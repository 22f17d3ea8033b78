"""Checks a spec's `exit`, `signal` and `stdout` against how the program ended and what it wrote."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from linkspec.results import Finding, Observations
from linkspec.run.trace import Ending, Trace
from linkspec.spec.format import Run

RULE = "load.behaviour"
LOADER_STATUS = 127
MISSING_VERSION = re.compile(rb"version `.*' not found")
"""glibc's loader exits with 1 for this error, and with LOADER_STATUS for all others."""


class RunResult(NamedTuple):
    observations: Observations
    trace: Trace

    @classmethod
    def not_run(cls, why: str, fact: str = "run") -> "RunResult":
        return cls(Observations().leave_fact(fact, why), Trace.not_run(Ending("abstained", why)))


def loader_refused(trace: Trace) -> bool:
    if trace.ending == Ending("exit", LOADER_STATUS):
        return bool(trace.stderr)
    return trace.ending == Ending("exit", 1) and bool(MISSING_VERSION.search(trace.stderr))


def check_behaviour(run: Run, program: str, trace: Trace, folder: Path) -> Observations:
    seen = Observations()
    stated = None
    if run.signal is not None:
        stated = Ending("signal", run.signal)
    elif run.exit is not None:
        stated = Ending("exit", run.exit)
    fact = f"run.{stated.kind}" if stated else "run"
    if trace.abstained:
        for each in [fact] if run.stdout is None else [fact, "run.stdout"]:
            seen.leave_fact(each, f"{program} could not be run: {trace.ending}")
        return seen

    is_sound = trace.ending.kind == "exit" and not loader_refused(trace)
    if trace.ending != stated if stated else not is_sound:
        should = {"exit": "exit with", "signal": "die of"}
        wanted = f"{should[stated.kind]} {stated.value}" if stated else "run to its end"
        how = "was refused by the loader" if loader_refused(trace) else trace.ending
        details = (trace.cause, f"should {wanted}", *_complaint(trace.stderr, folder))
        seen.findings.append(Finding(RULE, f"{program} {how}", tuple(filter(None, details)), fact))
    if run.stdout is not None and not trace.ending.is_cut_short:
        seen.findings += _check_output(program, run.stdout.encode(), trace.stdout)
    return seen


def _complaint(stderr: bytes, folder: Path) -> list[str]:
    lines = stderr[:2000].decode(errors="replace").replace(str(folder), ".").splitlines()[:3]
    return [f"stderr: {_printable(line[:200])}" for line in lines if line]


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def _check_output(program: str, wanted: bytes, written: bytes) -> list[Finding]:
    lines = zip_longest(written.splitlines(keepends=True), wanted.splitlines(keepends=True))
    for number, (got, should) in enumerate(lines, 1):
        if got != should:
            details = (f"writes  {_show(got, should)}", f"should  {_show(should, got)}")
            message = f"{program} writes the wrong output, from line {number}"
            return [Finding(RULE, message, details, "run.stdout")]
    return []


def _show(line: bytes | None, other: bytes | None) -> str:
    """A long line is cut to the part where it first differs."""
    if line is None:
        return "nothing more"
    pairs = enumerate(zip_longest(line, other or b""))
    start = max(0, next(n for n, (ours, theirs) in pairs if ours != theirs) - 60)
    text = repr(line[start : start + 120].decode(errors="backslashreplace"))
    return ("..." if start else "") + text + ("..." if len(line) > start + 120 else "")
