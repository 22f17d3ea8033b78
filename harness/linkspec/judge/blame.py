"""Who is to blame, where the model writes no output that could serve as a second opinion.

The plan and the objects refute most false statements. The audit stands in for the rest: a program
whose every byte and relocation is as planned does what its sources say, so if it ends
in another way, the linker did not cause that.
"""

import shlex
from collections.abc import Callable
from pathlib import Path

from linkspec.backends.backend import format_of
from linkspec.judge.inquire import AnyFormat, AnyInquiry, inquire
from linkspec.judge.tools import control_failure, links_of, takes_option
from linkspec.report.result import Verdict
from linkspec.results import Finding
from linkspec.spec.format import Spec
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker

Ruling = tuple[Verdict, tuple[Finding, ...], tuple[str, ...]]
"""The verdict, its findings and its reasons."""

_UNCONFIRMED = "the model writes no such file, so nothing confirms what the spec states"
_VOUCHED = "the audit found every byte and relocation as planned, so the linker is not blamed"


def judge_foreign(
    spec: Spec,
    linker: Linker,
    compiler: Compiler,
    folder: Path,
    is_known: Callable[[Finding], bool],
) -> tuple[Ruling, AnyInquiry | None]:
    form = format_of(spec.format)
    build = form.prepare(spec, folder, compiler)
    for need in spec.needs:
        if not takes_option(form, shlex.split(need), linker, compiler):
            return (Verdict.SKIP, (), (f"the linker does not take {need}",)), None
    links = links_of(form, build, linker)
    found = inquire(form, spec, build, compiler.arch_name, links, is_known)
    if found.refused and not found.contradictions and all(map(is_known, found.seen.findings)):
        found.seen.findings += _check_control(form, found, found.refused, linker, compiler)
    return rule_on(found), found


def rule_on(found: AnyInquiry) -> Ruling:
    if found.contradictions:
        reason = "the spec is contradicted, so the linker is not judged"
        return Verdict.ERROR, tuple(found.contradictions), (reason,)
    if findings := tuple(dict.fromkeys(found.seen.findings)):
        if _is_vouched_for(found):
            return Verdict.ERROR, findings, (_VOUCHED,)
        return Verdict.FAIL, findings, (_UNCONFIRMED,) * all(f.fact for f in findings)
    if found.seen.disagreements:
        return Verdict.ERROR, (), tuple(found.seen.disagreements)
    if found.seen.unchecked_facts:
        return Verdict.SKIP, (), tuple(f"unchecked: {why}" for why in found.seen.unchecked_facts)
    return Verdict.PASS, (), ()


def _is_vouched_for(found: AnyInquiry) -> bool:
    return (
        all((f.fact or "").startswith("run.") for f in found.seen.findings)
        and found.trace is not None
        and found.trace.ending.kind in ("exit", "signal")
        and set(found.audits) == set(found.links)
        and not any(audit.unchecked or audit.notes for audit in found.audits.values())
    )


def _check_control(
    form: AnyFormat, found: AnyInquiry, output: str, linker: Linker, compiler: Compiler
) -> list[Finding]:
    why = control_failure(form, found.spec.steps[output], linker, compiler)
    message = f"refusing {output} does not count, as a sound link of the same sort fails too"
    return [Finding("link.sound-link-succeeds", message, (why,))] if why else []
