"""Plans an LTO link from what the linker told the compiler, and what the compiler generated."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import Unsupported, ambiguous
from linkmodel.link.inputs.ir import IrObject
from linkmodel.link.inputs.objects import has_ir
from linkmodel.link.inputs.search import Found
from linkmodel.link.lto.final_link import plan_final_link, read_generated
from linkmodel.link.lto.first_link import FirstLink, rereading
from linkmodel.link.lto.reports import Compilation
from linkmodel.link.lto.resolutions import Misreport, check_reports
from linkmodel.link.options.command import Command
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.resolve.extraction.collect import Collected, collect
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.auditor import Decided, Request
from linkspec.backends.elf.lto.capture import LtoCapture
from linkspec.backends.elf.lto.repeat import refuses_as_duplicate, repeat_link
from linkspec.results import Code, Finding, Observations, summary_of
from linkspec.toolchain.lto.records import read_gcc, read_llvm

_NOT_CAPTURED = "the objects that it generates are captured only while the link is being made"


def plan_with_lto(request: Request, dialect: Dialect, capture: LtoCapture) -> Plan:
    request = request._replace(read=cache(request.read))  # Each part of the link reads them all.
    command = parse_command(*request)
    compilation, obstacle = _compilation(request, command, capture)
    first = FirstLink(command, dialect, compilation)
    if compilation and compilation.reports:
        return _plan_with_compiler(command, first, compilation)
    if compilation:
        raise Unsupported("code that the compiler generates for an accelerator")
    return _plan_without_compiler(request, first, capture, obstacle)


def _compilation(
    request: Request, command: Command, capture: LtoCapture
) -> tuple[Compilation | None, str]:
    """Return the record of the compiler's work, or None if there is none.

    With None comes the reason that a compilation may have been missed, or "" if none can have
    been."""
    if compilation := capture.prefix and read_gcc(capture.prefix):
        return compilation, ""
    if capture.has_control:
        return read_llvm(capture.prefix, command.directory / command.output_path), ""
    if capture.linker is None:
        return None, _NOT_CAPTURED
    capture.repeat = capture.repeat or repeat_link(request, capture.linker)
    is_unwatched = "gcc" in command.fat_lto and not capture.watches_gcc
    unwatched = "gcc's plugin could not be watched" if is_unwatched else ""
    return capture.repeat.compilation, capture.repeat.obstacle or unwatched


def _plan_with_compiler(command: Command, first: FirstLink, compilation: Compilation) -> Plan:
    if first.duplicates:
        return replace(first.plan, errors=first.duplicates)
    for file in first.ir_files:
        if isinstance(file, IrObject) and file.compiler != compilation.compiler:
            raise Unsupported(f"{file.name}, whose IR is another compiler's")
    generated = None if compilation.objects is None else read_generated(compilation.objects)
    faults = check_reports(first, generated)
    is_doubtful = not all(unknown.is_confined for unknown in first.plan.unknowns)
    if faults and not is_doubtful:
        raise Decided(Observations(_findings(faults)))
    if generated is None:
        raise Decided(Observations().note(Code.NOT_JUDGED, "the compiler that LTO runs has failed"))
    if not first.ir_files:
        raise Unsupported("LTO of members that do not belong in the link")
    plan = plan_final_link(command, first, generated)
    doubts = [ambiguous(fault.message, is_confined=False) for fault in faults[:1]]
    return replace(plan, unknowns=(*plan.unknowns, *doubts))


def _findings(faults: Sequence[Misreport]) -> list[Finding]:
    by_rule: dict[str, list[Finding]] = {}
    for rule, subject, message in dict.fromkeys(faults):
        by_rule.setdefault(rule, []).append(Finding(rule, message, subject=subject))
    return [*map(summary_of, by_rule.values())]


def _plan_without_compiler(
    request: Request, first: FirstLink, capture: LtoCapture, obstacle: str
) -> Plan:
    """Plan a link of which no compilation was recorded."""
    command, objects = parse_command(*request), first.files.objects
    fat = [file for file in objects if any(has_ir(file, each) for each in command.fat_lto)]
    ir = [*first.ir_files, *fat]
    if not ir:
        return make_plan(command, first.dialect, lambda *_: first.files)
    if capture.was_refused:
        is_judged = bool(first.duplicates) or capture.has_control
        if is_judged or (capture.linker and refuses_as_duplicate(request, capture.linker)):
            others = [e.permitted() for e in first.plan.errors if e not in first.duplicates]
            permitted = (*first.plan.permitted_errors, *others)
            return replace(first.plan, errors=first.duplicates, permitted_errors=permitted)
        why = f"the link was refused before {ir[0].name} was compiled, and the plugin may be why"
        raise Decided(Observations().note(Code.NOT_JUDGED, why))
    has_bitcode = any(isinstance(file, IrObject) and file.compiler == "llvm" for file in ir)
    if has_bitcode or (obstacle and command.fat_lto):
        why = obstacle or "the linker keeps no record of the compiler's work"
        raise Unsupported(f"{ir[0].name} is an LTO object, and {why}")
    return make_plan(command, first.dialect, _collect_as_stored)


def _collect_as_stored(command: Command, inputs: Sequence[Found], dialect: Dialect) -> Collected:
    """Collect the inputs as a linker without a plugin does: gcc's slim objects are ordinary ELF."""

    def as_stored(file: ElfFile) -> ElfFile:
        return file.carrier if isinstance(file, IrObject) and file.carrier else file

    return collect(command, rereading(inputs, as_stored, dialect)[0], dialect)
