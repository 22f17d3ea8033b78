"""The audit for grading, which also says how much each finding harms the program.

An output with findings is audited again without the data that nothing refers to, and then once more
as the kernel would map it. A finding that is gone by then does not affect the program.
"""

from collections.abc import Sequence
from dataclasses import replace

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.segments.mapped import as_mapped
from linkspec.results import Finding, Harm

# The faults of form, by rule and kind. They are in fields that neither Linux nor glibc's loader
# reads, or they only weaken a protection.
_FAULTS_OF_FORM = {
    ("structure.header", "unread"),
    ("structure.segments", "size"),
    ("structure.stack", "absent"),
    ("structure.stack", "executable"),
    ("structure.relro", "too-little"),
    *(("layout.least-permissions", k) for k in ("both", "writable", "executable", "separate-code")),
    *(("structure.notes", kind) for kind in ("lost", "outside", "hidden", "build-id")),
    *(("structure.properties", kind) for kind in ("no-segment", "lost", "asked")),
    ("structure.dynamic-tags", "static-tls"),
    ("structure.dynamic", "end"),
    ("structure.dynamic", "lacks DT_SYMENT"),
    ("structure.dynamic", "wrong DT_SYMENT"),
    ("got.reserved", "first"),
    *(("plt.landing-pads", kind) for kind in ("IBT entry", "IBT lazy")),  # Linux enforces only BTI.
    ("export.attributes", "function-size"),
    ("export.hashed", "buckets"),
    ("export.hashed", "count"),
    ("structure.dynamic", "null-string"),
    ("relocation.copy", "too-large"),
}
_AS_MAPPED = "that is how the segments are mapped: in whole pages, and each over the earlier ones"


def audit_with_harm(plan: Plan, data: bytes) -> Audit:
    audit = _marked(audit_output(plan, data))
    if not _harmful(audit) or plan.command.output is Output.RELOCATABLE:
        return audit
    findings = audit.findings
    if unused := _unused_data(plan):
        plan = replace(plan, live={s: file for s, file in plan.live.items() if s not in unused})
        audit = _marked(audit_output(plan, data))
        findings = _narrowed(findings, audit.findings, Harm.UNUSED_DATA)
    if _harmful(audit):
        audit = _marked(audit_output(plan, data, lambda *file: as_mapped(plan, read_image(*file))))
        findings = _explained(findings, _harmful(audit))
        findings += (f for f in audit.findings if f.harm is Harm.FORM and f not in findings)
    audit.findings = findings
    return audit


def _marked(audit: Audit) -> Audit:
    audit.findings = [
        replace(f, harm=Harm.FORM) if (f.rule, f.kind) in _FAULTS_OF_FORM else f
        for f in audit.findings
    ]
    return audit


def _harmful(audit: Audit) -> list[Finding]:
    return [finding for finding in audit.findings if finding.harm is Harm.PROGRAM]


def _narrowed(before: Sequence[Finding], after: Sequence[Finding], harm: Harm) -> list[Finding]:
    """The findings in `after`, and those that are only in `before`, marked with this harm."""
    kinds = {(finding.rule, finding.kind) for finding in after}
    return [*after, *(replace(f, harm=harm) for f in before if (f.rule, f.kind) not in kinds)]


def _explained(of_file: Sequence[Finding], of_memory: Sequence[Finding]) -> list[Finding]:
    """Combine the findings about the file with those about its image in memory.

    A fault in memory is reported by the matching findings about the file if there are any, since
    those name the segments that the linker wrote. The file's other findings are faults of form."""
    open_findings = [finding for finding in of_file if finding.harm is Harm.PROGRAM]
    replacing = [finding for finding in open_findings if finding.kind in ("page", "overlap")]
    harmful: list[Finding] = []
    for finding in of_memory:
        alike = [f for f in open_findings if f.rule == finding.rule]
        if not alike and finding.rule in ("layout.contents", "layout.permissions", "layout.bss"):
            alike = replacing  # These follow from one segment being mapped over another.
        same = [f for f in alike if f.kind == finding.kind]
        harmful += same or alike or [replace(finding, details=(*finding.details, _AS_MAPPED))]
    rest = (finding for finding in of_file if finding not in harmful)
    formal = (replace(f, harm=Harm.FORM) if f in open_findings else f for f in rest)
    return [*dict.fromkeys(harmful), *formal]


def _unused_data(plan: Plan) -> set[Section]:
    """The plain sections of data that no relocation, export or script refers to."""
    if plan.script.source.has_sections:
        return set()
    used = {target.definition.section for target in (*plan.exports, plan.entry) if target}
    for section, file in plan.live.items():
        if section.is_loaded:
            used.update(
                plan.targets[file][r.symbol].definition.section for r in section.relocations
            )
    return {
        section
        for section in plan.live
        if section.size and section.type == SHT.PROGBITS and section.flags & ~SHF.WRITE == SHF.ALLOC
        if section.name.startswith((".data", ".rodata", ".sdata", ".srodata"))
        if section not in used
    }
