"""What a run costs: in the emulator, natively, and natively under ptrace. CPU time, median of 9."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch
from linkspec.run.native.process import run_natively
from linkspec.run.trace import Ending, Trace

HELLO = '#include <stdio.h>\nint main(void) { printf("%f\\n", 1.5); }'
BARE = 'void _start(void) { asm("syscall" : : "a"(231), "D"(0)); }'
PROGRAMS = {
    "no libc, static": (BARE, "-nostdlib -static"),
    "glibc, static": (HELLO, "-static"),
    "glibc, dynamic": (HELLO, "-pie"),
}


def cpu_seconds() -> float:
    return time.process_time() + sum(getrusage(RUSAGE_CHILDREN)[:2])


def milliseconds(run: Callable[[], Trace]) -> float:
    samples = []
    for _ in range(9):
        before = cpu_seconds()
        assert run().ending == Ending("exit", 0)
        samples.append(cpu_seconds() - before)
    return 1000 * statistics.median(samples)


def main() -> None:
    print(f"{'':16} {'native':>10} {'ptrace':>18} {'emulated':>18}")
    for name, (source, flags) in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as folder:
            build = ["gcc", "-x", "c", "-", "-o", "app", *flags.split()]
            subprocess.run(build, input=source, text=True, cwd=folder, check=True)
            launch = Launch(Path(os.path.realpath(folder)), "app", {})
            native = milliseconds(partial(run_natively, launch))
            others = (
                milliseconds(partial(way, launch, Watch())) for way in (run_natively, emulate)
            )
            cells = (f"{cost:7.1f} ms {cost / native:5.1f} x" for cost in others)
            print(f"{name:16} {native:7.1f} ms", *cells)


if __name__ == "__main__":
    main()
