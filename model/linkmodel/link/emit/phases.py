"""The second half of the linker: it gives a plan addresses and bytes.

There is a circle to break. A relocation needs addresses, addresses need the size of every section,
and the sizes of the GOT and the PLT depend on the relocations. So the linker goes over the
relocations twice:

1. It copies the input sections into output sections.
2. It *scans* the relocations, only to create the GOT slots, PLT entries and dynamic relocations
   that they need. It then adds its other tables. Now every size is known.
3. It lays the sections out, which gives each an address.
4. It *applies* the relocations, and fills in the tables.

`_link_module` calls the phases in that order, which is also the order in which to read them.
`places.py`, `references.py` and `state.py` define the types that they share. A phase that few links
need is imported where it is called, because a small link spends most of its time on imports.
"""

from linkmodel.arch.conventions import conventions_of
from linkmodel.link.emit.contents.frames import add_frame_header
from linkmodel.link.emit.contents.thunks import Islands, add_thunks, fix_errata
from linkmodel.link.emit.contents.unwind_index import add_unwind_index
from linkmodel.link.emit.file import number_sections, write_file
from linkmodel.link.emit.layout.default import lay_out
from linkmodel.link.emit.layout.linker_defined_symbols import assign_linker_defined_symbols
from linkmodel.link.emit.relocate.apply import apply_patches, choose_states, fill_tables
from linkmodel.link.emit.relocate.copies import add_copies
from linkmodel.link.emit.relocate.relax import relax
from linkmodel.link.emit.relocate.scan import make_weak_references_dynamic, scan_references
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
    """Returns the output file. Raises `LinkFailed` or `Unsupported`."""
    return carry_out(plan)[0]


def carry_out(plan: Plan) -> tuple[bytes, Link]:
    """Returns the output file, and the final state of the link, which `-Map` prints."""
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
    """Links a program or a shared library.

    Returns None when it is done. If the layout shows that thunks or Arm's unwind index need a
    different amount of room, it returns a fresh `Link` with which to try again."""
    # 1. Copy the inputs, and simplify their code where that is possible.
    place_sections(link)
    as_given = link.references
    make_weak_references_dynamic(link)
    add_copies(link)
    relax(link)

    # 2. Add the linker's own sections. After this, every size is known.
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

    # 3. Assign addresses.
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
    # 4. Fill in everything that depends on an address.
    islands = Islands(link)
    choose_states(link)
    add_thunks(link, islands)
    apply_patches(link)
    fix_errata(link, islands)
    fill_tables(link)
    if (islands.sizes(), link.index_size) == room:
        return None
    attempt = link.attempt + 1
    return Link(link.plan, link.cpu, islands.sizes(), link.padded_islands, attempt, link.index_size)
