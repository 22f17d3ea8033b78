"""One real link, with no spec: plan it, see how it ended, and audit what it wrote."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ELF_MAGIC, STT
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import ErrorKind, LinkFailed, Unsupported
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.machine import arch_named, is_for
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.options.command import Command, Reader
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.audit.output import audit_output
from linkspec.judge.dialects import candidate_dialects
from linkspec.judge.ending import check_ending
from linkspec.judge.option_control import Control
from linkspec.report.result import Verdict
from linkspec.results import Finding
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished


@dataclass(frozen=True)
class RealLink:
    arguments: Sequence[str]
    directory: Path
    read: Reader
    finished: Finished | None
    """None if the link was made earlier. Then a missing input is not its fault."""
    output: Callable[[], bytes | None]
    linker: Linker | None
    """None if it is not known which linker wrote the output."""
    answers: Callable[[Arch, str], str | None]
    """The linker's answer to a choice of dialect on a CPU, or None if that is unknown."""


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    reasons: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    checked: int = 0
    unchecked: Mapping[str, int] = field(default_factory=dict)
    arch: str = ""
    dialect: Mapping[str, str] = field(default_factory=dict)
    was_audited: bool = False
    was_rightly_refused: bool = False


def judge_link(link: RealLink) -> Judged:
    try:
        return _Judge(link).judge()
    except Unsupported as error:
        if link.finished and link.finished.status is None:  # No input excuses a crash.
            ending = check_ending(LinkFailed(), link.finished, wrote_output=False)
            return Judged(Verdict.FAIL, tuple(ending.seen.findings))
        return Judged(Verdict.SKIP, reasons=(f"beyond the model: {error}",))


class _Judge:
    def __init__(self, link: RealLink) -> None:
        self.link = link
        self.refused_options = cache(lambda: self.control.refused_options() if self.control else [])

    @cached_property
    def control(self) -> Control | None:
        linker = self.link.linker
        try:
            command = self._command()
        except LinkFailed:
            return None
        return Control(linker.link, self.arch, command) if linker else None

    @cached_property
    def arch(self) -> Arch:
        return _arch_of(self._command())

    def _command(self) -> Command:
        return parse_command(self.link.arguments, self.link.directory, self.link.read)

    def judge(self) -> Judged:
        judged = self._kindest(self._command)
        if judged.findings and self.control and (ignored := self.control.ignored_options()):
            return self._without(ignored, judged)
        return judged

    def _without(self, ignored: Sequence[tuple[str, ...]], first: Judged) -> Judged:
        """What goes wrong only if the linker knew these options is not its fault."""

        def command() -> Command:
            full = self._command()
            words = [word for typed in full.options if typed not in ignored for word in typed]
            return replace(parse_command(words, full.directory, full.read), inputs=full.inputs)

        second = self._kindest(command)
        rules = {finding.rule for finding in second.findings}
        findings = tuple(finding for finding in first.findings if finding.rule in rules)
        why = f"the linker does not know {', '.join(' '.join(typed) for typed in ignored)}"
        if findings:
            return replace(first, findings=findings, notes=(*first.notes, why))
        if first.was_audited and second.verdict is Verdict.PASS:
            return replace(second, notes=(*second.notes, why))
        return Judged(Verdict.SKIP, reasons=(why,), arch=first.arch)

    def _kindest(self, command: Callable[[], Command]) -> Judged:
        """Where the linker's dialect is unknown, any sound one will do."""
        tried = []
        for reading in candidate_dialects(lambda choice: self.link.answers(self.arch, choice)):
            tried.append(replace(self._under(command, reading), dialect=reading.answered))
            if tried[-1].verdict is Verdict.PASS:
                return tried[-1]
        return min(tried, key=lambda j: (bool(j.findings), not j.was_audited, len(j.findings)))

    def _under(self, command: Callable[[], Command], dialect: Dialect) -> Judged:
        prediction: Plan | LinkFailed
        try:
            _ = self.arch  # Refuses a link that is not for a known CPU.
            prediction = make_plan(command(), dialect)
            arch = prediction.arch.name
        except LinkFailed as failure:
            if self.link.finished is None and failure.errors[0].kind is ErrorKind.NOT_FOUND:
                return Judged(Verdict.ERROR, reasons=(str(failure),))
            arch, prediction = "", failure
        finished = self.link.finished or Finished(0, None, b"", b"")
        data = self.link.output() if finished.status == 0 and not prediction.errors else None
        ending = check_ending(prediction, finished, data is not None, self.refused_options)
        if ending.has_output and isinstance(prediction, Plan) and data is not None:
            judged = _audit(prediction, data)
        elif ending.seen.findings:
            judged = Judged(Verdict.FAIL, _point_to_build(ending.seen.findings, finished))
        elif ending.seen.unchecked_facts:
            judged = Judged(Verdict.SKIP, reasons=tuple(ending.seen.unchecked_facts))
        elif self.control and not self.control.works():
            judged = Judged(Verdict.SKIP, reasons=("the linker refuses a sound link too",))
        elif ending.excused:
            judged = Judged(Verdict.PASS, notes=(f"refused, as it may be: {ending.excused}",))
        else:
            why = prediction.errors[0].message.partition("\n")[0]
            judged = Judged(
                Verdict.PASS, notes=(f"rightly refused: {why}",), was_rightly_refused=True
            )
        if isinstance(prediction, Plan):
            judged = _by_source(prediction, judged)
        return replace(judged, arch=arch)


