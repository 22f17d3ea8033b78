"""Holding a linker's links against the spec and the model, in a format's own terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from linkmodel.link.errors import LinkError, LinkFailed, Unsupported
from linkspec.backends.backend import Format, Inquiry
from linkspec.backends.elf.facts.plan_facts import check_error_fact
from linkspec.judge.ending import Ending, check_ending, names_symbol, quote
from linkspec.results import Finding, Observations
from linkspec.spec.format import FileFacts, Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.links import Link

AnyFormat = Format[Any, Any]
AnyInquiry = Inquiry[Any, Any]


def inquire(
    form: AnyFormat,
    spec: Spec,
    build: Build,
    cpu: str,
    links: Mapping[str, Link],
    is_known: Callable[[Finding], bool] = lambda _: False,
) -> AnyInquiry:
    found: AnyInquiry = Inquiry(spec, build, cpu, links)
    linked = {step.output for step in build.steps if not step.is_archive}
    by_products = {name: output for output in linked for name in spec.by_products(output)}
    for name, facts in spec.expect.items():
        if name not in linked and name not in by_products and (build.folder / name).exists():
            inputs = form.check_file(name, facts, build.folder)
            found.contradictions += inputs.findings
            found.seen.unchecked_facts += inputs.unchecked_facts
    for link in links.values():
        follows_fault, sound = bool(found.seen.findings), len(found.contradictions)
        has_output = _examine_link(form, found, link)
        # After a faulty output, what the model says of later links is not about the spec.
        if follows_fault:
            del found.contradictions[sound:]
        if not has_output:
            return found
        for name in (link.step.output, *spec.by_products(link.step.output)):
            if name in spec.expect:
                found.seen.add(form.check_file(name, spec.expect[name], build.folder))
        if not all(map(is_known, found.seen.findings)):
            return found
    if spec.run and not found.contradictions:
        seen, found.trace = form.run(found)
        found.seen.add(seen)
    return found


def _examine_link(form: AnyFormat, found: AnyInquiry, link: Link) -> bool:
    """True if there is an output to go on with."""
    name, seen = link.step.output, found.seen
    facts = found.spec.expect.get(name)
    if link.damaged:
        message = f"the link of {name} changed its inputs: {', '.join(link.damaged)}"
        seen.findings.append(Finding("link.ends-cleanly", message))
    try:
        plan = form.predict(link.step, found.build, found.cpu)
    except LinkFailed as failure:
        plan = failure
    except Unsupported as why:
        found.predictions[name] = why
        return _examine_unplanned(found, link, facts, why)
    found.predictions[name] = plan
    doubts = () if isinstance(plan, LinkFailed) else plan.permitted_errors
    if facts and facts.error and doubts and not plan.errors:
        seen.unchecked_facts.append(f"{name}.error: linkers may differ: {doubts[0].message}")
        return False
    stated = check_error_fact(name, facts, plan.errors).findings
    if facts and not stated and not plan.errors:
        stated = form.check_plan(name, facts, plan)
    if stated:
        found.contradictions += stated
        return False
    ending = _ending(link, plan.errors, doubts)
    seen.add(ending.seen)
    if ending.excused:
        seen.unchecked_facts.append(f"{name} was refused, as it may be: {ending.excused}")
    elif facts and facts.error and link.was_refused:
        found.refused = name
        _check_words(form, found, link, facts.error.symbol)
    if ending.has_output:
        _audit(form, found, link, plan)
    return ending.has_output


def _ending(link: Link, errors: Sequence[LinkError], doubts: Sequence[LinkError]) -> Ending:
    if errors or not link.was_refused:
        return check_ending(LinkFailed(*errors), link.finished, link.output is not None)
    if doubts:
        return Ending(excused=doubts[0].message)
    message = f"a sound link was refused: the linker {link.finished.ending}"
    finding = Finding("link.sound-link-succeeds", message, quote(link.finished))
    return Ending(Observations([finding]))


def _check_words(form: AnyFormat, found: AnyInquiry, link: Link, symbol: str | None) -> None:
    files, name = found.build.own_files, link.step.output
    if symbol and not any(names_symbol(link.finished, s, files) for s in form.spellings(symbol)):
        message = f"the link of {name} was refused, but not in words that name {symbol}"
        found.seen.findings.append(
            Finding("link.error-names-symbol", message, quote(link.finished))
        )


def _audit(form: AnyFormat, found: AnyInquiry, link: Link, plan: Any) -> None:
    name, seen = link.step.output, found.seen
    audit = found.audits[name] = form.audit(plan, link.output or b"")
    seen.add_audit(name, audit.findings, audit.notes, audit.unchecked, len(found.links) > 1)
    if facts := found.spec.expect.get(name):
        unconfirmed = form.unconfirmed(facts, plan, audit)
        seen.unchecked_facts += (f"{name}.{fact}: {why}" for fact, why in unconfirmed.items())


def _examine_unplanned(
    found: AnyInquiry, link: Link, facts: FileFacts | None, why: Unsupported
) -> bool:
    """With no plan there is no audit, and no loader but ours to show a fault, so it cannot pass."""
    name = link.step.output
    if not link.was_refused:
        found.seen.add(_ending(link, (), ()).seen)
    found.seen.unchecked_facts.append(f"{name} is beyond the model: {why}")
    return link.output is not None and not (facts and facts.error)
