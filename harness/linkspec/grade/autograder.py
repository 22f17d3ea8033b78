"""Writes the zip from which Gradescope builds an autograder. It holds linkspec and the rubric."""

import io
import shlex
import zipfile
from collections.abc import Iterator, Mapping
from importlib.metadata import requires
from pathlib import Path

from linkmodel.arch import ARCHES
from linkspec.grade.assignment import Assignment
from linkspec.grade.exercise import Exercise
from linkspec.grade.packing import packed_rubric
from linkspec.shipped import CORPUS, PACKAGES, SPECS

# Gradescope stops a run after 10 minutes by default, and then it scores nothing.
_DEADLINE_SECONDS = 540

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update
# Add here whatever else the submissions are built with.
apt-get install -y --no-install-recommends gcc g++ libc6-dev make bubblewrap python3 python3-venv
command -v {triple}-gcc || apt-get install -y gcc-{package}
cd /autograder
# The image's own Python may be too old for linkspec. uv then fetches another.
python3 -m venv bootstrap
bootstrap/bin/pip install uv
bootstrap/bin/uv venv --python '>=3.11,<3.14' venv
bootstrap/bin/uv pip install --compile-bytecode --python venv -r source/requirements.txt
# A rubric that does not qualify with this image's compiler fails now, and not for a student.
PYTHONPATH=source/lib venv/bin/python -m linkspec grade {rubric}
"""
_RUN = """\
#!/usr/bin/env bash
cd "$(dirname "$0")" || exit
rm -rf grades
PYTHONPATH=source/lib venv/bin/python -m linkspec grade {rubric} submission \\
  --out grades --jobs 1 --deadline {deadline}{options}
mkdir -p results
cp grades/gradescope/submission/results.json results/results.json
"""


def autograder_zip(
    assignment: Assignment, cases: Mapping[str, Exercise], seed: str | None, mechanism: str | None
) -> bytes:
    """Return the zip. Without a seed each submission gets its own, so outputs cannot be
    replayed."""
    given = {"--seed": seed, "--confinement": mechanism}
    options = "".join(f" {k}={shlex.quote(v)}" for k, v in given.items() if v is not None)
    rubric, last = "source/rubric/rubric.yaml", assignment.rubric.up_to
    if not assignment.is_own:
        rubric = f"{assignment.name} --arch {assignment.rubric.arch}"
        rubric += f" --up-to {last}" if last else ""
    triple = ARCHES[assignment.rubric.arch].triple
    needed = (line for line in requires("linkspec") or () if "extra ==" not in line)
    scripts = {
        "setup.sh": _SETUP.format(rubric=rubric, triple=triple, package=triple.replace("_", "-")),
        "run_autograder": _RUN.format(rubric=rubric, deadline=_DEADLINE_SECONDS, options=options),
    }
    files = {name: text.encode() for name, text in scripts.items()}
    files["requirements.txt"] = "".join(f"{line}\n" for line in needed).encode()
    files |= {f"lib/{name}": path.read_bytes() for name, path in _own_files()}
    if assignment.is_own:
        own = packed_rubric(assignment, cases, "rubric.yaml")
        files |= {f"rubric/{name}": data for name, data in own.items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _own_files() -> Iterator[tuple[str, Path]]:
    for name, root in (PACKAGES | {"linkspec/specs": SPECS, "linkspec/corpus": CORPUS}).items():
        for path in sorted(root.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield f"{name}/{path.relative_to(root)}", path
