"""Writes the student kit: the parts of a rubric that students may have, and nothing else."""

import hashlib
import shlex
from collections.abc import Mapping
from dataclasses import replace

from linkspec.grade.assignment import Assignment
from linkspec.grade.exercise import Exercise
from linkspec.grade.handout import handout
from linkspec.grade.packing import packed_rubric
from linkspec.grade.requirements import only_hidden
from linkspec.grade.suggestions import KIT_RUBRIC
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker

_HOW_TO_USE = """
Using this kit

Run these in this folder, with LINKER set to the full path of your program, script or folder.

  linkspec grade {rubric} "$LINKER"
      grades every public case. Add `-k {case}` for one, or `--out grades` for a page.
  linkspec explain {case} --rubric {rubric} --linker "$LINKER"
      shows one case's link step by step. Without `--linker` it shows GNU ld's.

inputs/ has an example of each case: its sources, its objects, and link.sh, which calls "$LINKER" on
them without linkspec. The inputs that are graded have other names, numbers and orders.
"""


def kit_seed(seed: str) -> str:
    """Derive the kit's seed. It must differ from the graded seed, or stored outputs would pass."""
    return hashlib.sha256(ascii(("kit", seed)).encode()).hexdigest()


def kit_files(
    assignment: Assignment, cases: Mapping[str, Exercise], compiler: Compiler
) -> dict[str, bytes]:
    """Return the kit's files, by path. `cases` includes hidden ones, whose needs the handout
    lists."""
    rubric = assignment.rubric
    hidden_needs = {item for needs in only_hidden(assignment, cases).values() for _, item in needs}
    promised = rubric.handout.model_copy(
        update={"also": (*sorted({*rubric.handout.also, *hidden_needs}),)}
    )
    rubric = rubric.model_copy(update={"submissions": {}, "handout": promised})
    public = replace(assignment.public(), rubric=rubric)
    usage = _HOW_TO_USE.format(rubric=KIT_RUBRIC, case=public.entries[0].id)
    files = packed_rubric(public, cases, KIT_RUBRIC)
    files["handout.txt"] = (handout(assignment, cases, compiler) + usage).encode()
    for entry in public.entries:
        case = cases[entry.id]
        inputs = case.sources() | dict(case.files) | {"link.sh": _script(public, case).encode()}
        files |= {f"inputs/{entry.id}/{name}": data for name, data in inputs.items()}
    return files


def _script(assignment: Assignment, case: Exercise) -> str:
    adapter = Linker("", assignment.rubric.adapter.arguments)
    calls = (shlex.join(adapter.command(case.arguments_of(step))) for step in case.asked_steps)
    title = " ".join(case.spec.title.split())
    lines = [
        *("#!/bin/sh", f"# {title}.", "set -e", 'cd "$(dirname "$0")"'),
        *(f'"${{LINKER:?set it to the full path of your linker}}" {call}' for call in calls),
    ]
    return "\n".join(lines) + "\n"
