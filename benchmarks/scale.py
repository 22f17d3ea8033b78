"""What ten times the specs, submissions, symbols, relocations and sections cost in time and memory.

    python benchmarks/scale.py [SPECS SUBMISSIONS SYMBOLS RELOCATIONS SECTIONS]

Each must grow at most twelve times. Start-up hides some growth, so the time is also given without
that of a job of one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bytecode import compile_packages
from case_cost import write_cases

from grading import SOURCE, children_seconds, memory_kb


def measure(folder: Path, arguments: list) -> tuple[float, int]:
    """CPU seconds, and the most MB over all processes."""
    env = os.environ | {"LINKSPEC_CACHE": str(folder / "cache")}
    command = [sys.executable, "-m", "linkspec", arguments[0], "-j2", *arguments[1:]]
    before, peak = children_seconds(), 0
    run = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        peak = max(peak, memory_kb(run.pid))
        time.sleep(0.1)
    if run.returncode:
        sys.exit(f"`linkspec {arguments[0]}` exited with {run.returncode}")
    return children_seconds() - before, peak >> 10


def specs(folder: Path, count: int) -> list:
    """Copies of one case, so that the compiler's time hides nothing. All reports are written."""
    place = Path(tempfile.mkdtemp(dir=folder))
    for number in range(count):
        shutil.copy(folder / "specs/0.yaml", place / f"{number}.yaml")
    reports = [f"--{kind}={place / kind}" for kind in ("json", "junit", "html")]
    return ["run", place, "--fresh", *reports]


def submissions(folder: Path, count: int) -> list:
    place = Path(tempfile.mkdtemp(dir=folder))
    linkers = [shutil.copy(folder / "linker", place / f"student-{n}") for n in range(count)]
    return ["grade", "static", *linkers, "-k", "calls/", "--seed", "1", "--out", place / "out"]


def symbols(folder: Path, count: int) -> list:
    """Exported functions, each in its own section, and each called once."""
    return _library(
        folder,
        "".join(
            f'.section .text.f{n},"ax"; .globl f{n}; f{n}: mov ${n},%eax; jmp f{n // 2}@PLT\n'
            for n in range(count)
        ),
    )


def relocations(folder: Path, count: int) -> list:
    """Of one variable: in code, through the GOT, and in data."""
    uses = "lea own(%rip),%rax; mov table@GOTPCREL(%rip),%rax; .data; .quad own, table; .text\n"
    return _library(
        folder, ".data; .globl table; table: own: .quad 7; .text\n" + uses * (count // 4)
    )


def sections(folder: Path, count: int) -> list:
    """That look alike, and that nothing refers to."""
    uses = (f'.section .text.f{n},"ax"; lea own+{n}(%rip),%rax; ret\n' for n in range(count))
    return _library(folder, f".data; own: .zero {count}\n" + "".join(uses))


def _library(folder: Path, text: str) -> list:
    place = Path(tempfile.mkdtemp(dir=folder))
    subprocess.run(["as", "--noexecstack", "-o", place / "a.o"], input=text.encode(), check=True)
    arguments = ["-shared", place / "a.o", "-o", place / "liba.so"]
    subprocess.run(["ld", *arguments], check=True)
    return ["audit", "--existing", "--", *arguments]


def compare(folder: Path, job: Callable[[Path, int], list], count: int) -> None:
    arguments = partial(job, folder)
    measure(folder, arguments(1))  # Fills the cache of objects.
    (one, _), (few, small), (many, large) = (
        measure(folder, arguments(size)) for size in (1, count, 10 * count)
    )
    beyond = (many - one) / (10 * count - 1) / ((few - one) / (count - 1)) * 10
    print(
        f"{count} to {10 * count} {job.__name__}: {few:.1f} to {many:.1f} CPU-s, "
        f"{many / few:.1f} times, or {beyond:.1f} without start-up; "
        f"{small} to {large} MB, {large / small:.1f} times"
    )


if __name__ == "__main__":
    compile_packages()
    counts = list(map(int, sys.argv[1:])) or [100, 8, 3000, 40_000, 10_000]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_cases(scratch, 1)
        subprocess.run(["gcc", "-DQUIRKS=PLAIN", "-o", scratch / "linker", SOURCE], check=True)
        for job, count in zip(
            (specs, submissions, symbols, relocations, sections), counts, strict=True
        ):
            compare(scratch, job, count)
