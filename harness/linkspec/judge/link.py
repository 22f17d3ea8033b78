"""Compares one call of a linker with the model's prediction. Every command judges links here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkspec.backends.auditor import NO_OUTPUT, REFUSED, Attempt, Change, Decided
from linkspec.judge.control.links import repeat
from linkspec.judge.messages import quote
from linkspec.results import (
    AuditResult,
    Code,
    Finding,
    Observations,
    Verdict,
    decide,
    summary_of,
    unblamed,
)

_ENTRY = "structure.entry"
_SHOULD_REFUSE = "the link should have been refused: "
_MOST_EXCUSES = 3


@dataclass(eq=False)
class LinkEvidence(Observations):
    audit: AuditResult | None = None
    """Kept for its counts and layout. Those of its findings that are blamed are in `findings`."""


def examine_link(attempt: Attempt, prediction: Any) -> LinkEvidence:
    """Judge one link. `prediction` is the backend's plan, a LinkFailed or an Unsupported."""
    finished = attempt.finished
    if isinstance(prediction, Decided):
        return LinkEvidence([*prediction.seen.findings], [*prediction.seen.reasons])
    if finished.status is None:  # No input excuses a crash.
        message = f"the linker {finished.ending}"
        return LinkEvidence([Finding("link.ends-cleanly", message, quote(finished))])
    if isinstance(prediction, Unsupported):
        seen = LinkEvidence()
        if finished.status == 0:
            seen.add(attempt.auditor.audit_without_plan(attempt.request, attempt.output))
        code = Code.NOT_JUDGED if finished.status else Code.NO_PLAN
        return seen.note(code, f"beyond the model: {prediction}")
    if finished.status:
        return _examine_refusal(attempt, prediction)
    seen = _examine_output(attempt, prediction)
    if not seen.findings or isinstance(prediction, LinkFailed):
        return seen
    # A linker is blamed only for what it did with inputs that the model understood.
    scrutinised = attempt.auditor.scrutinise(prediction)
    return seen if scrutinised is prediction else _examine_output(attempt, scrutinised)


def _examine_output(attempt: Attempt, prediction: Any) -> LinkEvidence:
    if isinstance(prediction, LinkFailed) or not attempt.auditor.unknowns(prediction):
        return _examine_success(attempt, prediction)
    if settled := attempt.auditor.settled(prediction):
        seen = _examine_success(attempt, settled)
        if decide(seen.findings, seen.reasons) is Verdict.PASS:
            return seen
    return _examine_despite_unknowns(attempt, prediction)


def _examine_success(attempt: Attempt, prediction: Any) -> LinkEvidence:
    if prediction.errors:
        return LinkEvidence(_wrongly_accepted(prediction.errors))
    if attempt.output is None:
        return LinkEvidence([replace(NO_OUTPUT, details=quote(attempt.finished))])
    seen = LinkEvidence(audit=(audit := attempt.auditor.audit(prediction, attempt.output)))
    seen.add(audit.observations())
    for error in prediction.permitted_errors:
        if error.kind is ErrorKind.TLS_MISMATCH:
            message = f"no value is right for this relocation: {error.message}"
            seen.note(Code.UNCHECKED_SECTION, message, error.symbol or "")
    return seen


def _examine_despite_unknowns(attempt: Attempt, plan: Any) -> LinkEvidence:
    """Audit a link of which the model does not understand some part (an "unknown").

    A finding that an unknown could explain is blamed only if it also shows in a control link that
    lacks the unknown."""
    auditor = attempt.auditor
    certain = auditor.audit_without_plan(attempt.request, attempt.output)
    unknowns = list(auditor.unknowns(plan))
    if decide([], certain.reasons) is Verdict.SKIP:
        return LinkEvidence(certain.findings, certain.reasons + unknowns)
    seen = _examine_success(attempt, plan)
    others = [finding for finding in seen.findings if not finding.is_among(certain.findings)]
    doubtful = [finding for finding in others if auditor.could_explain(plan, finding)]
    if doubtful:
        repeated = _findings_without_unknowns(attempt, plan)
        doubtful = [finding for finding in doubtful if not finding.is_among(repeated)]
    seen.findings = certain.findings + [finding for finding in others if finding not in doubtful]
    seen.reasons = unknowns + seen.reasons
    if seen.audit is None:
        seen.note(Code.NO_PLAN, "the output was not audited, as the model cannot plan this link")
    for finding in doubtful:
        seen.reasons.append(unblamed(finding.rule, finding.message, finding.details))
    return seen


