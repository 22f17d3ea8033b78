"""Runs the checks of an output's tables and pages, which need the recovered layout."""

from itertools import chain

from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments import fields, pages, permissions, program_headers, tags
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tables import imports, sections, symtab, unloaded
from linkspec.backends.elf.audit.tables.dynamic_symbols import check_dynamic_symbols
from linkspec.backends.elf.audit.tables.unwind import check_unwinding
from linkspec.backends.elf.audit.tally import summarise
from linkspec.results import Code, Finding, Observations


def check_tables(plan: Plan, image: Image, layout: Layout) -> Observations:
    """The image must come from `load_output`, so that its dynamic tables are known to parse."""
    linked = Linked(plan, image, layout)
    faults = chain(
        pages.check_shared_pages(linked),
        pages.check_relro(linked),
        pages.check_reserved_words(linked),
        pages.check_tls_zeros(linked),
        program_headers.check_tls(plan, image),
        permissions.check_permissions(linked),
        fields.account_for_headers(linked),
        tags.account_for_tags(plan, image),
        check_dynamic_symbols(linked),
        imports.check_needed(plan, image),
        check_unwinding(linked),
    )
    seen = summarise(spare_script(plan, faults))
    if not plan.command.relax and len(layout.deletions.section):
        from linkspec.backends.elf.audit.effects.calls import check_nothing_shortened

        seen.add(summarise(check_nothing_shortened(plan, layout)))
    try:
        output = sections.read_section_view(image)
    except UnsupportedFormat as why:
        message = f"section headers, .symtab and unloaded sections are unchecked: {why}"
        output = None
        seen.note(Code.NOTE, message)
    except FormatError as error:
        output = None
        seen.findings.append(Finding("table.sections", str(error)))
    if plan.command.section_starts:
        seen.add(summarise(sections.check_section_starts(linked, output)))
    if output is None:
        if plan.command.emit_relocations:
            message = "the effect of --emit-relocs was not checked: there are no section headers"
            seen.note(Code.UNCHECKED_OPTION, message, "--emit-relocs")
        return seen
    seen.add(summarise(spare_script(plan, sections.check_section_headers(plan, image, output))))
    if plan.arch.attributes:
        from linkspec.backends.elf.audit.tables.build_attributes import check_build_attributes

        seen.add(summarise(check_build_attributes(plan, output)))
    # What is wrong with an export would be wrong in .symtab too.
    if not any(finding.rule == "export.attributes" for finding in seen.findings):
        seen.add(summarise(symtab.check_symbol_table(linked, output)))
    seen.add(summarise(unloaded.check_unloaded(plan, image, layout, output)))
    return seen
