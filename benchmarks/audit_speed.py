"""How many times GNU ld's CPU time `linkspec audit` takes for one link, start-up included.

    python benchmarks/audit_speed.py [LINK...]

The names are those of links.py. Each is timed with its symbol table and stripped. The two commands
take turns, so that a busy machine slows both. Then lld's and mold's outputs are audited once.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bytecode import compile_packages
from links import LINKS

SECONDS, MOST_ROUNDS = 10, 15
LIMITS = {"python": (7, 14), "llvm": (5, 10)}
"""With a symbol table, and stripped."""
MOST_MEGABYTES, MOST_UNCHECKED = 800, 20
AUDIT = [sys.executable, "-m", "linkspec", "audit", "--existing"]


def cost(command: list, folder: Path) -> tuple[float, int]:
    """CPU seconds over all its processes, and the MB of the largest."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):  # An audit may be partial.
        sys.exit(f"{command[:4]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def compare(gnu: list, ours: list, folder: Path) -> tuple[float, float, int]:
    """The median CPU seconds of each command, and the most MB of ours."""
    rounds: list[tuple[float, float, int]] = []
    while len(rounds) < 3 or (len(rounds) < MOST_ROUNDS and sum(r[1] for r in rounds) < SECONDS):
        rounds.append((cost(gnu, folder)[0], *cost(ours, folder)))
    theirs, own, megabytes = zip(*rounds, strict=True)
    return median(theirs), median(own), max(megabytes)


def unchecked(command: list, folder: Path) -> int:
    linker, *arguments = command
    subprocess.run(command, cwd=folder, check=True)
    audit = [*AUDIT, "--linker", linker, "--json", "report.json", "--", *arguments]
    subprocess.run(audit, cwd=folder, stdout=subprocess.DEVNULL)
    (result,) = json.loads((folder / "report.json").read_text())["results"]
    counts = result["relocations"]
    print(
        f"  {linker}: {result['verdict']}, {counts['checked']:,} checked, {counts['unchecked']} not"
    )
    return counts["unchecked"]


def is_within_limits(name: str, folder: Path) -> bool:
    gnu, *plain = LINKS[name](folder)
    verdicts = []
    for options, limit in zip(([], ["-s"]), LIMITS.get(name, (None, None)), strict=True):
        arguments = [*plain, *options]
        theirs, ours, megabytes = compare([gnu, *arguments], [*AUDIT, "--", *arguments], folder)
        print(
            f"{' '.join([name, *options])}: GNU ld {theirs:.2f} s, the audit {ours:.2f} s "
            f"and {megabytes} MB: {ours / theirs:.1f} times"
        )
        others = ("ld.lld", "ld.mold") if limit else ()
        counts = [
            unchecked([each, *arguments], folder) for each in (gnu, *filter(shutil.which, others))
        ]
        if limit:
            verdicts += (
                ours / theirs <= limit,
                megabytes <= MOST_MEGABYTES,
                max(counts) <= MOST_UNCHECKED,
            )
    return all(verdicts)


if __name__ == "__main__":
    compile_packages()
    results = []
    for link in sys.argv[1:] or LIMITS:
        with TemporaryDirectory() as scratch:
            results.append(is_within_limits(link, Path(scratch)))
    sys.exit(not all(results))
