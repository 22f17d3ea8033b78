"""Turns one submission's outcomes into marks.

A case that works earns its points whatever else has failed, so one bug costs only the cases that it
affects. There are two exceptions. A refusal earns nothing unless its twin links, and a `form` case
loses its points for a fault of form in any case.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from linkspec.backends.auditor import REFUSED
from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.causes import Diagnosis, causes_of, diagnose
from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.grade.scheduler import SAMPLE_SIZE, GradingState
from linkspec.grade.score import LOST, Grade, Mark

_NOT_ELF = (
    "no link gave an ELF file. Check that it takes its arguments and writes its output as the "
    "handout says; a linker for another format can earn nothing"
)
_SEES = (
    "While it links, it sees only its own files, common libraries and tools, and the rubric's "
    "helpers"
)
_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)(:|$)")
_LEFT_OUT = "no run has tried this case yet"


def grade_of(
    assignment: Assignment, state: GradingState, earlier: Grade | None, why_unfinished: str
) -> Grade:
    """Mark a submission. Cases that this run did not try keep their marks from `earlier`."""
    old = {mark.id: mark for mark in earlier.marks} if earlier else {}
    public = [entry.id for entry in assignment.entries if not entry.hidden]
    judged, problem = _unless_lacking(state, public)
    status = Status.NOT_RUN if state.is_own_problem else Status.UNGRADED
    marks: dict[str, Mark] = {}
    for entry in assignment.entries:
        before, is_wanted = old.get(entry.id), entry.id in state.wanted
        kept = before if entry.id not in judged and not is_wanted else None
        if kept:
            outcome = kept.outcome
        elif is_wanted:
            outcome = judged.get(entry.id) or CaseOutcome(status, reason=problem or why_unfinished)
        else:
            outcome = judged.get(entry.id) or CaseOutcome(Status.UNGRADED, reason=_LEFT_OUT)
        marks[entry.id] = Mark(
            entry.id,
            entry.points,
            entry.hidden,
            outcome,
            outcome.status,
            outcome.reason,
            outcome.findings,
            title=state.cases[entry.id].spec.title if entry.id in state.cases else "",
            seed=kept.seed if kept else state.seed,
            is_kept=bool(kept and outcome.status is not Status.UNGRADED),
        )
    outcomes = {name: mark.outcome for name, mark in marks.items()}
    diagnoses = diagnose(outcomes, state.cases, public)
    for entry in assignment.entries:
        marks[entry.id] = _remembering(_marked(entry, marks, diagnoses), old.get(entry.id))
    listed = tuple(marks.values())
    return Grade(
        state.submission.name,
        state.submission.digest,
        state.seed,
        listed,
        problem or _common_problem(assignment, state, listed),
        state.build_log,
        state.submission.place,
        sum(outcome.cpu_seconds for outcome in outcomes.values()),
        state.guessed_program,
    )


def _unless_lacking(
    state: GradingState, public: Sequence[str]
) -> tuple[Mapping[str, CaseOutcome], str]:
    """Return the outcomes and the submission's problem, if it has one.

    If every link misses a library, all cases are left ungraded. The student may have failed to hand
    it in, or the staff to install it."""
    lacks = [outcome.lacked_library for outcome in state.outcomes.values()]
    if not (lacks and all(lacks)):
        return state.outcomes, state.problem
    # The submission controls this text, so quoting a hidden case's could reveal that case.
    said = (state.outcomes[name].lacked_library for name in public if name in state.outcomes)
    quote = next((f" ({words})" for words in said), "")
    problem = f"it needs a library or a module that it cannot find{quote}. {_SEES}"
    return dict.fromkeys(state.outcomes, CaseOutcome(Status.UNGRADED, reason=problem)), problem


def _marked(
    entry: RubricEntry, marks: Mapping[str, Mark], diagnoses: Mapping[str, Diagnosis]
) -> Mark:
    """Decide a case's final mark. In `marks`, only the earlier cases are final yet."""
    mark = marks[entry.id]
    if mark.status is Status.NOT_RUN:
        return replace(mark, causes=(mark.reason,))
    if mark.status is Status.PASS and entry.twin:
        return _by_twin(mark, marks[entry.twin])
    if mark.status is Status.PASS and entry.form:
        return _by_form(mark, [each for each in marks.values() if entry.hidden or not each.hidden])
    if mark.status is not Status.FAIL:
        return mark
    causes, hint = diagnoses.get(entry.id) or Diagnosis(causes_of(mark.findings))
    mark = replace(mark, causes=causes, hint=hint)
    for name, need in marks.items():
        may_be_named = entry.hidden or not need.hidden
        if name in (*entry.needs, entry.twin) and may_be_named and set(causes) <= set(need.causes):
            blocker = need.blocker or name
            return replace(
                mark, status=Status.BLOCKED, reason=f"blocked by {blocker}", blocker=blocker
            )
    return mark


def _by_twin(mark: Mark, twin: Mark) -> Mark:
    """Mark a correct refusal, which earns its points only if its twin links."""
    if twin.status is Status.UNGRADED:
        return replace(mark, status=twin.status, reason=f"its twin {twin.id} is ungraded")
    if twin.outcome.status is Status.PASS:
        return mark
    reason = f"blocked by {twin.id}: refusing this link counts only if that valid link works"
    return replace(mark, status=Status.BLOCKED, reason=reason, blocker=twin.id, causes=twin.causes)


def _by_form(mark: Mark, others: Sequence[Mark]) -> Mark:
    """Fail a `form` case if any case that passes has a fault of form.

    Failed cases are not searched: there the broken rule may be the cause, which is charged
    already."""
    for other in (other for other in others if other.is_kept == mark.is_kept):
        if other.outcome.status is Status.PASS and (findings := other.outcome.of_form):
            fault = "breaks a rule of the ELF format, though its program is right"
            reason = f"the output of {other.id} {fault}; that is charged here"
            mark = replace(mark, status=Status.FAIL, reason=reason, shown_by=other.id)
            return replace(mark, findings=findings, causes=causes_of(findings))
    return mark


def _remembering(mark: Mark, before: Mark | None) -> Mark:
    """Keep an ungraded case's last final mark, so that a later run can show the change."""
    if mark.status is not Status.UNGRADED or before is None:
        return mark
    is_final = before.status is not Status.UNGRADED
    return replace(mark, last_final=before.points if is_final else before.last_final)


def _common_problem(assignment: Assignment, state: GradingState, marks: Sequence[Mark]) -> str:
    """Guess the cause, if a submission passes no case at all."""
    if not all(mark.status in LOST for mark in marks):
        return ""
    sound = [
        m.outcome for m, entry in zip(marks, assignment.entries, strict=True) if not entry.twin
    ]
    if all(outcome.lacked for outcome in sound):
        return f"it needs a program, a library or a module that it cannot find. {_SEES}"
    # The submission controls its last words, so quoting a hidden case's could reveal that case.
    public = [m.outcome.stop for m in marks if not m.hidden]
    if (stops := [stop for stop in public if stop]) and all(outcome.stop for outcome in sound):
        if all(_EXCEPTION.match(stop.words) for stop in stops):
            return f"{stops[0].words}. Every link ends in an exception"
        if all(stop.verb == "crashes on" for stop in stops):
            return "it crashes on every link"
    shows_no_elf = all(f.rule == REFUSED or o.wrote_no_elf for o in sound for f in o.findings)
    is_telling = len(state.outcomes) >= SAMPLE_SIZE and assignment.rubric.startup == "given"
    return _NOT_ELF if shows_no_elf and is_telling else ""
