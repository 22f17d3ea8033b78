"""How many times GNU ld's CPU time `ld.linkspec` takes for one link, start-up included.

    python benchmarks/link_speed.py [PROGRAM...]

The names are those of model/tests/real_programs.py. CPython needs Debian's libpython3.11-dev, and
LLVM its llvm-14-dev.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from audit_speed import compare
from bytecode import compile_packages
from links import LINKS, REAL

LIMIT = 8
MODEL = Path(sys.executable).with_name("ld.linkspec")


def is_within_limit(name: str, folder: Path) -> bool:
    gnu, *arguments = LINKS[name](folder)
    theirs, ours, megabytes = compare([gnu, *arguments], [MODEL, *arguments], folder)
    ran = subprocess.run(["./app"], cwd=folder, capture_output=True, text=True)
    if ran.stdout != REAL[name].stdout:
        sys.exit("the program that ld.linkspec linked does not work")
    ratio = ours / theirs
    costs = f"GNU ld {theirs:.2f} s, ld.linkspec {ours:.2f} s and {megabytes} MB"
    print(f"{name}: {costs}: {ratio:.1f} times")
    return ratio <= LIMIT


if __name__ == "__main__":
    compile_packages()
    results = []
    for program in sys.argv[1:] or ("python", "llvm"):
        with TemporaryDirectory() as scratch:
            results.append(is_within_limit(program, Path(scratch)))
    sys.exit(not all(results))
