"""The writing half of the linker: it gives a plan addresses and bytes.

`_link_module` lists the phases in the order in which they run, which is also the order to read them
in. `places`, `references` and `state` define the types that they share. A phase that few links need
is imported where it is called, as a small link spends most of its time on imports.
"""

from linkmodel.arch.conventions import conventions_of
from linkmodel.link.emit.contents.frames import add_frame_header
from linkmodel.link.emit.contents.thunks import Islands, add_thunks, mend_errata
from linkmodel.link.emit.contents.unwind_index import add_unwind_index
from linkmodel.link.emit.file import number_sections, write_file
from linkmodel.link.emit.layout.default import lay_out
from linkmodel.link.emit.layout.linker_defined_symbols import assign_linker_defined_symbols
from linkmodel.link.emit.relocate.apply import apply_patches, choose_states, fill_tables
from linkmodel.link.emit.relocate.copies import add_copies
from linkmodel.link.emit.relocate.relax import relax
from linkmodel.link.emit.relocate.scan import leave_weak_names_open, scan_references
from linkmodel.link.emit.sections import add_attributes, place_sections
from linkmodel.link.emit.state import Link
from linkmodel.link.emit.supported import check_options, check_plan
from linkmodel.link.emit.tables.dynamic_relocations import add_dynamic_relocations
from linkmodel.link.emit.tables.dynamic_section import add_dynamic_section, add_interpreter
from linkmodel.link.emit.tables.dynamic_symbols import add_dynamic_symbols
from linkmodel.link.emit.tables.notes import add_notes
from linkmodel.link.emit.tables.symbol_table import add_symbol_table
from linkmodel.link.emit.tables.versions import add_versions
from linkmodel.link.errors import refusing_bad_files
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan


def link_output(plan: Plan) -> bytes:
    """The output file. Raises `LinkFailed` or `Unsupported`."""
    return carry_out(plan)[0]


def carry_out(plan: Plan) -> tuple[bytes, Link]:
    """The output file, and where everything went, for the map."""
    link = Link(plan, conventions_of(plan.arch))
    check_options(link)
    check_plan(plan)
    with refusing_bad_files():
        if plan.command.output is Output.RELOCATABLE:
            from linkmodel.link.emit.relocatable import link_partially

            link_partially(link)
        else:
            while again := _link_module(link):
                link = again
        return write_file(link), link


def _link_module(link: Link) -> Link | None:
    """If thunks or the unwind index turn out to need other room, it returns a new attempt."""
    # What the inputs bring.
    place_sections(link)
    as_given = link.references
    leave_weak_names_open(link)
    add_copies(link)
    relax(link)

    # What the linker adds. After this every size is known.
    scan_references(link)
    add_frame_header(link)
    add_unwind_index(link)
    room = link.island_sizes, link.index_size
    add_notes(link)
    add_attributes(link)
    if link.plan.is_dynamic:
        add_interpreter(link)
        add_dynamic_symbols(link)
        add_dynamic_relocations(link)
        add_versions(link)
        add_dynamic_section(link)
    else:
        add_dynamic_relocations(link)
    if not link.plan.command.emit_relocations:
        add_symbol_table(link)

    # Addresses, and what depends on them.
    if link.is_scripted:
        from linkmodel.link.emit.layout.scripted import lay_out_by_script

        lay_out_by_script(link)
    else:
        lay_out(link)
    number_sections(link)
    if link.plan.command.emit_relocations:
        from linkmodel.link.emit.tables.emitted_relocations import add_emitted_relocations

        add_emitted_relocations(link, as_given)
        number_sections(link)
    assign_linker_defined_symbols(link)
    islands = Islands(link)
    choose_states(link)
    add_thunks(link, islands)
    apply_patches(link)
    mend_errata(link, islands)
    fill_tables(link)
    if (islands.sizes(), link.index_size) == room:
        return None
    attempt = link.attempt + 1
    return Link(link.plan, link.cpu, islands.sizes(), link.padded_islands, attempt, link.index_size)
