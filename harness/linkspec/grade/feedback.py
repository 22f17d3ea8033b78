"""A student's feedback as plain text. It starts with the cause that costs the most points."""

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
    """Return the costliest cause among the public cases that were tried and failed."""
    failed = (mark for mark in grade.visible if mark.status in (Status.FAIL, Status.BLOCKED))
    return next((cause for cause in leading_causes(failed) if cause.marks[0].findings), None)


def statement(cause: Cause) -> str:
    """Describe a cause in terms of the student's own output."""
    if cause.finding is None:
        return f"your linker {cause.name}"
    # A relocation's message names only its site, so add the actual and expected targets.
    values = (each for each in cause.finding.details if each.startswith(("reaches ", "should  ")))
    return "; ".join([cause.finding.message, *(" ".join(each.split()) for each in values)])


def cost(cause: Cause) -> str:
    return f"{counted(len(cause.marks), 'case')}, {shown_with_unit(cause.points)}"


def opening(grade: Grade) -> list[str]:
    """Return the lines on any problem with the whole submission, and on the likeliest cause."""
    lines = (
        [f"{grade.name}: {grade.problem}", *_quoted(grade.build_log), ""] if grade.problem else []
    )
    if cause := likeliest_cause(grade):
        lines += [f"Likeliest cause: {statement(cause)} ({cost(cause)})", ""]
        lines += [*_in_full(grade, cause.marks[0]), ""]
    return [printable(line) for line in lines]


def explain(grade: Grade, mark: Mark, with_headers: bool = True) -> list[str]:
    """Return all that is known about one case, as lines."""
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
    """Return the case's faults of form that cost it nothing."""
    return [finding for finding in mark.outcome.of_form if finding not in mark.findings]


def own_details(details: Iterable[str]) -> list[str]:
    """Drop the details that quote the linker, since its messages are shown in full elsewhere."""
    return [detail for detail in details if not detail.startswith("it said: ")]


def as_text(grade: Grade, commands: Commands) -> str:
    """Return the failures, and then a line for each stage. Hidden cases are left out."""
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
    """Describe cases briefly. Those with the same description are listed together."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for mark in marks:
        said = [call.said.rpartition("\n")[2] for call in mark.outcome.calls]
        lines = (mark.reason, *(f.message for f in mark.findings), *_quoted("\n".join(said)))
        alike.setdefault(lines, []).append(mark.id)
    for lines, names in alike.items():
        yield from prose(f"{marks[0].status.upper()} {', '.join(names)}")
        yield from (*indented(lines), "")


def _uncharged_form(grade: Grade) -> Iterator[str]:
    """Mention faults of form when no case charges for them."""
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
