"""Judges a link that the model does not fully understand.

An *unknown* is an option, input, symbol or script command that the plan leaves out. A finding that
an unknown could explain is shown, but the linker is not blamed for it. If there is no plan at all,
only the output's headers, notes and hash tables are checked.
"""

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
from linkspec.results import Code, Finding, Observations, Reason, unblamed

_RECORDS = "table.emitted-relocations"
_CODES = {
    UnknownKind.OPTION: Code.UNCHECKED_OPTION,
    UnknownKind.SYMBOL: Code.AMBIGUOUS_SYMBOL,
    UnknownKind.SCRIPT: Code.UNCHECKED_SCRIPT,
    UnknownKind.INPUT: Code.UNCHECKED_INPUT,
}
# The rules, and the areas of rules, that hold under any script. `_DEPEND_ON_LAYOUT` lists the
# exceptions within those areas.
_WHATEVER_THE_LAYOUT = {
    *("resolution", "archive", "comdat", "visibility", "import", "version"),
    *("link.sound-link-succeeds", "library.needed", "library.as-needed", "export.defined"),
    *("relocation.value", "relocation.overflow", "relocation.relaxation", "got.slot", "plt.call"),
}
_DEPEND_ON_LAYOUT = {
    *("resolution.linker-made", "resolution.common-alignment", "resolution.common-largest"),
}
# Under --noinhibit-exec a linker writes an output despite its errors. No error excuses these rules.
_NEVER_AN_ERROR = (
    "structure.header",
    "structure.stack",
    "structure.options",
    "library.",
    "export.",
)
# An ambiguous symbol may cause findings under these rules that do not name the symbol.
_DEPEND_ON_ANY_SYMBOL = {"relocation.dynamic-is-valid", "relocation.text-is-marked"}


def unknowns(plan: Plan) -> list[Reason]:
    """Give a reason for each unknown. One that every linker merely copies gets only a note, because
    its bytes are checked like any others."""
    codes = (_CODES[each.kind] if each.affects_link else Code.NOTE for each in plan.unknowns)
    return [
        Reason(code, f"beyond the model: {each.message}", _subject(each))
        for code, each in zip(codes, plan.unknowns, strict=True)
    ]


def settled(plan: Plan) -> Plan | None:
    """Return the plan without its unknowns, or None if it may have misread one of them.

    The plan omits errors about ambiguous symbols. The audit would still notice a missing
    definition, but not a duplicate one, so a plan that may hide a duplicate is rejected."""
    if plan.errors or not all(each.is_plan_sound for each in plan.unknowns):
        return None
    losers = (each for t in plan.symbols.values() if plan.is_ambiguous(t) for each in t.losers)
    if any(each.is_in_output and each.bind != STB.WEAK for each in losers):
        return None
    return replace(plan, unknowns=())


def _subject(unknown: Unknown) -> str:
    return " ".join(unknown.subjects or map(str, unknown.sections[:1]))


def audit_despite_unknowns(plan: Plan, output: bytes) -> Audit:
    """Audit an output, and keep only the findings that the plan's unknowns cannot explain.

    If some sections are doubtful, a finding counts only if an audit without them has it too."""
    audit = (_audit_either_way if plan.command.may_skip_jumps else audit_output)(plan, output)
    if plan.command.ignores_errors:  # The linker may have reported the fault, and gone on.
        for finding in [f for f in audit.findings if _is_truncation(plan, f)]:
            audit.findings.remove(finding)
            message = f"--noinhibit-exec lets this value be truncated: {finding.message}"
            audit.reasons.append(Reason(Code.NOTE, message))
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


def _is_truncation(plan: Plan, finding: Finding) -> bool:
    """Whether a field holds the low bits of its right value, which no linker could make fit.

    On x32 an overflow may be reported before the field is compared with its value."""
    is_compared = plan.arch.slot_size == plan.arch.word_size
    return finding.rule == "relocation.overflow" and is_compared and is_fatal(plan, finding)


def _audit_either_way(plan: Plan, output: bytes) -> Audit:
    """Audit a link in which a call to a jump may be redirected to the jump's target.

    Allowing for that makes the layout harder to recover, and most linkers never do it. So the
    output is audited with and without the allowance, and the better result is kept. The linker's
    name in the output only decides which is tried first."""
    direct = replace(plan, command=replace(plan.command, branch_to_branch=False))
    audits: dict[Plan, Audit] = {}
    for each in (plan, direct) if b"Linker: LLD" in output else (direct, plan):
        audit = audits[each] = audit_output(each, output)
        if not (audit.findings or audit.unchecked):
            return audit
    if any(finding.rule != _RECORDS for finding in audits[direct].findings):
        # Some calls were redirected. The emitted relocation of such a call names its new target.
        _blame_only(audits[plan], [f for f in audits[plan].findings if f.rule != _RECORDS])
    return min(audits.values(), key=lambda audit: (len(audit.findings), audit.unchecked.total()))


def _blame_only(audit: Audit, blamed: list[Finding]) -> None:
    for finding in audit.findings:
        if not finding.is_among(blamed):
            audit.reasons.append(unblamed(finding.rule, finding.message, finding.details))
    audit.findings = blamed


def excuses_for_refusal(plan: Plan) -> Iterator[str]:
    """Yield the grounds for a refusal that do not come from the inputs, and so are not in the
    plan."""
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
    """Whether the linker had to report this finding as an error.

    An overflow does not count if the linker could have avoided it with a thunk or a GOT entry."""
    if finding.rule != "relocation.overflow":
        return finding.kind == "refuse"
    rows = [row for row in plan.arch.relocations.values() if row.name == finding.kind]
    direct = (Operand.SYMBOL, Operand.CALL)
    return any(row.operand in direct and row.branch_stub is not BranchStub.THUNK for row in rows)


def could_explain(plan: Plan, finding: Finding) -> bool:
    """Whether one of the plan's unknowns could be the cause of a finding.

    The audit has already skipped the relocations and table entries of ambiguous symbols."""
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
    """Run the checks that need only the command line: of the headers, notes and hash tables."""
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
    """Read all the inputs, including those that scripts name.

    Each is opened separately, so that an error in one does not hide the others."""
    files = []

    def read(path: Path) -> bytes | None:
        if (data := command.read(path)) is not None:
            files.append(data)
        return data

    for given in sorted(dict.fromkeys(command.all_inputs), key=lambda given: given.is_library):
        with suppress(LinkFailed, FormatError):
            Inputs(replace(command, inputs=(given,), default_script=None, read=read))
    return files
