"""What a student is told, as text. It starts with the cause that costs them most."""

from collections.abc import Iterable, Iterator, Sequence

from linkspec.explain.layout import counted, indented, prose
from linkspec.grade.causes import Cause, leading_causes
from linkspec.grade.outcome import Status
from linkspec.grade.score import Grade, Mark, by_stage, shown_with_unit, total
from linkspec.grade.suggestions import Commands, command_of
from linkspec.report.text import abridged, printable, says
from linkspec.results import Finding

UNCHARGED = "This breaks a rule but leaves the program right, so it costs nothing in this case"


def likeliest_cause(grade: Grade) -> Cause | None:
    """Of the public cases that were tried and failed."""
    failed = (mark for mark in grade.visible if mark.status in (Status.FAIL, Status.BLOCKED))
    return next((cause for cause in leading_causes(failed) if cause.marks[0].findings), None)


def statement(cause: Cause) -> str:
    """In terms of the student's own output."""
    if cause.finding is None:
        return f"your linker {cause.name}"
    # A relocation's message is only its site.
    values = (each for each in cause.finding.details if each.startswith(("reaches ", "should  ")))
    return "; ".join([cause.finding.message, *(" ".join(each.split()) for each in values)])


def cost(cause: Cause) -> str:
    return f"{counted(len(cause.marks), 'case')}, {shown_with_unit(cause.points)}"


def opening(grade: Grade) -> list[str]:
    """What is wrong with the submission as a whole, and then the likeliest cause in full."""
    lines = (
        [f"{grade.name}: {grade.problem}", *_quoted(grade.build_log), ""] if grade.problem else []
    )
    if cause := likeliest_cause(grade):
        lines += [f"Likeliest cause: {statement(cause)} ({cost(cause)})", ""]
        lines += [*_in_full(grade, cause.marks[0]), ""]
    return [printable(line) for line in lines]


def explain(grade: Grade, mark: Mark, with_headers: bool = True) -> list[str]:
    """All that is known of one case."""
    outcome = grade.source_of(mark).outcome
    lines = [mark.reason] if mark.reason else []
    lines += _findings(mark.findings)
    if mark.hint:
        lines.append(mark.hint)
    if with_headers and mark.findings and outcome.headers:
        lines += ["the program headers that your linker wrote:"]
        lines += indented(outcome.headers.splitlines())
    lines += (f"rule {rule}: {says(rule)}" for rule in dict.fromkeys(f.rule for f in mark.findings))
    if formal := uncharged(mark):
        lines += [f"{UNCHARGED}:", *indented(_findings(formal))]
    for call in outcome.calls if mark.findings else ():
        lines += [f"{command_of(call, 'LINKER')}   {call.ending}", *_quoted(call.said)]
    return [printable(line) for line in lines]


def uncharged(mark: Mark) -> list[Finding]:
    return [finding for finding in mark.outcome.of_form if finding not in mark.findings]


def own_details(details: Iterable[str]) -> list[str]:
    """Without what the linker said, which is shown in full."""
    return [detail for detail in details if not detail.startswith("it said: ")]


def as_text(grade: Grade, commands: Commands) -> str:
    """The failures, and then each stage in a line. It has nothing of hidden cases."""
    lines, cause = opening(grade), likeliest_cause(grade)
    others = [mark for mark in grade.visible if not (cause and mark is cause.marks[0])]
    told = {cause.name} if cause else set()
    for mark in (mark for mark in others if mark.status is Status.FAIL):
        lines += [*_in_full(grade, mark, with_headers=not told.issuperset(mark.causes)), ""]
        told.update(mark.causes)
    for status in (Status.BLOCKED, Status.UNGRADED):
        lines += _in_brief([m for m in others if m.status is status and m.reason != grade.problem])
    if not any(mark.shown_by or mark.findings for mark in grade.visible):
        lines += _uncharged_form(grade)
    lines += _stages(grade)
    if cause:
        lines += ["", f"Start with {cause.marks[0].id}: {statement(cause)}"]
        lines += commands.both(grade.source_of(cause.marks[0]))
    return printable("\n".join(lines))


def _in_full(grade: Grade, mark: Mark, with_headers: bool = True) -> list[str]:
    headline = f"{mark.status.upper()} {mark.id}   {mark.title}"
    return [headline, *indented(explain(grade, mark, with_headers))]


def _in_brief(marks: Sequence[Mark]) -> Iterator[str]:
    """Each case's own findings. Cases of which there is the same to say are listed together."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for mark in marks:
        said = [call.said.rpartition("\n")[2] for call in mark.outcome.calls]
        lines = (mark.reason, *(f.message for f in mark.findings), *_quoted("\n".join(said)))
        alike.setdefault(lines, []).append(mark.id)
    for lines, names in alike.items():
        yield from prose(f"{marks[0].status.upper()} {', '.join(names)}")
        yield from (*indented(lines), "")


def _uncharged_form(grade: Grade) -> Iterator[str]:
    """For a rubric, or a choice of cases, that has no form case."""
    marks = [mark for mark in grade.visible if uncharged(mark)]
    if marks:
        yield f"NOTE {abridged([mark.id for mark in marks])}"
        yield from (*indented(explain(grade, marks[0])), "")


def _stages(grade: Grade) -> Iterator[str]:
    stages = by_stage(grade.visible)
    width = max(map(len, stages), default=0)
    for stage, marks in stages.items():
        failed = [m.id.partition("/")[2] for m in marks if m.status is Status.FAIL]
        blockers = [mark.blocker for mark in marks if mark.blocker]
        notes = [f"failed {', '.join(failed)}"] if failed else []
        notes += (f"{blockers.count(b)} blocked by {b}" for b in dict.fromkeys(blockers))
        yield f"{stage:{width}}  {total(marks)!s:12}  {'; '.join(notes)}".rstrip()


def _findings(findings: Iterable[Finding]) -> list[str]:
    return [line for f in findings for line in (f.message, *indented(own_details(f.details)))]


def _quoted(text: str) -> list[str]:
    return [f"  | {line}" for line in printable(text).splitlines()]
