"""How many times GNU ld's CPU time `linkspec audit` takes for one link, start-up included.

    python benchmarks/audit_speed.py [PROGRAM...]

The names are those of model/tests/real_programs.py. The two take turns, so that a busy machine
slows both.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "model" / "tests"))

from bytecode import compile_packages

from real_programs import PROGRAMS

ROUNDS = 15
LIMITS = {"python": 15}
AUDIT = [sys.executable, "-m", "linkspec", "audit", "--existing", "--"]


def cost(command: list, folder: Path | str) -> tuple[float, int]:
    """CPU seconds over all its processes, and the MB of the largest."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:4]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def is_within_limit(name: str, folder: str) -> bool:
    PROGRAMS[name].compile(folder)
    arguments = PROGRAMS[name].ld_arguments(folder)
    commands = ["ld.bfd", *arguments], [*AUDIT, *arguments]
    links, audits = zip(*([cost(c, folder) for c in commands] for _ in range(ROUNDS)), strict=True)
    gnu, ours = (median(seconds for seconds, _ in each) for each in (links, audits))
    peak = max(megabytes for _, megabytes in audits)
    print(
        f"{name}: GNU ld {gnu:.2f} s, the audit {ours:.2f} s and {peak} MB: {ours / gnu:.1f} times"
    )
    return ours / gnu <= LIMITS.get(name, ours / gnu)


if __name__ == "__main__":
    compile_packages()
    verdicts = []
    for program in sys.argv[1:] or LIMITS:
        with TemporaryDirectory() as scratch:
            verdicts.append(is_within_limit(program, scratch))
    sys.exit(not all(verdicts))
