"""The commands that feedback suggests, which must work on the reader's machine."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkspec.grade.assignment import Assignment
from linkspec.grade.outcome import Call
from linkspec.grade.qualify import case_seed
from linkspec.grade.score import Mark
from linkspec.grade.submissions import Submission
from linkspec.toolchain.host import as_operand, as_typed

KIT_RUBRIC = "rubric.yaml"
_OWN_RUBRIC = "mine.yaml"
_LINKER = '"$LINKER"'


@dataclass(frozen=True)
class Commands:
    rubric: str
    linker: str
    """The submission, quoted for a shell."""
    options: Sequence[str] = ()
    """The options that both `grade` and `explain` take."""
    grade_options: Sequence[str] = ()
    program: str = "linkspec"
    where: str = ""
    """Instructions that the reader must follow first."""
    first: tuple[str, ...] = ()
    """Commands that must be run before the others."""
    shows_inputs: bool = True
    """Whether the commands may recreate the exact inputs that were graded."""

    def explain(self, mark: Mark) -> str:
        seed = ("--case-seed", case_seed(mark.seed, mark.id)) if self.shows_inputs else ()
        start = shlex.join([self.program, "explain", mark.id, "--rubric", self.rubric, "--linker"])
        return f"{start} {self.linker} {shlex.join([*self.options, *seed])}".rstrip()

    def grade(self, mark: Mark) -> str:
        """Return the command that grades one case. It omits the seed, which would reveal every
        case."""
        options = shlex.join(["-k", mark.id, *self.options, *self.grade_options])
        return f"{shlex.join([self.program, 'grade', self.rubric])} {self.linker} {options}"

    def both(self, mark: Mark) -> list[str]:
        """Return an introductory sentence, followed by the `explain` and `grade` commands."""
        lead = f"{self.where} To see the link step by step, and grade the case again:".lstrip()
        return [
            lead,
            *(f"  {line}" for line in (*self.first, self.explain(mark), self.grade(mark))),
        ]


def for_this_user(
    assignment: Assignment, submission: Submission, options: Sequence[str], up_to: str | None
) -> Commands:
    """Make commands for the terminal, with the rubric, submission and options as they were
    typed."""
    milestone = ("--up-to", up_to) if up_to else ()
    return Commands(
        as_operand(assignment.name),
        shlex.quote(as_operand(submission.typed)),
        options,
        milestone,
        as_typed("linkspec"),
    )


def for_a_student(assignment: Assignment, submission: Path, shows_inputs: bool) -> Commands:
    """Make commands for pages and platforms. They use a shipped rubric, or else the student kit."""
    where = "Set LINKER to the full path of your submission."
    arch = ("--arch", assignment.rubric.arch)
    if not assignment.is_own:
        return Commands(assignment.name, _LINKER, arch, where=where, shows_inputs=shows_inputs)
    rubric, first = KIT_RUBRIC, []
    if name := assignment.own_keys(submission):
        own = assignment.rubric.submissions[name].model_dump(mode="json", exclude_unset=True)
        text = json.dumps({"format": 1, "extends": KIT_RUBRIC, **own})
        rubric, first = _OWN_RUBRIC, [f"printf '%s\\n' {shlex.quote(text)} > {_OWN_RUBRIC}"]
    where += " Go to the folder of the student kit."
    return Commands(
        rubric, _LINKER, arch, where=where, first=tuple(first), shows_inputs=shows_inputs
    )


def command_of(call: Call, linker: str = _LINKER) -> str:
    return f"{linker} {shlex.join(call.arguments)}"
