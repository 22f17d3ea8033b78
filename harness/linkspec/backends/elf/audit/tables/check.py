"""The checks of an output's tables and pages, which come once its layout is known."""

from itertools import chain

from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments.cpu import check_attributes
from linkspec.backends.elf.audit.segments.pages import check_relro, check_shared_pages
from linkspec.backends.elf.audit.segments.tls import check_tls
from linkspec.backends.elf.audit.tables.exports import check_exports
from linkspec.backends.elf.audit.tables.hash import check_hash_tables
from linkspec.backends.elf.audit.tables.imports import check_imports, check_needed
from linkspec.backends.elf.audit.tables.sections import check_section_headers, read_section_view
from linkspec.backends.elf.audit.tables.symtab import check_symbol_table
from linkspec.backends.elf.audit.tables.unloaded import check_unloaded
from linkspec.backends.elf.audit.tables.unwind import check_search_table
from linkspec.backends.elf.audit.tables.versions import check_versions
from linkspec.backends.elf.audit.tally import summarise
from linkspec.results import Code, Finding, Observations


def check_tables(plan: Plan, image: Image, layout: Layout) -> Observations:
    """For an image that `load_output` gave."""
    faults = chain(
        check_shared_pages(plan, image, layout),
        check_relro(plan, image, layout),
        check_tls(plan, image),
        check_exports(plan, image, layout),
        check_hash_tables(image),
        check_imports(plan, image, layout),
        check_needed(plan, image),
        check_versions(plan, image),
        check_search_table(plan, image, layout),
    )
    seen = summarise(spare_script(plan, faults))
    try:
        output = read_section_view(image)
    except UnsupportedFormat as why:
        message = f"section headers, .symtab and unloaded sections are unchecked: {why}"
        return seen.note(Code.NOTE, message)
    except FormatError as error:
        output = None
        seen.findings.append(Finding("table.sections", str(error)))
    if output is None:
        return seen
    seen.add(summarise(spare_script(plan, check_section_headers(plan, image, output))))
    seen.add(summarise(check_attributes(plan, image, output)))
    # What is wrong with an export would be wrong in .symtab too.
    if not any(finding.rule == "export.attributes" for finding in seen.findings):
        seen.add(summarise(check_symbol_table(plan, image, layout, output)))
    seen.add(unloaded := check_unloaded(plan, image, layout, output))
    if unloaded.checked or unloaded.unchecked:
        reasons = "".join(f"; {n} unchecked, as {why}" for why, n in unloaded.unchecked.items())
        seen.note(Code.NOTE, f"unloaded sections: {unloaded.checked} relocations checked{reasons}")
    return seen
