"""The checks of an output's tables and pages, which come once its layout is known."""

from itertools import chain

from linkmodel.formats.errors import FormatError
from linkmodel.formats.image import Image
from linkmodel.link.plan import Plan
from linkspec.audit.result import Layout
from linkspec.audit.script_allowances import spare_script
from linkspec.audit.structure_cpu import check_attributes
from linkspec.audit.structure_pages import check_relro, check_shared_pages
from linkspec.audit.structure_tls import check_tls
from linkspec.audit.tables_exports import check_exports
from linkspec.audit.tables_hash import check_hash_tables
from linkspec.audit.tables_imports import check_imports, check_needed
from linkspec.audit.tables_sections import check_section_headers, read_section_view
from linkspec.audit.tables_symtab import check_symbol_table
from linkspec.audit.tables_unwind import check_search_table
from linkspec.audit.tables_versions import check_versions
from linkspec.audit.tally import summarise
from linkspec.audit.unloaded import check_unloaded
from linkspec.findings import Finding, Observations


def check_tables(plan: Plan, image: Image, layout: Layout) -> Observations:
    """For an image that `load_output` gave."""
    notes: list[str] = []
    faults = chain(
        check_shared_pages(plan, image, layout),
        check_relro(plan, image, layout, notes),
        check_tls(plan, image),
        check_exports(plan, image, layout, notes),
        check_hash_tables(image),
        check_imports(plan, image, layout, notes),
        check_needed(plan, image),
        check_versions(plan, image),
        check_search_table(plan, image, layout, notes),
    )
    findings = summarise(spare_script(plan, faults, notes))
    try:
        output = read_section_view(image, notes)
    except FormatError as error:
        output = None
        findings.append(Finding("table.sections", str(error)))
    if output is None:
        return Observations(findings, notes=notes)
    findings += summarise(spare_script(plan, check_section_headers(plan, image, output), notes))
    findings += summarise(check_attributes(plan, image, output))
    if not any(finding.rule == "export.attributes" for finding in findings):  # It would echo them.
        findings += summarise(check_symbol_table(plan, image, layout, output))
    unloaded = check_unloaded(plan, image, layout, output)
    if unloaded.checked or unloaded.unchecked:
        reasons = "".join(f"; {n} unchecked, as {why}" for why, n in unloaded.unchecked.items())
        notes.append(f"unloaded sections: {unloaded.checked} relocations checked{reasons}")
    return Observations(findings + unloaded.findings, notes=notes + unloaded.notes)
