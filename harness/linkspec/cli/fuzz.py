"""`linkspec fuzz`."""

import os
import secrets
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from linkspec.cli import options
from linkspec.cli.options import refuse

_MOST_SECONDS = 10**8
_GRACE_SECONDS = 2.0


def fuzz(
    linker: options.OneLinker = "ld",
    seconds: Annotated[
        float | None,
        typer.Option(metavar="N", help="How long to go on. Default: 60, without --scenarios."),
    ] = None,
    scenarios: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this many scenarios.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Decides the scenarios. Default: a new one.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the specs.")] = Path("findings"),
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own known failures, to set aside.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Ignore all known failures.")] = False,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 10,
) -> None:
    """Generate links, and save each distinct failure, shrunk, as a spec."""
    started = time.monotonic()
    if seconds is not None and not 0 < seconds <= _MOST_SECONDS:
        refuse(f"--seconds takes a number above 0, up to {_MOST_SECONDS:,}")
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        refuse(f"cannot write into {out}")
    seconds = seconds or (_MOST_SECONDS if scenarios else 60)
    seed = secrets.randbelow(10**6) if seed is None else seed

    from linkspec.generate.account import Account
    from linkspec.generate.draw import prepare_to_draw
    from linkspec.generate.jobs import do
    from linkspec.generate.known import Known
    from linkspec.generate.search import Search, Tally
    from linkspec.generate.trial import Bench
    from linkspec.judge.suite import Settings, Suite
    from linkspec.judge.workers import usable_cores
    from linkspec.known.book import load_sources
    from linkspec.spec.errors import SpecError

    try:
        sources = () if strict else load_sources(known)
    except SpecError as error:
        refuse(error)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        suite = Suite(Settings((linker,), seconds=timeout), Path(scratch))
        if linker in suite.unusable:
            refuse(suite.unusable[linker])
        toolchain, tally = suite.toolchains[linker], Tally()
        own = Known([source for source in sources if source.folder], toolchain)
        shipped = Known([source for source in sources if not source.folder], toolchain)
        account = Account(linker, out, shipped, tally, started)
        account.terminal.say(f"Fuzzing {linker} with seed {seed}.\n")
        prepare_to_draw()
        end = started + seconds
        last_try = end - min(3.0, seconds / 10)
        search = Search(seed, scenarios, end, last_try, own.reason, account.keep, tally)
        work = partial(do, Bench(suite.probes[linker], Path(scratch)))
        try:
            with (
                suite.pool(work, jobs or usable_cores()) as workers,
                account.live,
                suppress(_TimeIsUp),
                _alarm(end + _GRACE_SECONDS),
            ):
                search.run(workers, account.tick)
        finally:
            search.keep_unfinished()
            account.summarise(seed)
    raise typer.Exit(account.exit_status)


class _TimeIsUp(BaseException):
    pass


@contextmanager
def _alarm(deadline: float) -> Iterator[None]:
    """Ends the wait for a worker whose linker hangs."""

    def ring(*_: object) -> None:
        raise _TimeIsUp

    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, max(deadline - time.monotonic(), 0.001))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
