"""One spec with one linker: who, if anyone, is to blame.

The linker is never blamed for our fault or the spec's. So before a case fails or is skipped, the
model links it too, and faces the same checks. What its output gets wrong is held against no other.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkmodel.link.errors import ErrorKind
from linkspec.judge.blame import judge_foreign
from linkspec.judge.control import why_refusal_is_worthless
from linkspec.judge.dialects import CandidateDialect, candidate_dialects
from linkspec.judge.ending import quote
from linkspec.judge.examine import Examination, examine
from linkspec.judge.inquire import AnyInquiry
from linkspec.judge.needs import missing_option
from linkspec.report.result import FOR_OTHER_CPUS, Verdict
from linkspec.results import Finding
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build, BuildError, MissingTool, prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import Link, make_links

_REFUSED = "link.sound-link-succeeds"
_REACH = 1 << 31
# Of the readings of a dialect that is partly unknown, the kindest counts.
_PREFERENCE = (Verdict.PASS, Verdict.SKIP, Verdict.FAIL, Verdict.ERROR)


@dataclass(frozen=True)
class Case:
    spec: Spec
    linker: Linker
    compiler: Compiler
    answers: Callable[[str], str | None]
    """The linker's answer to a choice, or None if it is unknown."""
    native: bool = True
    is_known: Callable[[Finding], bool] = lambda _: False
    has_passed: Callable[[Build, Mapping[str, Link]], bool] = lambda *_: False
    """These very links are known to pass."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it is a skip or an error."""
    examination: Examination | None = None
    dialect: dict[str, str] = field(default_factory=dict)
    """The linker's answers that the case depended on."""
    inquiry: AnyInquiry | None = None
    """In place of the examination, for Mach-O and PE."""

    @property
    def found(self) -> Examination | AnyInquiry | None:
        return self.examination or self.inquiry


def judge(case: Case, scratch: Path) -> Judgement:
    """The files of the case are left in `scratch`, which must be empty."""
    if case.compiler.arch_name not in case.spec.arch:
        return Judgement(Verdict.SKIP, reasons=(FOR_OTHER_CPUS + ", ".join(case.spec.arch),))
    try:
        if case.spec.format == "elf":
            return _judge(case, scratch)
        ruling, inquiry = judge_foreign(
            case.spec, case.linker, case.compiler, scratch / "build", case.is_known
        )
        return Judgement(*ruling, inquiry=inquiry)
    except MissingTool as missing:
        return Judgement(Verdict.SKIP, reasons=(str(missing),))
    except BuildError as error:
        return Judgement(Verdict.ERROR, reasons=(str(error),))


def _judge(case: Case, scratch: Path) -> Judgement:
    build = prepare(case.spec, scratch / "build", case.compiler)
    if option := missing_option(case.spec, build, case.linker, case.compiler.arch):
        return Judgement(Verdict.SKIP, reasons=(f"the linker does not take {option}",))
    links = make_links(build, case.linker)
    if case.has_passed(build, links):
        return Judgement(Verdict.PASS)
    # A linker that hangs would hang in each probe too, and has failed whatever it answers.
    hung = any(link.finished.stopped for link in links.values())
    judgements = []
    for number, reading in enumerate(
        candidate_dialects((lambda _: None) if hung else case.answers)
    ):
        spec = case.spec.under(reading)
        if spec is None:
            reason = "the spec states no outcome for " + _describe(reading)
            judgement = Judgement(Verdict.SKIP, reasons=(reason,))
        else:
            found = examine(spec, build, links, reading, case.native, is_known=case.is_known)
            judgement = _blame(case, found, reading, scratch / f"model-{number}")
        judgements.append(replace(judgement, dialect=reading.answered))
        if judgement.verdict is Verdict.PASS or (hung and judgement.verdict is Verdict.FAIL):
            break
    # A guess of which the spec says nothing excuses nothing.
    examined = [judgement for judgement in judgements if judgement.examination] or judgements
    return min(examined, key=lambda judgement: _PREFERENCE.index(judgement.verdict))


