"""What dynamic linking costs, in instructions: per call, and at start-up.

The programs run in the emulator, under the system's real ld.so, and every instruction is counted.
So the figures are the same in every run, and say nothing of caches or of the kernel's work.

    python benchmarks/dynamic_cost.py
"""

import subprocess
import tempfile
from pathlib import Path

import unicorn

from linkspec.run.emulator.emulate import emulate, under_system_loader
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch, RunLimits
from linkspec.run.trace import Ending

CALLS = 1000
IMPORTS = 200
SOURCES = {
    "lib.c": "".join(f"int f{n}(int x) {{ return x + {n + 1}; }}\n" for n in range(IMPORTS)),
    "loop.c": "int f0(int);\n"
    "int main(void) { int x = 0; while (x < CALLS) x = f0(x); return x - CALLS; }",
    "many.c": "".join(f"int f{n}(int);\n" for n in range(IMPORTS))
    + "int main(int argc, char **argv) { int x = 0; if (argc > UNLESS) {"
    + "".join(f"x = f{n}(x);" for n in range(IMPORTS))
    + "} return x < 0; }",
    "empty.c": "int main(void) { return 0; }",
}


def count(folder, arguments):
    """Build a program, and count its instructions from `execve` to its end."""
    subprocess.run(["gcc", "-O2", "-o", "app", *arguments.split()], cwd=folder, check=True)
    total = 0

    def step(*_):
        nonlocal total
        total += 1

    def start(process):
        under_system_loader(process)
        process.tracer.untraced = "a trap would make the emulator count an instruction twice"
        process.machine.uc.hook_add(unicorn.UC_HOOK_CODE, step)

    launch = Launch(folder, "app", {"LD_LIBRARY_PATH": "."})
    trace = emulate(launch, Watch(tables=False), RunLimits(cpu_seconds=60), start)
    if trace.ending != Ending("exit", 0):
        raise SystemExit(f"{arguments}: {trace.ending}")
    return total


def per_call(folder, arguments):
    """The difference between two lengths of one loop, so that start-up and binding cancel out."""
    short, long = (count(folder, f"-DCALLS={n} loop.c {arguments}") for n in (CALLS, 2 * CALLS))
    return (long - short) / CALLS


def report(title, figures):
    print(title)
    first = next(iter(figures.values()))
    for name, figure in figures.items():
        print(f"  {name:<28} {figure:>9,.0f}  {figure / first:6.2f}x")


def main(folder):
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    for command in ("gcc -O2 -fPIC -c lib.c", "gcc -shared lib.o -o libf.so"):
        subprocess.run(command.split(), cwd=folder, check=True)
    lazy, now = "libf.so -Wl,-z,lazy", "libf.so -Wl,-z,now"

    calls = {"direct": "lib.o", "through the PLT": lazy, "-fno-plt": f"-fno-plt {lazy}"}
    calls = {name: per_call(folder, arguments) for name, arguments in calls.items()}
    report("One turn of a loop that calls a two-instruction function", calls)
    extra = calls["through the PLT"] - calls["direct"]
    print(f"  The PLT costs 5% where a call and its work take {extra / 0.05:.0f} instructions.")

    for title, source, ways in (
        ("An empty program", "empty.c", ("", "-Wl,-z,lazy", "-Wl,-z,now")),
        (f"{IMPORTS} imports, none called", "-DUNLESS=9 many.c", ("lib.o", lazy, now)),
        (f"{IMPORTS} imports, each called once", "-DUNLESS=0 many.c", ("lib.o", lazy, now)),
    ):
        links = {"static": f"-static {ways[0]}", "lazy": ways[1], "-z now": ways[2]}
        report(title, {name: count(folder, f"{source} {how}") for name, how in links.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary).resolve())
