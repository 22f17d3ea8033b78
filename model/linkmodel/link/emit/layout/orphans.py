"""Places the orphans: the sections that no rule of the script matches (rule script.orphan).

An orphan joins the output section of the same name, or else follows the most similar section.
"""

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.script.syntax import DOT, Assignment, Insertion, OutputRule, Statement
from linkmodel.link.emit.layout.order import Region, region_of
from linkmodel.link.emit.layout.script_parts import OWN, Arrangement, move_to
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link


def adopt_orphans(link: Link, arrangement: Arrangement, orphans: list[OutputSection]) -> None:
    source, statements = link.plan.script.source, arrangement.statements
    statements += (each for each in source.statements if not isinstance(each, Insertion))
    named = {output.name: output for output in reversed(source.outputs)}
    last_of_kind: dict[tuple[int, Region], OutputRule] = {}

    def kind_of(part: OutputSection) -> tuple[int, Region]:
        return part.flags & SHF.WRITE, region_of(link, part)

    for output in (each for each in statements if isinstance(each, OutputRule)):
        filled = next((part for part in arrangement.parts_of(output) if part.size), None)
        if filled and filled.is_loaded and output.kind == "plain" and not output.overlay:
            last_of_kind[kind_of(filled)] = output
    for orphan in orphans:
        if link.plan.command.orphan_handling == "warn" and orphan.size:
            link.warnings.append(f"the script does not place {orphan.name}")
        if orphan.name in named:
            arrangement.last_parts[named[orphan.name]].append(orphan)
            continue
        similar, is_alike = _most_similar(last_of_kind, kind_of(orphan))
        adopted = OutputRule(
            OWN,
            orphan.name,
            arrangement.body_for(orphan),
            dict(link.plan.command.section_starts).get(orphan.name),
            region=similar.region if similar else None,
            load_region=similar.load_region if similar else None,
        )
        if similar and (is_alike or source.regions):
            # Insert it after the symbol assignments that follow the similar section, but before any
            # assignment to `.`, which belongs to the next section.
            later = range(statements.index(similar) + 1, len(statements))
            starts = (at for at in later if _starts_section(statements[at]))
            statements.insert(next(starts, len(statements)), adopted)
        else:
            is_paged = orphan.size and link.plan.command.is_paged
            statements += [move_to("ALIGN", link.page_size if is_paged else 1), adopted]
        named[orphan.name] = adopted
        if orphan.size:
            last_of_kind[kind_of(orphan)] = adopted


def _most_similar(
    last_of_kind: dict[tuple[int, Region], OutputRule], own: tuple[int, Region]
) -> tuple[OutputRule | None, bool]:
    """Also returns whether that section and the orphan are both writable or both read-only."""

    def likeness(kind: tuple[int, Region]) -> tuple[bool, bool, int]:
        distance = own[1] - kind[1]
        return kind[0] == own[0], distance >= 0, -abs(distance)

    kind = max(last_of_kind, key=likeness, default=None)
    return (last_of_kind[kind], likeness(kind)[0]) if kind else (None, False)


def _starts_section(statement: Statement) -> bool:
    is_move = isinstance(statement, Assignment) and statement.name == DOT
    return is_move or isinstance(statement, OutputRule)
