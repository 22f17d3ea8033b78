"""Under a script, what goes into each output section.

How far apart two inputs lie may depend on their addresses, as with `. = ALIGN(64)` between them. So
each stays a part of its own until the layout, and so does each of the linker's tables.
"""

from dataclasses import replace

from linkmodel.formats.elf.abi import SHF, SHT, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script import syntax
from linkmodel.link.emit.contents.copy import copy_section
from linkmodel.link.emit.layout.order import Region, region_of, sort_sections
from linkmodel.link.emit.places import OutputSection, Placement
from linkmodel.link.emit.state import WRITABLE, Link
from linkmodel.link.errors import Unsupported
from linkmodel.link.script.matching import first_match

Parts = dict[syntax.InputRule, list[OutputSection]]

_ORPHAN = "an orphan"


def place_members(link: Link) -> None:
    """Rule script.placement. Nothing is merged, as that is never required."""
    script = link.plan.script
    commons = {symbol.definition: symbol for symbol in link.plan.symbols.values()}
    for member in script.homes:
        if not isinstance(member, Section):
            flags = WRITABLE | (SHF.TLS if member.type == STT.TLS else 0)
            link.parts[member] = part = link.add_section("COMMON", SHT.NOBITS, flags)
            link.homes[commons[member]] = part.reserve(member.size, member.align)
        elif script.is_noload(member):  # Rule script.noload.
            link.parts[member] = part = link.add_section(str(member), SHT.NOBITS, member.flags)
            link.placements[member] = Placement.whole(part.reserve(member.size, member.align))
        elif not is_eh_frame(member):
            link.parts[member] = link.add_section(str(member), member.type, member.flags)
            copy_section(link, link.parts[member], member)


def assign_parts(link: Link) -> tuple[list[syntax.Statement], Parts]:
    """The script with a rule added for each orphan, and the parts that each rule lays."""
    script = link.plan.script
    parts = {
        rule: [link.parts[member] for member in contents.members if member in link.parts]
        for rule, contents in script.contents.items()
    }
    if not link.plan.is_dynamic:  # Its reserved words are for a loader.
        link.tables[".got.plt"].size, link.tables[".got.plt"].data = 0, bytearray()
    sort_sections(link)
    members, orphans = set(link.parts.values()), []
    for part in (part for part in link.sections if part.is_loaded and part not in members):
        match = first_match(script.source, "", part.name) if part.name in link.tables else None
        if part.name == ".eh_frame":
            first = next(filter(is_eh_frame, link.plan.live))
            match = first_match(script.source, first.file, first.name)
        if match and not match.output.discards:
            parts[match.rule].append(part)
        elif match and part.size:
            raise Unsupported(f"a script that discards {part.name}, which this link needs")
        else:
            orphans.append(part)
    adoption = _Adoption(link, parts)
    for orphan in orphans:
        adoption.adopt(orphan)
    return adoption.statements, parts


def parts_of(output: syntax.OutputRule, parts: Parts) -> list[OutputSection]:
    return [part for rule in output.input_rules for part in parts[rule]]


class _Adoption:
    """Rule script.orphan: it joins the section of its name, or follows the most similar one."""

    def __init__(self, link: Link, parts: Parts) -> None:
        self._link, self._parts = link, parts
        self.statements = list(link.plan.script.source.statements)
        self._survey()

    def _survey(self) -> None:
        outputs = [s for s in self.statements if isinstance(s, syntax.OutputRule)]
        self._named = {output.name: output for output in reversed(outputs)}
        self._last_of_kind: dict[tuple[int, Region], syntax.OutputRule] = {}
        for output in outputs:
            self._note_kind(output)

    def _note_kind(self, output: syntax.OutputRule) -> None:
        filled = next((part for part in parts_of(output, self._parts) if part.size), None)
        if filled and not output.is_noload:
            self._last_of_kind[filled.flags & SHF.WRITE, region_of(self._link, filled)] = output

    def adopt(self, orphan: OutputSection) -> None:
        rule, statements = syntax.InputRule(_ORPHAN, "*", ()), self.statements
        self._parts[rule] = [orphan]
        if output := self._named.get(orphan.name):
            statements[statements.index(output)] = replace(output, body=(*output.body, rule))
            self._survey()
            return
        similar, is_alike = self._most_similar(orphan)
        adopted = syntax.OutputRule(_ORPHAN, orphan.name, (rule,))
        if similar:
            adopted = replace(adopted, region=similar.region, load_region=similar.load_region)
        if similar and is_alike:
            # Symbols that follow a section belong to it. A move of the counter belongs to the next.
            later = range(statements.index(similar) + 1, len(statements))
            starts = (at for at in later if _starts_section(statements[at]))
            statements.insert(next(starts, len(statements)), adopted)
        elif orphan.size:
            new_page = syntax.Operation("ALIGN", (syntax.DOT, self._link.page_size))
            statements += [syntax.Assignment(_ORPHAN, syntax.DOT, new_page), adopted]
        else:
            statements.append(adopted)
        self._named[orphan.name] = adopted
        self._note_kind(adopted)

    def _most_similar(self, orphan: OutputSection) -> tuple[syntax.OutputRule | None, bool]:
        """With whether both are writable, or neither is."""

        def likeness(kind: tuple[int, Region]) -> tuple[bool, bool, int]:
            distance = region_of(self._link, orphan) - kind[1]
            return kind[0] == orphan.flags & SHF.WRITE, distance >= 0, -abs(distance)

        kind = max(self._last_of_kind, key=likeness, default=None)
        return (self._last_of_kind[kind], likeness(kind)[0]) if kind else (None, False)


def _starts_section(statement: syntax.Statement) -> bool:
    is_move = isinstance(statement, syntax.Assignment) and statement.name == syntax.DOT
    return is_move or isinstance(statement, syntax.OutputRule)
