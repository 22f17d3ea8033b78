"""Judges one linker on one exercise.

The dialect is not probed, since a submission could answer a probe one way and link another. Instead
its links are judged under each valid dialect, and it passes if any of them fits.
"""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from linkmodel.formats.elf.abi import ELF_MAGIC
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.audit.harm import audit_with_harm
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.backends.elf.backend import Prediction
from linkspec.explain.elf.headers import program_header_table
from linkspec.grade.exercise import TABLE_FACTS, Exercise
from linkspec.grade.linking import Linked, link_exercise
from linkspec.grade.outcome import Call, CaseOutcome, Status, Stop, excerpt
from linkspec.judge.dialects import CandidateDialect, choose_dialect
from linkspec.judge.examine import CaseJudgement, conclude, examine
from linkspec.results import CODES, Code, Finding, Harm, Verdict
from linkspec.spec.format import Spec
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

_AUDITOR = replace(AUDITOR, audit=audit_with_harm, scrutinise=lambda plan: plan)
"""This auditor does not look for irregular inputs that would excuse the linker. Every input comes
from a qualified case, or from the submission itself."""
_RULE_OF_MISSING_TABLE = {
    Code.NO_SECTION_HEADERS: TABLE_FACTS["sections"],
    Code.NO_SYMBOL_TABLE: TABLE_FACTS["symbols"],
}
_LONGEST_STOP = 100


@dataclass(frozen=True, kw_only=True)
class GradedJudgement(CaseJudgement):
    """A judgement, with the uncharged faults of form and the outputs as they were written."""

    of_form: tuple[Finding, ...]
    written: Mapping[str, bytes]


def judge_linker(
    exercise: Exercise, linker: Linker, scratch: Path, final_linker: Linker | None = None
) -> CaseOutcome:
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as name:
        return outcome_of(judge_in(exercise, linker, Path(name), final_linker), exercise, linker)


def judge_in(
    exercise: Exercise, linker: Linker, folder: Path, final_linker: Linker | None = None
) -> GradedJudgement:
    """Link and judge an exercise in an empty folder, and leave its inputs and outputs there."""
    linked = link_exercise(exercise, linker, folder, final_linker)

    def judge_under(dialect: CandidateDialect) -> GradedJudgement:
        spec = exercise.spec.under(dialect)
        assert spec, "qualifying has shown that the spec speaks of every dialect"
        predicted = exercise.predicted(candidates.index(dialect))
        return judge_links(exercise, spec, folder, linked, dialect, predicted)

    candidates = [CandidateDialect(answers.get, {}) for answers in exercise.dialects]
    return choose_dialect(candidates, judge_under)


def judge_links(
    exercise: Exercise,
    spec: Spec,
    folder: Path,
    linked: Linked,
    dialect: Dialect,
    predicted: Mapping[str, Prediction] | None = None,
) -> GradedJudgement:
    """Judge the links under one dialect. A submission is never called for control links."""
    found = examine(
        spec,
        replace(exercise.build, folder=folder),
        linked.links,
        dialect,
        native=False,
        auditor=_AUDITOR,
        predicted=predicted,
        counts=exercise.counts,
    )
    found.seen.findings[:0] = filter(exercise.counts, linked.findings)
    # The rubric has asked for these tables, so an output that lacks one is at fault.
    for reason in found.seen.reasons:
        if rule := _RULE_OF_MISSING_TABLE.get(reason.code):
            found.seen.findings.append(Finding(rule, reason.message))
    is_one_of_several = len(linked.links) > 1
    audits = (audit.about(name, is_one_of_several) for name, audit in found.audits.items())
    of_form = (
        finding
        for finding in (*linked.findings, *(f for audit in audits for f in audit.findings))
        if finding.harm is Harm.FORM and finding.rule not in exercise.ignored
        if not exercise.counts(finding)
    )
    return GradedJudgement(**vars(conclude(found)), of_form=tuple(of_form), written=linked.written)


def outcome_of(judgement: GradedJudgement, exercise: Exercise, linker: Linker) -> CaseOutcome:
    """Turn a judgement into an outcome.

    The case has passed with the model, so a finding is the submission's fault, and any other
    problem is linkspec's. What the audit left unchecked is reported, but costs no points if every
    stated fact holds."""
    assert judgement.examination
    verdict, links = judgement.verdict, judgement.examination.links
    if verdict is Verdict.FAIL:
        outcome = CaseOutcome(Status.FAIL, _first_instances(judgement.findings))
    else:
        why = [str(reason) for reason in judgement.reasons if reason.code in CODES.get(verdict, ())]
        why += (finding.message for finding in judgement.findings)
        is_earned = verdict in (Verdict.PASS, Verdict.PARTIAL)
        outcome = CaseOutcome(Status.PASS if is_earned else Status.UNGRADED, reason="; ".join(why))
    own = [links[step.output] for step in exercise.asked_steps if step.output in links]
    if own and own[-1].output is None:
        outcome = replace(outcome, stop=_stop(own[-1].finished, exercise))
    if outcome.status is Status.PASS and not judgement.of_form:
        return outcome
    calls = (
        Call(
            tuple(linker.command(exercise.arguments_of(link.step))),
            link.finished.ending,
            excerpt(link.finished.stderr + link.finished.stdout),
        )
        for link in own
    )
    outputs = judgement.written
    shows_headers = any(map(is_about_headers, (*outcome.findings, *judgement.of_form)))
    tables = (
        program_header_table(name, data) or program_header_table(name, links[name].output or b"")
        for name, data in outputs.items()
        if shows_headers
    )
    return replace(
        outcome,
        calls=tuple(calls),
        of_form=_first_instances(judgement.of_form),
        headers="\n".join(line for table in tables for line in table),
        wrote_no_elf=not all(data.startswith(ELF_MAGIC) for data in outputs.values()),
    )


def is_about_headers(finding: Finding) -> bool:
    area = finding.rule.partition(".")[0]
    return area in ("structure", "layout") or finding.kind in ("end", "room")


def _first_instances(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(replace(finding, others=()) for finding in findings)


def _stop(finished: Finished, exercise: Exercise) -> Stop:
    """Summarise how a link failed, in a form that can be compared across cases."""
    if finished.status is not None:
        verb = "refuses" if finished.status else "writes no output for"
    else:
        verb = "crashes on" if finished.signal else "does not finish"
    last = excerpt(finished.stderr.strip() or finished.stdout).rpartition("\n")[2]

    def masked(word: re.Match[str]) -> str:
        return "..." if word[0] in exercise.names or word[0][0].isdigit() else word[0]

    return Stop(verb, re.sub(r"[\w.$]*[\w$]", masked, last)[:_LONGEST_STOP])
