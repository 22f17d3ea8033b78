"""Judges a link that was captured from a real build, and so has no spec.

The link is planned, its exit status is compared with the plan, and its output is audited. A build
does not say which options it needs, so here a linker is not blamed for lacking one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from linkmodel.arch.table import Arch
from linkmodel.link.errors import ErrorKind, LinkFailed, Unsupported
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.auditor import AUDITOR, arch_of_link, emulation_for_data, temporary_names
from linkspec.backends.elf.lto.capture import LtoCapture
from linkspec.backends.elf.lto.detect import plan_link
from linkspec.backends.elf.replay import without_options
from linkspec.judge.control.links import OptionControl
from linkspec.judge.dialects import CandidateDialect, candidate_dialects, choose_dialect
from linkspec.judge.link import examine_link
from linkspec.results import Code, Judgement, Reason, Verdict, accounts_of
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished


@dataclass(frozen=True)
class CapturedLink:
    id: str
    """The name of its result, which is the path of its output."""
    request: Request
    finished: Finished | None
    """None if the link was made earlier, so that its inputs may have been removed since."""
    output: Callable[[], bytes | None]
    """Returns the output's bytes. Raises Unsupported if the output could not be copied."""
    linker: Linker | None
    """None if it is not known which linker wrote the output."""
    answers: Callable[[Arch, str], str | None]
    """Returns the linker's answer to a dialect choice on a CPU, or None if that is unknown."""
    obstacle: str = ""
    """Why the link cannot be judged at all. Empty if it can."""
    library_path: str = ""
    """The value of LD_LIBRARY_PATH during the link."""
    lto_prefix: str = ""
    """The common prefix of the files that gcc generated for LTO, if it generated any."""
    is_output_impossible: bool = False
    """Whether the output's path is a folder, or lies in a folder that does not exist."""
    is_output_from_script: bool = False
    """Whether the request's `-o` was not typed, but stands for `OUTPUT` in a script."""


@dataclass(frozen=True, kw_only=True)
class LinkJudgement(Judgement):
    arch: str = ""


def judge_captured(link: CapturedLink) -> LinkJudgement:
    if link.obstacle:
        return LinkJudgement.because(Code.NOT_JUDGED, link.obstacle)
    try:
        command = parse_command(*link.request)
        if emulation := emulation_for_data(command, link.output):
            arguments = [*link.request.arguments, "-m", emulation]
            link = replace(link, request=link.request._replace(arguments=arguments))
            command = parse_command(*link.request)
        arch = arch_of_link(command)
    except (LinkFailed, Unsupported) as stop:
        return _conclude(link, link.request, stop)
    control = OptionControl(link.linker.link, arch, command) if link.linker else None
    was_refused = link.finished and link.finished.status
    may_lack_option = was_refused and not link.is_output_impossible
    if control and may_lack_option and (refused := ", ".join(control.refused_options())):
        # The linker may take each option alone and refuse their combination. The model may require
        # that very refusal.
        own = _under_best_dialect(link, link.request, arch) if control.takes_each() else None
        if own and own.verdict is Verdict.PASS:
            return own
        message = f"the linker does not take {refused}"
        return LinkJudgement.because(Code.MISSING_OPTION, message, subject=refused)

    if was_refused and link.is_output_impossible:
        message = f"rightly refused: {command.output_path} cannot be created"
        judgement = LinkJudgement.because(Code.REQUIRED_REFUSAL, message)
    else:
        judgement = _under_best_dialect(link, link.request, arch)
    if control and was_refused and not judgement.findings and not control.works():
        message = "the linker also refuses a trivial, valid link, so this refusal shows nothing"
        return LinkJudgement.because(Code.NOT_JUDGED, message)
    if not (judgement.findings and control and (ignored := control.ignored_options())):
        return judgement
    # The linker does not know these options, so it is not blamed for a finding that goes away when
    # the link is planned without them.
    names = [" ".join(typed) for typed in ignored]
    second = _under_best_dialect(link, without_options(link.request, names), arch)
    rules = {finding.rule for finding in second.findings}
    unknown = (Reason(Code.UNCHECKED_OPTION, f"the linker does not know {n}", n) for n in names)
    findings = tuple(finding for finding in judgement.findings if finding.rule in rules)
    if second.findings and not findings:
        return LinkJudgement.because(Code.MISSING_OPTION, *map(str, unknown))
    return replace(second, findings=findings, reasons=(*unknown, *second.reasons))


