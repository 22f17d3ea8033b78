"""What can be judged of a link that the model does not wholly understand."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linkmodel.arch import arch_for, arch_named
from linkmodel.arch.read import unknown_cpu
from linkmodel.arch.table import BranchStub, Operand
from linkmodel.formats.elf.abi import ELF_MAGIC, STB
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unknown, UnknownKind, Unsupported, ambiguous
from linkmodel.link.inputs.search import Inputs, is_script
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkspec.backends.auditor import NO_OUTPUT, Request
from linkspec.backends.elf.audit.notes.check import check_notes
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.segments import expected
from linkspec.backends.elf.audit.segments.header import load_output
from linkspec.backends.elf.audit.tables.hashes import check_hash_tables
from linkspec.backends.elf.audit.tally import summarise
from linkspec.results import Code, Finding, Observations, Reason

_RECORDS = "table.emitted-relocations"
_CODES = {
    UnknownKind.OPTION: Code.UNCHECKED_OPTION,
    UnknownKind.SYMBOL: Code.AMBIGUOUS_SYMBOL,
    UnknownKind.SCRIPT: Code.UNCHECKED_SCRIPT,
    UnknownKind.INPUT: Code.UNCHECKED_INPUT,
}
# The rules, and areas of rules, that hold under any script, and the exceptions in those areas.
_WHATEVER_THE_LAYOUT = {
    *("resolution", "archive", "comdat", "visibility", "import", "version"),
    *("link.sound-link-succeeds", "library.needed", "library.as-needed", "export.defined"),
    *("relocation.value", "relocation.overflow", "relocation.relaxation", "got.slot", "plt.call"),
}
_DEPEND_ON_LAYOUT = {
    *("resolution.linker-made", "resolution.common-alignment", "resolution.common-largest"),
}
# The rules that no error which --noinhibit-exec lets pass can break.
_NEVER_AN_ERROR = (
    "structure.header",
    "structure.stack",
    "structure.options",
    "library.",
    "export.",
)
# What a linker does for one symbol may show in these, where the finding does not name the symbol.
_DEPEND_ON_ANY_SYMBOL = {"relocation.dynamic-is-valid", "relocation.text-is-marked"}


def unknowns(plan: Plan) -> list[Reason]:
    """What any linker copies is checked as other bytes are, so it is only named."""
    codes = (_CODES[each.kind] if each.affects_link else Code.NOTE for each in plan.unknowns)
    return [
        Reason(code, f"beyond the model: {each.message}", _subject(each))
        for code, each in zip(codes, plan.unknowns, strict=True)
    ]


def settled(plan: Plan) -> Plan | None:
    """An error about an ambiguous name was left out of the plan. A missing definition shows in the
    audit all the same, but a duplicate one does not."""
    if plan.errors or not all(each.is_plan_sound for each in plan.unknowns):
        return None
    losers = (each for t in plan.symbols.values() if plan.is_ambiguous(t) for each in t.losers)
    if any(each.is_in_output and each.bind != STB.WEAK for each in losers):
        return None
    return replace(plan, unknowns=())


def _subject(unknown: Unknown) -> str:
    return " ".join(unknown.subjects or map(str, unknown.sections[:1]))


def audit_despite_unknowns(plan: Plan, output: bytes) -> Audit:
    """A finding is blamed only if it also shows when the doubtful sections are left out."""
    audit = (_audit_either_way if plan.command.may_skip_jumps else audit_output)(plan, output)
    if plan.command.ignores_errors:  # The linker may have reported the fault, and gone on.
        blamed = [f for f in audit.findings if f.rule.startswith(_NEVER_AN_ERROR)]
        _blame_only(audit, blamed)
    if not (audit.findings and plan.doubtful):
        return audit
    live = {section: file for section, file in plan.live.items() if section not in plan.doubtful}
    lost = (t.name for t in plan.symbols.values() if t.definition.section in plan.doubtful)
    reduced = replace(plan, live=live, unknowns=(*plan.unknowns, ambiguous("", *lost)))
    instances = {instance for finding in audit.findings for instance in finding.instances}
    blamed = [f for f in audit_output(reduced, output).findings if f.instances & instances]
    _blame_only(audit, blamed)
    return audit


def _audit_either_way(plan: Plan, output: bytes) -> Audit:
    """Calls that may skip jumps help less in finding the layout, and most linkers skip none. So
    both readings are tried, and the linker's name in the output only decides which comes first."""
    direct = replace(plan, command=replace(plan.command, branch_to_branch=False))
    audits: dict[Plan, Audit] = {}
    for each in (plan, direct) if b"Linker: LLD" in output else (direct, plan):
        audit = audits[each] = audit_output(each, output)
        if not (audit.findings or audit.unchecked):
            return audit
    if any(finding.rule != _RECORDS for finding in audits[direct].findings):
        # Some jumps were skipped, and the record of such a call names its last target.
        _blame_only(audits[plan], [f for f in audits[plan].findings if f.rule != _RECORDS])
    return min(audits.values(), key=lambda audit: (len(audit.findings), audit.unchecked.total()))


