"""How many times GNU ld's CPU time `ld.linkspec` takes to link CPython, start-up included.

The two take turns, so that a busy machine slows both. Needs libpython3.11-dev.
"""

import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "model" / "tests"))

from bytecode import compile_packages

from real_programs import PROGRAMS

ROUNDS = 5
LIMIT = 40
MODEL = Path(sys.executable).with_name("ld.linkspec")


def cpu_seconds(command: list[str | Path], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    program = PROGRAMS["python"]
    with TemporaryDirectory() as folder:
        program.compile(folder)
        arguments = program.ld_arguments(folder)
        rounds = [
            [cpu_seconds([linker, *arguments], folder) for linker in ("ld.bfd", MODEL)]
            for _ in range(ROUNDS)
        ]
        printed = subprocess.run(["./app"], cwd=folder, capture_output=True, text=True).stdout
    if printed != program.stdout:
        sys.exit("the program that ld.linkspec linked does not work")
    gnu, model = (median(times) for times in zip(*rounds, strict=True))
    print(f"CPU seconds, median of {ROUNDS}: GNU ld {gnu:.2f}, ld.linkspec {model:.2f}")
    print(f"ratio {model / gnu:.1f} (limit {LIMIT})")
    sys.exit(model / gnu >= LIMIT)


if __name__ == "__main__":
    compile_packages()
    main()