def _findings_without_unknowns(attempt: Attempt, plan: Any) -> list[Finding]:
    with repeat(attempt, plan, Change.WITHOUT_UNKNOWNS) as control:
        if control is None:
            return []
        findings, root = examine_link(*control).findings, control[0].root
    instances = (instance for finding in findings for instance in finding.instances)
    return [Finding(rule, "", subject=subject.replace(root, "")) for rule, subject in instances]


def _examine_refusal(attempt: Attempt, prediction: Any) -> LinkEvidence:
    """Decide whether a refusal is required (a pass), permitted (a skip) or wrong (a finding)."""
    auditor = attempt.auditor
    is_plan = not isinstance(prediction, LinkFailed)
    for error in prediction.errors:
        if not (is_plan and auditor.could_explain(prediction, _wrongly_accepted([error])[0])):
            return _rightly_refused(error.message, error.rule)
    plan = auditor.scrutinise(prediction)
    if fault := _fault_of_own_layout(attempt, plan):
        return _rightly_refused(f"in the linker's own layout, {fault.message}", fault.rule)
    if attempt.linker and plan.permitted_errors:
        from linkspec.judge.control.constructs import without_known_constructs

        plan = without_known_constructs(attempt.linker, plan)
    if not (excuses := _excuses(attempt, plan)):
        return LinkEvidence([_wrongly_refused(attempt)])
    # If the linker also refuses the link without these excuses, they were not its reason.
    with repeat(attempt, plan, Change.WITHOUT_EXCUSES) as control:
        if control and control[0].finished.status:
            why = f"a control link is refused too, though it lacks the excuse: {excuses[0]}"
            return LinkEvidence([_wrongly_refused(control[0], why)])
    # If the link is right under --no-relax, the linker's own relaxation caused the overflow.
    with repeat(attempt, prediction, Change.WITHOUT_RELAXATION) as control:
        if control and control[0].output and not examine_link(*control).findings:
            name, details = prediction.command.output_path, quote(attempt.finished)
            message = f"{name} was refused, though with --no-relax it is linked rightly"
            return LinkEvidence([Finding("relocation.relaxation", message, details)])
    why = "; ".join(("; or ".join(excuses[:_MOST_EXCUSES]), *quote(attempt.finished)[:1]))
    return LinkEvidence().note(Code.PERMITTED_REFUSAL, f"refused, as such a link may be: {why}")


def _rightly_refused(why: str, rule: str) -> LinkEvidence:
    first_line = why.partition("\n")[0]
    return LinkEvidence().note(Code.REQUIRED_REFUSAL, f"rightly refused: {first_line}", rule)


def _fault_of_own_layout(attempt: Attempt, plan: Any) -> Finding | None:
    """The error that the linker's own layout makes unavoidable, if there is one.

    An overflow or a failed assertion may depend on where a linker puts things. So the linker is
    told to write its output despite errors, and the audit must find only such errors in it."""
    with repeat(attempt, plan, Change.DESPITE_ERRORS) as control:
        if control is None or control[0].output is None:
            return None
        findings: list[Finding] = attempt.auditor.audit(control[1], control[0].output).findings
    if findings and all(attempt.auditor.is_fatal(plan, finding) for finding in findings):
        message = findings[0].message.removeprefix(_SHOULD_REFUSE).replace(control[0].root, "")
        return replace(findings[0], message=message)
    return None


def _excuses(attempt: Attempt, plan: Any) -> list[str]:
    """The grounds on which the link may be refused, the likeliest first.

    A missing entry symbol comes last, since most linkers only warn of it."""
    auditor = attempt.auditor
    excuses = [reason.message for reason in auditor.unknowns(plan)]
    excuses += (error.message for error in plan.permitted_errors if error.rule != _ENTRY)
    excuses += auditor.other_excuses(plan)
    excuses += (error.message for error in plan.permitted_errors)
    return list(dict.fromkeys(excuses))


def _wrongly_refused(attempt: Attempt, *details: str) -> Finding:
    message = f"a sound link was refused: the linker {attempt.finished.ending}"
    return Finding(REFUSED, message, (*quote(attempt.finished), *details))


def _wrongly_accepted(errors: Sequence[LinkError]) -> list[Finding]:
    """One finding for each rule, however many symbols break it."""
    by_rule: dict[str, list[Finding]] = {}
    for error in errors:
        first, *details = error.message.splitlines()
        message = _SHOULD_REFUSE + first
        finding = Finding(error.rule, message, (*details,), subject=error.symbol or first)
        by_rule.setdefault(error.rule, []).append(finding)
    return [*map(summary_of, by_rule.values())]
