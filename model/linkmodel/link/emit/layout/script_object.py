"""A linker script under `-r`, which joins sections and defines symbols but gives no addresses."""

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import unnested
from linkmodel.link.emit.file import join_parts
from linkmodel.link.emit.layout.script_parts import Arrangement, place_members
from linkmodel.link.emit.layout.scripted import LinkLayout, walk_or_fail
from linkmodel.link.emit.places import OutputSection, Place, constant
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import Unsupported
from linkmodel.link.script.ranges import low
from linkmodel.link.script_plan import anchor_of

_SHARED = SHF.MERGE | SHF.STRINGS | SHF.LINK_ORDER | SHF.GNU_RETAIN | SHF.EXCLUDE
"""An output section has each of these flags if all its inputs do."""


def join_by_script(link: Link) -> dict[Section, OutputSection]:
    """Returns the output section of each input that the script places."""
    script = link.plan.script
    place_members(link)
    arrangement = Arrangement([*unnested(script.source.statements)])
    for rule, contents in script.contents.items():
        arrangement.parts[rule] = [link.parts[m] for m in contents.members if m in link.parts]
    provider = LinkLayout(link, arrangement)
    outcome = walk_or_fail(link, provider)

    placed = set(link.parts.values())
    link.sections = [section for section in link.sections if section not in placed]
    named, outputs = dict[str, OutputSection](), {}
    for output, extent in outcome.sections.items():
        whole = provider.whole(output, extent)
        members = [member for member in script.members(output) if member in link.parts]
        sections = [member for member in members if isinstance(member, Section)]
        if not (members or whole.size or script.symbols.in_force.intersection(output.body)):
            continue
        if not whole.size and sections:
            whole.type = sections[0].type
        if (
            len({(s.flags & _SHARED, s.entsize) for s in sections}) == 1
            and not provider.stored[output]
        ):
            whole.flags |= sections[0].flags & _SHARED
            whole.entsize = sections[0].entsize
        if whole.type != SHT.NOBITS:
            join_parts(whole)
        whole.parts = []
        named.setdefault(output.name, whole)
        link.sections.append(whole)
        for section in sections:
            placement = link.placements[section]
            offsets = [offset + placement.anchor.address for offset in placement.offsets]
            link.placements[section] = placement._replace(anchor=whole, offsets=offsets)
            outputs[section] = whole
        parts = {link.parts[member] for member in members}
        link.allocated |= {
            s: Place(whole, p.value) for s, p in link.allocated.items() if p.anchor in parts
        }
    for name, (number, base) in outcome.symbols.items():
        host = named.get(base.section) if base else None
        link.script_symbols[anchor_of(name)] = (
            Place(host, low(number)) if host else constant(low(number))
        )
    if any(
        isinstance(m, Section) and (is_eh_frame(m) or m.name == SFRAME) and h.name != m.name
        for m, h in script.homes.items()
    ):
        raise Unsupported("a script that gives unwind records another name under -r")
    return outputs
