"""Compares one linker's links for a spec with the spec and with the model, under one dialect.

This module gathers the evidence, for every format. `case` then decides who is to blame.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkmodel.formats.elf.read import demangle
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.auditor import REFUSED, Attempt, Auditor
from linkspec.backends.backend import Examination, request_of
from linkspec.judge.link import LinkEvidence, examine_link
from linkspec.judge.messages import names_symbol, quote
from linkspec.results import Code, Finding, Judgement, Observations, Reason, accounts_of
from linkspec.spec.file_facts import CommonFacts, ErrorFacts
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link

AnyExamination = Examination[Any, Any]

_AUDITED_FACTS = ("resolves", "members", "order")


@dataclass(frozen=True, kw_only=True)
class CaseJudgement(Judgement):
    examination: AnyExamination | None = None


def examine(
    spec: Spec[Any],
    build: Build,
    links: Mapping[str, Link],
    dialect: Dialect,
    *,
    native: bool = True,
    linker: Linker | None = None,
    auditor: Auditor[Any, Any] | None = None,
    predicted: Mapping[str, Any] | None = None,
    counts: Callable[[Finding], bool] = lambda _: True,
    is_known: Callable[[Finding], bool] = lambda _: False,
) -> AnyExamination:
    """Examine each link in turn, and then run the program if the spec says so.

    `linker` makes the control links, `auditor` replaces the format's own, and `predicted` has the
    plans that the caller has made already. Only the findings for which `counts` is true are kept.
    Later links are examined only if all the findings so far are known failures."""
    found: AnyExamination = Examination(spec, build, links, native)
    linked = {step.output for step in build.steps if not step.is_archive}
    by_products = {name for output in linked for name in spec.by_products(output)}
    for name, facts in spec.expect.items():
        if name not in linked | by_products and (build.folder / name).exists():
            inputs = found.backend.check_file(name, facts, build.folder)
            found.contradictions += inputs.findings
            found.seen.reasons += inputs.reasons
    for name, link in links.items():
        planned = predicted.get(name) if predicted else None
        found.predictions[name] = planned or found.backend.predict(link.step, build, dialect)
        follows_fault, earlier = any(map(counts, found.seen.findings)), len(found.contradictions)
        has_output = _examine_step(found, link, auditor or found.backend.auditor, linker)
        # This link may read an earlier, faulty output, so its contradictions are not the spec's
        # fault.
        if follows_fault and found.contradictions[earlier:]:
            del found.contradictions[earlier:]
            message = f"{name} was not examined, as an earlier link of this case went wrong"
            found.seen.note(Code.NOT_JUDGED, message, name)
        if not has_output or not all(map(is_known, filter(counts, found.seen.findings))):
            break
    is_complete = all(name in links and links[name].output is not None for name in linked)
    if spec.run and is_complete and not found.contradictions:
        ran, found.trace = found.backend.run(found)
        found.seen.add(ran)
        found.reached.add("run")
    found.seen.findings[:] = filter(counts, found.seen.findings)
    return found


def conclude(found: AnyExamination) -> CaseJudgement:
    """The judgement from this evidence alone, before any control link or link by the model."""
    findings, reasons = found.seen.findings, found.seen.reasons
    if found.contradictions:
        message = "the spec is contradicted, so the linker is not judged"
        findings, reasons = found.contradictions, [Reason(Code.SPEC_CONTRADICTED, message)]
    return CaseJudgement(
        findings=tuple(dict.fromkeys(findings)),
        reasons=tuple(dict.fromkeys(reasons)),
        checked=sum(audit.checked for audit in found.audits.values()),
        unchecked=sum(audit.unchecked.total() for audit in found.audits.values()),
        bytes=accounts_of(found.audits),
        examination=found,
    )


def _examine_step(
    found: AnyExamination, link: Link, auditor: Auditor[Any, Any], linker: Linker | None
) -> bool:
    """Examine one link. Return whether it has an output that later links and the run can use."""
    name, seen, build, backend = link.step.output, found.seen, found.build, found.backend
    facts = found.spec.expect.get(name)
    if link.damaged:
        message = f"the link of {name} changed its inputs: {', '.join(link.damaged)}"
        seen.findings.append(Finding("link.ends-cleanly", message))
    prediction, stated = _compare_spec_with_model(found, link, facts)
    found.contradictions += stated.findings
    seen.reasons += stated.reasons
    if stated.findings:
        return False

    request = request_of(link.step, build)
    attempt = Attempt(auditor, request, link.finished, link.output, linker)
    evidence = examine_link(attempt, prediction)
    seen.add(evidence.about(name, len(found.links) > 1 and evidence.audit is not None))
    if link.was_refused and not evidence.findings:
        found.refused = name
    if facts and facts.error and evidence.messages(Code.REQUIRED_REFUSAL):
        seen.findings += _check_wording(found, link, facts.error.symbol)
    elif facts and facts.error and not (evidence.findings or stated.reasons):
        seen.leave_fact(f"{name}.error", evidence.reasons[0].message)
    elif evidence.messages(Code.REQUIRED_REFUSAL) and not getattr(prediction, "errors", ()):
        # The spec expects an output, and not every linker refuses this link. So the case is
        # skipped.
        seen.note(Code.PERMITTED_REFUSAL, f"{name} was refused, so its facts are unchecked")
    if evidence.audit:
        found.audits[name] = evidence.audit
    has_no_plan = bool(evidence.messages(Code.NO_PLAN))
    if link.output is None or not (evidence.audit or has_no_plan) or (facts and facts.error):
        return False
    if facts:
        _confirm_resolution(found, name, facts, evidence)
    found.reached.add(name)
    for each in (name, *found.spec.by_products(name)):
        if each in found.spec.expect:
            seen.add(backend.check_file(each, found.spec.expect[each], build.folder))
    return True


def _compare_spec_with_model(
    found: AnyExamination, link: Link, facts: CommonFacts | None
) -> tuple[Any, Observations]:
    """Return the prediction to judge the link by, and the ways in which the spec contradicts it."""
    name, stated, backend = link.step.output, Observations(), found.backend
    prediction, demanded = found.predictions[name], facts.error if facts else None
    if isinstance(prediction, Unsupported) or not found.spec.STATES_ERRORS:
        return prediction, stated
    is_bare = found.spec.format == "elf" and "runtime" not in found.spec.model_fields_set
    if isinstance(prediction, LinkFailed):
        return prediction, Observations(
            check_error_fact(name, demanded, prediction.errors, is_bare)
        )
    errors = prediction.errors
    if demanded and not errors and prediction.permitted_errors:
        # A spec may expect an error that is merely permitted, if the model's linker makes it too.
        errors = backend.model_errors(prediction) if backend.model_errors else ()
        is_certain = any(error.kind is ErrorKind.TLS_MISMATCH for error in errors)
        if backend.model_errors is None or (errors and not is_certain and not link.was_refused):
            why = f"linkers may differ: {prediction.permitted_errors[0].message}"
            return prediction, stated.leave_fact(f"{name}.error", why)
    contradictions = check_error_fact(name, demanded, errors, is_bare)
    if facts and not contradictions and not errors:
        contradictions = backend.check_plan(name, facts, prediction, found.build.own_files)
    for finding in contradictions:
        if not backend.auditor.could_explain(prediction, finding):
            stated.findings.append(finding)
        elif demanded or finding.fact != f"{name}.error":
            why = backend.auditor.unknowns(prediction)[0].message
            stated.leave_fact(finding.fact or name, why)
    return (LinkFailed(*errors) if errors and not prediction.errors else prediction), stated


def check_error_fact(
    name: str, stated: ErrorFacts | None, errors: Sequence[LinkError], is_bare: bool = False
) -> list[Finding]:
    """Check that the model predicts the error that the spec states, or none if it states none.

    `is_bare` says that the spec has no `runtime`, and so is linked without the C library."""
    if not (stated or errors) or (stated and any(_is_stated(e, stated) for e in errors)):
        return []
    expected = "it to link"
    if stated:
        expected = f"the error `{stated.kind}`" + (f" for {stated.symbol}" if stated.symbol else "")
    rule, says = REFUSED, f"need not fail, but the spec expects {expected}"
    if errors:
        rule = errors[0].rule
        says = f"fails ({errors[0].kind}): {errors[0].message}; the spec expects {expected}"
    advice = []
    if is_bare and errors and errors[0].kind is ErrorKind.UNDEFINED:
        advice.append(f"if {errors[0].symbol} is in the C library, add `runtime: libc` to the spec")
    return [Finding(rule, f"by the model, {name} {says}", (*advice,), fact=f"{name}.error")]


def _is_stated(error: LinkError, stated: ErrorFacts) -> bool:
    names = (error.symbol, demangle(error.symbol)) if error.symbol else ()
    return error.kind is stated.kind and (stated.symbol is None or stated.symbol in names)


def _check_wording(found: AnyExamination, link: Link, symbol: str | None) -> list[Finding]:
    """Check that the linker's error message names the symbol that the spec says it must."""
    spellings, files = found.backend.spellings(symbol) if symbol else (), found.build.own_files
    if not spellings or any(names_symbol(link.finished, s, files) for s in spellings):
        return []
    message = f"the link of {link.step.output} was refused, but not in words that name {symbol}"
    return [Finding("link.error-names-symbol", message, quote(link.finished))]


def _confirm_resolution(found: AnyExamination, name: str, facts: Any, link: LinkEvidence) -> None:
    """Mark facts such as `resolves` as unchecked, unless the output's bytes confirm them."""
    if link.audit and not link.messages(Code.UNBLAMED_FINDING):
        plan, own_files = found.plans[name], found.build.own_files
        unconfirmed = found.backend.unconfirmed(facts, plan, link.audit, own_files)
    else:
        keys = (key for key in _AUDITED_FACTS if key in facts.model_fields_set)
        unconfirmed = dict.fromkeys(keys, link.reasons[0].message)
    for fact, why in unconfirmed.items():
        found.seen.leave_fact(f"{name}.{fact}", why)
