"""`linkspec fuzz`: checks its options, sets up the linkers, and runs the search."""

import gc
import os
import random
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.options import refuse, refusing

_MOST_SECONDS = 10**8
_GRACE_SECONDS = 2.0


@click.command()
@click.option(
    "--linker", "linkers", metavar="CMD", multiple=True, help=f"{options.LINKER_HELP} Repeatable."
)
@options.flag("--programs", help="Generate programs in C and C++, in place of assembly.")
@click.option("--cc", metavar="CMD", help="The compiler for --programs. Default: gcc.")
@options.arch
@click.option(
    "--seconds",
    type=float,
    metavar="N",
    help="How long to search. Default: 60, or no limit with --scenarios.",
)
@click.option(
    "--scenarios",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after this many scenarios or programs.",
)
@click.option("--seed", type=int, metavar="N", help="The random seed. Default: a new one.")
@options.path("--out", metavar="DIR", default="findings", help="Where to save the specs.")
@options.path("--known", metavar="FILE", help="Your own known failures, to set aside.")
@options.strict
@options.jobs
@options.timeout
def fuzz(
    linkers: Sequence[str],
    programs: bool,
    cc: str | None,
    arch: str,
    seconds: float | None,
    scenarios: int | None,
    seed: int | None,
    out: Path,
    known: Path | None,
    strict: bool,
    jobs: int,
    timeout: float,
) -> None:
    """Generate links, and save each distinct failure, shrunk, as a spec."""
    started = time.monotonic()
    if seconds is not None and not 0 < seconds <= _MOST_SECONDS:
        refuse(f"--seconds takes a number above 0, up to {_MOST_SECONDS:,}")
    if cc and not programs:
        refuse("--cc needs --programs, as the assembly scenarios are always built with gcc")
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        refuse(f"cannot write into {out}; give --out a folder that you can write to")
    names = tuple(dict.fromkeys(linkers or ["ld"]))
    seconds = seconds or (_MOST_SECONDS if scenarios else 60)
    seed = random.SystemRandom().randrange(10**6) if seed is None else seed

    from linkmodel.arch import ARCHES
    from linkspec.generate.bugs import bugs_of
    from linkspec.generate.draw import prepare_to_draw
    from linkspec.generate.jobs import do
    from linkspec.generate.known import Known
    from linkspec.generate.programs.steering import Steering
    from linkspec.generate.reporter import Reporter, folders_for
    from linkspec.generate.search import Search
    from linkspec.generate.trial import FuzzTarget
    from linkspec.judge.probe import Probes
    from linkspec.known.format import load_known
    from linkspec.known.matching import KnownSource
    from linkspec.report.terminal import Terminal
    from linkspec.spec.errors import SpecError
    from linkspec.suite.alarm import TimeIsUp, alarm
    from linkspec.suite.suite import Settings, Suite
    from linkspec.toolchain.host import gnu_tool
    from linkspec.toolchain.installed import other_linkers

    with refusing(SpecError):
        own = (
            [KnownSource(load_known(known), known.resolve().parent)] if known and not strict else []
        )
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        # The assembly is for GNU as, so clang cannot stand in for a missing cross compiler.
        gcc = gnu_tool("gcc", ARCHES[arch]) if arch in ARCHES and not programs else "gcc"
        suite = Suite(Settings(names, cc or gcc, arch, seconds=timeout), Path(scratch))
        for problem in suite.unusable.values():
            refuse(problem)
        terminal, reporters, targets = Terminal(verbose=True), [], []
        for name, folder in zip(names, folders_for(names, out), strict=True):
            listed = Known.of(own, suite.toolchains[name])
            bugs = {} if strict else bugs_of(suite.toolchains[name])
            probes, store = suite.probes[name], Path(scratch)
            targets.append(target := FuzzTarget(probes, store, bugs, listed))
            others = other_linkers(probes.linker, probes.compiler.arch)
            target.peers = [FuzzTarget(Probes(ld, probes.compiler, store), store) for ld in others]
            reporters.append(Reporter(name, suite, folder, bugs, terminal))
        terminal.say(f"Fuzzing {', '.join(names)} with seed {seed}.\n")
        steering = Steering(seed, targets[0].probes.compiler) if programs else None
        if not steering:
            prepare_to_draw(arch)
        end, logs = started + seconds, [reporter.log for reporter in reporters]
        search = Search(seed, scenarios, end, end - min(3.0, seconds / 10), logs, started, steering)
        gc.freeze()  # Otherwise each worker's garbage collector would scan all the modules.
        try:
            with (
                suite.pool(partial(do, targets), jobs) as workers,
                terminal.progress(None, in_logs=True) as advance,
                suppress(TimeIsUp),
                alarm(end + _GRACE_SECONDS - time.monotonic()),  # A linker may hang.
            ):
                search.run(workers, advance)
        finally:
            for log in logs:
                log.keep_unfinished()
            terminal.say(search.status())
            if steering:
                terminal.say(steering.summary())
            for reporter in reporters:
                reporter.summarise(seed)
    raise Exit(max(reporter.exit_status for reporter in reporters))