def _point_to_build(findings: Sequence[Finding], finished: Finished) -> tuple[Finding, ...]:
    where = ("whatever it said is in the build's own output",) if finished.status != 0 else ()
    return tuple(replace(finding, details=(*finding.details, *where)) for finding in findings)


def _arch_of(command: Command) -> Arch:
    """That of `-m`, or else of the first file that is for any CPU, as it is to a linker.

    Another CPU's inputs, or another format's, must not be taken for damaged ones."""
    if command.emulation:
        if arch := arch_named(command.emulation):
            return arch
        raise Unsupported(f"links for {command.emulation}")
    with suppress(LinkFailed, FormatError):
        for header in _headers(command):
            if arch := next((arch for arch in ARCHES.values() if is_for(arch, header)), None):
                return arch
    return ARCHES.get(HOST_ARCH) or next(iter(ARCHES.values()))


def _headers(command: Command) -> Iterator[Header]:
    """The files that are named come first, as they can be read though a library is missing."""
    for given in command.inputs:
        data = None if given.is_library else command.find(given.name)
        if data and data.startswith(ELF_MAGIC):
            yield read_header(given.name, data)
    for file, _ in Inputs(command).found:
        if isinstance(file, InputArchive):
            members = (m for m in file.archive.members if m.data.startswith(ELF_MAGIC))
            yield from (read_header(member.name, member.data) for member in members)
        else:
            yield file.image.header if isinstance(file, Library) else file.header


def _audit(plan: Plan, data: bytes) -> Judged:
    audit = audit_output(plan, data)
    verdict = Verdict.FAIL if audit.findings else Verdict.PASS
    reasons: tuple[str, ...] = ()
    if not audit.findings and audit.unchecked and not audit.checked:
        verdict, reasons = (
            Verdict.SKIP,
            (f"no relocation was checked: {next(iter(audit.unchecked))}",),
        )
    counts = audit.checked, audit.unchecked
    return Judged(verdict, audit.findings, reasons, audit.notes, *counts, was_audited=True)


def _by_source(plan: Plan, judged: Judged) -> Judged:
    """A driver's temporary object has a random name and is gone, so it goes by its source's."""
    members = {member.file for member in plan.members}
    names = {
        file.name: f"<{os.path.basename(symbol.name)}>"
        for file in plan.objects
        if os.path.isabs(file.name) and file not in members and not os.path.exists(file.name)
        for symbol in file.symbols[1:2]
        if symbol.type == STT.FILE
    }

    def rename(text: str) -> str:
        for temporary, source in names.items():
            text = text.replace(temporary, source)
        return text

    findings = tuple(
        replace(f, message=rename(f.message), details=tuple(map(rename, f.details)))
        for f in judged.findings
    )
    return replace(judged, findings=findings, notes=tuple(map(rename, judged.notes)))
