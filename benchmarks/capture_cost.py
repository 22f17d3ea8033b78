"""What it costs a build to be watched: for each program that it starts, and for each link.

The links are left out of the audit, so only their capture is timed. Each figure is the difference
between a long build and a short one, in CPU time over all processes.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

AUDIT = [sys.executable, "-m", "linkspec", "audit", "--exclude", "*"]
WAYS = {
    "unwatched": [],
    "intercept": [*AUDIT, "--capture", "intercept", "--"],
    "path": [*AUDIT, "--capture", "path", "--"],
}
STEPS = {"a program": ("/bin/true", 2000), "a link by gcc": ("gcc main.o -o app", 30)}
ROUNDS = 3


def seconds(command: list[str], step: str, count: int, folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    loop = f"for n in $(seq {count}); do {step}; done"
    subprocess.run([*command, "sh", "-c", loop], cwd=folder, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.c").write_text("int main(void) { return 0; }")
        subprocess.run(["gcc", "-c", "main.c"], cwd=folder, check=True)
        for name, (step, count) in STEPS.items():
            for way, command in WAYS.items():
                costs = [
                    seconds(command, step, count + 1, folder) - seconds(command, step, 1, folder)
                    for _ in range(ROUNDS)
                ]
                print(f"{name}, {way}: {1000 * median(costs) / count:.2f} ms")


if __name__ == "__main__":
    main()
