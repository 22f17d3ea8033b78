"""The layout of `default.py` as a script, for the links that change only a part of it.

`-Ttext` gives one of its sections an address, `-N` and `-n` leave out its page alignments, and
`INSERT` adds statements to it. As in GNU ld, the sections after one with a given address follow it
there. If `.text` has an address, the constants are put after it, so that the code can reach
them.
"""

from itertools import groupby

from linkmodel.formats.script.syntax import DOT, Insertion, OutputRule, Query
from linkmodel.link.emit.layout.order import Region, region_of
from linkmodel.link.emit.layout.script_parts import OWN, Arrangement, move_to
from linkmodel.link.emit.layout.segments import permissions_of
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed

_RELRO = (Region.TLS_DATA, Region.TLS_ZEROS, Region.RELRO)


def add_built_in_script(
    link: Link, arrangement: Arrangement, sections: list[OutputSection]
) -> None:
    command, statements = link.plan.command, arrangement.statements
    starts, page = dict(command.section_starts), link.page_size if command.is_paged else 1
    base = command.image_base or (0 if command.is_position_independent else link.cpu.image_base)
    if ".text" in starts:
        sections.sort(key=lambda s: (s.name != ".text", region_of(link, s) is not Region.CODE))
    is_protected = command.is_paged and not any(
        section.name in starts and region_of(link, section) in _RELRO for section in sections
    )

    def protection(section: OutputSection) -> tuple[int, bool, bool]:
        region = region_of(link, section)
        return permissions_of(section), region in _RELRO, region > Region.LARGE_ZEROS

    statements.append(move_to("+", base, Query("SIZEOF_HEADERS")))
    for (_, is_relro, _), run in groupby(sections, protection):
        if len(statements) > 1:
            statements.append(move_to("ALIGN", page))
        if is_relro and is_protected:
            statements.append(move_to("DATA_SEGMENT_ALIGN", page, page))
        first = None
        for section in run:
            output = OutputRule(
                OWN, section.name, arrangement.body_for(section), starts.get(section.name)
            )
            statements.append(output)
            first = output if first is None or output.address is not None else first
            arrangement.runs[first] = arrangement.runs.get(first, 0) + section.size + section.align
        if is_relro and is_protected:
            statements.append(move_to("DATA_SEGMENT_RELRO_END", 0, DOT))
    own = [each for each in link.plan.script.source.statements if not isinstance(each, Insertion)]
    if any(isinstance(each, OutputRule) for each in own):
        statements.append(move_to("ALIGN", page))
    statements += own


def insert_statements(link: Link, arrangement: Arrangement) -> None:
    """Rule script.insert. If a usual section such as `.data` is absent, what was to be inserted
    beside it goes last, on a new page."""
    source, statements = link.plan.script.source, arrangement.statements
    for insertion in (each for each in source.statements if isinstance(each, Insertion)):
        names = [each.name if isinstance(each, OutputRule) else "" for each in statements]
        if insertion.anchor in names:
            at = names.index(insertion.anchor) + insertion.is_after
            statements[at:at] = insertion.statements
        elif insertion.anchor is None or insertion.anchor.startswith("."):
            statements += [move_to("ALIGN", link.page_size), *insertion.statements]
        else:
            message = f"{insertion.where}: INSERT finds no section {insertion.anchor}"
            raise LinkFailed(LinkError(ErrorKind.BAD_INPUT, "script.insert", message))
