"""Holding one linker's links against the spec and the model, under one dialect.

This gathers what each witness says. `case` decides who is to blame.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import ErrorKind, LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.facts.file_facts import check_file_facts
from linkspec.backends.elf.facts.plan_facts import check_error_fact, check_plan_facts, resolved_name
from linkspec.judge.ending import check_ending, names_symbol, quote
from linkspec.results import Finding, Observations
from linkspec.run.check import Subject, check_run
from linkspec.run.trace import Trace
from linkspec.spec.format import FileFacts, Spec
from linkspec.toolchain.build import Build, Step
from linkspec.toolchain.consulted import consult
from linkspec.toolchain.links import Link

Prediction = Plan | LinkFailed | Unsupported


@dataclass
class Examination:
    spec: Spec
    """As it reads under the dialect."""
    build: Build
    links: Mapping[str, Link]
    predictions: dict[str, Prediction] = field(default_factory=dict)
    audits: dict[str, Audit] = field(default_factory=dict)
    trace: Trace | None = None
    contradictions: list[Finding] = field(default_factory=list)
    """The model, or a compiled object, contradicts the spec."""
    seen: Observations = field(default_factory=Observations)
    """Of the linker's work."""
    reached: set[str] = field(default_factory=set)
    """The linked files, and `run`, whose stated facts were looked at."""
    refused: str | None = None
    """The output that the linker refused, as it had to or was free to."""

    @property
    def plans(self) -> dict[str, Plan]:
        return {name: p for name, p in self.predictions.items() if isinstance(p, Plan)}


def examine(
    spec: Spec,
    build: Build,
    links: Mapping[str, Link],
    dialect: Dialect,
    native: bool = True,
    *,
    predicted: Mapping[str, Prediction] | None = None,
    counts: Callable[[Finding], bool] = lambda _: True,
    is_known: Callable[[Finding], bool] = lambda _: False,
) -> Examination:
    """`predicted` has the links that are planned already. Only findings that count are kept.

    One that is known is kept too, but does not keep later links from being examined."""
    found = Examination(spec, build, links)
    linked = {step.output for step in build.steps if not step.is_archive}
    for name, facts in spec.expect.items():
        if name not in linked and (build.folder / name).exists():
            inputs = check_file_facts(name, facts, build.folder)
            found.contradictions += inputs.findings
            found.seen.unchecked_facts += inputs.unchecked_facts
    for link in links.values():
        prediction = (predicted or {}).get(link.step.output) or predict(link.step, build, dialect)
        follows_fault, sound = any(map(counts, found.seen.findings)), len(found.contradictions)
        has_output = _examine_link(found, link, prediction)
        # After a faulty output, what the model says of later links is not about the spec.
        if follows_fault and found.contradictions[sound:]:
            del found.contradictions[sound:]
            found.seen.notes.append(f"{link.step.output} was not examined: an input is faulty")
        if not has_output or not all(map(is_known, filter(counts, found.seen.findings))):
            break
    is_complete = all(name in links and links[name].output is not None for name in linked)
    if spec.run and is_complete and not found.contradictions:
        _examine_run(found, native)
    found.seen.findings[:] = filter(counts, found.seen.findings)
    return found


def predict(step: Step, build: Build, dialect: Dialect) -> Prediction:
    """The link saw nothing that a later step makes, though it may be in the folder by now."""
    later = {build.folder / each.output for each in build.steps[build.steps.index(step) :]}

    def read(path: Path) -> bytes | None:
        consult(path, build.folder)
        return None if Path(os.path.normpath(path)) in later else read_from_disk(path)

    try:
        return make_plan(parse_command(step.arguments, build.folder, read), dialect)
    except (LinkFailed, Unsupported) as stop:
        return stop


