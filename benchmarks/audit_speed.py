"""How long an audit takes, against the time that the model takes to plan the same link.

Usage: python benchmarks/audit_speed.py [PROGRAM...], with names from model/tests/real_programs.py.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from linkmodel.formats.read_elf import load_reader
from linkmodel.link.options import parse_command
from linkmodel.link.planner import make_plan
from linkspec.audit.output import audit_output

sys.path.insert(0, str(Path(__file__).parents[1] / "model" / "tests"))
from real_programs import PROGRAMS  # type: ignore[import-not-found]


def measure(name: str, folder: Path) -> str:
    PROGRAMS[name].compile(folder)
    arguments = [*PROGRAMS[name].ld_arguments(folder), "-s"]
    subprocess.run(["ld", *arguments], cwd=folder, check=True, capture_output=True)
    start = time.process_time()
    plan = make_plan(parse_command(arguments, folder))
    planned = time.process_time()
    audit = audit_output(plan, (folder / "app").read_bytes())
    planning, auditing = planned - start, time.process_time() - planned
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return (
        f"{name}: {audit.checked} checked, {sum(audit.unchecked.values())} unchecked, "
        f"{len(audit.findings)} findings; audit {auditing:.3f} s, "
        f"{auditing / planning:.1f} times the plan; peak {peak} MB so far"
    )


if __name__ == "__main__":
    load_reader()
    for program in sys.argv[1:] or PROGRAMS:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(program, Path(scratch)), flush=True)