def _blame(case: Case, found: Examination, reading: CandidateDialect, scratch: Path) -> Judgement:
    def error(findings: list[Finding], *reasons: str) -> Judgement:
        return Judgement(Verdict.ERROR, tuple(findings), reasons, found)

    contradicted = ["the spec is contradicted, so the linker is not judged"]
    if reading.answered or reading.guessed:
        contradicted.append(f"if that depends on {_describe(reading)}, say so under `when`")
    if found.contradictions:
        return error(found.contradictions, *contradicted)
    findings = list(found.seen.findings)
    if found.refused and all(map(case.is_known, findings)):
        findings += _check_control(case, found)
    if found.refused and not findings:
        findings += _check_relaxation(case, found, reading, scratch / "unrelaxed")
    caveats: tuple[str, ...] = ()
    if found.seen.findings or found.seen.unchecked_facts:
        model = _second_opinion(case, found, reading, scratch)
        if false := model.contradictions + _false_statements(found, model):
            limits = (note for note in model.seen.notes if note.startswith("run: "))
            why = "the model's own link contradicts the spec too"
            return error(false, why, *contradicted[1:], *limits)
        shared = set(map(_subject, model.seen.findings))
        own = [finding for finding in findings if _subject(finding) not in shared]
        if findings and not own:
            return error(findings, "the model's own link draws the same finding")
        findings = own
        if found.reached - model.reached and all(finding.fact for finding in findings):
            caveats = ("the model cannot make this link, so nothing confirms what the spec states",)
    if findings:
        return Judgement(Verdict.FAIL, tuple(dict.fromkeys(findings)), caveats, found)
    if found.seen.disagreements:
        return error([], *found.seen.disagreements)
    if found.seen.unchecked_facts:
        reasons = tuple(f"unchecked: {reason}" for reason in found.seen.unchecked_facts)
        return Judgement(Verdict.SKIP, (), reasons, found)
    return Judgement(Verdict.PASS, (), (), found)


def _check_control(case: Case, found: Examination) -> list[Finding]:
    assert found.refused
    why = why_refusal_is_worthless(
        case.spec, found.build, found.refused, case.linker, case.compiler
    )
    message = f"refusing {found.refused} does not count, as a sound link of the same sort fails too"
    return [Finding(_REFUSED, message, (why,))] if why else []


def _check_relaxation(
    case: Case, found: Examination, reading: CandidateDialect, folder: Path
) -> list[Finding]:
    """An output of over 2 GiB may be refused, as some layouts cannot serve it. But if the same
    linker makes it rightly with `--no-relax`, only its own rewriting was out of reach."""
    assert found.refused
    plan = found.plans.get(found.refused)
    if plan is None or plan.errors or not plan.command.relax:
        return []
    is_huge = sum(section.size for section in plan.live if section.is_loaded) >= _REACH
    if not is_huge or any(doubt.kind is not ErrorKind.OVERFLOW for doubt in plan.permitted_errors):
        return []
    build = prepare(case.spec, folder, case.compiler)
    steps = tuple(
        replace(step, arguments=(*step.arguments, "--no-relax"))
        if step.output == found.refused
        else step
        for step in build.steps
    )
    build = replace(build, steps=steps)
    again = examine(found.spec, build, make_links(build, case.linker), reading, case.native)
    if again.refused or again.contradictions or again.seen.findings or again.seen.unchecked_facts:
        return []
    message = f"{found.refused} was refused, though with --no-relax it is linked rightly"
    return [Finding("relocation.relaxation", message, quote(found.links[found.refused].finished))]


def _second_opinion(
    case: Case, found: Examination, reading: CandidateDialect, folder: Path
) -> Examination:
    build = prepare(case.spec, folder, case.compiler)
    links = make_links(build, ModelLinker(dialect=reading))
    model = examine(found.spec, build, links, reading, case.native)
    # The model refuses options that it cannot carry out, which says nothing of another linker.
    model.seen.findings[:] = (f for f in model.seen.findings if f.rule != _REFUSED)
    return model


def _subject(finding: Finding) -> str:
    """What two outputs have in common if both draw this finding."""
    return finding.fact or finding.rule


def _false_statements(found: Examination, model: Examination) -> list[Finding]:
    """The stated facts that fail on the model's output, unless they held on the linker's."""
    if not all(finding.fact for finding in model.seen.findings):
        return []  # An output that the audit faults is no witness.
    in_doubt = {finding.fact for finding in found.seen.findings}
    in_doubt |= {reason.partition(": ")[0] for reason in found.seen.unchecked_facts}

    def held(fact: str) -> bool:
        was_checked = any(fact == name or fact.startswith(name + ".") for name in found.reached)
        return was_checked and fact not in in_doubt

    return [f for f in model.seen.findings if f.fact and not held(f.fact)]


def _describe(reading: CandidateDialect) -> str:
    choices = [*reading.answered, *reading.guessed]
    return ", ".join(f"{choice}: {reading(choice)}" for choice in choices)
