"""What a case costs in `linkspec run`, against a shell script that only compiles, links and runs.

    python benchmarks/case_cost.py [CASES]            CPU time, with a cold cache and a warm one
    python benchmarks/case_cost.py [CASES] --cores    wall time on two cores against one

No source serves two cases, so a cold cache helps with none.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bytecode import compile_packages

SOURCES = {
    "main": "int level{n}(void); extern int base{n}; "
    "int main(void) {{ return level{n}() + base{n} - {n}; }}",
    "weak": "int base{n} = {n}; __attribute__((weak)) int level{n}(void) {{ return 200; }}",
    "strong": "int level{n}(void) {{ return {status}; }}",
}
SPEC = """\
title: A strong definition replaces a weak one
sources:
{sources}
expect: {{app: {{resolves: {{level{n}: strong.o}}}}}}
run: {{exit: {status}}}
"""
SCRIPT = """\
cd {folder}
gcc -c main.c; gcc -c weak.c; gcc -c strong.c
ld.bfd -o app ../start.o main.o weak.o strong.o
./app; [ $? = {status} ] || exit 1
"""


class Cost(NamedTuple):
    cpu: float
    wall: float


def write_cases(folder: Path, count: int) -> None:
    """The specs in `specs/`, and the same cases in `plain/` with their script, `all.sh`."""
    from linkspec.shipped import CORPUS
    from linkspec.toolchain.host import HOST_ARCH

    (folder / "specs").mkdir(parents=True)
    script = []
    for n in range(count):
        texts = {name: text.format(n=n, status=n % 100) for name, text in SOURCES.items()}
        sources = "\n".join(f"  {name}.c: '{text}'" for name, text in texts.items())
        (folder / f"specs/{n}.yaml").write_text(SPEC.format(sources=sources, n=n, status=n % 100))
        (plain := folder / f"plain/{n}").mkdir(parents=True)
        for name, text in texts.items():
            (plain / f"{name}.c").write_text(text)
        script.append(SCRIPT.format(folder=f'"$1/plain/{n}"', status=n % 100))
    (folder / "all.sh").write_text("".join(script))
    start = CORPUS / "runtime" / HOST_ARCH / "start.s"
    subprocess.run(["gcc", "-c", start, "-o", folder / "plain/start.o"], check=True)


def cost(command: list, cores: list[int] | None = None, **env: object) -> Cost:
    def spent() -> Cost:
        return Cost(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic())

    pinned = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    before = spent()
    subprocess.run([*pinned, *command], env=os.environ | env, stdout=subprocess.DEVNULL, check=True)
    return Cost(*(now - then for now, then in zip(spent(), before, strict=True)))


def run_specs(folder: Path, *, cold: bool, cores: list[int] | None = None) -> Cost:
    if cold:
        shutil.rmtree(folder / "cache", ignore_errors=True)
    command = [sys.executable, "-m", "linkspec", "run", folder / "specs", "--linker", "ld.bfd"]
    return cost(command, cores, LINKSPEC_CACHE=folder / "cache")


def against_the_script(folder: Path, count: int) -> None:
    """A machine's speed drifts, so the two run at the same time, on a core each."""
    cores = sorted(os.sched_getaffinity(0))
    script = ["sh", folder / "all.sh", folder]
    with ProcessPoolExecutor(1) as other:
        pending = other.submit(cost, script, cores[:1])
        costs = {"cold": run_specs(folder, cold=True, cores=cores[-1:]).cpu}
        plain = pending.result().cpu
    costs["warm"] = run_specs(folder, cold=False, cores=cores[-1:]).cpu
    print(f"the script  {plain / count * 1000:5.1f} CPU-ms a case")
    for name, limit in (("cold", 1.3), ("warm", 0.2)):
        ratio = f"{costs[name] / plain:.2f} times; the limit is {limit}"
        print(f"{name} cache  {costs[name] / count * 1000:5.1f} CPU-ms a case, {ratio}")


def on_two_cores(folder: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("this needs two cores")
    for name in ("cold", "warm"):
        one, two = (run_specs(folder, cold=name == "cold", cores=cores[:n]).wall for n in (1, 2))
        print(f"{name} cache  {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times")


if __name__ == "__main__":
    compile_packages()
    cases = int(next((word for word in sys.argv[1:] if word != "--cores"), 300))
    with tempfile.TemporaryDirectory() as scratch:
        write_cases(Path(scratch), cases)
        if "--cores" in sys.argv:
            on_two_cores(Path(scratch))
        else:
            against_the_script(Path(scratch), cases)