def _examine_link(found: Examination, link: Link, prediction: Prediction) -> bool:
    """True if there is an output to go on with."""
    name, seen = link.step.output, found.seen
    facts = found.spec.expect.get(name)
    found.predictions[name] = prediction
    if link.damaged:
        message = f"the link of {name} changed its inputs: {', '.join(link.damaged)}"
        seen.findings.append(Finding("link.ends-cleanly", message))
    if isinstance(prediction, Unsupported):
        return _examine_unplanned(found, link, facts, prediction)
    if isinstance(prediction, Plan) and facts and facts.error and not prediction.errors:
        laid_out = _with_overflow(prediction)
        if laid_out.errors and link.output is not None:
            seen.unchecked_facts.append(f"{name}.error: the overflow depends on the layout")
            _audit(found, name, prediction, link.output, None)
            return False
        prediction = laid_out
    if isinstance(prediction, LinkFailed) or (facts and facts.error):
        stated = check_error_fact(name, facts, prediction.errors)
    else:
        stated = check_plan_facts(name, facts, prediction, found.build.own_files)
    found.contradictions += stated.findings
    seen.unchecked_facts += stated.unchecked_facts
    if stated.findings:
        return False
    ending = check_ending(prediction, link.finished, link.output is not None)
    seen.add(ending.seen)
    if ending.excused:
        found.refused = name
        why = (ending.excused, *quote(link.finished)[:1])
        seen.unchecked_facts.append(f"{name} was refused, as it may be: {'; '.join(why)}")
    elif facts and facts.error and link.was_refused:
        found.refused = name
        symbol = facts.error.symbol
        if symbol and not names_symbol(link.finished, symbol, found.build.own_files):
            message = f"the link of {name} was refused, but not in words that name {symbol}"
            seen.findings.append(Finding("link.error-names-symbol", message, quote(link.finished)))
    if not ending.has_output:
        return False
    assert isinstance(prediction, Plan)
    assert link.output is not None
    _audit(found, name, prediction, link.output, facts)
    _check_facts(found, name, facts)
    return True


def _with_overflow(plan: Plan) -> Plan:
    """A plan has no addresses, so it takes the model's own layout to show some overflows."""
    if any(
        doubt.kind in (ErrorKind.OVERFLOW, ErrorKind.ASSERTION) for doubt in plan.permitted_errors
    ):
        try:
            link_output(plan)
        except LinkFailed as failure:
            return replace(plan, errors=failure.errors)
        except Unsupported:
            pass
    return plan


def _examine_unplanned(
    found: Examination, link: Link, facts: FileFacts | None, why: Unsupported
) -> bool:
    """Without a plan, only what can be read off the output, or seen in a run, is checked."""
    name, seen = link.step.output, found.seen
    reason = f"beyond the model: {why}"
    if link.finished.status is None:
        message = f"the linker {link.finished.ending}"
        seen.findings.append(Finding("link.ends-cleanly", message, quote(link.finished)))
        return False
    if link.output is None and not link.was_refused:
        message = "the linker exited with 0 but wrote no output"
        seen.findings.append(Finding("link.sound-link-succeeds", message, quote(link.finished)))
        return False
    if link.output is None or (facts and facts.error):
        seen.unchecked_facts.append(f"whether {name} should link: {reason}")
        return False
    seen.notes.append(f"{name} was not audited: {reason}")
    if facts and (facts.resolves or facts.members is not None):
        seen.unchecked_facts.append(f"{name}.resolves and {name}.members: {reason}")
    if not facts and not found.spec.run:
        seen.unchecked_facts.append(f"{name}: {reason}")
    _check_facts(found, name, facts)
    return True


def _audit(
    found: Examination, name: str, plan: Plan, output: bytes, facts: FileFacts | None
) -> None:
    audit = found.audits[name] = audit_output(plan, output)
    seen = found.seen
    seen.add_audit(name, audit.findings, audit.notes, audit.unchecked, len(found.links) > 1)
    if facts is None:
        return
    doubts = {
        f"resolves.{symbol}": audit.confirms_resolution(resolved_name(plan, symbol))
        for symbol in facts.resolves
    }
    if facts.members is not None:
        taken = {member.file.name for member in plan.members}
        own = (
            members
            for archive, members in plan.archives.items()
            if archive in found.build.own_files
        )
        for member in (member for members in own for member in members):
            doubts[f"members.{member}"] = audit.confirms_member(member, member in taken)
    seen.unchecked_facts += (f"{name}.{fact}: {why}" for fact, why in doubts.items() if why)


def _check_facts(found: Examination, name: str, facts: FileFacts | None) -> None:
    found.reached.add(name)
    if facts:
        found.seen.add(check_file_facts(name, facts, found.build.folder))


def _examine_run(found: Examination, native: bool) -> None:
    def locate(file: str, symbol: str) -> int | None:
        return found.audits[file].address_of(symbol) if file in found.audits else None

    assert found.spec.run
    program = found.build.steps[-1].output
    subject = Subject(found.build.folder, program, found.plans, locate, native)
    ran = check_run(found.spec.run, subject)
    found.seen.add(ran.observations)
    found.trace = ran.trace
    found.reached.add("run")
