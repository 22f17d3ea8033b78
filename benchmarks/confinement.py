"""What confinement adds to one link, in CPU time, beside a plain start and bare bubblewrap.

python benchmarks/confinement.py
"""

import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from linkspec.sandbox.confinement import MECHANISMS, open_confinement
from linkspec.sandbox.install import install
from linkspec.sandbox.linker import ConfinedLinker

RUNS = 300


def cpu_seconds() -> float:
    parts = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(used.ru_utime + used.ru_stime for used in map(resource.getrusage, parts))


def milliseconds(action: Callable[[], object]) -> float:
    before = cpu_seconds()
    for _ in range(RUNS):
        action()
    return (cpu_seconds() - before) * 1000 / RUNS


def main() -> None:
    start = partial(subprocess.run, capture_output=True, check=True)
    bare = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    costs = {
        "plain start": milliseconds(partial(start, ["/bin/true"])),
        "bare bwrap": milliseconds(partial(start, [*bare, "/bin/true"])),
    }
    with tempfile.TemporaryDirectory() as name:
        program, folder = Path(shutil.copy("/bin/true", name)), Path(name, "inputs")
        folder.mkdir()
        for input_name in ("a.o", "b.o"):
            (folder / input_name).write_bytes(bytes(1500))
        for mechanism in MECHANISMS:
            with open_confinement(mechanism=mechanism) as confinement:
                linker = ConfinedLinker("true", (), program=install(confinement, program))
                link = partial(linker.link, ["-o", "app", "a.o", "b.o"], folder)
                assert link().status == 0
                costs[mechanism] = milliseconds(link)
    for label, cost in costs.items():
        print(f"{label:12} {cost:5.1f} CPU-ms  {cost / costs['bare bwrap']:.2f} of bare bwrap")


if __name__ == "__main__":
    main()
