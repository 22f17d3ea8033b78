"""Auditing a Mach-O output against its plan. The symbol table is checked, and never trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from linkmodel.formats.elf.records import encode_name
from linkmodel.formats.errors import FormatError
from linkmodel.macho.atoms import UNWIND
from linkmodel.macho.image import read_image
from linkmodel.macho.plan import Plan
from linkspec.backends.macho import check_structure, check_tables
from linkspec.backends.macho.check_atoms import check_atoms, check_fixups
from linkspec.backends.macho.check_signature import check_signature
from linkspec.backends.macho.check_sites import MachOSite, MachOSites
from linkspec.backends.macho.layout import MachOLayout
from linkspec.backends.macho.pointers import WrongTarget
from linkspec.results import AuditResult, Code, Finding, Reason

_MOST_FINDINGS = 20


@dataclass(eq=False)
class MachOAudit(AuditResult):
    layout: MachOLayout | None = None
    sites: Sequence[MachOSite] = ()


def audit_image(plan: Plan, output: bytes) -> MachOAudit:
    total = len(plan.initialisers) + sum(len(atom.references) for atom in plan.live)
    unread = +Counter({"the output could not be read": total})
    try:
        image = read_image(plan.command.output, output)
        if findings := list(check_structure.check_loadable(plan, image)):
            return MachOAudit(findings, unchecked=unread)
        return _audit(MachOLayout(plan, image))
    except FormatError as damage:
        return MachOAudit([Finding(check_structure.STRUCTURE, str(damage))], unchecked=unread)


def _audit(layout: MachOLayout) -> MachOAudit:
    plan, sites = layout.plan, MachOSites(layout)
    for atom in dict.fromkeys([*plan.live, *layout.places]):
        if atom in layout.places:
            sites.check_atom(atom, layout.places[atom])
        else:
            sites.unchecked["its atom was not found"] += len(atom.references)
    of_initialisers = list(_check_initialisers(layout, sites))
    seen: list[Finding | Reason] = [
        *sites.findings,
        *of_initialisers,
        *check_atoms(layout, sites.misresolved),
        *check_fixups(layout),
        *check_structure.check_commands(plan, layout.image),
        *check_structure.check_options(plan, layout.image),
        *check_tables.check_entry(layout),
        *check_tables.check_exports(layout),
    ]
    findings = [each for each in seen if isinstance(each, Finding)]
    if not findings:  # After a fault in the layout, these checks would only report it again.
        try:
            findings += check_tables.check_indirect(layout, sites.slots)
            findings += check_tables.check_symbols(layout)
        except FormatError as damage:
            findings.append(Finding("table.symbols", str(damage)))
    findings += check_signature(plan.command, layout.image.file)
    unwind = [s for obj in plan.objects for s in obj.file.sections if s.name in UNWIND]
    sites.unchecked["unwind tables"] += sum(len(s.relocations) for s in unwind)
    notes = [each for each in seen if isinstance(each, Reason)]
    notes += _notes(layout, has_unwind=bool(unwind))
    del findings[_MOST_FINDINGS:]
    return MachOAudit(findings, notes, sites.checked, +sites.unchecked, layout, sites.sites)


def _check_initialisers(layout: MachOLayout, sites: MachOSites) -> Iterator[Finding]:
    should = layout.plan.initialisers
    try:
        found = list(layout.initialisers())
    except WrongTarget as wrong:
        found = []
        yield Finding("macho.initialisers", f"an initialiser is {wrong}")
    if len(found) != len(should):
        sites.unchecked["the list of initialisers is wrong"] += len(should)
        message = f"the output lists {len(found)} initialisers, not {len(should)}"
        yield Finding("macho.initialisers", message)
        return
    for (atom, reference), held in zip(should, found, strict=True):
        sites.check_initialiser(atom, reference, held)


def _notes(layout: MachOLayout, has_unwind: bool) -> Iterator[Reason]:
    plan, image = layout.plan, layout.image
    if has_unwind:
        message = "the unwind tables were not audited"
        yield Reason(Code.UNCHECKED_TABLE, message, "__unwind_info")
    if plan.command.folds:
        message = "whether folded atoms needed addresses of their own was not checked"
        yield Reason(Code.UNCHECKED_OPTION, message, "--icf")
    for option in filter(plan.command.has, check_structure.UNCHECKED_OPTIONS):
        message = f"whether {option} was obeyed was not checked"
        yield Reason(Code.UNCHECKED_OPTION, message, option)
    weak = [encode_name(fixup.name) for fixup in image.fixups if fixup.kind == "weak-bind"]
    if weak != sorted(weak):  # loader.h says that it is sorted by name, but lld sorts by address.
        message = "the weak bind table is not sorted by name; whether dyld minds was not checked"
        yield Reason(Code.UNCHECKED_TABLE, message, "weak binds")
    if image.base and any(export.is_absolute for export in image.exports.values()):
        message = "whether a program's absolute exports count from its header was not checked"
        yield Reason(Code.UNCHECKED_TABLE, message, "exports")