def _blame_only(audit: Audit, blamed: list[Finding]) -> None:
    for finding in audit.findings:
        if not finding.is_among(blamed):
            lines = (f"not blamed: {finding.rule}: {finding.message}", *finding.details)
            audit.note(Code.UNBLAMED_FINDING, "\n  ".join(lines), finding.rule)
    audit.findings = blamed


def excuses_for_refusal(plan: Plan) -> Iterator[str]:
    """Those that the plan cannot have, as they do not come from the inputs."""
    command = plan.command
    if command.fatal_warnings:
        yield "under --fatal-warnings a linker may warn of anything"
    names = [command.output_path, *command.side_outputs]
    is_named_by_script = "OUTPUT" in plan.script.source.settings
    if not (is_named_by_script or (command.directory / command.output_path).parent.exists()):
        del names[0]  # The folder was there when the link was captured, and has since been removed.
    for name in filter(None, names):
        path = command.directory / name
        if os.path.isdir(path) or not os.access(
            path if os.path.exists(path) else path.parent, os.W_OK
        ):
            yield f"{name} cannot be written"


def is_fatal(plan: Plan, finding: Finding) -> bool:
    """An overflow is the linker's own doing if it was free to use a thunk or the GOT."""
    if finding.rule != "relocation.overflow":
        return finding.kind == "refuse"
    rows = [row for row in plan.arch.relocations.values() if row.name == finding.kind]
    direct = (Operand.SYMBOL, Operand.CALL)
    return any(row.operand in direct and row.branch_stub is not BranchStub.THUNK for row in rows)


def could_explain(plan: Plan, finding: Finding) -> bool:
    """The audit has left out the ambiguous symbols' own sites and table entries already."""
    if not any(each.affects_link for each in plan.unknowns):
        return False
    is_confined = all(each.is_confined for each in plan.unknowns)
    if not is_confined or finding.fact or plan.command.output is Output.RELOCATABLE:
        return True
    if any(each.kind is UnknownKind.SCRIPT for each in plan.unknowns):
        area = finding.rule.partition(".")[0]
        is_independent = not _WHATEVER_THE_LAYOUT.isdisjoint((area, finding.rule))
        return finding.rule in _DEPEND_ON_LAYOUT or not is_independent
    return bool(plan.ambiguous) and finding.rule in _DEPEND_ON_ANY_SYMBOL


def audit_without_plan(request: Request, output: bytes | None) -> Observations:
    try:
        command = parse_command(*request)
        files = _input_files(command)
    except (LinkFailed, Unsupported) as stop:
        return Observations().note(Code.NOT_JUDGED, f"beyond the model: {stop}")
    wanted, emulation = _expected(command, files), command.emulation or ""
    if emulation:
        is_for_elf = "elf" in emulation or "linux" in emulation
    else:
        is_for_elf = any(ELF_MAGIC in data for data in files)  # It may be in an archive.
    is_elf = output is not None and output.startswith(ELF_MAGIC)
    if expected.ANY_OUTPUT in wanted.excused or not (is_for_elf or is_elf):
        return Observations().note(Code.NOT_JUDGED, "the link need not give an ELF file")
    if output is None:
        return Observations([NO_OUTPUT])
    if (cpu := unknown_cpu(output)) and (not wanted.arch or cpu in map(unknown_cpu, files)):
        message = f"the link is for {cpu}, a CPU that linkspec does not know"
        return Observations().note(Code.NOT_JUDGED, message, cpu)
    if command.output is Output.RELOCATABLE:
        from linkspec.backends.elf.audit.relocatable.check import check_partial

        return check_partial(wanted, output)
    image, seen = load_output(wanted, output)
    if image:
        seen.add(check_notes(wanted, image))
    if image and wanted.arch:
        seen.add(summarise(wanted.excuse(check_hash_tables(image))))
    return seen


def _expected(command: Command, files: list[bytes]) -> expected.Expected:
    excused, first = expected.excused_by_options(command), None
    for data in filter(is_script, files):
        excused |= expected.excused_by_script(decode_name(data))
        if command.output_path == Command.output_path and re.search(rb"\bOUTPUT\b", data):
            excused |= {expected.ANY_OUTPUT}  # Without -o, the script names the output.
    with suppress(FormatError):
        first = read_header("", next((data for data in files if data.startswith(ELF_MAGIC)), b""))
    if command.ignores_errors:  # The inputs may be for several CPUs.
        first = None
    arch = arch_named(command.emulation) if command.emulation else first and arch_for(first)
    if not arch:  # No control link can show whether the linker has this option.
        excused |= {"structure.stack:size"}
    return expected.Expected(command, arch, None, first, excused)


def _input_files(command: Command) -> list[bytes]:
    """With those that scripts name. Each input is opened alone, so that none hides the others."""
    files = []

    def read(path: Path) -> bytes | None:
        if (data := command.read(path)) is not None:
            files.append(data)
        return data

    for given in sorted(dict.fromkeys(command.all_inputs), key=lambda given: given.is_library):
        with suppress(LinkFailed, FormatError):
            Inputs(replace(command, inputs=(given,), default_script=None, read=read))
    return files
