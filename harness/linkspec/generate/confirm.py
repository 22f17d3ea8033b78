"""Writing a suspected failure as a spec, and judging that text as `linkspec run` would."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from linkmodel.link.variance.dialect import CHOICES, pinned
from linkspec.generate.build import build_of
from linkspec.generate.cause import Cause, Traits, cause_of
from linkspec.generate.render import Document, as_yaml
from linkspec.generate.trial import FuzzTarget, Trial, stated
from linkspec.judge.case import Case, judge
from linkspec.report.text import printable
from linkspec.results import Code, Finding, Reason, Verdict, decide
from linkspec.rules import RULES
from linkspec.spec.load import parse_spec


@dataclass(frozen=True)
class Failure:
    cause: Cause
    traits: Traits
    text: str
    """The spec."""
    verdict: Verdict | None = None
    """`fail` if the linker is to blame, `error` if it is not, and None if it is unconfirmed."""
    findings: tuple[Finding, ...] = ()
    reasons: tuple[Reason, ...] = ()


def finding_of(trial: Trial, cause: Cause) -> Finding | None:
    """The finding that has this cause. Shrinking requires it, so as not to end at another bug."""
    return next((f for f in trial.findings if trial.cause_of(f).loosely == cause.loosely), None)


def unconfirmed(trial: Trial, cause: Cause, document: Document | None = None) -> Failure:
    finding = finding_of(trial, cause)
    assert finding
    body = dict(document or trial.document)
    says = RULES[cause.rule].says.partition(". ")[0].rstrip(".")
    head = {"title": says[0].upper() + says[1:], "rule": cause.rule}
    needs = [option for option in trial.scenario.options if "{output}" not in option]
    needs += [f"-T {name}" for name in body["sources"] if name.endswith(".ld")]
    needs = list(dict.fromkeys(needs))
    head_and_needs = head | ({"needs": needs} if needs else {})
    comment = " ".join(printable(finding.message).split())
    del body["title"]
    text = f"# linkspec fuzz found: {comment}\n" + as_yaml(head_and_needs | body)
    return Failure(trial.cause_of(finding), trial.traits, text, findings=(finding,))


def confirm(target: FuzzTarget, trial: Trial, cause: Cause) -> Failure:
    """A stated fact may be false for the model: it may depend on this linker's earlier output, or
    the compiler may be wrong. So if the spec does not fail, its links are tried without facts."""
    failure = _judged(target, trial, cause, _for_any_dialect(target, trial))
    if failure.verdict is Verdict.FAIL:
        return failure
    shorter = (_judged(target, trial, cause, each) for each in _first_links(trial.document))
    return next((each for each in shorter if each.verdict is not Verdict.ERROR), failure)


def _first_links(document: Document) -> Iterator[Document]:
    bare = {key: value for key, value in document.items() if key not in ("expect", "run")}
    steps = list(document["link"].items())
    return (bare | {"link": dict(steps[:count])} for count in range(1, len(steps) + 1))


def _judged(target: FuzzTarget, trial: Trial, cause: Cause, document: Document) -> Failure:
    draft = unconfirmed(trial, cause, document)
    spec = parse_spec(draft.text.encode(), Path("generated.yaml"))
    case = Case(spec, target.probes.linker, target.probes.compiler, target.answer)
    with tempfile.TemporaryDirectory(dir=target.scratch, ignore_cleanup_errors=True) as folder:
        judgement = judge(case, Path(folder))
    verdict, reasons = judgement.verdict, judgement.reasons
    # The judge stops at the first faulty link, so it may blame the linker for an earlier fault.
    same = [finding for finding in judgement.findings if finding.rule == cause.rule]
    if verdict is Verdict.FAIL and not same:
        if cause.bug:
            return draft  # The linker is at fault, but this spec does not show the known bug.
        first = cause_of(judgement.findings[0])
        if earlier := next((f for f in trial.findings if cause_of(f) == first), None):
            failure = confirm(target, trial, trial.cause_of(earlier))
            # A consequence of a known bug is still reported as new.
            return replace(failure, cause=first)
    if verdict is not Verdict.ERROR and not same:
        message = f"the failure did not recur when its spec was run: the verdict is {verdict}"
        reasons = (Reason(Code.INTERNAL_ERROR, message), *reasons)
        verdict = decide(judgement.findings, reasons)
    findings = judgement.findings or draft.findings
    return replace(draft, verdict=verdict, findings=findings, reasons=reasons)


def _for_any_dialect(target: FuzzTarget, trial: Trial) -> Document:
    """The trial's spec, with its outcome under `when` if that depends on the dialect."""
    scenario, document = trial.scenario, dict(trial.document)
    facts = {key: document[key] for key in ("expect", "run") if key in document}
    if not trial.dialect:
        return document
    with tempfile.TemporaryDirectory(dir=target.scratch, ignore_cleanup_errors=True) as folder:
        built = build_of(scenario, Path(folder), target.probes.compiler)
        links = built.link(target.probes.linker)
        deciding = {
            choice: answer
            for choice, answer in trial.dialect.items()
            for other in CHOICES[choice].answers
            if other != answer
            if stated(built, links, pinned({**trial.dialect, choice: other}))[0] != facts
        }
    if not deciding:
        return document
    # A branch must state some fact, so it states at least the output's type.
    last, arguments = list(document["link"].items())[-1]
    is_fixed = {"-pie", "-shared"}.isdisjoint(arguments.split())
    kind = "rel" if last.endswith(".o") else "exec" if is_fixed else "dyn"
    branch = {"dialect": deciding} | (facts or {"expect": {last: {"header": {"type": kind}}}})
    return {key: value for key, value in document.items() if key not in facts} | {"when": [branch]}
