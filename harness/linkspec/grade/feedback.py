"""What a student is told of a case, as text, and the files with which to repeat it."""

import gzip
import io
import shlex
import tarfile
from collections.abc import Iterable

from linkspec.grade.exercise import Exercise
from linkspec.grade.outcome import Call, Status
from linkspec.grade.rubric import Assignment
from linkspec.grade.score import Grade, Mark, by_stage, total
from linkspec.report.text import printable
from linkspec.rules import RULES


def title_of(grade: Grade, mark: Mark) -> str:
    case = grade.state.cases.get(mark.entry.id)
    return case.spec.title if case else ""


def command_of(call: Call) -> str:
    return shlex.join(["$LINKER", *call.arguments]).replace("'$LINKER'", '"$LINKER"', 1)


def again(assignment: Assignment, mark: Mark) -> str:
    """The command has no seed, as the seed would give away every case, hidden ones too."""
    rubric = shlex.quote(assignment.files[-1].name if assignment.is_own else assignment.name)
    return f'linkspec grade {rubric} "$LINKER" -k {shlex.quote(mark.entry.id)}'


def explain(mark: Mark) -> list[str]:
    outcome = mark.outcome
    lines = [outcome.reason] if outcome.reason else []
    for call in outcome.calls:
        lines += [f"{command_of(call)}   {call.ending}", *_quoted(call.said)]
    for finding in outcome.findings:
        lines += [finding.message, *(f"  {detail}" for detail in own_details(finding.details))]
    rules = dict.fromkeys(finding.rule for finding in outcome.findings)
    lines += (f"rule {rule}: {RULES[rule].says}" for rule in rules)
    return [printable(line) for line in lines]


def own_details(details: Iterable[str]) -> list[str]:
    """Without what the linker said, which is shown in full."""
    return [detail for detail in details if not detail.startswith("it said: ")]


def as_text(assignment: Assignment, grade: Grade) -> str:
    """The failures in full, and then each stage in a line. It has nothing of hidden cases."""
    lines = []
    if grade.problem:
        lines += [f"{grade.name}: {grade.problem}", *_quoted(grade.state.build_log), ""]
    for mark in grade.visible:
        was_tried = mark.entry.id in grade.state.outcomes
        if mark.status in (Status.FAIL, Status.UNGRADED) and was_tried:
            lines.append(f"{mark.status.upper()} {mark.entry.id}   {title_of(grade, mark)}")
            lines += [*(f"  {line}" for line in explain(mark)), ""]
    stages = by_stage(grade.visible)
    width = max(map(len, stages), default=0)
    for stage, marks in stages.items():
        failed = [m.entry.id.partition("/")[2] for m in marks if m.status is Status.FAIL]
        blockers = [mark.blocker for mark in marks if mark.blocker]
        notes = [f"failed {', '.join(failed)}"] if failed else []
        notes += (f"{blockers.count(b)} blocked by {b}" for b in dict.fromkeys(blockers))
        lines.append(f"{stage:{width}}  {total(marks)!s:12}  {'; '.join(notes)}".rstrip())
    if first := next((mark for mark in grade.visible if mark.status is Status.FAIL), None):
        lines.append(f"to try one case: {again(assignment, first)}")
    return printable("\n".join(lines))


def _quoted(text: str) -> list[str]:
    return [f"  | {line}" for line in printable(text).splitlines()]


def sources_of(exercise: Exercise) -> dict[str, bytes]:
    return {name: source.content() for name, source in exercise.spec.sources.items()}


def inputs_archive(exercise: Exercise) -> bytes:
    """The very bytes that the linker was given, with their sources, as a .tar.gz."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in (sources_of(exercise) | dict(exercise.files)).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), mtime=0)
