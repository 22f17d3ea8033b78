"""What grading a class on `static` costs beyond the submissions' own time. Takes the class's size.

Half of the class is sound and half has one fault each. Every output is audited and run anew.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "harness/tests/stand_in/linker.c"
SOUND = ("PLAIN", "NO_SECTION_HEADERS", "ONE_SEGMENT", "DIFFERENT_EACH_RUN", "REVERSED_LAYOUT")
FAULTY = ("FIRST_WINS", "ALIGNMENT_IGNORED", "DATA_NOT_RELOCATED", "MEMSZ_WITHOUT_BSS", "NO_PLT32")


def memory_kb(process: int) -> int:
    """Of a process and its descendants, with each shared page counted once."""
    try:
        lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return own + sum(memory_kb(int(child)) for child in children)


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(folder: Path, size: int) -> None:
    quirks = (*SOUND, *FAULTY)
    for quirk in quirks:
        subprocess.run(["gcc", f"-DQUIRKS={quirk}", "-o", folder / quirk, SOURCE], check=True)
    submissions = [folder / f"student-{number}" for number in range(size)]
    for number, submission in enumerate(submissions):
        shutil.copy(folder / quirks[number % len(quirks)], submission)
    command = [sys.executable, "-m", "linkspec", "grade", "static", *map(str, submissions)]
    env = {**os.environ, "LINKSPEC_CACHE": str(folder / "cache")}
    before, started, peak = children_seconds(), time.monotonic(), 0
    run = subprocess.Popen([*command, "--out", folder / "out"], env=env, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        peak = max(peak, memory_kb(run.pid))
        time.sleep(0.2)
    spent = children_seconds() - before
    results = json.loads((folder / "out/grades.json").read_bytes())
    graded = results["submissions"]
    cases = sum(len(submission["cases"]) for submission in graded)
    theirs = sum(submission["cpu_seconds"] for submission in graded)
    full = sum(submission["score"] == submission["max_score"] for submission in graded)
    unfinished = sum(submission["score"] is None for submission in graded)
    print(f"{size} submissions, {cases} cases, {results['confinement']}")
    print(f"{full} with full marks, {unfinished} unfinished")
    print(f"{(spent - theirs) / cases * 1000:.1f} CPU-ms a case of ours, from an empty cache")
    print(f"{theirs / cases * 1000:.1f} CPU-ms a case of theirs")
    print(f"{peak >> 10} MB at most, over all processes; {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
