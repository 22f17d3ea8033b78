"""Judges one linker on one spec, and decides who is to blame for anything that went wrong.

A linker must not be blamed for a fault in linkspec or in the spec. So before a case fails or is
skipped, the model links it too, and its output gets the same checks. For a format that the model
cannot write, the audit serves instead: if every byte and relocation of a program is as planned, a
wrong run is not the linker's fault.
"""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from linkspec.backends.auditor import REFUSED
from linkspec.backends.backend import backend_of
from linkspec.judge.control.specs import missing_option, similar_link_failure
from linkspec.judge.dialects import CandidateDialect, NoOutcome, candidate_dialects, choose_dialect
from linkspec.judge.examine import AnyExamination, CaseJudgement, conclude, examine
from linkspec.results import FACT_CODES, Code, Finding, Reason
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import Link

_AUDIT_WAS_CLEAN = (
    "the audit found every byte and relocation as planned, so the linker is not blamed"
)


@dataclass(frozen=True)
class Case:
    spec: Spec[Any]
    linker: Linker
    compiler: Compiler
    answers: Callable[[str], str | None] = lambda _: None
    """Returns the linker's answer to a dialect choice, or None if that is unknown."""
    native: bool = True
    is_known: Callable[[Finding], bool] = lambda _: False
    recall: Callable[[Build, Mapping[str, Link]], CaseJudgement | None] = lambda *_: None
    """Returns the cached judgement of these links, if they have passed before."""


def judge(case: Case, scratch: Path) -> CaseJudgement:
    """Build, link and judge a case. Its files are left in `scratch`, which must be empty."""
    if case.compiler.arch_name not in case.spec.arch:
        return CaseJudgement.because(Code.OTHER_CPU, f"the spec is for {', '.join(case.spec.arch)}")
    try:
        return _judge(case, scratch)
    except MissingTool as missing:
        return CaseJudgement.because(Code.MISSING_TOOL, str(missing))
    except NoOutcome as error:
        return replace(CaseJudgement.because(Code.NOT_JUDGED, str(error)), dialect=error.answers)
    except BuildError as error:
        return CaseJudgement.because(Code.BAD_INPUT, str(error))


def _judge(case: Case, scratch: Path) -> CaseJudgement:
    backend, linker = backend_of(case.spec.format), case.linker
    build = backend.prepare(case.spec, scratch / "build", case.compiler)
    if option := missing_option(case.spec, build, linker, case.compiler):
        message = f"the linker does not take {option}"
        return CaseJudgement.because(Code.MISSING_OPTION, message, subject=option)
    links = backend.link(build, linker)
    if recalled := case.recall(build, links):
        return recalled

    def judge_under(dialect: CandidateDialect) -> CaseJudgement | None:
        if (spec := case.spec.under(dialect)) is None:
            return None
        found = examine(
            spec, build, links, dialect, native=case.native, linker=linker, is_known=case.is_known
        )
        return blame(case, found, dialect, scratch)

    # A linker that hangs has failed whatever its dialect is, and would hang in each probe too.
    has_hung = any(link.finished.stopped for link in links.values())
    candidates = candidate_dialects((lambda _: None) if has_hung else case.answers)
    return choose_dialect(candidates, judge_under, lambda _, f: case.is_known(f), has_hung)


def blame(
    case: Case, found: AnyExamination, dialect: CandidateDialect, scratch: Path
) -> CaseJudgement:
    """Judge the evidence, after comparing it with control links and with the model's own link."""
    plain, seen = conclude(found), found.seen
    advice = [f"if that depends on {dialect}, say so under `when`"] if dialect.answers else []

    def adding(code: Code, findings: Iterable[Finding], *messages: str) -> CaseJudgement:
        reasons = (*plain.reasons, *(Reason(code, message) for message in messages))
        return replace(plain, findings=tuple(findings), reasons=reasons)

    if found.contradictions:
        return adding(Code.SPEC_CONTRADICTED, plain.findings, *advice)
    findings = list(plain.findings)
    if found.refused and all(map(case.is_known, findings)):
        findings += _check_control(case, found, found.refused)
    is_confirmed = False
    if found.backend.model_errors is None:
        if findings and _only_the_run_failed(found):
            return adding(Code.SPEC_CONTRADICTED, findings, _AUDIT_WAS_CLEAN)
    elif seen.findings or seen.unchecked_facts:
        model = _examine_models_link(case, found, dialect, scratch)
        if false := model.contradictions + _false_statements(found, model):
            why = "the model's own link contradicts the spec too"
            limits = model.seen.messages(Code.UNCONFIRMED_RUN)
            return adding(Code.SPEC_CONTRADICTED, false, why, *advice, *limits)
        own = [finding for finding in findings if not finding.is_among(model.seen.findings)]
        if findings and not own:
            why = "the model's own link has the same finding, so the fault is linkspec's"
            return adding(Code.INTERNAL_ERROR, findings, why)
        findings, is_confirmed = own, found.reached <= model.reached
    if findings and not is_confirmed and all(finding.fact for finding in findings):
        why = "the model cannot make this link, so nothing confirms what the spec states"
        return adding(Code.UNCONFIRMED_SPEC, findings, why)
    return replace(plain, findings=tuple(findings))


def _check_control(case: Case, found: AnyExamination, output: str) -> list[Finding]:
    why = similar_link_failure(case.spec, found.build, output, case.linker, case.compiler)
    message = f"refusing {output} does not count, as a sound link of the same sort fails too"
    return [Finding(REFUSED, message, (why,))] if why else []


def _only_the_run_failed(found: AnyExamination) -> bool:
    """Whether only the run went wrong, and the audit checked everything that a run depends on."""
    reasons = (reason for audit in found.audits.values() for reason in audit.observations().reasons)
    return (
        all((f.fact or "").startswith("run.") for f in found.seen.findings)
        and found.trace is not None
        and found.trace.ending.kind in ("exit", "signal")
        and set(found.audits) == set(found.links)
        and all(reason.subject in found.backend.input_exemptions for reason in reasons)
    )


def _examine_models_link(
    case: Case, found: AnyExamination, dialect: CandidateDialect, scratch: Path
) -> AnyExamination:
    """Link the case with the model's own linker, and examine the result in the same way."""
    build = found.backend.prepare(case.spec, Path(tempfile.mkdtemp(dir=scratch)), case.compiler)
    links = found.backend.link(build, ModelLinker(dialect=dialect))
    model = examine(found.spec, build, links, dialect, native=case.native)
    # The model refuses the options that it cannot carry out, which says nothing about the spec.
    model.seen.findings[:] = (f for f in model.seen.findings if f.rule != REFUSED)
    return model


def _false_statements(found: AnyExamination, model: AnyExamination) -> list[Finding]:
    """The stated facts that fail on the model's output, unless they held on the linker's."""
    if not all(finding.fact for finding in model.seen.findings):
        return []  # The model's own output is faulty, so it proves nothing about the spec.
    open_facts = {finding.fact for finding in found.seen.findings}
    open_facts |= {reason.subject for reason in found.seen.reasons if reason.code in FACT_CODES}

    def held(fact: str) -> bool:
        was_checked = any(fact == name or fact.startswith(name + ".") for name in found.reached)
        return was_checked and fact not in open_facts

    return [f for f in model.seen.findings if f.fact and not held(f.fact)]