def _under_best_dialect(link: CapturedLink, request: Request, arch: Arch) -> LinkJudgement:
    has_failed = link.finished is not None and link.finished.status != 0
    lto = LtoCapture(link.lto_prefix, link.linker if link.finished else None, has_failed)

    def judge_under(dialect: CandidateDialect) -> LinkJudgement:
        try:
            plan = plan_link(request, dialect, lto)
        except (LinkFailed, Unsupported) as stop:
            return _conclude(link, request, stop)
        judgement = _conclude(link, request, plan)
        if judgement.findings and lto.repeat and (doubt := lto.repeat.doubt(link.output)):
            judgement = _conclude(link, request, replace(plan, unknowns=(*plan.unknowns, doubt)))
        return replace(judgement, arch=plan.arch.name)

    candidates = candidate_dialects(lambda choice: link.answers(arch, choice))
    return choose_dialect(candidates, judge_under)


def _may_write_elsewhere(prediction: Plan | LinkFailed | Unsupported) -> bool:
    command = prediction.command if isinstance(prediction, Plan) else None
    return bool(command and command.chroot and command.output_path.startswith("/"))


def _must_follow_script(prediction: Plan | LinkFailed | Unsupported) -> bool:
    """Whether every linker has to write the output that a script names."""
    if not isinstance(prediction, Plan) or prediction.script.source.is_output_optional:
        return False
    return prediction.script.source.settings.get("OUTPUT") == prediction.command.output_path


def _conclude(
    link: CapturedLink, request: Request, prediction: Plan | LinkFailed | Unsupported
) -> LinkJudgement:
    stop = prediction.errors[0].kind if isinstance(prediction, LinkFailed) else None
    if stop is ErrorKind.NOT_FOUND and link.finished is None:
        return LinkJudgement.because(Code.BAD_INPUT, str(prediction))
    finished = link.finished or Finished(0, None, b"", b"")
    try:
        output = link.output() if finished.status == 0 else None
        if output is None and not finished.status:
            if _may_write_elsewhere(prediction):
                raise Unsupported("--chroot, which mold applies to the output too")
            if link.is_output_from_script and not _must_follow_script(prediction):
                raise Unsupported("an OUTPUT command that this linker did not follow")
    except Unsupported as error:
        # If the link should have been refused, that is a finding whatever the output holds.
        if isinstance(prediction, Unsupported) or not prediction.errors:
            return LinkJudgement.because(Code.NOT_JUDGED, f"beyond the model: {error}")
        output = b""
    try:
        seen = examine_link(Attempt(AUDITOR, request, finished, output, link.linker), prediction)
    except Unsupported as error:  # A file that the audit reads may have changed since the link.
        return _conclude(link, request, error)
    names = temporary_names(prediction) if isinstance(prediction, Plan) else {}

    def rename(text: str) -> str:
        for temporary, source in names.items():
            text = text.replace(temporary, source)
        return text

    hint = ["whatever it said is in the build's own output"] if finished.status != 0 else []
    return LinkJudgement(
        findings=tuple(
            replace(f, message=rename(f.message), details=(*map(rename, f.details), *hint))
            for f in seen.findings
        ),
        reasons=tuple(replace(each, message=rename(each.message)) for each in seen.reasons),
        checked=seen.audit.checked if seen.audit else 0,
        unchecked=seen.audit.unchecked.total() if seen.audit else 0,
        bytes=accounts_of({link.id: seen.audit}),
    )
